/* SPDX-License-Identifier: GPL-2.0 */
/* Text that is built in a record. The kernel's printing can be traced, and so is not used. */
#ifndef KW_DECODE_TEXT_H
#define KW_DECODE_TEXT_H

#include <linux/types.h>

/* What does not fit is dropped, and noted. */
struct kw_text {
	char *start;
	u32 length, size;
	bool is_cut;
};

static inline void kw_add_char(struct kw_text *text, char character)
{
	if (text->length < text->size)
		text->start[text->length++] = character;
	else
		text->is_cut = true;
}

void kw_add_word(struct kw_text *text, const char *word);
void kw_add_number(struct kw_text *text, u64 number, unsigned int base);
/* These two take an operation's @flags, and return false if the memory cannot be read. */
bool kw_add_bytes(struct kw_text *text, unsigned long from, u64 count, u16 flags);
bool kw_add_string(struct kw_text *text, unsigned long from, u16 flags);

#endif
