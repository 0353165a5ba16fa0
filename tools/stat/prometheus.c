// SPDX-License-Identifier: GPL-2.0
/* Prometheus's text format, version 0.0.4. Dashboards depend on every name here. */
#include <inttypes.h>

#include "base/put.h"
#include "stat/labels.h"
#include "stat/report.h"

struct family {
	const char *name, *type, *help;
	/* Always the same buckets, or a sum over keys or machines would give wrong quantiles. */
	unsigned int first_bucket, last_bucket;
};

static const struct family families[] = {
	[MEASURE_NOTHING] = {
		"kwitness_events_total", "counter", "Hits of a probe that is one point.", 0, 0
	},
	[MEASURE_DURATION] = {
		"kwitness_duration_seconds", "histogram", "How long the calls took.",
		ZERO_BUCKET + 6, ZERO_BUCKET + 36
	},
	[MEASURE_VALUE] = {
		"kwitness_value", "histogram", "The values of the expression in the label of.",
		ZERO_BUCKET - 1, ZERO_BUCKET + 40
	},
};

static void write_heading(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* Writes a sample's name and first labels, and leaves the braces open for more. */
static void begin_sample(FILE *out, const char *name, const char *suffix, const struct place *place)
{
	fprintf(out, "%s%s{id=\"%u\"", name, suffix, place->id);
	write_label(out, "probe", place->name);
}

static void end_sample(FILE *out, u64 count)
{
	fprintf(out, "} %" PRIu64 "\n", count);
}

static void begin_row(FILE *out, const char *suffix, const struct place *place,
		      const struct row *row)
{
	const struct measure *measure = &place->layout.measure;

	begin_sample(out, families[measure->kind].name, suffix, place);
	if (measure->kind == MEASURE_VALUE)
		write_label(out, "of", measure->name);
	put_text(out, row->key);
}

static void write_amount(FILE *out, __int128 amount, const struct measure *measure)
{
	if (measure->kind != MEASURE_DURATION) {
		write_exactly(out, amount);
		return;
	}
	write_exactly(out, amount / NS_PER_SECOND);
	fprintf(out, ".%09u", (unsigned int)(amount % NS_PER_SECOND));
}

static void write_histogram(FILE *out, const struct place *place, const struct row *row)
{
	const struct measure *measure = &place->layout.measure;
	const struct family *family = &families[measure->kind];
	u64 so_far = 0;

	for (unsigned int i = 0; i <= family->last_bucket; i++) {
		so_far += row->histogram.buckets[i];
		if (i < family->first_bucket)
			continue;
		begin_row(out, "_bucket", place, row);
		/* This bound is inclusive, and the values are integers. */
		put_text(out, ",le=\"");
		write_amount(out, bucket_start(i + 1) - 1, measure);
		put_char(out, '"');
		end_sample(out, so_far);
	}
	begin_row(out, "_bucket", place, row);
	put_text(out, ",le=\"+Inf\"");
	end_sample(out, row->histogram.count);
	begin_row(out, "_sum", place, row);
	put_text(out, "} ");
	write_amount(out, row->histogram.sum, measure);
	put_char(out, '\n');
	begin_row(out, "_count", place, row);
	end_sample(out, row->histogram.count);
}

static void write_family(FILE *out, const struct report *report, unsigned int kind)
{
	const struct family *family = &families[kind];
	size_t nr_written = 0;

	for (size_t i = 0; i < report->table->nr_rows; i++) {
		const struct row *row = report->table->rows[i];
		const struct place *place = &report->places[row->id - 1];

		if (place->layout.measure.kind != kind)
			continue;
		if (!nr_written++)
			write_heading(out, family->name, family->type, family->help);
		if (kind == MEASURE_NOTHING) {
			begin_row(out, "", place, row);
			end_sample(out, row->histogram.count);
		} else {
			write_histogram(out, place, row);
		}
	}
}

static void write_counter(FILE *out, const struct report *report, const char *name, size_t offset,
			  const char *help)
{
	write_heading(out, name, "counter", help);
	for (size_t i = 0; i < report->nr_places; i++) {
		const struct place *place = &report->places[i];

		begin_sample(out, name, "", place);
		end_sample(out, *(const __u64 *)((const char *)&place->counts + offset));
	}
}

static void write_losses(FILE *out, const struct report *report)
{
	static const char name[] = "kwitness_lost_total";

	write_heading(out, name, "counter", "Hits that could not be tallied, by cause.");
	for (size_t i = 0; i < report->nr_places; i++) {
		const struct place *place = &report->places[i];

		for (unsigned int cause = 0; cause < KWITNESS_MAX_LOSSES; cause++) {
			/* An alert on too_many_keys needs a zero to see its first increase. */
			if (!place->counts.lost[cause] && cause != KWITNESS_LOSS_TOO_MANY_KEYS)
				continue;
			begin_sample(out, name, "", place);
			write_label(out, "cause", loss_name(cause));
			end_sample(out, place->counts.lost[cause]);
		}
	}
}

#define COUNT(field) "kwitness_" #field "_total", offsetof(struct kwitness_counts, field)

static void write_report(FILE *out, const struct report *report)
{
	for (unsigned int kind = 0; kind < ARRAY_SIZE(families); kind++)
		write_family(out, report, kind);
	write_counter(out, report, COUNT(hits), "Calls and hits of the selected tasks.");
	write_counter(out, report, COUNT(filtered), "Hits that a condition turned down.");
	write_counter(out, report, COUNT(missed), "Hits of any task that the kernel kept back.");
	write_losses(out, report);
	if (report->is_one_of_several)
		put_char(out, '\n');
}

const struct report_format prometheus_report = {
	.key = write_key_labels, .write = write_report, .is_cumulative = true
};
