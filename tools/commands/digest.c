// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "base/pool.h"
#include "base/replace.h"
#include "commands/digest.h"

/* So a CPU needs room for only so long, and an address is named while its module is there. */
#define GATHERING_INTERVAL NS_PER_SECOND

static u64 elapsed_ns(const struct digest *digest)
{
	return monotonic_ns() - digest->stream->began_ns;
}

void digest_begin(struct digest *digest)
{
	digest->buffer = must_realloc(NULL, digest->stream->session->setup.tally_size);
	stream_begin(digest->stream);
}

static char *key_of(struct digest *digest, const struct place *place,
		    struct kwitness_record *record)
{
	struct renderer *renderer = &digest->stream->output->renderer;
	u8 *statuses = (u8 *)record + KWITNESS_STATUS_OFFSET(record->nr_slots);
	FILE *out = renderer->out;
	struct phrase key;

	/* When a string was read is true only of the first of the records. */
	for (size_t i = 0; i < record->nr_slots; i++)
		statuses[i] &= (u8)~KWITNESS_STATUS_F_RETRIED;
	digest->stream->place = place;
	digest->stream->record = record;
	renderer->out = phrase_begin();
	if (place->layout.values.count)
		digest->format->key(renderer, &place->layout.values, record);
	key = phrase_end();
	renderer->out = out;
	return key.text;
}

/* False if it is damaged. */
static bool take_tally(struct digest *digest, struct kwitness_tally *tally, size_t room)
{
	struct kwitness_record *record = tally_record(tally, room);
	const struct output *output = digest->stream->output;
	const struct route *route = record ? routes_find(&digest->stream->routes, record->probe) :
					     NULL;
	const struct place *place;

	if (!route)
		return false;
	place = &output->places[*route->place_ids - 1];
	if (!record_is_sound(record, &place->layout, place->nr_slots))
		return false;
	if (!table_add(&digest->table, place->id, key_of(digest, place, record), tally))
		stream_count_unfit(digest->stream, place, tally->count);
	return true;
}

static bool gather(struct digest *digest)
{
	struct stream *stream = digest->stream;

	digest->gathered_ns = elapsed_ns(digest);
	symbolizer_expire(stream->symbolizer);
	for (u32 cpu = 0; cpu < stream->session->setup.nr_cpus; cpu++) {
		size_t size;

		if (!session_take_tallies(stream->session, cpu, digest->buffer, &size))
			return false;
		for (size_t at = 0; at < size && !stream->is_damaged;) {
			struct kwitness_tally *tally = (void *)((char *)digest->buffer + at);

			if (take_tally(digest, tally, size - at))
				at += tally->size;
			else
				stream->is_damaged = true;
		}
	}
	return true;
}

/* A report that lacks calls must say so then, and not hours later in the summary. */
static void tell_unfit(struct digest *digest)
{
	const struct output *output = digest->stream->output;
	u64 total = 0;

	for (size_t i = 0; i < output->nr_places; i++)
		total += output->places[i].counts.lost[KWITNESS_LOSS_TOO_MANY_KEYS];
	if (total > digest->nr_unfit_told && digest->format == &text_report)
		notice("%llu more lost: there was no room for their keys",
		       (unsigned long long)(total - digest->nr_unfit_told));
	digest->nr_unfit_told = total;
}

static void write_report(struct digest *digest, const struct report *report)
{
	struct stream *stream = digest->stream;
	FILE *out = stream->output->renderer.out;
	struct replacement replacement;

	if (!digest->replaced_path) {
		digest->format->write(out, report);
		if (fflush(out) || ferror(out))
			stream->write_error = errno ?: EIO;
	} else if (replacement_open(&replacement, digest->replaced_path)) {
		digest->format->write(replacement.file, report);
		if (!replacement_commit(&replacement))
			stream->write_error = errno ?: EIO;
	} else {
		stream->write_error = errno;
	}
}

static bool report(struct digest *digest)
{
	struct stream *stream = digest->stream;

	if (!stream_read_counts(stream))
		return false;
	if (stream->is_damaged || stream->write_error)
		return true;
	table_sort(&digest->table);
	write_report(digest, &(struct report) {
		.table = &digest->table,
		.places = stream->output->places,
		.nr_places = stream->output->nr_places,
		.begin_ns = digest->reported_ns,
		.end_ns = digest->gathered_ns,
		.is_one_of_several = digest->interval_ns,
	});
	digest->reported_ns = digest->gathered_ns;
	if (!digest->format->is_cumulative)
		table_clear(&digest->table);
	return true;
}

/* On a fixed grid, so that reports do not drift. */
static u64 next_report_ns(const struct digest *digest)
{
	u64 interval = digest->interval_ns;

	return interval ? (digest->reported_ns / interval + 1) * interval : UINT64_MAX;
}

u64 digest_rest_ns(const struct digest *digest)
{
	u64 due = min_u64(next_report_ns(digest), digest->gathered_ns + GATHERING_INTERVAL);

	return due - min_u64(due, elapsed_ns(digest));
}

bool digest_pump(struct digest *digest)
{
	if (digest_rest_ns(digest))
		return true;
	digest->is_refused = !gather(digest);
	if (!digest->is_refused && digest->gathered_ns >= next_report_ns(digest)) {
		digest->is_refused = !report(digest);
		tell_unfit(digest);
	}
	return !digest->is_refused && stream_pump(digest->stream);
}

bool digest_end(struct digest *digest, struct error *error)
{
	struct session *session = digest->stream->session;
	/* Taking the probes out can be slow, and nothing is counted meanwhile. */
	u64 stopped_ns = elapsed_ns(digest);
	bool is_whole = !digest->is_refused && session_stop(session) && gather(digest);

	digest->gathered_ns = stopped_ns;
	if (is_whole && report(digest))
		return stream_end(digest->stream, error);
	fail_refused(error, session->refusal, "cannot read the tallies");
	session_stop(session);
	return false;
}
