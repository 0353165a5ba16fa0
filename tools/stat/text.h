/* SPDX-License-Identifier: GPL-2.0 */
/* What histograms and tables for a terminal share. A key's first line has all but its stacks. */
#ifndef KW_STAT_TEXT_H
#define KW_STAT_TEXT_H

#include "output/time_label.h"
#include "stat/report.h"

/* Writes that line. */
void write_plain_keys(struct output *output, const struct value_list *keys,
		      const struct kwitness_record *record);
/* Writes the probe's name and that line's keys. Returns the rest of the row's key. */
const char *write_row_name(FILE *out, const struct place *place, const struct row *row);

void write_figure(FILE *out, const char *title, __int128 number, enum rounding rounding,
		  const struct measure *measure);
void write_mean(FILE *out, const struct histogram *histogram, const struct measure *measure);

/* Before and after the rows. Either may have nothing to write. */
void write_period(FILE *out, const struct report *report);
void write_left_out(FILE *out, const struct report *report);

#endif
