/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Asked for a kprobe anywhere but on an ftrace site, x86 decodes the whole function. A module's
 * last function takes in the zeros up to the end of its page. If their number is odd, the decoder
 * reads on into the unmapped page after it, and the kernel panics. Even a trial does that.
 */
#ifndef KW_TEXT_END_H
#define KW_TEXT_END_H

#include <linux/types.h>

#ifdef CONFIG_X86
/* Whether a kprobe, at the function's entry or else in its body, risks that. May sleep. */
bool kw_text_end_is_unsafe(unsigned long start, unsigned long size, bool at_entry);

/* Where a module has "NAME" or "MODULE:NAME", found without a trial; or 0. */
unsigned long kw_peek_module_symbol(const char *name);
#else
static inline bool kw_text_end_is_unsafe(unsigned long start, unsigned long size, bool at_entry)
{
	return false;
}

static inline unsigned long kw_peek_module_symbol(const char *name)
{
	return 0;
}
#endif

#endif
