/* SPDX-License-Identifier: GPL-2.0 */
/* Writes untrusted bytes as text, so that no control code gets through. */
#ifndef KW_ESCAPE_H
#define KW_ESCAPE_H

#include <endian.h>
#include <stdio.h>
#include <string.h>

#include "base/base.h"

/* Counts the leading bytes that are never escaped, among the sixteen at @text. */
static inline size_t ordinary_in_vector(const char *text)
{
	byte_vector bytes;
	u64 others[2];

	memcpy(&bytes, text, sizeof(bytes));
	bytes = (bytes < ' ') | (bytes == 0x7f) | (bytes == '"') | (bytes == '\\');
	memcpy(others, &bytes, sizeof(others));
	if (others[0])
		return (size_t)__builtin_ctzll(le64toh(others[0])) / 8;
	return others[1] ? 8 + (size_t)__builtin_ctzll(le64toh(others[1])) / 8 : sizeof(bytes);
}

/* Escapes text for a message. Returns the number of characters written. */
size_t escape_plain(FILE *out, const char *text, size_t length);

/* Escapes text as in a C string, without the quotes around it. */
void escape_c(FILE *out, const char *text, size_t length);

/* Writes a JSON string with its quotes, or {"$bytes":"hex"} if the text is not UTF-8. */
void escape_json(FILE *out, const char *text, size_t length);

/* Always writes a JSON string: a byte that is not UTF-8 is taken for Latin-1. */
void escape_json_key(FILE *out, const char *text, size_t length);

void write_hex_bytes(FILE *out, const void *bytes, size_t length);
const char *hex_text(const void *bytes, size_t length);

/* Returns @length, less a last character that was cut in the middle. */
size_t utf8_whole_length(const char *text, size_t length);

#endif
