/* SPDX-License-Identifier: GPL-2.0 */
/* Text, eight bytes at a time. All supported machines are little-endian, and need no alignment. */
#ifndef KW_ARCH_WORDS_H
#define KW_ARCH_WORDS_H

#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>

static __always_inline u64 kw_get_word(const void *from)
{
	u64 word;

	__builtin_memcpy(&word, from, sizeof(word));
	return word;
}

static __always_inline void kw_put_word(void *to, u64 word)
{
	__builtin_memcpy(to, &word, sizeof(word));
}

/* 0 if @word has no NUL; else kw_first_nul() finds it by this. */
static __always_inline u64 kw_nuls_in(u64 word)
{
	return (word - REPEAT_BYTE(1)) & ~word & REPEAT_BYTE(0x80);
}

static __always_inline unsigned long kw_first_nul(u64 nuls)
{
	return __ffs(nuls) / BITS_PER_BYTE;
}

/* Returns the last @count bytes before @end, from 1 to 8. All 8 before it must be readable. */
static __always_inline u64 kw_last_bytes(const void *end, unsigned long count)
{
	return kw_get_word(end - sizeof(u64)) >> (-count * BITS_PER_BYTE & 63);
}

#endif
