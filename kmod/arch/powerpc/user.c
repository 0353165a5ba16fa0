// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <linux/ptrace.h>
#include <asm/ppc-opcode.h>

#include "arch/user.h"

/* ld r2,24(r1). The unwinder looks for it at each return address, to restore the TOC. */
#define RESTORE_TOC 0xe8410018

enum { TDI = 2, TWI = 3, BC = 16, SC = 17, B = 18, XL_FORM = 19, X_FORM = 31 };
enum { XL_BCLR = 16, XL_BCCTR = 528 };

/* The BO field of a conditional branch. */
enum { IF_CTR_ZERO = 2, IGNORE_CTR = 4, IF_BIT_SET = 8, IGNORE_BIT = 16 };

const unsigned int kw_arch_return_pops;

/* The instruction that is @distance words before the one in question. */
static u32 instruction(const struct kw_code *code, unsigned int distance)
{
	return ((const u32 *)code)[KW_CODE_BEFORE / sizeof(u32) - distance];
}

static unsigned int primary(u32 word)
{
	return word >> 26;
}

static unsigned int extended(u32 word)
{
	return word >> 1 & 0x3ff;
}

static bool is_load_reserve(u32 word)
{
	unsigned int op = extended(word);

	return primary(word) == X_FORM &&
	       (op == 20 || op == 52 || op == 84 || op == 116 || op == 276);
}

static bool is_store_conditional(u32 word)
{
	unsigned int op = extended(word);

	return primary(word) == X_FORM &&
	       (op == 150 || op == 182 || op == 214 || op == 694 || op == 726);
}

/* A trap between the two halves of an atomic update makes it start again, for ever. */
static bool is_inside_reservation(const struct kw_code *code)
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

static bool traps(u32 word)
{
	return primary(word) == TDI || primary(word) == TWI ||
	       (primary(word) == X_FORM && (extended(word) == 4 || extended(word) == 68));
}

bool kw_arch_code_probeable(const struct kw_code *code)
{
	u32 own = instruction(code, 0);

	/* Zero starts a traceback table. */
	return own && own != RESTORE_TOC && !traps(own) && primary(own) != SC &&
	       !is_inside_reservation(code);
}

bool kw_arch_code_follows_call(const struct kw_code *code)
{
	u32 last = instruction(code, 1);
	bool is_branch = primary(last) == B || primary(last) == BC ||
			 (primary(last) == XL_FORM &&
			  (extended(last) == XL_BCLR || extended(last) == XL_BCCTR));

	return is_branch && last & 1;
}

unsigned int kw_arch_code_filler(const struct kw_code *code)
{
	return instruction(code, 0) == RESTORE_TOC ? sizeof(u32) : 0;
}

unsigned long kw_arch_user_return_address(struct pt_regs *regs)
{
	return regs->link;
}

bool kw_arch_user_take_return(const struct kw_instruction *own, struct pt_regs *regs)
{
	u32 word = own->words[0];
	unsigned int options = word >> 21 & 31, bit = word >> 16 & 31;

	if (!(options & IGNORE_CTR) && (regs->ctr == 1) != !!(options & IF_CTR_ZERO))
		return false;
	return options & IGNORE_BIT || (regs->ccr >> (31 - bit) & 1) == !!(options & IF_BIT_SET);
}

unsigned long kw_arch_user_returned_to(struct pt_regs *regs)
{
	return regs->link;
}

u32 kw_arch_user_preserved(const struct pt_regs *regs)
{
	/* r14 to r31 */
	return jhash(&regs->gpr[14], 18 * sizeof(u64), 0);
}

bool kw_arch_user_is_64bit(struct pt_regs *regs)
{
	return regs->msr & MSR_SF;
}

unsigned long kw_arch_thread_pointer(const struct pt_regs *regs)
{
	return regs->gpr[13];
}

unsigned long kw_arch_goroutine(const struct pt_regs *regs)
{
	return regs->gpr[30];
}
