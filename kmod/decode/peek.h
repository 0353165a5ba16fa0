/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the members of what may be no kernel object at all. Needs interrupts off. */
#ifndef KW_DECODE_PEEK_H
#define KW_DECODE_PEEK_H

#include "arch/memory.h"
#include "arch/ram.h"
#include "uapi/kwitness.h"

/* Each walk has one of these flags. A read that fails sets it and gives 0, so it is tested once. */
u64 kw_peek_slowly(unsigned long address, bool *has_failed);

static __always_inline u64 kw_peek(unsigned long address, bool *has_failed)
{
	u64 word;

	if (likely(kw_is_in_window(address, 0) && kw_load_ram(address, &word)))
		return word;
	return kw_peek_slowly(address, has_failed);
}

/* Of a member that has less than 8 bytes, cast the result. POWER loads only whole words quickly. */
#define KW_PEEK(type, object, member, has_failed) \
	(kw_peek((object) + round_down(offsetof(type, member), sizeof(u64)), has_failed) >> \
	 offsetof(type, member) % sizeof(u64) * BITS_PER_BYTE)

#endif
