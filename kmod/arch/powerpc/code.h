/* SPDX-License-Identifier: GPL-2.0 */
/* What makes an instruction unfit for a probe, in the kernel as in a program. */
#ifndef KW_POWERPC_CODE_H
#define KW_POWERPC_CODE_H

#include <linux/sizes.h>
#include <asm/ppc-opcode.h>

#include "arch/user.h"

enum { TDI = 2, TWI = 3, BC = 16, SC = 17, B = 18, XL_FORM = 19, X_FORM = 31 };
enum { XL_BCLR = 16, XL_BCCTR = 528 };

/* The instruction that is @distance words before the one in question. */
static inline u32 instruction(const struct kw_code *code, unsigned int distance)
{
	return ((const u32 *)code)[KW_CODE_BEFORE / sizeof(u32) - distance];
}

static inline unsigned int primary(u32 word)
{
	return word >> 26;
}

static inline unsigned int extended(u32 word)
{
	return word >> 1 & 0x3ff;
}

static inline bool is_load_reserve(u32 word)
{
	unsigned int op = extended(word);

	return primary(word) == X_FORM &&
	       (op == 20 || op == 52 || op == 84 || op == 116 || op == 276);
}

static inline bool is_store_conditional(u32 word)
{
	unsigned int op = extended(word);

	return primary(word) == X_FORM &&
	       (op == 150 || op == 182 || op == 214 || op == 694 || op == 726);
}

/* A trap between the two halves of an atomic update makes it start again, for ever. */
static inline bool is_inside_reservation(const struct kw_code *code)
{
	unsigned int distance;

	for (distance = 0; distance <= KW_CODE_BEFORE / sizeof(u32); distance++) {
		u32 earlier = instruction(code, distance);

		if (distance && (is_store_conditional(earlier) || primary(earlier) == B ||
				 earlier == PPC_RAW_BLR()))
			return false;
		if (is_load_reserve(earlier))
			return true;
	}
	return false;
}

/* GCC puts a switch's table of short distances among the code. Zero starts a traceback table. */
static inline bool is_table_entry(u32 word)
{
	return word + SZ_1M < SZ_2M;
}

#endif
