// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio_ext.h>

#include "base/pool.h"
#include "base/replace.h"
#include "commands/stat_collector.h"

/*
 * Aggregations are taken this often, so that the CPUs need little room, and addresses are named
 * before their module goes.
 */
#define GATHERING_INTERVAL NS_PER_SECOND

static u64 elapsed_ns(const struct stat_collector *collector)
{
	return monotonic_ns() - collector->stream->began_ns;
}

static bool is_streamed(const struct stat_collector *collector)
{
	return collector->stream->query->is_streamed;
}

/* The mark "read at return" holds for only one of the calls with a key, so a copy goes without. */
static const struct kwitness_record *without_marks(struct stat_collector *collector,
						   const struct kwitness_record *record)
{
	u8 *statuses;

	if (!record_has_flag(record, KWITNESS_STATUS_F_RETRIED))
		return record;
	collector->copy = memcpy(must_realloc(collector->copy, record->size), record, record->size);
	statuses = (u8 *)collector->copy + KWITNESS_STATUS_OFFSET(record->nr_slots);
	for (size_t i = 0; i < record->nr_slots; i++)
		statuses[i] &= (u8)~KWITNESS_STATUS_F_RETRIED;
	return collector->copy;
}

/* Returns text from malloc(). */
static char *key_of(struct stat_collector *collector, const struct place *place,
		    const struct kwitness_record *record)
{
	struct output *output = collector->stream->output;
	FILE *out = output->renderer.out;
	char *key;

	collector->stream->place = place;
	collector->stream->record = record;
	output->renderer.out = collector->draft;
	rewind(collector->draft);
	if (place->layout.values.count)
		collector->format->key(output, &place->layout.values,
				       without_marks(collector, record));
	output->renderer.out = out;
	key = fflush(collector->draft) ? NULL : strndup(collector->draft_text, collector->draft_length);
	if (!key)
		exit_out_of_memory();
	return key;
}

static void count_record(void *context, const struct place *place,
			 const struct kwitness_record *record)
{
	const struct measure *measure = &place->layout.measure;
	struct stat_collector *collector = context;
	struct stream *stream = collector->stream;
	u64 number = record->duration_ns;

	if (measure->kind == MEASURE_VALUE && record_word(record, measure->word, &number))
		stream_count_lost(stream, place, KWITNESS_LOSS_UNREADABLE, 1);
	else if (collector->format->count && !place->is_outer)
		collector->format->count(stream->output, place, record);
	else if (!collector->format->count &&
		 !table_count(&collector->table,
			      siblings_first(&collector->siblings, stream->output, place),
			      key_of(collector, place, record),
			      measure->is_signed ? (__int128)(s64)number : number))
		stream_count_lost(stream, place, KWITNESS_LOSS_TOO_MANY_KEYS, 1);
}

void collector_begin(struct stat_collector *collector)
{
	struct stream *stream = collector->stream;

	collector->draft = open_memstream(&collector->draft_text, &collector->draft_length);
	if (!collector->draft)
		exit_out_of_memory();
	__fsetlocking(collector->draft, FSETLOCKING_BYCALLER);
	if (is_streamed(collector)) {
		stream->sink = count_record;
		stream->context = collector;
	} else {
		collector->buffer = must_realloc(NULL, stream->session->setup.tally_size);
	}
	stream_begin(stream);
}

/* Returns false if the module's tally is damaged. */
static bool take_tally(struct stat_collector *collector, struct kwitness_tally *tally, size_t room)
{
	struct kwitness_record *record = tally_record(tally, room);
	const struct output *output = collector->stream->output;
	const struct route *route =
		record ? routes_find(&collector->stream->routes, record->probe) : NULL;
	const struct place *place;

	if (!route)
		return false;
	place = &output->places[*route->place_ids - 1];
	if (!record_is_sound(record, &place->layout, place->nr_slots))
		return false;
	if (!table_add(&collector->table, siblings_first(&collector->siblings, output, place),
		       key_of(collector, place, record), tally))
		stream_count_lost(collector->stream, place, KWITNESS_LOSS_TOO_MANY_KEYS, tally->count);
	return true;
}

static bool gather(struct stat_collector *collector)
{
	struct stream *stream = collector->stream;

	collector->gathered_ns = elapsed_ns(collector);
	symbolizer_expire(stream->symbolizer);
	for (u32 cpu = 0; !is_streamed(collector) && cpu < stream->session->setup.nr_cpus; cpu++) {
		size_t size;

		if (!session_take_tallies(stream->session, cpu, collector->buffer, &size))
			return false;
		for (size_t at = 0; at < size && !stream->is_damaged;) {
			struct kwitness_tally *tally = (void *)((char *)collector->buffer + at);

			if (take_tally(collector, tally, size - at))
				at += tally->size;
			else
				stream->is_damaged = true;
		}
	}
	return true;
}

/* A report that lacks calls says so at once, and not hours later in the summary. */
static void tell_unfit(struct stat_collector *collector)
{
	const struct output *output = collector->stream->output;
	u64 total = 0;

	for (size_t i = 0; i < output->nr_places; i++)
		total += output->places[i].counts.lost[KWITNESS_LOSS_TOO_MANY_KEYS];
	if (total > collector->nr_unfit_told &&
	    (collector->format == &text_report || collector->format == &table_report))
		notice("%llu more lost: there was no room for their keys",
		       (unsigned long long)(total - collector->nr_unfit_told));
	collector->nr_unfit_told = total;
}

static void write_report(struct stat_collector *collector, const struct report *report)
{
	struct stream *stream = collector->stream;
	FILE *out = stream->output->renderer.out;
	struct replacement replacement;

	if (!collector->replaced_path) {
		collector->format->write(out, report);
		if (fflush(out) || ferror(out))
			stream->write_error = errno ?: EIO;
	} else if (replacement_open(&replacement, collector->replaced_path)) {
		collector->format->write(replacement.file, report);
		if (!replacement_commit(&replacement))
			stream->write_error = errno ?: EIO;
	} else {
		stream->write_error = errno;
	}
}

static bool report(struct stat_collector *collector)
{
	size_t nr_rows = collector->table.nr_rows;
	struct stream *stream = collector->stream;

	if (!stream_read_counts(stream))
		return false;
	if (stream->is_damaged || stream->write_error)
		return true;
	table_sort(&collector->table, collector->ranking.sort);
	write_report(collector, &(struct report) {
		.table = &collector->table,
		.nr_left_out = nr_rows - min_u64(nr_rows, collector->ranking.top ?: nr_rows),
		.output = stream->output,
		.places = stream->output->places,
		.nr_places = stream->output->nr_places,
		.begin_ns = collector->reported_ns,
		.end_ns = collector->gathered_ns,
		.is_one_of_several = collector->interval_ns,
	});
	collector->reported_ns = collector->gathered_ns;
	if (!collector->format->is_cumulative)
		table_clear(&collector->table);
	return true;
}

/* Reports are due at multiples of the interval, so that they do not drift. */
static u64 next_report_ns(const struct stat_collector *collector)
{
	u64 interval = collector->interval_ns;

	return interval ? (collector->reported_ns / interval + 1) * interval : UINT64_MAX;
}

u64 collector_rest_ns(const struct stat_collector *collector)
{
	u64 due = min_u64(next_report_ns(collector), collector->gathered_ns + GATHERING_INTERVAL);

	return due - min_u64(due, elapsed_ns(collector));
}

bool collector_pump(struct stat_collector *collector)
{
	if (is_streamed(collector) && !stream_pump(collector->stream))
		return false;
	if (collector_rest_ns(collector))
		return true;
	collector->is_refused = !gather(collector);
	if (!collector->is_refused && collector->gathered_ns >= next_report_ns(collector)) {
		collector->is_refused = !report(collector);
		tell_unfit(collector);
	}
	return !collector->is_refused && stream_pump(collector->stream);
}

bool collector_end(struct stat_collector *collector, struct error *error)
{
	struct session *session = collector->stream->session;
	/* Taking the probes out can be slow, and nothing is counted meanwhile. */
	u64 stopped_ns = elapsed_ns(collector);
	bool is_whole = !collector->is_refused && stream_stop(collector->stream) && gather(collector);

	collector->gathered_ns = stopped_ns;
	if (is_whole && report(collector))
		return stream_end(collector->stream, error);
	fail_refused(error, session->refusal, "cannot read the tallies");
	session_stop(session);
	return false;
}
