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

/* This is never true of a line-buffered or unbuffered stream, so those go through stdio. */
static inline bool put_has_room(const FILE *out, size_t length)
{
	return (intptr_t)out->_IO_write_end - (intptr_t)out->_IO_write_ptr > (intptr_t)length;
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
