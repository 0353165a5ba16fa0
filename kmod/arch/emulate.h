/* SPDX-License-Identifier: GPL-2.0 */
/* Performs the user instructions that functions commonly start and end with. */
#ifndef KW_EMULATE_H
#define KW_EMULATE_H

#include <linux/uaccess.h>

#include "arch/page_tables.h"
#include "arch/user.h"

/* The architecture's struct kw_emulation: one instruction, taken apart. */
#include "emulation.h"

/* False for an instruction that is left to the kernel. Its uprobes accept all the others. */
bool kw_arch_plan_emulation(const struct kw_code *code, struct kw_emulation *plan);

/* Whether it may leave live data on top of the stack, in the place of the return address. */
bool kw_arch_plan_pops(const struct kw_emulation *plan);

/*
 * Does to the current task what the CPU would, and moves its PC. Returns false, with @regs as they
 * were, if the CPU might do any more than that: fault, trap, or use a shadow stack.
 */
bool kw_arch_emulate(const struct kw_emulation *plan, struct pt_regs *regs);

/* One aligned load of 1, 2, 4 or 8 bytes, as atomic as the program's own, and only from RAM. */
static inline bool kw_load_as_user(u64 *value, unsigned long address, unsigned int size)
{
	unsigned long irq_flags;
	int err;

	if (!IS_ALIGNED(address, size))
		return false;
	local_irq_save(irq_flags);
	pagefault_disable();
	if (!kw_user_ram_at(address).entry)
		err = -EFAULT;
	else if (size == sizeof(u64))
		err = get_user(*value, (const u64 __user *)address);
	else if (size == sizeof(u32))
		err = get_user(*value, (const u32 __user *)address);
	else if (size == sizeof(u16))
		err = get_user(*value, (const u16 __user *)address);
	else
		err = get_user(*value, (const u8 __user *)address);
	pagefault_enable();
	local_irq_restore(irq_flags);
	return !err;
}

#endif
