// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/uprobes.h>

#include "arch/arch.h"
#include "arch/user.h"
#include "core/call_stages.h"
#include "core/clock.h"
#include "core/tasks.h"
#include "core/user_stack.h"
#include "sinks/ring.h"

/* A function may keep registers this far below the stack pointer. */
#define RED_ZONE	288
/* Each page that is not in memory costs a fault. */
#define MAX_HOLES	64
/* The usual limit of a stack. */
#define FARTHEST_TOP	SZ_8M

/* The reader can write to the ring, so nothing is read back from it. */
struct copy {
	void *ring;
	size_t size, room;
	size_t budget;		/* of the stack's own bytes */
	bool is_full;
};

bool kw_user_stack_exists(const struct kwitness_record *record, const struct kw_hit *hit,
			  const struct kw_user_mark *mark)
{
	struct pt_regs *regs = task_pt_regs(current);

	/* In an NMI the registers may be half saved, and in an exec the memory is another's. */
	if (!kw_has_user_state() || (record->context != KWITNESS_CONTEXT_TASK && in_nmi()) ||
	    !kw_arch_user_is_64bit(regs))
		return false;
	/* A signal or a debugger may have moved the program since, though none was due. */
	return !mark || hit->may_sleep ||
	       (mark->pc == instruction_pointer(regs) && mark->sp == user_stack_pointer(regs));
}

static void *take_room(struct copy *copy, size_t size)
{
	copy->is_full |= size > copy->room - copy->size;
	if (copy->is_full)
		return NULL;
	copy->size += size;
	return copy->ring + copy->size - size;
}

/* Copies up to the first page that is not in memory, and returns how far that is. */
static unsigned long copy_piece(struct copy *copy, unsigned long from, unsigned long end)
{
	struct kwitness_stack_piece *piece = take_room(copy, sizeof(*piece));
	unsigned long at = from;

	while (piece && at < end && copy->budget) {
		size_t size = min3(end - at, PAGE_SIZE - offset_in_page(at), copy->budget);
		void *to = take_room(copy, size);

		if (!to)
			break;
		if (kw_arch_read_user(to, (const void __user *)at, size)) {
			copy->size -= size;
			break;
		}
		copy->budget -= size;
		at += size;
	}
	if (at > from)
		*piece = (struct kwitness_stack_piece) { .address = from, .size = at - from };
	else if (piece)
		copy->size -= sizeof(*piece);
	return at;
}

/* An array that was never touched leaves a hole in a stack. */
static void copy_range(struct copy *copy, unsigned long from, unsigned long end, int holes)
{
	while (from < end && copy->budget && !copy->is_full && holes-- >= 0)
		from = PAGE_ALIGN(copy_piece(copy, from, end) + 1);
}

/* C libraries keep a thread's own data just above its stack. */
static unsigned long top_of_own_stack(struct pt_regs *regs)
{
	return round_down(thread_group_leader(current) ? current->mm->start_stack :
							 kw_arch_thread_pointer(regs), sizeof(u64));
}

static void copy_stack(struct copy *copy, struct pt_regs *regs)
{
	unsigned long sp = round_down(untagged_addr(user_stack_pointer(regs)), sizeof(u64));
	unsigned long top = top_of_own_stack(regs), from = sp - RED_ZONE;
	/* After a fork from a thread, the leader is on that thread's stack. */
	unsigned long other = round_down(kw_arch_thread_pointer(regs), sizeof(u64));

	if (sp < RED_ZONE || sp >= TASK_SIZE_MAX - FARTHEST_TOP)
		from = sp;
	if (on_sig_stack(sp)) {
		/* The signal frame leads to the thread's own stack, nobody knows how deep. */
		copy_range(copy, from, round_down(current->sas_ss_sp + current->sas_ss_size, 8),
			   MAX_HOLES);
		copy_range(copy, top - min(top, copy->budget), top, MAX_HOLES);
	} else if (top - sp < FARTHEST_TOP || other - sp < FARTHEST_TOP) {
		copy_range(copy, from, top - sp < FARTHEST_TOP ? top : other, MAX_HOLES);
	} else {
		copy_range(copy, from, sp + copy->budget, (from ^ sp) >= PAGE_SIZE);
	}
}

#ifdef CONFIG_UPROBES

/* The list may be read in the middle of a change, and on 6.1 has freed nodes at times. */
static u32 copy_hidden_returns(struct copy *copy)
{
	struct return_instance *next = current->utask ? current->utask->return_instances : NULL;
	struct kwitness_hidden_return *to, found;
	u32 count = 0;

	while (next && count < MAX_URETPROBE_DEPTH &&
	       !copy_from_kernel_nofault(&found.sp, &next->stack, sizeof(found.sp)) &&
	       !copy_from_kernel_nofault(&found.address, &next->orig_ret_vaddr, sizeof(u64)) &&
	       !copy_from_kernel_nofault(&next, &next->next, sizeof(next)) &&
	       (to = take_room(copy, sizeof(*to)))) {
		*to = found;
		count++;
	}
	return count;
}

/* A probed instruction is run from a copy. */
static unsigned long real_pc(struct pt_regs *regs)
{
	const struct uprobe_task *task = current->utask;

	return task && task->active_uprobe && instruction_pointer(regs) == task->xol_vaddr ?
		task->vaddr : instruction_pointer(regs);
}

#else

static u32 copy_hidden_returns(struct copy *copy)
{
	return 0;
}

static unsigned long real_pc(struct pt_regs *regs)
{
	return instruction_pointer(regs);
}

#endif

static u64 saved_register(struct pt_regs *regs, u64 number)
{
	unsigned int offset;

	return kw_arch_find_reg(number, &offset) == KW_REG_NONE ? 0 :
								  *(u64 *)((void *)regs + offset);
}

static void describe(struct kwitness_user_stack *stack, struct pt_regs *regs, u64 token)
{
	unsigned int i;

	stack->size = sizeof(*stack);
	stack->token = token;
	stack->process = current->tgid;
	stack->image = current->self_exec_id;
	stack->address_mask = roundup_pow_of_two(TASK_SIZE_MAX) - 1;
	stack->pc = real_pc(regs);
	stack->link = saved_register(regs, KWITNESS_REG_PPC_LR);
	for (i = 0; i < ARRAY_SIZE(stack->regs); i++)
		stack->regs[i] = saved_register(regs, i);
}

/* Turns the registers after a user call's return into those at its entry, for an unwinder. */
static void rewind_call(struct pt_regs *regs, const struct kw_hit *hit,
			const struct kw_user_mark *mark)
{
	*regs = *hit->regs;
	instruction_pointer_set(regs, mark->pc);
	kw_arch_undo_return(regs, hit->pc);
}

/* Completes a record about the stack of @call. */
static void send(struct kw_probe *probe, const struct kwitness_record *call,
		 struct kwitness_record *record, enum kwitness_record_type type, size_t size,
		 u64 now)
{
	*record = (struct kwitness_record) {
		.size = size,
		.type = type,
		.context = call->context,
		.probe = probe->id,
		.cpu = smp_processor_id(),
		.pid = call->pid,
		.tid = call->tid,
		.time_ns = now,
	};
	kw_rings_commit(probe->rings, size);
}

bool kw_user_stack_write(struct kw_probe *probe, const struct kwitness_record *call,
			 const struct kw_hit *hit, const struct kw_user_mark *mark, u64 token,
			 enum kwitness_loss *cause)
{
	struct copy copy = { .budget = probe->program->user_stack_size };
	struct pt_regs *regs = task_pt_regs(current);
	struct kwitness_user_stack *stack;
	struct kwitness_record *record;

	if (mark && hit->may_sleep) {
		regs = kw_call_scratch_regs();
		rewind_call(regs, hit, mark);
	}
	copy.ring = kw_rings_claim(probe->rings, &copy.room);
	record = take_room(&copy, sizeof(*record));
	stack = take_room(&copy, sizeof(*stack));
	if (stack) {
		describe(stack, regs, token);
		stack->nr_hidden = copy_hidden_returns(&copy);
		copy_stack(&copy, regs);
	}
	if (copy.is_full) {
		*cause = kw_rings_drop(probe->rings);
		return false;
	}
	/* A kernel call has ended already, and its record follows this one in the order of time. */
	send(probe, call, record, KWITNESS_RECORD_USER_STACK, copy.size,
	     mark && !hit->may_sleep ? call->time_ns + call->duration_ns : kw_now());
	return true;
}

void kw_user_stack_withdraw(struct kw_probe *probe, const struct kwitness_record *call, u64 token)
{
	size_t room;
	struct kwitness_record *record = kw_rings_claim(probe->rings, &room);

	if (room < sizeof(*record) + sizeof(token))
		return;
	memcpy(record->slots, &token, sizeof(token));
	send(probe, call, record, KWITNESS_RECORD_UNUSED_STACK, sizeof(*record) + sizeof(token),
	     kw_now());
}
