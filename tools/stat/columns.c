// SPDX-License-Identifier: GPL-2.0
/* --table: one line for each key. */
#include <stdlib.h>

#include "base/escape.h"
#include "stat/text.h"

enum column { COUNT, TOTAL, MEAN, MAX, NR_COLUMNS };

static const char *const headings[NR_COLUMNS] = { "COUNT", "TOTAL", "MEAN", "MAX" };

static void write_name(FILE *out, const char *name, bool in_brackets, bool *is_first)
{
	put_text(out, *is_first ? "  " : " < ");
	put_text(out, in_brackets ? "[" : "");
	escape_plain(out, name, strlen(name));
	put_text(out, in_brackets ? "]" : "");
	*is_first = false;
}

/* Only the functions are shown, so stacks that differ in their lines are one key. */
static void write_stack(FILE *out, const struct stack *stack, bool *is_first)
{
	for (size_t i = 0; stack && i < stack->count; i++) {
		const struct frame_site *site = stack->frames[i].site;

		if (!site)
			write_name(out, gap_name(stack->frames[i].gap), true, is_first);
		for (size_t depth = 0; site && depth < site->nr_sources; depth++) {
			const char *function = site->sources[depth].function;

			write_name(out, function ?: basename(site->module ?: "unknown"), !function,
				   is_first);
		}
	}
}

static void write_key(struct output *output, const struct value_list *keys,
		      const struct kwitness_record *record)
{
	bool is_first = true;

	write_plain_keys(output, keys, record);
	write_stack(output->renderer.out, output->kernel_stack, &is_first);
	write_stack(output->renderer.out, output->user_stack, &is_first);
}

/* The caller frees its text. */
static struct phrase cell_of(const struct report *report, const struct row *row, enum column column)
{
	const struct measure *measure = &report->places[row->id - 1].layout.measure;
	const struct histogram *histogram = &row->histogram;
	FILE *out = phrase_begin();

	if (column == COUNT)
		write_unsigned(out, histogram->count);
	else if (measure->kind == MEASURE_NOTHING)
		put_char(out, '-');
	else if (column == MEAN)
		write_mean(out, histogram, measure);
	else if (column == TOTAL)
		write_figure(out, "", histogram->sum, NEAREST, measure);
	else
		write_figure(out, "", histogram->max, UP, measure);
	return phrase_end();
}

/* A column that no row has a figure for gets the width 0. */
static void find_widths(const struct report *report, int *widths)
{
	for (size_t i = 0; i < nr_rows_shown(report); i++) {
		const struct row *row = report->table->rows[i];
		bool is_measured = report->places[row->id - 1].layout.measure.kind;

		for (enum column column = COUNT; column < (is_measured ? NR_COLUMNS : TOTAL); column++) {
			struct phrase cell = cell_of(report, row, column);

			widths[column] = (int)max_u64(max_u64(cell.length, strlen(headings[column])),
						      (u64)widths[column]);
			free(cell.text);
		}
	}
}

static void write_row(FILE *out, const struct report *report, const struct row *row,
		      const int *widths)
{
	const struct place *place = &report->places[row->id - 1];

	for (enum column column = COUNT; column < NR_COLUMNS && widths[column]; column++) {
		struct phrase cell = cell_of(report, row, column);

		fprintf(out, "%*s  ", widths[column], cell.text);
		free(cell.text);
	}
	put_text(out, write_row_name(out, place, row));
	put_text(out, place->copies.is_inexact ? " (inexact)\n" : "\n");
}

static void write_report(FILE *out, const struct report *report)
{
	int widths[NR_COLUMNS] = {};

	write_period(out, report);
	find_widths(report, widths);
	for (enum column column = COUNT; column < NR_COLUMNS && widths[column]; column++)
		fprintf(out, "%*s  ", widths[column], headings[column]);
	put_text(out, widths[COUNT] ? "PROBE\n" : "");
	for (size_t i = 0; i < nr_rows_shown(report); i++)
		write_row(out, report, report->table->rows[i], widths);
	write_left_out(out, report);
}

const struct report_format table_report = { .key = write_key, .write = write_report };
