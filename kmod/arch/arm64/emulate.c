// SPDX-License-Identifier: GPL-2.0
/* The kernel performs branches, returns and adrp itself. */
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <asm/insn.h>

#include "arch/emulate.h"

/* As a register's number it means either the stack pointer or zero. */
#define SP_OR_ZERO	31
#define STACK_ALIGNMENT	16

#define IS_WIDE		BIT(31)
#define SUBTRACTS	BIT(30)
#define SETS_FLAGS	BIT(29)

static unsigned int field(u32 word, unsigned int lowest, unsigned int width)
{
	return word >> lowest & (BIT(width) - 1);
}

static u64 register_or_zero(const struct pt_regs *regs, u32 word, unsigned int lowest)
{
	return pt_regs_read_reg(regs, field(word, lowest, 5));
}

static u64 *register_or_sp(struct pt_regs *regs, u32 word, unsigned int lowest)
{
	unsigned int number = field(word, lowest, 5);

	return number == SP_OR_ZERO ? &regs->sp : &regs->regs[number];
}

static u64 cut_to_width(u32 word, u64 value)
{
	return word & IS_WIDE ? value : (u32)value;
}

static bool set_result(u32 word, struct pt_regs *regs, u64 value)
{
	pt_regs_write_reg(regs, field(word, 0, 5), cut_to_width(word, value));
	return true;
}

static bool do_nothing(u32 word, struct pt_regs *regs)
{
	return true;
}

static bool move_register(u32 word, struct pt_regs *regs)
{
	return set_result(word, regs, register_or_zero(regs, word, 16));
}

/* movz, or movn if bit 30 is clear. */
static bool move_immediate(u32 word, struct pt_regs *regs)
{
	u64 value = (u64)field(word, 5, 16) << 16 * field(word, 21, 2);

	return set_result(word, regs, word & BIT(30) ? value : ~value);
}

static bool extend_sign(u32 word, struct pt_regs *regs)
{
	return set_result(word, regs, (s32)register_or_zero(regs, word, 5));
}

#define RUN(text) asm(text "; mrs %1, nzcv" : "+r"(left), "=r"(flags) : "r"(right) : "cc")

/* A narrow operation sets the same flags as a wide one on the upper halves. */
static u64 add_or_subtract(u32 word, struct pt_regs *regs, u64 left, u64 right)
{
	const u64 all_flags = PSR_N_BIT | PSR_Z_BIT | PSR_C_BIT | PSR_V_BIT;
	unsigned int shift = word & IS_WIDE ? 0 : 32;
	u64 flags;

	left <<= shift;
	right <<= shift;
	if (word & SUBTRACTS)
		RUN("subs %0, %0, %2");
	else
		RUN("adds %0, %0, %2");
	if (word & SETS_FLAGS)
		regs->pstate = (regs->pstate & ~all_flags) | (flags & all_flags);
	return left >> shift;
}

static bool add_immediate(u32 word, struct pt_regs *regs)
{
	u64 value = add_or_subtract(word, regs, *register_or_sp(regs, word, 5),
				    field(word, 10, 12) << 12 * field(word, 22, 1));

	if (word & SETS_FLAGS)
		return set_result(word, regs, value);
	*register_or_sp(regs, word, 0) = value;
	return true;
}

static bool add_register(u32 word, struct pt_regs *regs)
{
	return set_result(word, regs, add_or_subtract(word, regs, register_or_zero(regs, word, 5),
						      register_or_zero(regs, word, 16)));
}

/* The CPU checks the stack pointer's alignment, and may check the tags of memory. */
static bool is_plain_access(u32 word, const struct pt_regs *regs)
{
	return (field(word, 5, 5) != SP_OR_ZERO || IS_ALIGNED(regs->sp, STACK_ALIGNMENT)) &&
	       !(current->thread.sctlr_user & SCTLR_EL1_TCF0_MASK);
}

static bool load(u32 word, struct pt_regs *regs)
{
	unsigned int size = BIT(field(word, 30, 2));
	u64 value, address = *register_or_sp(regs, word, 5) + field(word, 10, 12) * size;

	if (!is_plain_access(word, regs) || !kw_load_as_user(&value, address, size))
		return false;
	pt_regs_write_reg(regs, field(word, 0, 5), value);
	return true;
}

/* See kw_bypass_plan(): its top would be replaced, and not the address that has been pushed. */
static bool has_shadow_stack(void)
{
#ifdef CONFIG_ARM64_GCS
	return current->thread.gcs_el0_mode;
#else
	return false;
#endif
}

/* Being aligned, the pair lies in one page. */
static bool push_pair(u32 word, struct pt_regs *regs)
{
	u64 address = regs->sp + sign_extend64(field(word, 15, 7), 6) * sizeof(u64);
	u64 __user *pair = (u64 __user *)address;
	int err;

	if (!is_plain_access(word, regs) || !IS_ALIGNED(address, STACK_ALIGNMENT) ||
	    address >= TASK_SIZE_MAX || has_shadow_stack())
		return false;
	pagefault_disable();
	err = put_user(register_or_zero(regs, word, 0), pair) ?:
	      put_user(register_or_zero(regs, word, 10), pair + 1);
	pagefault_enable();
	if (!err)
		regs->sp = address;
	return !err;
}

static const struct {
	u32 mask, bits;
	bool (*perform)(u32 word, struct pt_regs *regs);
} forms[] = {
	{ 0xffffffff, 0xd503201f, do_nothing },		/* nop */
	{ 0xffffff3f, 0xd503241f, do_nothing },		/* bti */
	{ 0xffe003e0, 0xa9a003e0, push_pair },		/* stp xA, xB, [sp, #-N]! */
	{ 0x7fe0ffe0, 0x2a0003e0, move_register },
	{ 0xbf800000, 0x92800000, move_immediate },	/* to an x register */
	{ 0xbfc00000, 0x12800000, move_immediate },	/* to a w register */
	{ 0xfffffc00, 0x93407c00, extend_sign },	/* sxtw */
	{ 0x1f800000, 0x11000000, add_immediate },	/* also sub, cmp, and mov with sp */
	{ 0x1fe0fc00, 0x0b000000, add_register },	/* also sub and cmp; with no shift */
	{ 0x3fc00000, 0x39400000, load },		/* ldr, ldrh, ldrb at [xN, #N] */
};

bool kw_arch_plan_emulation(const struct kw_code *code, struct kw_emulation *plan)
{
	size_t i;

	plan->word = *(const u32 *)code->at;
	for (i = 0; i < ARRAY_SIZE(forms); i++) {
		if ((plan->word & forms[i].mask) == forms[i].bits) {
			plan->perform = forms[i].perform;
			return true;
		}
	}
	return false;
}

bool kw_arch_plan_pops(const struct kw_emulation *plan)
{
	return false;
}

bool kw_arch_emulate(const struct kw_emulation *plan, struct pt_regs *regs)
{
	if (compat_user_mode(regs) || test_thread_flag(TIF_SINGLESTEP) ||
	    !plan->perform(plan->word, regs))
		return false;
	regs->pc += AARCH64_INSN_SIZE;
	/* The next instruction is not the target of a branch. */
	regs->pstate &= ~PSR_BTYPE_MASK;
	return true;
}
