// SPDX-License-Identifier: GPL-2.0
/* Arrays that point to text: argv, and struct iovec. */
#include <linux/minmax.h>

#include "arch/arch.h"
#include "arch/memory.h"
#include "decode/decode.h"

/* Each takes two reads, perhaps with interrupts off. */
#define MAX_ELEMENTS 128

/* Some system calls of 32-bit programs enter the same function as those of 64-bit ones. */
static bool read_element(unsigned long array, unsigned long index, u16 flags, u64 *element)
{
	bool is_narrow = flags & KWITNESS_OP_F_USER && kw_arch_in_32bit_call();
	size_t width = is_narrow ? sizeof(u32) : sizeof(u64);

	*element = 0;
	return !kw_read_memory(element, array + index * width, width, flags);
}

/* Adds a status byte, the characters and a NUL; or nothing, if there is no room. */
static void add_listed(struct kw_text *text, u64 string, u16 flags)
{
	u32 room = text->size - text->length;
	char *status = text->start + text->length;
	struct kw_text item = { .start = status + 1, .size = room - 2 };
	bool is_read;

	text->is_cut = room < 2;
	if (text->is_cut)
		return;
	is_read = kw_add_string(&item, string, flags);
	*status = !is_read ? KWITNESS_STATUS_FAULT : item.is_cut ? KWITNESS_STATUS_F_TRUNCATED : 0;
	item.start[item.length] = '\0';
	text->length += item.length + 2;
	text->is_cut = item.is_cut;
}

u8 kw_add_strings(struct kw_text *text, unsigned long array, u16 flags)
{
	bool is_joined = flags & KWITNESS_OP_F_JOINED;
	unsigned long i;
	u64 string;

	for (i = 0; !text->is_cut; i++) {
		if (!read_element(array, i, flags, &string))
			return KWITNESS_STATUS_FAULT;
		if (!string)
			break;
		if (i && is_joined)
			kw_add_char(text, ' ');
		if (i == MAX_ELEMENTS)
			text->is_cut = true;
		else if (!is_joined)
			add_listed(text, string, flags);
		else if (!kw_add_string(text, string, flags))
			return KWITNESS_STATUS_FAULT;
	}
	return KWITNESS_STATUS_OK;
}

u8 kw_add_gathered(struct kw_text *text, unsigned long vector, s64 count, u16 flags)
{
	bool counts_bytes = flags & KWITNESS_OP_F_BYTES;
	unsigned long i;
	u64 base, length;

	for (i = 0; count > 0 && !text->is_cut && i < MAX_ELEMENTS; i++) {
		if (!read_element(vector, 2 * i, flags, &base) ||
		    !read_element(vector, 2 * i + 1, flags, &length))
			return KWITNESS_STATUS_FAULT;
		if (counts_bytes)
			length = min_t(u64, length, count);
		if (!kw_add_bytes(text, base, length, flags))
			return KWITNESS_STATUS_FAULT;
		count -= counts_bytes ? length : 1;
	}
	text->is_cut |= count > 0;
	return KWITNESS_STATUS_OK;
}
