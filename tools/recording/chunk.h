/* SPDX-License-Identifier: GPL-2.0 */
/* The framing of a recording, and the fields of its chunks: see docs/recording-format.md. */
#ifndef KW_CHUNK_H
#define KW_CHUNK_H

#include <stdio.h>

#include "base/error.h"

#define RECORDING_VERSION 2
#define MAX_CHUNK_SIZE (16 << 20)

/* Numbers given out here are never reused. */
enum chunk_type {
	CHUNK_SESSION = 1,
	CHUNK_TYPE = 2,
	CHUNK_PLACE = 3,
	CHUNK_SITE = 4,
	CHUNK_RECORD = 5,
	CHUNK_LOST = 6,
	CHUNK_COUNTS = 7,
	CHUNK_END = 8,
	/* A reader skips a type that it does not know, unless it is this one or higher. */
	CHUNK_FIRST_ESSENTIAL = 0x8000,
};

/* A chunk that is being put together. It starts out zero, and is used again once written. */
struct draft {
	u8 *bytes;
	size_t size, capacity;
};

void draft_bytes(struct draft *draft, const void *bytes, size_t size);
void draft_number(struct draft *draft, u64 number);
void draft_text(struct draft *draft, const char *text);
void draft_optional_text(struct draft *draft, const char *text);

void write_signature(FILE *out);
void write_chunk(FILE *out, enum chunk_type type, struct draft *draft);

/* What is left of a chunk. After the first problem, every field reads as zero or empty. */
struct cursor {
	const u8 *at, *end;
	const char *problem;
	u32 version;	/* of the format, which tells the fields that a chunk has */
};

/* Notes @problem unless @holds. Returns whether the cursor is still without a problem. */
bool cursor_check(struct cursor *cursor, bool holds, const char *problem);
/* Returns NULL if the chunk has fewer bytes left. */
const void *take_bytes(struct cursor *cursor, u64 size);
u64 take_number(struct cursor *cursor);
u64 take_at_most(struct cursor *cursor, u64 most);
/* Takes a count of items, and checks that so many of @least_size bytes fit in the chunk. */
size_t take_count(struct cursor *cursor, size_t least_size);
/* The text is valid until the next chunk is read. */
const char *take_text(struct cursor *cursor);
/* These return a copy of the text, from the pool. */
const char *keep_text(struct cursor *cursor);
const char *keep_optional_text(struct cursor *cursor);

struct chunk_reader {
	FILE *in;
	const char *name;
	u64 offset, next_offset;	/* of the chunk that was read last, and of the next */
	u32 version;
	u16 type;
	struct cursor cursor;
	u8 *buffer;
	size_t capacity;
};

enum reading { READ_OK, READ_END, READ_CUT, READ_FAILED };

/* The caller has set @in and @name. */
bool read_signature(struct chunk_reader *reader, struct error *error);
/* READ_END is the end of the file between two chunks. Only READ_FAILED sets the error. */
enum reading read_chunk(struct chunk_reader *reader, struct error *error);
enum reading fail_damaged(const struct chunk_reader *reader, const char *problem,
			  struct error *error);

#endif
