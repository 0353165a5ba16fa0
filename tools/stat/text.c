// SPDX-License-Identifier: GPL-2.0
/* Histograms for a terminal. */
#include <inttypes.h>

#include "base/escape.h"
#include "base/put.h"
#include "output/decoding.h"
#include "output/text.h"
#include "output/time_label.h"
#include "stat/text.h"

#define BAR_WIDTH 40

void write_plain_keys(struct output *output, const struct value_list *keys,
		      const struct kwitness_record *record)
{
	bool is_first = true;

	for (size_t i = 0; i < keys->count; i++) {
		if (keys->items[i].stack)
			continue;
		render_label(&output->renderer, keys->items[i].name, &is_first);
		render_decoded(&output->renderer, &keys->items[i], record);
	}
	put_char(output->renderer.out, '\n');
}

static void write_key(struct output *output, const struct value_list *keys,
		      const struct kwitness_record *record)
{
	write_plain_keys(output, keys, record);
	text_write_stacks(output);
}

/* A bucket's edge is a power of two, so unless it is a time, its label is exact. */
static struct label edge_label(__int128 edge, const struct measure *measure)
{
	static const char *const suffixes[] = { "", "K", "M", "G", "T", "P", "E" };
	struct label label;
	size_t i = 0;

	if (measure->kind == MEASURE_DURATION)
		return time_label(edge, NEAREST);
	for (; edge && edge % 1024 == 0; edge /= 1024)
		i++;
	snprintf(label.text, sizeof(label.text), "%d%s", (int)edge, suffixes[i]);
	return label;
}

void write_figure(FILE *out, const char *title, __int128 number, enum rounding rounding,
		  const struct measure *measure)
{
	put_text(out, title);
	if (measure->kind == MEASURE_DURATION)
		put_text(out, time_label(number, rounding).text);
	else
		write_exactly(out, number);
}

void write_mean(FILE *out, const struct histogram *histogram, const struct measure *measure)
{
	__int128 count = histogram->count, sum = histogram->sum, size = sum < 0 ? -sum : sum;
	__int128 tenths = size / count * 10 + (size % count * 10 + count / 2) / count;

	if (measure->kind == MEASURE_DURATION) {
		write_figure(out, "", sum / count, NEAREST, measure);
		return;
	}
	write_figure(out, sum < 0 && tenths ? "-" : "", tenths / 10, DOWN, measure);
	if (size % count)
		fprintf(out, ".%d", (int)(tenths % 10));
}

/* The extremes and the bounds are rounded outwards, so that what they say stays true. */
static void write_figures(FILE *out, const struct histogram *histogram,
			  const struct measure *measure)
{
	put_text(out, "  ");
	if (measure->kind == MEASURE_VALUE)
		escape_plain(out, measure->name, strlen(measure->name));
	else
		put_text(out, "duration");
	write_figure(out, ": min ", histogram->min, DOWN, measure);
	put_text(out, ", mean ");
	write_mean(out, histogram, measure);
	write_figure(out, ", max ", histogram->max, UP, measure);
	write_figure(out, ", total ", histogram->sum, NEAREST, measure);
	write_figure(out, "\n  upper bounds: p50 <= ", histogram_bound(histogram, 50), UP, measure);
	write_figure(out, ", p90 <= ", histogram_bound(histogram, 90), UP, measure);
	write_figure(out, ", p99 <= ", histogram_bound(histogram, 99), UP, measure);
	put_char(out, '\n');
}

static int width_of(u64 number)
{
	return snprintf(NULL, 0, "%" PRIu64, number);
}

static void write_bar(FILE *out, const struct histogram *histogram, unsigned int bucket, u64 most,
		      const struct measure *measure)
{
	u64 count = histogram->buckets[bucket];
	/* Rounded up: one slow call among millions is what people look for. */
	int length = (int)(((__int128)count * BAR_WIDTH + most - 1) / most);
	char range[2 * sizeof(struct label) + sizeof("[, )")];

	snprintf(range, sizeof(range), "[%s, %s)", edge_label(bucket_start(bucket), measure).text,
		 edge_label(bucket_start(bucket + 1), measure).text);
	fprintf(out, "  %-16s  %*" PRIu64 " |", range, width_of(most), count);
	for (int i = 0; i < BAR_WIDTH; i++)
		put_char(out, i < length ? '#' : ' ');
	put_text(out, "|\n");
}

static void write_bars(FILE *out, const struct histogram *histogram, const struct measure *measure)
{
	/* A longer run of empty buckets is one line. */
	const unsigned int longest_gap = 3;
	unsigned int last = NR_BUCKETS;
	u64 most = 0;

	for (unsigned int i = 0; i < NR_BUCKETS; i++)
		most = max_u64(most, histogram->buckets[i]);
	for (unsigned int i = 0; most && i < NR_BUCKETS; i++) {
		unsigned int first = last < i ? last + 1 : i;

		if (!histogram->buckets[i])
			continue;
		if (i - first > longest_gap) {
			put_text(out, "  ...\n");
			first = i;
		}
		while (first <= i)
			write_bar(out, histogram, first++, most, measure);
		last = i;
	}
}

const char *write_row_name(FILE *out, const struct place *place, const struct row *row)
{
	const char *name = place->span ?: place->title;
	int length = (int)strcspn(row->key, "\n");

	escape_plain(out, name, strlen(name));
	if (place->line && !place->span)
		fprintf(out, ":%" PRIu64, place->line);
	else if (place_is_named_by_offset(place) && !place->span)
		fprintf(out, "+%#" PRIx64, place->offset);
	if (length)
		fprintf(out, "(%.*s)", length, row->key);
	return row->key + length + !!row->key[length];
}

static void write_title(FILE *out, const struct place *place, const struct row *row)
{
	const char *stacks = write_row_name(out, place, row);

	fprintf(out, ": %" PRIu64 " %s%s", row->histogram.count, place_noun(place),
		plural(row->histogram.count));
	if (place->copies.count)
		fprintf(out, " in %zu inlined cop%s%s", place->copies.count,
			place->copies.count == 1 ? "y" : "ies",
			place->copies.is_inexact ? " (inexact)" : "");
	put_char(out, '\n');
	put_text(out, stacks);
}

void write_period(FILE *out, const struct report *report)
{
	if (report->is_one_of_several)
		fprintf(out, "--- %.3fs to %.3fs\n", (double)report->begin_ns / NS_PER_SECOND,
			(double)report->end_ns / NS_PER_SECOND);
}

void write_left_out(FILE *out, const struct report *report)
{
	if (report->nr_left_out)
		fprintf(out, "... and %zu more, beyond --top\n", report->nr_left_out);
}

static void write_report(FILE *out, const struct report *report)
{
	write_period(out, report);
	for (size_t i = 0; i < nr_rows_shown(report); i++) {
		const struct row *row = report->table->rows[i];
		const struct place *place = &report->places[row->id - 1];

		write_title(out, place, row);
		if (place->layout.measure.kind == MEASURE_NOTHING)
			continue;
		write_figures(out, &row->histogram, &place->layout.measure);
		write_bars(out, &row->histogram, &place->layout.measure);
		put_char(out, '\n');
	}
	write_left_out(out, report);
}

const struct report_format text_report = { .key = write_key, .write = write_report };
