// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#include "base/pool.h"
#include "recording/chunk.h"

#define MAX_NUMBER_SIZE 10

/* As in PNG's signature, these bytes reveal a file that was transferred as text. */
static const char magic[12] = "\x89kwitness\r\n\x1a";

struct signature {
	char magic[sizeof(magic)];
	u32 version;
};

struct chunk_header {
	u32 size;
	u16 type;
	/* Covers @size and @type, so that a damaged size is not taken for a file that was cut. */
	u16 check;
	u32 checksum;
};

static u16 check_of(const struct chunk_header *header)
{
	return htole16((u16)crc32(0, (const u8 *)header, offsetof(struct chunk_header, check)));
}

static u8 *make_room(struct draft *draft, size_t size)
{
	size_t needed = sizeof(struct chunk_header) + draft->size + size;

	if (needed > draft->capacity) {
		draft->capacity = 2 * needed;
		draft->bytes = must_realloc(draft->bytes, draft->capacity);
	}
	return draft->bytes + needed - size;
}

void draft_bytes(struct draft *draft, const void *bytes, size_t size)
{
	memcpy(make_room(draft, size), bytes, size);
	draft->size += size;
}

void draft_number(struct draft *draft, u64 number)
{
	u8 *start = make_room(draft, MAX_NUMBER_SIZE), *at = start;

	for (; number >= 0x80; number >>= 7)
		*at++ = (u8)(number | 0x80);
	*at++ = (u8)number;
	draft->size += (size_t)(at - start);
}

void draft_text(struct draft *draft, const char *text)
{
	draft_bytes(draft, text, strlen(text) + 1);
}

void draft_optional_text(struct draft *draft, const char *text)
{
	draft_number(draft, !!text);
	if (text)
		draft_text(draft, text);
}

void write_signature(FILE *out)
{
	struct signature signature = { .version = htole32(RECORDING_VERSION) };

	memcpy(signature.magic, magic, sizeof(magic));
	fwrite(&signature, sizeof(signature), 1, out);
}

void write_chunk(FILE *out, enum chunk_type type, struct draft *draft)
{
	struct chunk_header header = { .size = htole32((u32)draft->size), .type = htole16(type) };
	const u8 *fields = make_room(draft, 0) - draft->size;

	header.check = check_of(&header);
	header.checksum = htole32((u32)crc32(0, fields, (u32)draft->size));
	memcpy(draft->bytes, &header, sizeof(header));
	/* After a failed write, more data would land in the middle of the chunk that was cut. */
	if (!ferror_unlocked(out))
		fwrite_unlocked(draft->bytes, 1, sizeof(header) + draft->size, out);
	draft->size = 0;
}

bool cursor_check(struct cursor *cursor, bool holds, const char *problem)
{
	if (!holds && !cursor->problem) {
		cursor->problem = problem;
		cursor->at = cursor->end;
	}
	return !cursor->problem;
}

static size_t bytes_left(const struct cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

const void *take_bytes(struct cursor *cursor, u64 size)
{
	if (!cursor_check(cursor, size <= bytes_left(cursor), "a chunk ends before its fields do"))
		return NULL;
	cursor->at += size;
	return cursor->at - size;
}

u64 take_number(struct cursor *cursor)
{
	u64 number = 0;

	for (unsigned int shift = 0; ; shift += 7) {
		const u8 *byte = take_bytes(cursor, 1);

		if (!byte ||
		    !cursor_check(cursor, shift < 63 || *byte <= 1, "a number is too long"))
			return 0;
		number |= (u64)(*byte & 0x7f) << shift;
		if (*byte < 0x80)
			return number;
	}
}

u64 take_at_most(struct cursor *cursor, u64 most)
{
	u64 number = take_number(cursor);

	return cursor_check(cursor, number <= most, "a number is out of range") ? number : 0;
}

size_t take_count(struct cursor *cursor, size_t least_size)
{
	return take_at_most(cursor, bytes_left(cursor) / least_size);
}

const char *take_text(struct cursor *cursor)
{
	return take_bytes(cursor, strnlen((const char *)cursor->at, bytes_left(cursor)) + 1) ?: "";
}

const char *keep_text(struct cursor *cursor)
{
	return pool_strdup(take_text(cursor));
}

const char *keep_optional_text(struct cursor *cursor)
{
	return take_at_most(cursor, 1) ? keep_text(cursor) : NULL;
}

static enum reading fail_unreadable(const struct chunk_reader *reader, struct error *error)
{
	error_set(error, NULL, "cannot read %s: %s", reader->name, strerror(errno));
	return READ_FAILED;
}

bool read_signature(struct chunk_reader *reader, struct error *error)
{
	struct signature signature = {};
	size_t size = fread(&signature, 1, sizeof(signature), reader->in);
	u32 version = le32toh(signature.version);

	reader->version = version;
	reader->next_offset = size;
	if (ferror(reader->in)) {
		fail_unreadable(reader, error);
		return false;
	}
	if (!size)
		return fail(error, "%s is empty", reader->name);
	if (memcmp(signature.magic, magic, min_u64(size, sizeof(magic))) != 0)
		return fail(error, "%s is not a recording of kwitness", reader->name) ||
		       hint(error, "report reads what 'kwitness record' writes");
	if (size < sizeof(signature))
		return fail(error, "%s was cut short before its first record", reader->name);
	return (version && version <= RECORDING_VERSION) ||
	       fail(error, "%s has format version %u, and this kwitness reads 1 to %d",
		    reader->name, version, RECORDING_VERSION) ||
	       hint(error, "use the release that recorded it, or a later one");
}

enum reading fail_damaged(const struct chunk_reader *reader, const char *problem,
			  struct error *error)
{
	error_set(error, NULL, "%s is damaged at byte %" PRIu64 ": %s", reader->name,
		  reader->offset, problem);
	return READ_FAILED;
}

enum reading read_chunk(struct chunk_reader *reader, struct error *error)
{
	struct chunk_header header;
	size_t size = fread_unlocked(&header, 1, sizeof(header), reader->in);

	reader->offset = reader->next_offset;
	if (ferror_unlocked(reader->in))
		return fail_unreadable(reader, error);
	if (size < sizeof(header))
		return size ? READ_CUT : READ_END;
	size = le32toh(header.size);
	if (header.check != check_of(&header))
		return fail_damaged(reader, "a chunk's header has a wrong checksum", error);
	if (size > MAX_CHUNK_SIZE)
		return fail_damaged(reader, "a chunk is too large", error);
	if (size >= reader->capacity) {
		reader->capacity = size + 1;
		reader->buffer = must_realloc(reader->buffer, reader->capacity);
	}
	if (fread_unlocked(reader->buffer, 1, size, reader->in) < size)
		return ferror_unlocked(reader->in) ? fail_unreadable(reader, error) : READ_CUT;
	if (le32toh(header.checksum) != crc32(0, reader->buffer, (u32)size))
		return fail_damaged(reader, "a chunk has a wrong checksum", error);
	reader->next_offset += sizeof(header) + size;
	reader->type = le16toh(header.type);
	reader->cursor = (struct cursor) {
		.at = reader->buffer, .end = reader->buffer + size, .version = reader->version
	};
	return READ_OK;
}
