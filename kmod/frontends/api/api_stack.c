// SPDX-License-Identifier: GPL-2.0
/* Stacks for other modules. */
#include <linux/module.h>
#include <linux/percpu.h>

#include "arch/arch.h"
#include "arch/stack_trace.h"
#include "frontends/api/api.h"

struct unwinder {
	bool busy;
	struct kw_stack_trace trace;
};

static struct unwinder __percpu *unwinders;

static int convert(const struct kw_stack_trace *trace, struct kwitness_stack_entry *entries,
		   unsigned int room)
{
	unsigned int count = 0, i;

	for (i = 0; i < trace->count && count < room; i++) {
		struct kwitness_stack_entry entry = { trace->words[i], KWITNESS_STACK_RETURN };

		if (entry.address == KWITNESS_FRAME_EXACT)
			entry = (typeof(entry)) { trace->words[++i], KWITNESS_STACK_INSTRUCTION };
		else if (entry.address == KWITNESS_FRAME_UNKNOWN)
			entry = (typeof(entry)) { 0, KWITNESS_STACK_UNKNOWN };
		else if (entry.address == KWITNESS_FRAME_CUT)
			entry = (typeof(entry)) { 0, KWITNESS_STACK_TRUNCATED };
		entries[count++] = entry;
	}
	if (i < trace->count)
		entries[room - 1] = (struct kwitness_stack_entry) { 0, KWITNESS_STACK_TRUNCATED };
	return count;
}

static noinline int unwind(const struct kw_hit *hit, struct kwitness_stack_entry *entries,
			   unsigned int room)
{
	struct unwinder *unwinder;
	unsigned long irq_flags;
	int count = -EBUSY;

	if (!room)
		return -EINVAL;
	local_irq_save(irq_flags);
	unwinder = this_cpu_ptr(unwinders);
	if (!READ_ONCE(unwinder->busy)) {
		WRITE_ONCE(unwinder->busy, true);
		barrier();
		kw_stack_trace_take(&unwinder->trace, hit);
		count = convert(&unwinder->trace, entries, room);
		barrier();
		WRITE_ONCE(unwinder->busy, false);
	}
	local_irq_restore(irq_flags);
	return count;
}

int kwitness_stack(struct kwitness_call *call, struct kwitness_stack_entry *entries,
		   unsigned int room)
{
	if (call->may_be_wrapped && !call->hit->at_return)
		return -ENODATA;
	return unwind(call->hit, entries, room);
}
EXPORT_SYMBOL_GPL(kwitness_stack);

int kwitness_stack_from_regs(struct pt_regs *regs, struct kwitness_stack_entry *entries,
			     unsigned int room)
{
	struct kw_hit hit = { .regs = regs };

	if (!regs)
		return -EINVAL;
	hit.pc = instruction_pointer(regs);
	return user_mode(regs) ? 0 : unwind(&hit, entries, room);
}
EXPORT_SYMBOL_GPL(kwitness_stack_from_regs);

/* The unwinders treat this function as they do a tracepoint's callback. */
noinline int kwitness_stack_here(struct kwitness_stack_entry *entries, unsigned int room)
{
	struct pt_regs regs;
	struct kw_hit hit = { .regs = &regs, .pc = _RET_IP_, .in_tracepoint = true };

	kw_arch_set_callers_frame(&regs);
	return unwind(&hit, entries, room);
}
EXPORT_SYMBOL_GPL(kwitness_stack_here);

void kwitness_print_stack(const struct kwitness_stack_entry *entries, int count)
{
	int i;

	for (i = 0; i < count; i++) {
		if (entries[i].kind == KWITNESS_STACK_RETURN)
			pr_info("  %pB\n", (void *)entries[i].address);
		else if (entries[i].kind == KWITNESS_STACK_INSTRUCTION)
			pr_info("  %pS\n", (void *)entries[i].address);
		else
			pr_info("  (%s)\n", entries[i].kind == KWITNESS_STACK_UNKNOWN ?
					    "unavailable" : "truncated");
	}
}
EXPORT_SYMBOL_GPL(kwitness_print_stack);

int kw_api_init(void)
{
	unwinders = alloc_percpu(struct unwinder);
	return unwinders ? 0 : -ENOMEM;
}

void kw_api_exit(void)
{
	free_percpu(unwinders);
}
