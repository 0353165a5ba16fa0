// SPDX-License-Identifier: GPL-2.0
#include <linux/init.h>
#include <linux/kprobes.h>

#include "arch/arch.h"
#include "arch/instances.h"
#include "arch/wrapper.h"
#include "compat.h"

/* Pointer authentication signs an address in the bits above these. */
#define ADDRESS_BITS GENMASK(47, 0)

static unsigned long trampoline __read_mostly;

static noinline unsigned long own_return_address(void)
{
	/* Keeps the compiler from merging or moving the calls. */
	asm volatile("" ::: "memory");
	return _RET_IP_;
}

static int ignore_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return 0;
}

/* The trampoline's address is not exported; a function with its return hooked sees it. */
void __init kw_instances_init(void)
{
	unsigned long (*function)(void) = own_return_address;
	struct kretprobe hook = { .handler = ignore_return };
	unsigned long seen;

	if (!kw_arch_has_link_reg)
		return;
	OPTIMIZER_HIDE_VAR(function);
	/* With no ftrace site to look for, the size does not matter. */
	hook.kp.addr = (kprobe_opcode_t *)kw_arch_entry_address((unsigned long)function, 0);
	if (register_kretprobe(&hook))
		return;
	seen = function();
	unregister_kretprobe(&hook);
	if (!within_module(seen, THIS_MODULE))
		trampoline = seen;
}

bool kw_is_trampoline(unsigned long address)
{
	return trampoline && address == trampoline;
}

unsigned long kw_real_return_address(unsigned long link, bool at_entry)
{
	struct llist_node *node;

	if (!trampoline || (IS_ENABLED(CONFIG_DYNAMIC_FTRACE) &&
			    !((link ^ (unsigned long)kw_wrapper_return) & ADDRESS_BITS)))
		return 0;
	if (link != trampoline)
		return (link ^ trampoline) & ADDRESS_BITS ? link : 0;
	/* Later on, it may be left over from a hooked call that has returned. */
	if (!at_entry)
		return 0;
	/* Further hooks on this function, and on those that jumped to it, are on top. */
	for (node = kw_first_return(); node; node = node->next)
		if (kw_return_address(node) != trampoline)
			return kw_return_address(node);
	return 0;
}
