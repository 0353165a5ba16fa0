/* SPDX-License-Identifier: GPL-2.0 */
/* Spares the kernel the single step after a breakpoint, by performing the instruction for it. */
#ifndef KW_BYPASS_H
#define KW_BYPASS_H

#include "arch/emulate.h"
#include "compat.h"

struct kw_bypass {
	bool is_open;
	struct kw_emulation plan;
};

/* Whether the kernel leaves the instruction out if a handler has moved the PC. No header tells. */
extern enum kw_skipping { KW_SKIPPING_UNKNOWN, KW_SKIPS, KW_NEVER_SKIPS } kw_skipping;

void kw_bypass_plan(struct kw_bypass *bypass, const struct kw_code *code, bool may_be_entry);

/* Must come before the bypass's uprobe is unregistered. */
void kw_bypass_close(struct kw_bypass *bypass);

/* As kw_arch_emulate(), but right on any kernel. It may settle @kw_skipping. */
void kw_bypass_try(const struct kw_bypass *bypass, struct pt_regs *regs);

/*
 * The last thing that a handler does. Any other consumer must see the registers as they were, and
 * a watchpoint, which is a perf event, must see the program's own access.
 */
static __always_inline void kw_bypass_take(const struct kw_bypass *bypass,
					   const struct kw_uprobe *uprobe, struct pt_regs *regs)
{
	enum kw_skipping skipping = READ_ONCE(kw_skipping);

	if (!READ_ONCE(bypass->is_open) || !kw_uprobe_is_alone(uprobe) || current->ptrace ||
	    kw_has_perf_events())
		return;
	if (likely(skipping == KW_SKIPS))
		kw_arch_emulate(&bypass->plan, regs);
	else if (skipping == KW_SKIPPING_UNKNOWN)
		kw_bypass_try(bypass, regs);
}

#endif
