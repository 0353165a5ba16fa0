// SPDX-License-Identifier: GPL-2.0
#include "decode/peek.h"

u64 kw_peek_slowly(unsigned long address, bool *has_failed)
{
	u64 word;

	if (kw_word_is_surely_ram(address) ? kw_load_ram(address, &word) :
	    !kw_read_memory(&word, address, sizeof(word), KWITNESS_OP_F_KERNEL))
		return word;
	*has_failed = true;
	return 0;
}
