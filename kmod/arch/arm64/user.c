// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>
#include <asm/insn.h>

#include "arch/user.h"

const bool kw_arch_uprobes_take_any_trap;

/* The instruction that is @distance instructions before the one in question. */
static u32 instruction(const struct kw_code *code, unsigned int distance)
{
	return ((const u32 *)code)[KW_CODE_BEFORE / AARCH64_INSN_SIZE - distance];
}

/* A trap between the two halves of an atomic update makes it start again, for ever. */
static bool is_inside_exclusive(const struct kw_code *code)
{
	unsigned int distance;

	for (distance = 1; distance <= KW_CODE_BEFORE / AARCH64_INSN_SIZE; distance++) {
		u32 earlier = instruction(code, distance);

		if (aarch64_insn_is_store_ex(earlier) || aarch64_insn_is_ret(earlier) ||
		    aarch64_insn_is_b(earlier) || aarch64_insn_is_bl(earlier))
			return false;
		/* Bit 23 marks a plain load-acquire. */
		if (aarch64_insn_is_load_ex(earlier) && !(earlier & BIT(23)))
			return true;
	}
	return false;
}

bool kw_arch_code_probeable(const struct kw_code *code)
{
	u32 own = instruction(code, 0);

	/* Older kernels would step a literal load of an FP register at the wrong address. */
	if ((own & 0x3b000000) == 0x18000000)
		return false;
	return !aarch64_insn_is_exception(own) && !aarch64_insn_is_exclusive(own) &&
	       !is_inside_exclusive(code);
}

bool kw_arch_code_is_emulated(const struct kw_code *code)
{
	u32 own = instruction(code, 0);

	return aarch64_insn_is_adrp(own) || aarch64_insn_is_b(own) || aarch64_insn_is_cbz(own);
}

bool kw_arch_code_follows_call(const struct kw_code *code)
{
	u32 last = instruction(code, 1);

	return aarch64_insn_is_bl(last) || aarch64_insn_is_blr(last) ||
	       aarch64_insn_is_blr_auth(last);
}

unsigned int kw_arch_code_filler(const struct kw_code *code)
{
	return 0;
}

unsigned long kw_arch_user_return_address(struct pt_regs *regs)
{
	return procedure_link_pointer(regs);
}

bool kw_arch_user_will_return(const struct kw_instruction *own, const struct pt_regs *regs)
{
	return true;
}

unsigned long kw_arch_user_returned_to(struct pt_regs *regs)
{
	return procedure_link_pointer(regs);
}

u64 kw_arch_user_preserved(const struct pt_regs *regs)
{
	/* x19 to x29 */
	return kw_mix_all(&regs->regs[19], 11);
}

bool kw_arch_user_is_64bit(struct pt_regs *regs)
{
	return !compat_user_mode(regs);
}

unsigned long kw_arch_thread_pointer(const struct pt_regs *regs)
{
	return read_sysreg(tpidr_el0);
}

unsigned long kw_arch_goroutine(const struct pt_regs *regs)
{
	return regs->regs[28];
}
