// SPDX-License-Identifier: GPL-2.0
/*
 * A wrapped call's entry, from its ftrace site to the wrapper's call of the body. The stages that
 * every call needs call nothing, and so save no registers. For other work they jump away.
 */
#include <linux/sched/task_stack.h>

#include "compat.h"
#include "core/call_stages.h"
#include "core/clock.h"
#include "core/power.h"
#include "core/recursion_guard.h"
#include "core/shortcuts.h"
#include "hooks/wrapper/call_slots.h"
#include "hooks/wrapper/entry.h"
#include "hooks/wrapper/fallback.h"

/* Nested wrappers must not be what makes a stack overflow. */
#define STACK_RESERVE (THREAD_SIZE / 4)

/* The work that enter_with_steps() can do by itself. */
#define WORK_IN_LINE (KW_WORK_STEPS | KW_WORK_NAMESPACE | KW_WORK_LATE_USER_STACK)

/* Only a task's own stack can be measured; an interrupt's has fewer frames. */
static __always_inline bool stack_is_short(const void *stack_pointer)
{
	return (unsigned long)(stack_pointer - task_stack_page(current)) < STACK_RESERVE;
}

/* Ends an entry. @slot is NULL if the call is over. Without stubs, the plan is left in @regs. */
static __always_inline struct kw_wrapper_plan go_on(struct kw_probe *probe, struct pt_regs *regs,
						    struct kw_call_slot *slot)
{
	struct kw_wrapper_plan plan = { slot, kw_wrapping(probe)->body };

	if (slot) {
		slot->probe = probe;
		slot->task = current;
	}
	if (slot && !KW_HAS_STUBS) {
		slot->body = plan.body;
		*kw_arch_result(regs, 0) = (unsigned long)slot;
		instruction_pointer_set(regs, (unsigned long)kw_wrapper);
	}
	return plan;
}

/* If the call has been counted, its probe may be freed once the guard is put. */
static __always_inline struct kw_wrapper_plan go_on_and_put(struct kw_probe *probe,
							    struct pt_regs *regs,
							    struct kw_call_slot *slot,
							    unsigned long irq_flags)
{
	struct kw_wrapper_plan plan = go_on(probe, regs, slot);

	kw_recursion_guard_put(irq_flags);
	return plan;
}

static __always_inline struct kw_hit hit_at(const struct kw_probe *probe, struct pt_regs *regs)
{
	return (struct kw_hit) {
		.regs = regs,
		.function = probe->function,
		.context = kw_context_of(hardirq_count()),
		.at_entry = true,
		.in_wrapper = true,
	};
}

/* A site's callback is waited for, but a stub may be reached long after the stop. */
static __always_inline bool is_late(const struct kw_probe *probe)
{
	return KW_HAS_STUBS && unlikely(!READ_ONCE(probe->live));
}

/* Returns NULL if the call is not traced; it has then been counted. */
static struct kw_call_slot *begin_in_slot(struct kw_probe *probe, struct pt_regs *regs)
{
	const struct kw_call_slots *slots = &kw_wrapping(probe)->call_slots;
	const struct kw_hit hit = hit_at(probe, regs);
	struct kw_call_slot *slot;

	if (is_late(probe)) {
		kw_wrapper_ended_late(probe);
		return NULL;
	}
	slot = stack_is_short(regs) ? NULL : kw_call_slot_take(slots);
	if (unlikely(!slot)) {
		kw_call_lost(probe, KWITNESS_LOSS_TOO_DEEP);
		return NULL;
	}
	if (kw_call_begin(probe, &slot->call, &hit, kw_is_costly_at_entry(probe)))
		return slot;
	kw_call_slot_give(slots, slot);
	return NULL;
}

/* Serves every call, from the start. Like the next, it comes with the guard held. */
static noinline struct kw_wrapper_plan enter_anyhow(struct kw_probe *probe, struct pt_regs *regs,
						    unsigned long irq_flags)
{
	return go_on_and_put(probe, regs, begin_in_slot(probe, regs), irq_flags);
}

/* For a call that is open in the CPU's spare slot, and has run the steps before @step. */
static noinline struct kw_wrapper_plan enter_from(const struct kw_step *step,
						  struct kw_probe *probe, struct pt_regs *regs,
						  unsigned long irq_flags)
{
	const struct kw_call_slots *slots = &kw_wrapping(probe)->call_slots;
	struct kw_call_slot *slot = kw_call_slot_spare(slots);
	const struct kw_hit hit = hit_at(probe, regs);

	if (!kw_call_go_on(probe, &slot->call, step, &hit))
		return go_on_and_put(probe, regs, NULL, irq_flags);
	kw_call_slot_use_spare(slots);
	return go_on_and_put(probe, regs, slot, irq_flags);
}

/* Ends the entry of a call that is open in the spare slot, once its shortcuts have stopped. */
static __always_inline struct kw_wrapper_plan enter_after(enum kw_stop stop,
							  const struct kw_step *step,
							  struct kw_probe *probe,
							  struct kw_call_slot *slot,
							  struct pt_regs *regs,
							  unsigned long irq_flags)
{
	struct kwitness_record *record = kw_record_of(&slot->call);

	if (stop == KW_STOP_FILTERED) {
		raw_cpu_inc(probe->counters->filtered);
		return go_on_and_put(probe, regs, NULL, irq_flags);
	}
	if (unlikely(stop != KW_STOP_AT_END ||
		     (probe->entry_work & KW_WORK_LATE_USER_STACK &&
		      !kw_user_stack_can_wait(&slot->call.user_mark))))
		return enter_from(step, probe, regs, irq_flags);
	kw_call_seal(&slot->call);
	kw_record_ids(probe->ns, record);
	if (unlikely(!kw_now_quickly(&record->time_ns)))
		record->time_ns = ktime_get_mono_fast_ns();
	kw_call_slot_use_spare(&kw_wrapping(probe)->call_slots);
	return go_on_and_put(probe, regs, slot, irq_flags);
}

/* Goes on from a step that the shortcuts in line have stopped at. */
static noinline struct kw_wrapper_plan enter_with_paths(const struct kw_step *step,
							struct kw_probe *probe,
							struct pt_regs *regs,
							unsigned long irq_flags)
{
	struct kw_call_slot *slot = kw_call_slot_spare(&kw_wrapping(probe)->call_slots);
	struct kwitness_record *record = kw_record_of(&slot->call);
	enum kw_stop stop = KW_STOP_NO_SHORTCUT;

	while (stop == KW_STOP_NO_SHORTCUT && kw_copy_name(step, record, NULL)) {
		step++;
		stop = kw_take_shortcuts(&step, regs, record, NULL);
	}
	return enter_after(stop, step, probe, slot, regs, irq_flags);
}

/* The spare slot is only borrowed until the call is known to be wanted. */
static noinline struct kw_wrapper_plan enter_with_steps(struct kw_probe *probe,
							struct pt_regs *regs)
{
	unsigned long irq_flags = kw_recursion_guard_get();
	struct kw_call_slot *slot = kw_call_slot_spare(&kw_wrapping(probe)->call_slots);
	const struct kw_step *step;
	enum kw_stop stop;

	if (unlikely(!slot || is_late(probe) || probe->entry_work & ~WORK_IN_LINE ||
		     !kw_cpu_is_calm() || stack_is_short(regs)))
		return enter_anyhow(probe, regs, irq_flags);
	kw_call_open(probe, &slot->call, regs);
	step = probe->program->steps;
	stop = kw_take_shortcuts(&step, regs, kw_record_of(&slot->call), NULL);
	if (unlikely(stop == KW_STOP_NO_SHORTCUT))
		return enter_with_paths(step, probe, regs, irq_flags);
	return enter_after(stop, step, probe, slot, regs, irq_flags);
}

/* Puts back the slot that enter() has taken, and begins anew. */
static noinline struct kw_wrapper_plan enter_again(struct kw_probe *probe, struct pt_regs *regs,
						   struct kw_call_slot *slot)
{
	unsigned long irq_flags = kw_recursion_guard_get();

	kw_call_slot_give(&kw_wrapping(probe)->call_slots, slot);
	return enter_anyhow(probe, regs, irq_flags);
}

/* Returns false if the user stack must be sent now. */
static __always_inline bool do_light_work(const struct kw_probe *probe, struct kw_call *call)
{
	if (probe->entry_work & KW_WORK_NAMESPACE) {
		preempt_disable_notrace();
		kw_record_ids(probe->ns, kw_record_of(call));
		preempt_enable_notrace();
	}
	return !(probe->entry_work & KW_WORK_LATE_USER_STACK) ||
	       kw_user_stack_can_wait(&call->user_mark);
}

/*
 * For a call whose hit has been counted, in a context where the recursion guard is free. Unless it
 * is costly it needs no guard, and touches only what lasts as long as the probe.
 */
static __always_inline struct kw_wrapper_plan enter(struct kw_probe *probe, struct pt_regs *regs)
{
	struct kwitness_record *record;
	struct kw_call_slot *slot;
	u64 now;

	if (kw_is_costly_at_entry(probe) || unlikely(stack_is_short(regs)) ||
	    unlikely(!kw_now_quickly(&now)))
		return enter_with_steps(probe, regs);
	slot = kw_call_slot_snatch_spare(&kw_wrapping(probe)->call_slots);
	if (unlikely(!slot))
		return enter_with_steps(probe, regs);
	record = kw_record_of(&slot->call);
	record->time_ns = now;
	kw_call_open(probe, &slot->call, regs);
	if (unlikely(!in_task()))
		record->context = kw_context_of(hardirq_count());
	kw_record_ids(&init_pid_ns, record);
	if (unlikely(probe->entry_work) && !do_light_work(probe, &slot->call))
		return enter_again(probe, regs, slot);
	return go_on(probe, regs, slot);
}

#if KW_HAS_STUBS

struct kw_wrapper_plan kw_wrapper_enter(unsigned long *arguments, unsigned long stub)
{
	return enter(kw_probe_of_stub[stub], (void *)arguments - kw_argument_offset(0));
}

#endif

struct kw_call_slot *kw_wrapper_enter_at(struct kw_probe *probe, struct pt_regs *regs)
{
	return enter_with_steps(probe, regs).slot;
}

static __always_inline void redirect(struct kw_probe *probe, struct ftrace_regs *regs)
{
	/* Here, because a stub is in use from now on, and the wrapper may be a long way off. */
	this_cpu_inc(probe->counters->hits);
	if (KW_HAS_STUBS)
		kw_ftrace_continue_at(regs, kw_wrapping(probe)->stub);
	else
		enter(probe, (struct pt_regs *)regs);
}

/*
 * @way_back is the callback's return address. A site that has no other callback, and no BPF
 * program, calls a trampoline that is ours alone.
 */
static __always_inline bool may_redirect(const struct ftrace_ops *ops, unsigned long way_back)
{
	if (KW_CLAIMS_SITES)
		return true;
	/* A patch looks for tasks in the old function, and would not see one in the wrapper. */
	if (IS_ENABLED(CONFIG_LIVEPATCH) && !xa_empty(&kw_loading_patches))
		return false;
	return way_back - ops->trampoline < ops->trampoline_size;
}

static __always_inline bool must_be_missed(void)
{
	return kw_recursion_guard_is_held() || (KW_ARCH_NMI_SPLITS_PERCPU_OPS && in_nmi());
}

static noinline __noclone void on_any_site(unsigned long site, unsigned long way_back,
					   struct ftrace_ops *ops, struct ftrace_regs *regs)
{
	struct kw_redirection *redirection = container_of(ops, struct kw_redirection, ops);
	unsigned long at = kw_home_of(redirection, site);
	struct kw_probe *probe = redirection->table[at];
	enum kwitness_loss cause;

	while (READ_ONCE(kw_wrapping(probe)->site) != site) {
		if (probe == kw_nobody)
			return;
		at = (at + 1) & redirection->mask;
		probe = redirection->table[at];
	}
	if (!kw_probe_selects(probe, kw_context_of(hardirq_count())))
		return;
	if (must_be_missed()) {
		this_cpu_inc(probe->counters->missed);
	} else if (kw_may_lose_power(&cause)) {
		this_cpu_inc(probe->counters->hits);
		kw_call_lost(probe, cause);
	} else if (may_redirect(ops, way_back)) {
		redirect(probe, regs);
	} else {
		kw_fallback_hook(probe, regs);
	}
}

/* Idle tasks have the id 0. A thread that idles to cool its CPU has not, and can power it down. */
static __always_inline bool may_be_idle(unsigned long process)
{
	return !process || (IS_ENABLED(CONFIG_CPU_PM) && is_idle_task(current));
}

/* The fast path of on_any_site(). It calls nothing that can be traced without the guard. */
void kw_on_site(unsigned long site, unsigned long caller, struct ftrace_ops *ops,
		struct ftrace_regs *regs)
{
	struct kw_redirection *redirection = container_of(ops, struct kw_redirection, ops);
	struct kw_probe *probe = redirection->table[kw_home_of(redirection, site)];

	if (likely(READ_ONCE(kw_wrapping(probe)->quick_site) == site)) {
		const struct kw_tasks *tasks = probe->tasks;
		unsigned long process = (unsigned int)current->tgid;

		if (!kw_tasks_has_selected(tasks, process))
			return;
		if (likely(!may_be_idle(process) && process != tasks->skipped_id &&
			   !must_be_missed() && !kw_machine_is_suspending() &&
			   may_redirect(ops, _RET_IP_)))
			return redirect(probe, regs);
	}
	on_any_site(site, _RET_IP_, ops, regs);
}
