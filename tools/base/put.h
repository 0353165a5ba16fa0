/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fast output for the short pieces of a record, where a call into stdio costs more than the copy.
 * They go straight into the FILE's buffer, through the two fields that putc_unlocked() uses.
 */
#ifndef KW_PUT_H
#define KW_PUT_H

#include <stdio.h>
#include <string.h>

#include "base/base.h"

/* put_block() always copies this much, because a copy of a fixed size is a few instructions. */
#define PUT_BLOCK 32
/* How much may be written between put_begin() and put_end(). */
#define PUT_ROOM 96

/* Stands in for a buffer that lacks the room. */
extern char put_spare[PUT_ROOM + 1];

/* This is never true of a line-buffered or unbuffered stream, so those go through stdio. */
static inline bool put_has_room(const FILE *out, size_t length)
{
	return (intptr_t)out->_IO_write_end - (intptr_t)out->_IO_write_ptr > (intptr_t)length;
}

/* Returns where to write several pieces at once. Nothing else may be put until put_end(). */
static inline char *put_begin(const FILE *out)
{
	return put_has_room(out, PUT_ROOM) ? out->_IO_write_ptr : put_spare;
}

/* As long as the writing has not passed this address, there is PUT_ROOM more. */
static inline const char *put_limit(const FILE *out, const char *start)
{
	return start == put_spare ? start : out->_IO_write_end - PUT_ROOM - 1;
}

static inline void put_end(FILE *out, const char *start, char *end)
{
	if (__builtin_expect(start == put_spare, 0))
		fwrite_unlocked(start, 1, (size_t)(end - start), out);
	else
		out->_IO_write_ptr = end;
}

static inline void put_char(FILE *out, char character)
{
	putc_unlocked(character, out);
}

static inline void put_bytes(FILE *out, const char *bytes, size_t length)
{
	char *at = out->_IO_write_ptr;

	if (put_has_room(out, length)) {
		out->_IO_write_ptr = at + length;
		memcpy(at, bytes, length);
	} else {
		fwrite_unlocked(bytes, 1, length, out);
	}
}

/* As put_bytes(), but PUT_BLOCK bytes must be readable at @bytes, whatever @length is. */
static inline void put_block(FILE *out, const char *bytes, size_t length)
{
	char *at = out->_IO_write_ptr;

	if (length <= PUT_BLOCK && put_has_room(out, PUT_BLOCK)) {
		out->_IO_write_ptr = at + length;
		memcpy(at, bytes, PUT_BLOCK);
	} else {
		put_bytes(out, bytes, length);
	}
}

static inline void put_text(FILE *out, const char *text)
{
	put_bytes(out, text, strlen(text));
}

#endif
