// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/pool.h"
#include "base/put.h"
#include "stat/labels.h"

#define MAX_NAME 128

struct name {
	char text[MAX_NAME + sizeof("key4294967295_")];
};

struct draft {
	FILE *file;
	char *text;
	size_t length;
};

static void draft_open(struct draft *draft)
{
	draft->file = open_memstream(&draft->text, &draft->length);
	if (!draft->file)
		exit_out_of_memory();
}

/* Of control codes, Prometheus escapes only a newline, so the others are written as \x1b. */
static void draft_add(struct draft *draft, const char *text, size_t length)
{
	for (const char *end; (end = memchr(text, '\n', length)); text = end + 1) {
		escape_plain(draft->file, text, (size_t)(end - text));
		put_char(draft->file, '\n');
		length -= (size_t)(end + 1 - text);
	}
	escape_plain(draft->file, text, length);
}

static void draft_finish(struct draft *draft, FILE *out, const char *name)
{
	if (fclose(draft->file))
		exit_out_of_memory();
	fprintf(out, ",%s=\"", name);
	for (const char *at = draft->text; *at; at++) {
		if (strchr("\\\"\n", *at))
			put_char(out, '\\');
		put_char(out, (char)(*at == '\n' ? 'n' : *at));
	}
	put_char(out, '"');
	free(draft->text);
}

void write_label(FILE *out, const char *name, const char *text)
{
	struct draft draft;

	draft_open(&draft);
	draft_add(&draft, text, strlen(text));
	draft_finish(&draft, out, name);
}

/* file->f_mode gives file_f_mode. Capitals would fail promtool's check. */
static struct name plain_name(const char *expression)
{
	struct name name = {};
	size_t length = 0;

	for (const char *at = expression; *at && length + 1 < MAX_NAME; at++) {
		if (!isalnum((u8)*at))
			continue;
		if (length && !isalnum((u8)at[-1]))
			name.text[length++] = '_';
		name.text[length++] = (char)tolower((u8)*at);
	}
	return name;
}

static bool is_reserved(const char *name)
{
	static const char *const taken[] = {
		"probe", "id", "of", "le", "quantile", "job", "instance"
	};

	for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
		if (!strcmp(name, taken[i]))
			return true;
	return !isalpha((u8)*name) || (!strncmp(name, "key", 3) && isdigit((u8)name[3]));
}

/* A key whose plain name is reserved or taken gets its position in front, as in key2_id. */
static struct name name_of(const struct value_list *keys, unsigned int index)
{
	struct name plain = plain_name(keys->items[index].name), numbered;
	bool is_free = !is_reserved(plain.text);

	for (unsigned int i = 0; i < index; i++)
		is_free &= strcmp(plain_name(keys->items[i].name).text, plain.text) != 0;
	snprintf(numbered.text, sizeof(numbered.text), "key%u_%.*s", index + 1, MAX_NAME,
		 plain.text);
	return is_free ? plain : numbered;
}

void write_key_labels(struct output *output, const struct value_list *keys,
		      const struct kwitness_record *record)
{
	struct renderer *renderer = &output->renderer;
	FILE *out = renderer->out;

	for (unsigned int i = 0; i < keys->count; i++) {
		struct draft draft;
		struct text text;

		draft_open(&draft);
		if (value_as_text(&renderer->buffer, &keys->items[i], record, &text)) {
			draft_add(&draft, text.characters, text.length);
			put_text(draft.file, text.is_truncated ? "..." : "");
		} else {
			renderer->out = draft.file;
			render_value(renderer, &keys->items[i], record);
			renderer->out = out;
		}
		draft_finish(&draft, out, name_of(keys, i).text);
	}
}
