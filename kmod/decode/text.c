// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>

#include "arch/memory.h"
#include "decode/text.h"

void kw_add_word(struct kw_text *text, const char *word)
{
	while (*word)
		kw_add_char(text, *word++);
}

void kw_add_number(struct kw_text *text, u64 number, unsigned int base)
{
	char digits[sizeof("18446744073709551615")], *first = digits + sizeof(digits) - 1;

	*first = '\0';
	do {
		*--first = "0123456789abcdef"[number % base];
		number /= base;
	} while (number);
	kw_add_word(text, first);
}

bool kw_add_bytes(struct kw_text *text, unsigned long from, u64 count, u16 flags)
{
	u32 taken = min_t(u64, count, text->size - text->length);

	if (taken && kw_read_memory(text->start + text->length, from, taken, flags))
		return false;
	text->length += taken;
	text->is_cut |= taken < count;
	return true;
}

bool kw_add_string(struct kw_text *text, unsigned long from, u16 flags)
{
	bool is_cut;
	long length = kw_read_string(text->start + text->length, from, text->size - text->length,
				     flags, &is_cut);

	if (length < 0)
		return false;
	text->length += length;
	text->is_cut |= is_cut;
	return true;
}
