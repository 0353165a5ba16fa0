// SPDX-License-Identifier: GPL-2.0
/* The stat lines of JSON. Scripts depend on every key here. */
#include "base/escape.h"
#include "base/put.h"
#include "output/decoding.h"
#include "stat/report.h"

static void write_key(struct output *output, const struct value_list *keys,
		      const struct kwitness_record *record)
{
	struct renderer *renderer = &output->renderer;
	FILE *out = renderer->out;
	bool is_open = false;

	put_text(out, keys->count > 1 ? ",\"key\":[" : ",\"key\":");
	for (size_t i = 0; i < keys->count; i++) {
		put_text(out, i ? "," : "");
		if (keys->items[i].stack)
			json_write_merged_stack(output, keys->items[i].stack);
		else
			render_value(renderer, &keys->items[i], record);
	}
	put_text(out, keys->count > 1 ? "]" : "");
	json_add_text(renderer, &(struct layout) { .values = *keys }, record);
	for (size_t i = 0; i < keys->count; i++) {
		const struct value *key = &keys->items[i];

		if (key->stack || !value_is_cut(&renderer->buffer, key, record))
			continue;
		put_text(out, is_open ? "," : ",\"truncated\":[");
		escape_json_key(out, key->name, strlen(key->name));
		is_open = true;
	}
	put_text(out, is_open ? "]" : "");
}

static void add_number(FILE *out, const char *key, __int128 number)
{
	fprintf(out, ",\"%s\":", key);
	write_exactly(out, number);
}

static void add_distribution(FILE *out, const struct histogram *histogram)
{
	const char *separator = "";

	add_number(out, "sum", histogram->sum);
	add_number(out, "min", histogram->min);
	add_number(out, "max", histogram->max);
	put_text(out, ",\"buckets\":[");
	for (unsigned int i = 0; i < NR_BUCKETS; i++) {
		if (!histogram->buckets[i])
			continue;
		fprintf(out, "%s{\"from\":", separator);
		write_exactly(out, bucket_start(i));
		add_number(out, "to", bucket_start(i + 1));
		add_number(out, "count", histogram->buckets[i]);
		put_char(out, '}');
		separator = ",";
	}
	put_char(out, ']');
}

static void write_report(FILE *out, const struct report *report)
{
	for (size_t i = 0; i < nr_rows_shown(report); i++) {
		const struct row *row = report->table->rows[i];
		const struct place *place = &report->places[row->id - 1];
		const struct measure *measure = &place->layout.measure;

		fprintf(out, "{\"type\":\"stat\",\"id\":%u", place->id);
		json_add_string(out, "probe", place->name);
		put_text(out, row->key);
		add_number(out, "count", row->histogram.count);
		if (place->copies.count)
			add_number(out, "copies", place->copies.count);
		if (place->copies.is_inexact)
			put_text(out, ",\"inexact\":true");
		if (measure->kind != MEASURE_NOTHING) {
			add_distribution(out, &row->histogram);
			json_add_string(out, "of", measure->name);
		}
		add_number(out, "begin_ns", report->begin_ns);
		add_number(out, "end_ns", report->end_ns);
		put_text(out, "}\n");
	}
}

const struct report_format json_report = { .key = write_key, .write = write_report };
