/* SPDX-License-Identifier: GPL-2.0 */
/* Writes bytes from anywhere so that they stay text: no control code gets through. */
#ifndef KW_ESCAPE_H
#define KW_ESCAPE_H

#include <stdio.h>

#include "base/base.h"

/* For messages. Returns the number of characters written. */
size_t escape_plain(FILE *out, const char *text, size_t length);

/* As in a C string, without the quotes. */
void escape_c(FILE *out, const char *text, size_t length);

/* A JSON string with its quotes, or {"$bytes":"hex"} if it is not UTF-8. */
void escape_json(FILE *out, const char *text, size_t length);

/* Always a string: a byte that is not UTF-8 is taken for Latin-1. */
void escape_json_key(FILE *out, const char *text, size_t length);

void write_hex_bytes(FILE *out, const void *bytes, size_t length);
const char *hex_text(const void *bytes, size_t length);

/* The length without a last character that was cut in the middle. */
size_t utf8_whole_length(const char *text, size_t length);

#endif
