/* SPDX-License-Identifier: GPL-2.0 */
/* The smallest parts of a line. Each takes its part from *@at, or else leaves that alone. */
#ifndef KW_SCAN_H
#define KW_SCAN_H

#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

static inline bool kw_take(const char **at, const char *text)
{
	size_t length = str_has_prefix(*at, text);

	*at += length;
	return length;
}

static inline bool kw_take_in_base(const char **at, unsigned int base, u64 *number)
{
	char digits[32];
	size_t length = 0;

	while (isalnum((*at)[length]))
		length++;
	if (!isdigit(**at) || length >= sizeof(digits))
		return false;
	memcpy(digits, *at, length);
	digits[length] = '\0';
	if (kstrtou64(digits, base, number))
		return false;
	*at += length;
	return true;
}

/* As in C: decimal, 0x or octal. */
static inline bool kw_take_number(const char **at, u64 *number)
{
	return kw_take_in_base(at, 0, number);
}

static inline bool kw_take_signed(const char **at, u64 *number)
{
	const char *after = *at + (**at == '+' || **at == '-');

	if (!kw_take_number(&after, number))
		return false;
	*number = **at == '-' ? -*number : *number;
	*at = after;
	return true;
}

/* The length of the letters, digits and underscores there, unless they start with a digit. */
static inline size_t kw_name_length(const char *at)
{
	size_t length = 0;

	while (!isdigit(*at) && isascii(at[length]) && (isalnum(at[length]) || at[length] == '_'))
		length++;
	return length;
}

#endif
