// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "base/pool.h"
#include "recording/reader.h"

/* The most symbols in one record, since each lookup searches them all. */
#define MAX_SYMBOLS 4096

static const char *find_symbol(void *context, u64 address, u64 *offset)
{
	struct cursor cursor = ((const struct recording *)context)->symbols;

	while (take_number(&cursor)) {
		const char *name = take_text(&cursor);
		u64 named = take_number(&cursor), distance = take_number(&cursor);

		if (named == address) {
			*offset = distance;
			return name;
		}
	}
	return NULL;
}

static void pass_symbols(struct cursor *cursor)
{
	for (size_t count = 1; take_at_most(cursor, 1); count++) {
		take_text(cursor);
		take_number(cursor);
		take_number(cursor);
		cursor_check(cursor, count <= MAX_SYMBOLS, "a record has too many symbols");
	}
}

/* Skips what a later release has added. A recording that ends here was cut. */
static enum reading read_known_chunk(struct recording *recording, struct error *error)
{
	struct chunk_reader *chunks = &recording->chunks;

	for (;;) {
		enum reading reading = read_chunk(chunks, error);

		if (reading)
			return reading == READ_END ? READ_CUT : reading;
		if (chunks->type <= CHUNK_END)
			return READ_OK;
		if (chunks->type >= CHUNK_FIRST_ESSENTIAL) {
			error_set(error, NULL, "%s has a chunk of type %#x, which is new",
				  chunks->name, chunks->type);
			error_add_hint(error, "use kwitness %s or later",
				       recording->release ?: "of its own release");
			return READ_FAILED;
		}
	}
}

static void read_session(struct recording *recording, u64 *nr_places)
{
	struct cursor *cursor = &recording->chunks.cursor;
	struct output *output = recording->output;

	recording->release = keep_text(cursor);
	output->arch = keep_text(cursor);
	output->kernel = keep_text(cursor);
	output->start_ns = take_number(cursor);
	*nr_places = take_at_most(cursor, UINT32_MAX);
	output->start_realtime_ns = cursor->version > 1 ? take_number(cursor) : 0;
}

static void add_place(struct recording *recording)
{
	struct output *output = recording->output;
	size_t index = output->nr_places;
	struct place *place = pool_append(output->places, output->nr_places);

	(void)pool_append(recording->nr_records, index);
	place->id = (u32)output->nr_places;
	read_place(&recording->chunks.cursor, &recording->types, place);
}

static void read_opening_chunk(struct recording *recording, u64 *nr_places)
{
	struct cursor *cursor = &recording->chunks.cursor;
	u16 type = recording->chunks.type;

	if (type == CHUNK_SESSION && !recording->release)
		read_session(recording, nr_places);
	else if (type == CHUNK_TYPE)
		read_type(cursor, &recording->types);
	else if (type == CHUNK_PLACE && recording->release)
		add_place(recording);
	else
		cursor_check(cursor, false, "a chunk is out of order");
}

bool recording_open(struct recording *recording, FILE *in, const char *name,
		    struct output *output, struct error *error)
{
	struct chunk_reader *chunks = &recording->chunks;
	u64 nr_places = 1;

	*recording = (struct recording) { .chunks = { .in = in, .name = name }, .output = output };
	/* Values are put together as they lay in memory. */
	if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
		return fail(error, "recordings can be read only on a little-endian machine");
	if (!read_signature(chunks, error))
		return false;
	while (output->nr_places < nr_places) {
		enum reading reading = read_known_chunk(recording, error);

		if (reading == READ_CUT)
			return fail(error, "%s was cut short before its first record", name);
		if (reading)
			return false;
		read_opening_chunk(recording, &nr_places);
		if (chunks->cursor.problem) {
			fail_damaged(chunks, chunks->cursor.problem, error);
			return false;
		}
	}
	output->renderer.find_symbol = find_symbol;
	output->renderer.context = recording;
	return true;
}

bool recording_find_processes(struct recording *recording, pid_t *ids, size_t count,
			      struct error *error)
{
	struct chunk_reader ahead = { .in = recording->chunks.in, .name = recording->chunks.name };
	off_t start = ftello(ahead.in);
	size_t nr_found = 0;

	if (start < 0)
		return true;
	/* Ignore damage here: it is reported when the report gets that far. */
	while (nr_found < count && !read_chunk(&ahead, &(struct error) {})) {
		struct kwitness_record record;
		const void *bytes = take_bytes(&ahead.cursor, sizeof(record));

		if (ahead.type != CHUNK_RECORD || !bytes)
			continue;
		memcpy(&record, bytes, sizeof(record));
		for (size_t i = nr_found; i < count; i++) {
			if ((u32)ids[i] != record.pid && (u32)ids[i] != record.tid)
				continue;
			ids[i] = ids[nr_found];
			ids[nr_found++] = (pid_t)record.pid;
		}
	}
	free(ahead.buffer);
	clearerr(ahead.in);
	return !fseeko(ahead.in, start, SEEK_SET) ||
	       fail(error, "cannot read %s: %s", ahead.name, strerror(errno));
}

static const struct place *place_by_id(struct recording *recording, u64 id)
{
	const struct output *output = recording->output;

	return cursor_check(&recording->chunks.cursor, id - 1 < output->nr_places,
			    "there is no such probe") ? &output->places[id - 1] : NULL;
}

/* Returns a copy of the record, since it is not aligned in the chunk. */
static const struct kwitness_record *take_record(struct recording *recording)
{
	struct cursor *cursor = &recording->chunks.cursor;
	const void *start = take_bytes(cursor, sizeof(*recording->record));
	u32 size;

	if (!start)
		return NULL;
	memcpy(&size, start, sizeof(size));
	if (!cursor_check(cursor, size >= sizeof(*recording->record), "a record is too short") ||
	    !take_bytes(cursor, size - sizeof(*recording->record)))
		return NULL;
	recording->record = must_realloc(recording->record, size);
	return memcpy(recording->record, start, size);
}

static void read_record(struct recording *recording, struct event *event)
{
	const struct kwitness_record *record = take_record(recording);
	const struct place *place = record ? place_by_id(recording, record->probe) : NULL;
	struct cursor *cursor = &recording->chunks.cursor;
	struct output *output = recording->output;

	if (!place)
		return;
	cursor_check(cursor, record_is_sound(record, &place->layout, place->nr_slots),
		     "a record does not fit its probe");
	recording->symbols = *cursor;
	pass_symbols(cursor);
	output->kernel_stack = take_stack(cursor, &recording->sites, &recording->kernel_stack);
	output->user_stack = take_stack(cursor, &recording->sites, &recording->user_stack);
	recording->nr_records[place->id - 1]++;
	*event = (struct event) { .place = place, .record = record };
}

static void read_loss(struct recording *recording, struct event *event)
{
	struct cursor *cursor = &recording->chunks.cursor;

	event->place = place_by_id(recording, take_number(cursor));
	event->cause = (unsigned int)take_at_most(cursor, KWITNESS_MAX_LOSSES - 1);
	event->count = take_number(cursor);
}

/* Checksums do not notice a whole chunk that is missing, or is there twice. */
static void read_next_counts(struct recording *recording)
{
	struct cursor *cursor = &recording->chunks.cursor;
	size_t index = recording->nr_counts++;
	struct kwitness_counts *counts;

	if (!place_by_id(recording, index + 1))
		return;
	counts = &recording->output->places[index].counts;
	read_counts(cursor, counts);
	cursor_check(cursor, counts->delivered == recording->nr_records[index],
		     "the summary has another number of records than the file");
}

static void read_later_chunk(struct recording *recording, struct event *event)
{
	struct chunk_reader *chunks = &recording->chunks;
	struct cursor *cursor = &chunks->cursor;

	if (chunks->type == CHUNK_RECORD && !recording->nr_counts)
		read_record(recording, event);
	else if (chunks->type == CHUNK_TYPE)
		read_type(cursor, &recording->types);
	else if (chunks->type == CHUNK_PLACE && !recording->nr_counts)
		add_place(recording);
	else if (chunks->type == CHUNK_SITE)
		read_site(cursor, &recording->sites);
	else if (chunks->type == CHUNK_LOST)
		read_loss(recording, event);
	else if (chunks->type == CHUNK_COUNTS)
		read_next_counts(recording);
	else if (chunks->type == CHUNK_END && recording->nr_counts == recording->output->nr_places)
		cursor_check(cursor, getc(chunks->in) == EOF, "something follows its end");
	else
		cursor_check(cursor, false, "a chunk is out of order");
}

enum reading recording_next(struct recording *recording, struct event *event, struct error *error)
{
	const struct chunk_reader *chunks = &recording->chunks;

	*event = (struct event) {};
	while (!event->place) {
		enum reading reading = read_known_chunk(recording, error);

		if (reading)
			return reading;
		read_later_chunk(recording, event);
		if (chunks->cursor.problem)
			return fail_damaged(chunks, chunks->cursor.problem, error);
		if (chunks->type == CHUNK_PLACE)
			break;
		if (chunks->type == CHUNK_END)
			return READ_END;
	}
	return READ_OK;
}
