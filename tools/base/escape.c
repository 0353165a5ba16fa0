// SPDX-License-Identifier: GPL-2.0
#include "base/escape.h"
#include "base/pool.h"
#include "base/put.h"

static size_t announced_length(u8 first)
{
	if (first < 0x80)
		return 1;
	if (first < 0xc2 || first > 0xf4)
		return 0;
	return first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
}

/* Returns the length of the character at @text, or 0 if there is no valid one. */
static size_t decode(const char *text, size_t available, u32 *code)
{
	static const u32 smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const u8 *bytes = (const u8 *)text;
	size_t length = announced_length(bytes[0]);

	*code = bytes[0];
	if (length <= 1 || length > available)
		return length == 1;
	*code &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < smallest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

/* True of the C0 and C1 control codes, and of Unicode marks that break or reorder a line. */
static bool is_control(u32 code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x061c ||
	       code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/* Returns the letter of an escape such as \n that C and JSON agree on, or NUL. */
static char short_escape(u32 code, bool quoted)
{
	switch (code) {
	case '\n':
		return 'n';
	case '\r':
		return 'r';
	case '\t':
		return 't';
	case '"':
	case '\\':
		return (char)(quoted ? code : 0);
	default:
		return '\0';
	}
}

enum style { PLAIN, C_STRING, JSON_STRING };

/* Counts the leading bytes that no style escapes. In most text that is all of them. */
static inline size_t ordinary_length(const char *text, size_t length)
{
	static const bool is_ordinary[256] = {
		[' ' ... '"' - 1] = true,
		['"' + 1 ... '\\' - 1] = true,
		['\\' + 1 ... '~'] = true,
	};
	size_t count = 0;

	while (length - count >= sizeof(byte_vector) &&
	       ordinary_in_vector(text + count) == sizeof(byte_vector))
		count += sizeof(byte_vector);
	while (count < length && is_ordinary[(u8)text[count]])
		count++;
	return count;
}

static size_t escape_each(FILE *out, const char *text, size_t length, enum style style)
{
	size_t written = 0;

	while (length) {
		u32 code;
		size_t valid = decode(text, length, &code);
		size_t step = valid ?: 1;
		char letter = short_escape(valid ? code : 0, style != PLAIN);

		if (letter) {
			written += (size_t)fprintf(out, "\\%c", letter);
		} else if (valid && !is_control(code)) {
			for (size_t i = 0; i < step; i++)
				putc_unlocked(text[i], out);
			written++;
		} else if (style == JSON_STRING) {
			fprintf(out, "\\u%04x", valid ? code : (u8)*text);
		} else {
			for (size_t i = 0; i < step; i++)
				written += (size_t)fprintf(out, "\\x%02x", (u8)text[i]);
		}
		text += step;
		length -= step;
	}
	return written;
}

static inline size_t escape(FILE *out, const char *text, size_t length, enum style style)
{
	size_t ordinary = ordinary_length(text, length);

	put_bytes(out, text, ordinary);
	if (ordinary == length)
		return length;
	return ordinary + escape_each(out, text + ordinary, length - ordinary, style);
}

size_t escape_plain(FILE *out, const char *text, size_t length)
{
	return escape(out, text, length, PLAIN);
}

void escape_c(FILE *out, const char *text, size_t length)
{
	escape(out, text, length, C_STRING);
}

static bool is_utf8(const char *text, size_t length)
{
	for (size_t at = 0, step; at < length; at += step) {
		u32 code;

		step = decode(text + at, length - at, &code);
		if (!step)
			return false;
	}
	return true;
}

void escape_json_key(FILE *out, const char *text, size_t length)
{
	putc_unlocked('"', out);
	escape(out, text, length, JSON_STRING);
	putc_unlocked('"', out);
}

void escape_json(FILE *out, const char *text, size_t length)
{
	if (ordinary_length(text, length) == length) {
		putc_unlocked('"', out);
		put_bytes(out, text, length);
		putc_unlocked('"', out);
	} else if (is_utf8(text, length)) {
		escape_json_key(out, text, length);
	} else {
		fputs("{\"$bytes\":\"", out);
		write_hex_bytes(out, text, length);
		fputs("\"}", out);
	}
}

void write_hex_bytes(FILE *out, const void *bytes, size_t length)
{
	static const char digits[] = "0123456789abcdef";

	for (const u8 *byte = bytes; length--; byte++) {
		putc_unlocked(digits[*byte >> 4], out);
		putc_unlocked(digits[*byte & 15], out);
	}
}

size_t utf8_whole_length(const char *text, size_t length)
{
	for (size_t tail = 1; tail <= 3 && tail <= length; tail++) {
		u8 byte = (u8)text[length - tail];

		if ((byte & 0xc0) == 0x80)
			continue;
		if (announced_length(byte) > tail && is_utf8(text, length - tail))
			return length - tail;
		break;
	}
	return length;
}

const char *hex_text(const void *bytes, size_t length)
{
	char *text = pool_alloc(2 * length + 1);

	for (size_t i = 0; i < length; i++)
		snprintf(text + 2 * i, 3, "%02x", ((const u8 *)bytes)[i]);
	return text;
}
