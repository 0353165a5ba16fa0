// SPDX-License-Identifier: GPL-2.0
/* A flame graph as SVG. Its script is the same in each, and it refers to nothing outside itself. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/embed.h"
#include "base/escape.h"
#include "output/documents.h"
#include "output/profile.h"
#include "output/time_label.h"

EMBED(flame_graph_script, "tools/output/flame_graph.js");

/* In pixels. The script takes what it needs from the picture. */
#define WIDTH		1200
#define MARGIN		10
#define HEADING		52
#define ROW		16
#define PADDING		3
#define LETTER		7.3
#define NARROWEST	0.1

/* U+FFFE and U+FFFF are valid UTF-8, but are not allowed in XML. */
static bool is_noncharacter(const char *text, size_t length)
{
	return length >= 3 &&
	       (!memcmp(text, "\xef\xbf\xbe", 3) || !memcmp(text, "\xef\xbf\xbf", 3));
}

static void write_markup_free(FILE *out, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (is_noncharacter(text + i, length - i)) {
			fprintf(out, "\\xef\\xbf\\x%02x", (u8)text[i + 2]);
			i += 2;
		} else if (strchr("<>&\"'", text[i])) {
			fprintf(out, "&#%d;", text[i]);
		} else {
			put_char(out, text[i]);
		}
	}
}

/* Returns @name as UTF-8 without control codes. The caller frees the text. */
static struct phrase readable(const char *name, bool in_brackets)
{
	FILE *out = phrase_begin();

	put_text(out, in_brackets ? "[" : "");
	escape_plain(out, name, strlen(name));
	put_text(out, in_brackets ? "]" : "");
	return phrase_end();
}

static double pixels(u64 count, const struct branch *root)
{
	return (WIDTH - 2 * MARGIN) * (double)count / (double)root->total;
}

/* The hue tells the kind. A name has the same shade everywhere. */
static void write_colour(FILE *out, const struct branch *branch)
{
	static const u8 darkest[][3] = {
		[BRANCH_TASK] = { 150, 190, 150 }, [BRANCH_USER] = { 125, 170, 220 },
		[BRANCH_KERNEL] = { 220, 145, 70 }, [BRANCH_UNKNOWN] = { 190, 190, 190 },
	};
	const u8 *colour = darkest[branch->kind];
	unsigned int shade;
	u64 hash = 0;

	for (const char *at = branch->name ?: ""; *at; at++)
		hash = (hash + (u8)*at) * HASH_FACTOR;
	shade = (unsigned int)(hash >> 59);
	fprintf(out, "#%02x%02x%02x", colour[0] + shade, colour[1] + shade, colour[2] + shade);
}

static void write_label(FILE *out, struct phrase name, double x, size_t y, double width)
{
	size_t room = width > 2 * PADDING ? (size_t)((width - 2 * PADDING) / LETTER) : 0;
	bool fits = name.length <= room;

	if (!fits && room < 3)
		return;
	fprintf(out, "<text x=\"%.2f\" y=\"%zu\">", x + PADDING, y + ROW - PADDING - 2);
	write_markup_free(out, name.text,
			  fits ? name.length : utf8_whole_length(name.text, room - 2));
	put_text(out, fits ? "</text>" : "..</text>");
}

static void write_name(FILE *out, const char *text)
{
	struct phrase name = readable(text, false);

	write_markup_free(out, name.text, name.length);
	free(name.text);
}

static const char *noun_of(const struct output *output)
{
	const struct place *first = output->nr_places ? output->places : NULL;

	return first && (!first->is_point || place_is_sample(first)) ? place_noun(first) : "call";
}

static void write_weight(const struct output *output, u64 weight)
{
	FILE *out = output->renderer.out;

	if (weighs_time(output))
		put_text(out, time_label(weight, NEAREST).text);
	else if (output->weight)
		fprintf(out, "%" PRIu64, weight);
	else
		fprintf(out, "%" PRIu64 " %s%s", weight, noun_of(output), plural(weight));
}

static void write_box(const struct output *output, const struct branch *branch,
		      const struct branch *root, size_t y)
{
	struct phrase name = readable(branch->name ?: "all", branch->kind == BRANCH_UNKNOWN);
	double x = MARGIN + pixels(branch->before, root), width = pixels(branch->total, root);
	FILE *out = output->renderer.out;

	put_text(out, "<g><title>");
	write_markup_free(out, name.text, name.length);
	put_text(out, " (");
	write_weight(output, branch->total);
	fprintf(out, ", %.2f%%)</title>", 100 * (double)branch->total / (double)root->total);
	fprintf(out, "<rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\" rx=\"2\" "
		"data-before=\"%" PRIu64 "\" data-weight=\"%" PRIu64 "\" fill=\"",
		x, y, width, ROW - 1, branch->before, branch->total);
	write_colour(out, branch);
	put_text(out, "\"/>");
	write_label(out, name, x, y, width);
	put_text(out, "</g>\n");
	free(name.text);
}

static bool is_visible(const struct branch *branch, const struct branch *root)
{
	return root->total && pixels(branch->total, root) >= NARROWEST;
}

static void write_heading(const struct output *output, u64 total, size_t height)
{
	const struct place *first = output->nr_places ? output->places : NULL;
	FILE *out = output->renderer.out;

	put_text(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
	fprintf(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
		"viewBox=\"0 0 %d %zu\" font-family=\"monospace\" font-size=\"12\">\n",
		WIDTH, height, WIDTH, height);
	put_text(out, "<style>g:hover rect { stroke: black; } g { cursor: pointer; } "
		      ".found rect { fill: #e070e0; } .above { opacity: 0.5; }</style>\n"
		      "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n");
	fprintf(out, "<text x=\"%d\" y=\"22\" font-size=\"16\">", MARGIN);
	write_weight(output, total);
	put_text(out, " of ");
	write_name(out, first ? first->span ?: first->title : "");
	if (first && !first->span && output->nr_places > 1)
		fprintf(out, " and %zu more", output->nr_places - 1);
	fprintf(out, "</text>\n<text x=\"%d\" y=\"40\" fill=\"#555\">Width is the ", MARGIN);
	if (output->weight) {
		put_text(out, "sum of ");
		write_name(out, output->weight);
	} else {
		fprintf(out, "number of %ss", noun_of(output));
	}
	put_text(out, ". Green: tasks. Blue: programs. Orange: the kernel. Grey: not known.</text>\n");
}

void finish_flame_graph(struct output *output)
{
	const struct branch *root = profile_finish(), *branch;
	FILE *out = output->renderer.out;
	size_t deepest = 0;

	for (branch = branch_after(root); branch; branch = branch_after(branch))
		if (is_visible(branch, root))
			deepest = max_u64(deepest, branch->depth);
	write_heading(output, root->total, HEADING + (deepest + 1) * ROW + MARGIN);
	for (branch = root; branch && !ferror(out); branch = branch_after(branch))
		if (is_visible(branch, root))
			write_box(output, branch, root, HEADING + (deepest - branch->depth) * ROW);
	fprintf(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flame_graph_script);
}
