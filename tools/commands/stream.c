// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "base/pool.h"
#include "commands/stream.h"
#include "commands/unfinished.h"
#include "session/signals.h"
#include "user/symbols.h"

/* Losses are read no more often than this, since that takes an ioctl for each place. */
#define LOSS_REPORT_INTERVAL NS_PER_SECOND
/* The kernel counts misses in 32 bits, and the module widens them only when asked. */
#define COUNTS_INTERVAL (20 * NS_PER_SECOND)
#define TIME_AFTER_STOP (NS_PER_SECOND / 2)

/* What the tool must add to the module's counts of one place. */
struct own_counts {
	u64 filtered;
	u64 lost[KWITNESS_MAX_LOSSES];
	u64 reported[KWITNESS_MAX_LOSSES];
};

static struct own_counts *own_counts_of(struct stream *stream, const struct place *place)
{
	return pool_element(stream->own_counts, stream->nr_own_counts, place->id - 1);
}

/* Call right after writing, while errno still tells why. */
static void note_write_error(struct stream *stream)
{
	if (!stream->write_error && ferror_unlocked(stream->output->renderer.out))
		stream->write_error = errno ?: EIO;
}

static void flush(struct stream *stream)
{
	fflush(stream->output->renderer.out);
	note_write_error(stream);
}

/* Of a program's addresses, those in the file of the probed function have names. */
static const char *find_symbol(void *context, u64 address, u64 *offset)
{
	const struct stream *stream = context;
	const struct place *place = stream->place;
	struct word bias = place->layout.load_bias;
	const struct symbol *symbol;

	if (place->binary && bias.has_slot)
		return binary_name_at(place->binary,
				      address - stream->record->slots[bias.slot] - bias.constant,
				      offset);
	symbol = symbolizer_find(stream->symbolizer, address,
				 stream->record->time_ns + stream->record->duration_ns);
	*offset = symbol ? address - symbol->address : 0;
	return symbol ? symbol->name : NULL;
}

void stream_begin(struct stream *stream)
{
	stream->output->renderer.find_symbol = find_symbol;
	stream->output->renderer.context = stream;
	stream->last_counts_ns = stream->began_ns - LOSS_REPORT_INTERVAL;
	output_begin(stream->output);
	flush(stream);
}

/* A terminal could take minutes to show what the rings hold. */
static bool has_lost_patience(struct stream *stream)
{
	if (!stream->stops_promptly || !signals_stop_requested())
		return false;
	stream->stop_seen_ns = stream->stop_seen_ns ?: monotonic_ns();
	stream->is_cut_short = stream->is_cut_short ||
			       monotonic_ns() - stream->stop_seen_ns > TIME_AFTER_STOP;
	return stream->is_cut_short;
}

static bool is_full(const struct stream *stream)
{
	return stream->is_cut_short || (stream->limit && stream->nr_written == stream->limit);
}

static bool is_sound(const struct kwitness_record *record, const struct place *place)
{
	return place->has_only_slots ? record_has_slots(record, place->nr_slots) :
				       record_is_sound(record, &place->layout, place->nr_slots);
}

static bool has_stacks(const struct place *place)
{
	return place->layout.kernel_stack.has_slot || place->layout.user_stack.has_slot;
}

static void deliver(struct stream *stream, const struct route *route,
		    const struct kwitness_record *record)
{
	struct output *output = stream->output;

	for (size_t i = 0; i < route->count; i++) {
		const struct place *place = &output->places[route->place_ids[i] - 1];

		if (!is_sound(record, place)) {
			stream->is_damaged = true;
			return;
		}
		if (is_full(stream) || stream->write_error || has_lost_patience(stream)) {
			own_counts_of(stream, place)->filtered++;
			continue;
		}
		stream->place = place;
		stream->record = record;
		if (!i && has_stacks(place))
			stacks_present(stream->stacks, place, record);
		if (stream->sink)
			stream->sink(stream->context, place, record);
		else
			output->format->record(output, place, record);
		note_write_error(stream);
		stream->nr_written++;
	}
}

/* For a record of a known probe that will not be written. */
static void discard(struct stream *stream, const struct kwitness_record *record, bool is_lost)
{
	const struct route *route = routes_find(&stream->routes, record->probe);

	for (size_t i = 0; i < route->count; i++) {
		const struct place *place = &stream->output->places[route->place_ids[i] - 1];
		struct own_counts *own = own_counts_of(stream, place);

		++*(is_lost ? &own->lost[KWITNESS_LOSS_BUFFER_FULL] : &own->filtered);
		if (!i && is_sound(record, place))
			stacks_forget(stream->stacks, place, record);
	}
}

static void keep_inner(void *stream, const struct kwitness_record *record)
{
	deliver(stream, routes_find(&((struct stream *)stream)->routes, record->probe), record);
}

static void drop_inner(void *stream, const struct kwitness_record *record)
{
	discard(stream, record, false);
}

static void lose_inner(void *stream, const struct kwitness_record *record)
{
	discard(stream, record, true);
}

static void take_within(struct stream *stream, const struct route *route,
			const struct kwitness_record *record)
{
	if (record->type == KWITNESS_RECORD_DROPPED) {
		trees_take(stream->trees, record, 0, drop_inner, stream);
	} else if (route->role == KWITNESS_ROLE_OUTER) {
		/* Earlier ones may belong to an outer call around this one. */
		trees_take(stream->trees, record, record->time_ns, keep_inner, stream);
		deliver(stream, route, record);
	} else {
		trees_hold(stream->trees, record, lose_inner, stream);
	}
}

static void take_unfinished(struct stream *stream, const struct route *route,
			    const struct kwitness_record *record)
{
	stream->routes.items[record->probe - 1].nr_unfinished++;
	if (record->duration_ns < stream->query->least_duration_ns)
		discard(stream, record, false);
	else
		deliver(stream, route, record);
}

static void on_record(void *context, const struct kwitness_record *record)
{
	struct stream *stream = context;
	const struct route *route = routes_find(&stream->routes, record->probe);

	if (!route) {
		stream->is_damaged = true;
		return;
	}
	switch (record->type) {
	case KWITNESS_RECORD_CALL:
	case KWITNESS_RECORD_HIT:
		(stream->trees ? take_within : deliver)(stream, route, record);
		break;
	case KWITNESS_RECORD_USER_STACK:
		if (!is_full(stream) && !stream->write_error)
			stream->is_damaged |=
				!stacks_take(stream->stacks,
					     &stream->output->places[*route->place_ids - 1], record);
		break;
	case KWITNESS_RECORD_UNUSED_STACK:
		stream->is_damaged |= !stacks_drop(stream->stacks, record);
		break;
	case KWITNESS_RECORD_UNFINISHED:
		take_unfinished(stream, route, record);
		break;
	case KWITNESS_RECORD_DROPPED:
		if (stream->trees)
			take_within(stream, route, record);
		break;
	}
}

static void drain(struct stream *stream)
{
	/* The tool's own clock may be that of a time namespace. */
	u64 settled_ns = stream->output->start_ns + (monotonic_ns() - stream->began_ns);

	output_announce_places(stream->output);
	symbolizer_expire(stream->symbolizer);
	stacks_begin_batch(stream->stacks);
	if (!rings_drain(&stream->rings, on_record, stream))
		stream->is_damaged = true;
	stacks_end_batch(stream->stacks, settled_ns);
	if (stream->output->format->pass_time)
		stream->output->format->pass_time(stream->output, settled_ns);
}

/* Only these causes can be reported while tracing. The others are known only at the end. */
static bool only_grows(unsigned int cause)
{
	return cause == KWITNESS_LOSS_BUFFER_FULL || cause == KWITNESS_LOSS_UNREADABLE ||
	       cause == KWITNESS_LOSS_TOO_MANY_KEYS || cause == KWITNESS_LOSS_OVERLOAD ||
	       cause == KWITNESS_LOSS_TOO_MANY_SPANS;
}

static bool report_losses(struct stream *stream, bool is_final)
{
	struct output *output = stream->output;

	if (!routes_read_counts(&stream->routes, stream->session, output->places,
				output->nr_places))
		return false;
	for (size_t i = 0; i < output->nr_places; i++) {
		struct place *place = &output->places[i];
		struct own_counts *own = own_counts_of(stream, place);

		for (unsigned int cause = 0; cause < KWITNESS_MAX_LOSSES; cause++) {
			u64 count = place->counts.lost[cause] + own->lost[cause] - own->reported[cause];

			place->counts.delivered -= own->lost[cause];
			place->counts.lost[cause] += own->lost[cause];
			if (!count || (!is_final && !only_grows(cause)))
				continue;
			own->reported[cause] += count;
			output->format->lost(output, place, cause, count);
		}
		place->counts.delivered -= own->filtered;
		place->counts.filtered += own->filtered;
	}
	return true;
}

bool stream_read_counts(struct stream *stream)
{
	return report_losses(stream, false);
}

void stream_count_lost(struct stream *stream, const struct place *place, enum kwitness_loss cause,
		       u64 count)
{
	own_counts_of(stream, place)->lost[cause] += count;
}

bool stream_pump(struct stream *stream)
{
	u64 since;

	drain(stream);
	since = monotonic_ns() - stream->last_counts_ns;
	if ((since >= LOSS_REPORT_INTERVAL && rings_have_lost(&stream->rings)) ||
	    since >= COUNTS_INTERVAL) {
		report_losses(stream, false);
		stream->last_counts_ns = monotonic_ns();
	}
	flush(stream);
	return !is_full(stream) && !stream->write_error && !stream->is_damaged;
}

bool stream_stop(struct stream *stream)
{
	if (stream->has_all)
		return true;
	if (!session_stop(stream->session))
		return false;
	drain(stream);
	if (stream->trees)
		trees_take_all(stream->trees, drop_inner, stream);
	stream->has_all = !stream->query->only_unfinished ||
			  unfinished_read(stream->session, on_record, stream);
	return stream->has_all;
}

bool stream_end(struct stream *stream, struct error *error)
{
	struct session *session = stream->session;

	if (!stream_stop(stream))
		return fail_refused(error, session->refusal, "cannot stop tracing");
	flush(stream);
	if (!report_losses(stream, true))
		return fail_refused(error, session->refusal, "cannot read the counts");
	stacks_advise(stream->stacks);
	if (stream->is_cut_short)
		notice("what was still in the buffers counts as filtered; -o FILE would keep it");
	/*
	 * After an error there is no summary, which would count records as delivered that nobody
	 * got.
	 */
	if (!stream->write_error && !stream->is_damaged)
		stream->output->format->summary(stream->output);
	flush(stream);
	if (fclose(stream->output->renderer.out) && !stream->write_error)
		stream->write_error = errno;

	if (stream->is_damaged)
		return fail(error, "a record was damaged, so the trace is incomplete") ||
		       hint(error,
			    "this is a bug in kwitness; please report it with the command line");
	/* A reader such as head has seen all that it wanted. */
	return !stream->write_error || stream->write_error == EPIPE ||
	       fail(error, "cannot write the trace, so it is incomplete: %s",
		    strerror(stream->write_error));
}
