// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>

#include "arch/emulate.h"
#include "arch/powerpc/code.h"

/* ld r2,24(r1). The unwinder looks for it at each return address, to restore the TOC. */
#define RESTORE_TOC 0xe8410018
#define MFLR_R0 0x7c0802a6

/* The BO field of a conditional branch. */
enum { IF_CTR_ZERO = 2, IGNORE_CTR = 4, IF_BIT_SET = 8, IGNORE_BIT = 16 };

const bool kw_arch_uprobes_take_any_trap = true;

static bool traps(u32 word)
{
	return primary(word) == TDI || primary(word) == TWI ||
	       (primary(word) == X_FORM && (extended(word) == 4 || extended(word) == 68));
}

bool kw_arch_code_probeable(const struct kw_code *code)
{
	u32 own = instruction(code, 0);

	return !is_table_entry(own) && own != RESTORE_TOC && !traps(own) && primary(own) != SC &&
	       !is_inside_reservation(code);
}

bool kw_arch_code_is_emulated(const struct kw_code *code)
{
	return instruction(code, 0) == MFLR_R0;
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

bool kw_arch_plan_emulation(const struct kw_code *code, struct kw_emulation *plan)
{
	return false;
}

bool kw_arch_plan_pops(const struct kw_emulation *plan)
{
	return false;
}

bool kw_arch_emulate(const struct kw_emulation *plan, struct pt_regs *regs)
{
	return false;
}

unsigned long kw_arch_user_return_address(struct pt_regs *regs)
{
	return regs->link;
}

bool kw_arch_user_will_return(const struct kw_instruction *own, const struct pt_regs *regs)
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

u64 kw_arch_user_preserved(const struct pt_regs *regs)
{
	/* r14 to r31 */
	return kw_mix_all(&regs->gpr[14], 18);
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
