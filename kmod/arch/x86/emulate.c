// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>
#include <linux/sched.h>

#include "arch/emulate.h"

#define ARITHMETIC_FLAGS \
	(X86_EFLAGS_CF | X86_EFLAGS_PF | X86_EFLAGS_AF | X86_EFLAGS_ZF | X86_EFLAGS_SF | \
	 X86_EFLAGS_OF)

/* The CPU runs the same operation here, so even the flags that it leaves undefined are its own. */
#define RUN(text) asm(text "; pushfq; popq %1" : "+r"(target), "=r"(flags) : "r"(source) : "cc")

#define DEFINE_OPERATION(name)									\
static __always_inline u64 run_##name(u64 target, u64 source, u8 size, struct pt_regs *regs)	\
{												\
	unsigned long flags;									\
												\
	if (size == sizeof(u64))								\
		RUN(#name "q %q2, %q0");							\
	else if (size == sizeof(u32))								\
		RUN(#name "l %k2, %k0");							\
	else											\
		RUN(#name "b %b2, %b0");							\
	regs->flags = (regs->flags & ~ARITHMETIC_FLAGS) | (flags & ARITHMETIC_FLAGS);		\
	return target;										\
}

DEFINE_OPERATION(add)
DEFINE_OPERATION(or)
DEFINE_OPERATION(and)
DEFINE_OPERATION(sub)
DEFINE_OPERATION(xor)
DEFINE_OPERATION(cmp)
DEFINE_OPERATION(test)

static u64 calculate(const struct kw_emulation *plan, u64 target, u64 source, struct pt_regs *regs)
{
	switch (plan->action) {
	case KW_ADD:
		return run_add(target, source, plan->size, regs);
	case KW_OR:
		return run_or(target, source, plan->size, regs);
	case KW_AND:
		return run_and(target, source, plan->size, regs);
	case KW_SUB:
		return run_sub(target, source, plan->size, regs);
	case KW_XOR:
		return run_xor(target, source, plan->size, regs);
	case KW_CMP:
		return run_cmp(target, source, plan->size, regs);
	default:
		return run_test(target, source, plan->size, regs);
	}
}

static __always_inline u64 *register_at(struct pt_regs *regs, u8 offset)
{
	return (void *)regs + offset;
}

static __always_inline u64 address_of(const struct kw_emulation *plan, struct pt_regs *regs)
{
	u64 address = plan->displacement;

	if (plan->base != KW_ABSENT)
		address += *register_at(regs, plan->base);
	if (plan->index != KW_ABSENT)
		address += *register_at(regs, plan->index) << plan->scale;
	return address;
}

static __always_inline void set_target(const struct kw_emulation *plan, struct pt_regs *regs,
				       u64 value)
{
	*register_at(regs, plan->target) = plan->size == sizeof(u64) ? value : (u32)value;
}

static __always_inline u64 value_of(u8 operand, struct pt_regs *regs, u64 other)
{
	return operand < KW_ABSENT ? *register_at(regs, operand) : other;
}

static noinline bool operate(const struct kw_emulation *plan, struct pt_regs *regs)
{
	unsigned int unused_bits = BITS_PER_LONG - plan->source_size * BITS_PER_BYTE;
	u64 loaded = 0, value;

	if ((plan->source == KW_MEMORY || plan->target == KW_MEMORY) &&
	    !kw_load_as_user(&loaded, address_of(plan, regs), plan->source_size))
		return false;
	value = value_of(plan->source, regs, plan->source == KW_MEMORY ? loaded : plan->immediate);
	if (plan->action == KW_MOVE)
		value = value << unused_bits >> unused_bits;
	else if (plan->action == KW_MOVE_SIGNED)
		value = (s64)(value << unused_bits) >> unused_bits;
	else
		value = calculate(plan, value_of(plan->target, regs, loaded), value, regs);
	if (plan->action < KW_CMP)
		set_target(plan, regs, value);
	regs->ip += plan->length;
	return true;
}

static bool has_shadow_stack(void)
{
#ifdef CONFIG_X86_USER_SHADOW_STACK
	return current->thread.features;
#else
	return false;
#endif
}

static noinline bool take_return(struct pt_regs *regs)
{
	unsigned long address;

	/* The kernel would take a return to this very instruction for one that is still to run. */
	if (has_shadow_stack() || !kw_read_stack_top(&address, regs->sp) ||
	    address >= DEFAULT_MAP_WINDOW || address == regs->ip)
		return false;
	regs->ip = address;
	regs->sp += sizeof(address);
	return true;
}

bool kw_arch_emulate(const struct kw_emulation *plan, struct pt_regs *regs)
{
	if (regs->flags & (X86_EFLAGS_TF | X86_EFLAGS_AC) || regs->cs != __USER_CS)
		return false;
	if (plan->action == KW_RETURN)
		return take_return(regs);
	/* See kw_bypass_plan(): the shadow stack's top would be replaced, and not the real one. */
	if (unlikely(has_shadow_stack()) && plan->target == offsetof(struct pt_regs, sp))
		return false;
	if (plan->action > KW_LOAD_ADDRESS)
		return operate(plan, regs);
	if (plan->action == KW_LOAD_ADDRESS)
		set_target(plan, regs, address_of(plan, regs));
	regs->ip += plan->length;
	return true;
}
