// SPDX-License-Identifier: GPL-2.0
/*
 * The hook for programs and libraries: breakpoints on a function's entry and on
 * its return instructions. The kernel's return probes are not used, because the
 * return address that they replace kills a program that unwinds or switches stacks.
 */
#include <linux/elf.h>
#include <linux/file.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "arch/memory.h"
#include "arch/user.h"
#include "core/limits.h"
#include "hooks/hook.h"
#include "hooks/uprobe/callers.h"
#include "hooks/uprobe/errand.h"
#include "hooks/uprobe/frames.h"
#include "hooks/uprobe/guards.h"

/* What the user probes of one owner share. */
struct kw_uprobes {
	struct kw_hook_group group;
	struct kw_frames frames;
	struct kw_callers callers;
	/* Whether any probe is in Go: then so may be any caller. */
	bool has_goroutines;
	bool has_guards;
	/* The last file that has passed a trial. It is only compared. */
	const struct inode *tried;
};

struct site {
	struct kw_breakpoint breakpoint;
	struct kw_user_hook *hook;
};

struct kw_user_hook {
	struct kw_probe probe;
	struct kw_uprobes *shared;
	struct kw_frame_pool pool;
	struct file *file;
	bool in_goroutines;
	u32 nr_sites;
	struct site *sites;		/* the entry, then the returns */
};

static struct kw_user_hook *hook_of(struct kw_breakpoint *breakpoint)
{
	return container_of(breakpoint, struct site, breakpoint)->hook;
}

/* A goroutine starts with the bounds of its stack. Code that Go did not compile has none. */
static noinline bool locate_in_goroutine(struct kw_position *here, struct pt_regs *regs)
{
	unsigned long goroutine = kw_arch_goroutine(regs), bounds[2];

	if (!kw_read_own_memory(bounds, goroutine, sizeof(bounds)) || here->sp < bounds[0] ||
	    here->sp >= bounds[1])
		return false;
	here->goroutine = goroutine;
	here->sp -= bounds[1];
	return true;
}

static __always_inline void locate(struct kw_position *here, struct pt_regs *regs,
				   unsigned long sp, bool in_goroutines)
{
	*here = (struct kw_position) { .sp = sp };
	if (!in_goroutines || !locate_in_goroutine(here, regs))
		here->preserved = kw_arch_user_preserved(regs);
}

/* Another tracer may have put a return probe on a function that jumped here. */
static __always_inline unsigned long real_return_address(struct pt_regs *regs)
{
	const struct return_instance *hidden = current->utask->return_instances;
	unsigned long address = kw_arch_user_return_address(regs);

	if (!hidden || !kw_is_return_trampoline(address))
		return address;
	while (hidden && hidden->stack != user_stack_pointer(regs))
		hidden = hidden->next;
	return hidden ? hidden->orig_ret_vaddr : 0;
}

static struct kw_hit hit_at(struct pt_regs *regs)
{
	return (struct kw_hit) { .regs = regs, .pc = instruction_pointer(regs), .may_sleep = true };
}

static void on_point(struct kw_breakpoint *breakpoint, struct pt_regs *regs)
{
	struct kw_hit hit = hit_at(regs);

	kw_point_hit_sleeping(&hook_of(breakpoint)->probe, &hit);
}

static void on_entry(struct kw_breakpoint *breakpoint, struct pt_regs *regs)
{
	struct kw_user_hook *hook = hook_of(breakpoint);
	struct kw_frames *frames = &hook->shared->frames;
	struct kw_probe *probe = &hook->probe;
	struct kw_hit hit = hit_at(regs);
	struct kw_position here;
	struct kw_frame *frame;
	bool needs_begin;

	if (!READ_ONCE(probe->live))
		return;
	locate(&here, regs, user_stack_pointer(regs), hook->in_goroutines);
	here.return_address = real_return_address(regs);
	/* The usual call is no loop and has its room, so it takes the lock only once. */
	frame = hook->pool.loops_to_entry ? NULL : kw_frame_reuse(&hook->pool);
	needs_begin = !frame;
	if (needs_begin) {
		if (!kw_frames_begin(frames, &hook->pool, &here))
			return;
		frame = kw_frame_new(frames, &hook->pool);
		if (!frame) {
			kw_call_turned_away(probe, KWITNESS_LOSS_TOO_DEEP);
			return;
		}
	}
	frame->entry = here;
	memset(&frame->state, 0, sizeof(frame->state));
	if (hook->pool.has_other_exits)
		frame->is_watched = kw_callers_watch(&hook->shared->callers, here.return_address,
						     &probe->charge);
	frame->is_counted = !kw_call_entered(probe, &frame->call, &hit);
	/* Even a call that was lost at its entry will return, and must not pass for another. */
	if (kw_frame_push(frames, frame, needs_begin))
		return;
	if (!frame->is_counted)
		kw_call_dropped(probe, &frame->call, KWITNESS_LOSS_TOO_DEEP);
	kw_frame_free(frames, frame);
}

static __always_inline void finish(struct kw_frames *frames, struct kw_frame *frame,
				   struct pt_regs *regs, bool is_certain)
{
	struct kw_probe *probe = frame->pool->probe;
	struct kw_hit hit = hit_at(regs);

	hit.pc = frame->entry.return_address;
	hit.at_return = true;
	if (!frame->is_counted) {
		if (frame->is_inherited)
			kw_call_inherit(probe, &frame->call);
		if (is_certain && !frame->is_spoilt)
			kw_call_returned(probe, &frame->call, &hit);
		else
			kw_call_dropped(probe, &frame->call, KWITNESS_LOSS_RETURN_UNSEEN);
	}
	kw_frame_free(frames, frame);
}

static void on_return(struct kw_breakpoint *breakpoint, struct pt_regs *regs)
{
	struct kw_user_hook *hook = hook_of(breakpoint);
	struct kw_frames *frames = &hook->shared->frames;
	struct kw_position here;
	struct kw_frame *frame;

	if (!kw_arch_user_will_return(&breakpoint->instruction, regs))
		return;
	locate(&here, regs, user_stack_pointer(regs), hook->in_goroutines);
	frame = kw_frames_take(frames, &hook->pool, &here);
	if (!frame)
		return;
	/* The record has the stack pointer as the instruction will leave it. */
	kw_arch_user_move_stack(regs, KW_ARCH_RETURN_POPS);
	finish(frames, frame, regs, true);
	kw_arch_user_move_stack(regs, -KW_ARCH_RETURN_POPS);
}

static void on_entry_and_return(struct kw_breakpoint *breakpoint, struct pt_regs *regs)
{
	on_entry(breakpoint, regs);
	on_return(breakpoint, regs);
}

/* Jumps lead to the instruction after a call too, as from the end of a catch block. */
static bool came_by_return(struct pt_regs *regs, unsigned long address)
{
	unsigned long taken = kw_arch_user_returned_to(regs);

	return taken == address || kw_is_return_trampoline(taken);
}

static void end_calls_at(struct kw_frames *frames, struct pt_regs *regs, unsigned long address,
			 struct kw_position *here)
{
	struct kw_frame *frame;

	here->return_address = address;
	while ((frame = kw_frames_take(frames, NULL, here))) {
		if (frame->pool->has_other_exits && frame->entry.preserved == here->preserved &&
		    came_by_return(regs, address)) {
			finish(frames, frame, regs, frame->is_watched && !frame->is_doubted);
		} else {
			kw_frame_count_lost(frame);
			kw_frame_free(frames, frame);
		}
		cond_resched();
	}
}

static void on_arrival(struct kw_callers *callers, struct pt_regs *regs, unsigned long address)
{
	struct kw_uprobes *shared = container_of(callers, struct kw_uprobes, callers);
	unsigned long sp = user_stack_pointer(regs) - KW_ARCH_RETURN_POPS;
	struct kw_position here;

	locate(&here, regs, sp, READ_ONCE(shared->has_goroutines));
	end_calls_at(&shared->frames, regs, address, &here);
	/* C code in a Go program can seem to be in a goroutine. */
	if (here.goroutine) {
		locate(&here, regs, sp, false);
		end_calls_at(&shared->frames, regs, address, &here);
	}
}

static void on_jump(struct kw_breakpoint *breakpoint, struct pt_regs *regs)
{
	struct kw_user_hook *hook = hook_of(breakpoint);
	struct kw_position here;

	locate(&here, regs, user_stack_pointer(regs), hook->in_goroutines);
	kw_frames_note_jump(&hook->shared->frames, &here);
}

static void on_catch(struct kw_breakpoint *breakpoint, struct pt_regs *regs)
{
	struct kw_user_hook *hook = hook_of(breakpoint);
	struct kw_position here;

	locate(&here, regs, user_stack_pointer(regs), hook->in_goroutines);
	kw_frames_note_catch(&hook->shared->frames, &here);
}

static void on_leave(struct kw_breakpoint *breakpoint, pid_t process, u32 reason)
{
	struct kw_user_hook *hook = hook_of(breakpoint);

	atomic_or(reason, &hook->probe.stepped_aside);
	kw_frames_spoil(&hook->shared->frames, process);
}

static void on_caller_leave(struct kw_callers *callers, pid_t process)
{
	struct kw_frames *frames = &container_of(callers, struct kw_uprobes, callers)->frames;

	if (process)
		kw_frames_spoil(frames, process);
	else
		kw_frames_doubt_all(frames);
}

/* The kernel would decode a 32-bit program's code by the mode of whoever maps it first. */
static int check_format(struct file *file, struct kw_refusal *why)
{
	struct elf64_hdr header;
	loff_t position = 0;

	if (!S_ISREG(file_inode(file)->i_mode) ||
	    kernel_read(file, &header, sizeof(header), &position) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    header.e_machine != ELF_ARCH)
		return kw_refuse(why, -ENOEXEC, KWITNESS_REASON_FILE_FORMAT);
	return 0;
}

static int aim_sites(struct kw_user_hook *hook, const struct kw_user_place *place,
		     struct kw_refusal *why)
{
	static void (*const handlers[])(struct kw_breakpoint *, struct pt_regs *) = {
		[KWITNESS_PROBE_USER_CALL] = on_entry, [KWITNESS_PROBE_USER_POINT] = on_point,
		[KWITNESS_PROBE_USER_JUMP] = on_jump, [KWITNESS_PROBE_USER_CATCH] = on_catch,
	};
	u32 i;

	for (i = 0; i < hook->nr_sites; i++) {
		hook->sites[i].hook = hook;
		hook->sites[i].breakpoint.tasks = hook->shared->callers.tasks;
		hook->sites[i].breakpoint.handler = i ? on_return : handlers[place->kind];
		hook->sites[i].breakpoint.on_leave = on_leave;
		hook->sites[i].breakpoint.may_be_entry = !i;
		if (i && place->returns[i - 1] == place->offset)
			hook->sites[0].breakpoint.handler = on_entry_and_return;
	}
	for (i = 0; i < hook->nr_sites; i++) {
		u64 offset = i ? place->returns[i - 1] : place->offset;
		int err;

		if (i && offset == place->offset)
			continue;
		err = kw_breakpoint_check(&hook->sites[i].breakpoint, hook->file, offset, why);
		if (err)
			return kw_refuse_at(why, err, why->reason, i);
	}
	return place->semaphore ?
		kw_semaphore_aim(&hook->sites[0].breakpoint, place->semaphore, why) : 0;
}

/* A return that is the entry too was not aimed. */
static u32 first_unset(const struct kw_user_hook *hook, u32 i)
{
	while (i < hook->nr_sites &&
	       (hook->sites[i].breakpoint.is_set || !hook->sites[i].breakpoint.file))
		i++;
	return i;
}

static int set_remaining_sites(void *data)
{
	struct kw_user_hook *hook = data;
	int err = 0;
	u32 i = 0;

	while (!err && (i = first_unset(hook, i)) < hook->nr_sites)
		err = kw_breakpoint_set(&hook->sites[i].breakpoint);
	return err;
}

/* Neither a return instruction needs a trial, nor a familiar one in a file that has had one. */
static int set_sites(struct kw_user_hook *hook, struct kw_refusal *why)
{
	struct kw_breakpoint *entry = &hook->sites[0].breakpoint;
	int err = 0;

	if (!entry->is_familiar || entry->uprobe.inode != hook->shared->tried)
		err = kw_breakpoint_try(entry);
	if (!err && first_unset(hook, 0) < hook->nr_sites)
		err = kw_in_worker(set_remaining_sites, hook);
	/* The kernel keeps one counter for a place, and has nothing against a USDT probe's nop. */
	if (err == -EINVAL && entry->semaphore.offset && !entry->is_set)
		return kw_refuse(why, -EBUSY, KWITNESS_REASON_OTHER_SEMAPHORE);
	if (err) {
		err = kw_breakpoint_refuse(err, why);
		return kw_refuse_at(why, err, why->reason, first_unset(hook, 0));
	}
	hook->shared->tried = entry->uprobe.inode;
	return 0;
}

static struct kw_user_hook *hook_of_probe(struct kw_probe *probe)
{
	return container_of(probe, struct kw_user_hook, probe);
}

static bool is_gone(struct kw_probe *probe)
{
	const struct kw_breakpoint *entry = &hook_of_probe(probe)->sites[0].breakpoint;

	return entry->is_set && kw_breakpoint_is_stale(entry);
}

/* Returns whether any was set, and so kw_uprobe_sync() must follow. */
static bool clear_sites(struct kw_user_hook *hook)
{
	bool any = false;
	u32 i;

	for (i = 0; i < hook->nr_sites; i++) {
		any |= hook->sites[i].breakpoint.is_set;
		kw_breakpoint_clear(&hook->sites[i].breakpoint);
	}
	return any;
}

static void free_sites(struct kw_user_hook *hook)
{
	kw_frame_pool_destroy(&hook->pool);
	fput(hook->file);
	kvfree(hook->sites);
}

/* Returns the owner's group, which is made for its first user probe, or an ERR_PTR. */
static struct kw_uprobes *group_of(const struct kw_owner *owner, struct kw_refusal *why)
{
	struct kw_uprobes *shared;
	struct kw_hook_group *group;
	int err;

	hlist_for_each_entry(group, owner->groups, node)
		if (group->hook == &kw_uprobe_hook)
			return container_of(group, struct kw_uprobes, group);
	shared = kvzalloc(sizeof(*shared), GFP_KERNEL_ACCOUNT);
	err = shared ? kw_arch_uprobes_prepare() : -ENOMEM;
	/* A dry run has no tasks, and so no calls. */
	if (err)
		err = kw_pass_on(why, err);
	else if (owner->tasks)
		err = kw_frames_init(&shared->frames, why);
	if (err) {
		kvfree(shared);
		return ERR_PTR(err);
	}
	shared->callers.tasks = owner->tasks;
	shared->callers.on_arrival = on_arrival;
	shared->callers.on_leave = on_caller_leave;
	mutex_init(&shared->callers.lock);
	shared->group.hook = &kw_uprobe_hook;
	hlist_add_head(&shared->group.node, owner->groups);
	return shared;
}

static int attach(struct kw_probe *probe, const struct kw_description *description,
		  const struct kw_owner *owner, struct kw_refusal *why)
{
	const struct kw_user_place *place = &description->user;
	struct kw_user_hook *hook = hook_of_probe(probe);
	struct kw_uprobes *shared = group_of(owner, why);
	int err;

	err = PTR_ERR_OR_ZERO(shared) ?: check_format(place->file, why);
	if (!err && place->kind == KWITNESS_PROBE_USER_CALL && owner->tasks)
		err = kw_reserve_fill(&shared->frames.reserve, why);
	if (err)
		return err;
	if (owner->tasks && !shared->has_guards) {
		if (kw_guards_get())
			return kw_no_memory(why);
		shared->has_guards = true;
	}
	hook->nr_sites = place->nr_returns + 1;
	hook->sites = kvcalloc(hook->nr_sites, sizeof(*hook->sites), GFP_KERNEL_ACCOUNT);
	err = hook->sites ? kw_frame_pool_init(&hook->pool, probe, &shared->frames.bytes, why) :
			    kw_no_memory(why);
	if (err) {
		kvfree(hook->sites);
		return err;
	}
	probe->hook_id = KWITNESS_HOOK_UPROBE;
	hook->shared = shared;
	hook->file = get_file(place->file);
	hook->in_goroutines = place->flags & KWITNESS_PROBE_GOROUTINES;
	hook->pool.has_other_exits = place->flags & KWITNESS_PROBE_OTHER_EXITS;
	hook->pool.loops_to_entry = place->flags & KWITNESS_PROBE_LOOPS_TO_ENTRY;
	if (hook->in_goroutines)
		WRITE_ONCE(shared->has_goroutines, true);
	if (place->kind == KWITNESS_PROBE_USER_JUMP)
		WRITE_ONCE(shared->frames.sees_jumps, true);
	err = aim_sites(hook, place, why) ?: set_sites(hook, why);
	if (err) {
		if (clear_sites(hook))
			kw_uprobe_sync();
		free_sites(hook);
	}
	return err;
}

static bool accepts(const struct kw_description *description)
{
	return description->user.file;
}

static int prepare(struct kw_probe *probe, const struct kw_description *description,
		   struct kw_refusal *why)
{
	kw_program_confine_to_user(probe->program);
	return 0;
}

/* The only way to ask the kernel is to set the breakpoints, here for no task. */
static int dry_run(struct kw_probe *unused, const struct kw_description *description,
		   struct kw_refusal *why)
{
	HLIST_HEAD(groups);
	const struct kw_owner nobody = { .groups = &groups };
	struct kw_probe *probe = kw_probe_new(description, 0, &nobody, why);

	if (!IS_ERR(probe))
		kw_probe_discard(probe);
	kw_hook_groups_free(&groups);
	return PTR_ERR_OR_ZERO(probe);
}

static bool has_user_probes(struct list_head *probes)
{
	struct kw_probe *probe;

	list_for_each_entry(probe, probes, list)
		if (probe->hook == &kw_uprobe_hook)
			return true;
	return false;
}

static int apply_each(void *data)
{
	struct list_head *probes = data;
	struct kw_probe *probe;
	int err = 0;
	u32 i;

	list_for_each_entry(probe, probes, list) {
		if (probe->hook != &kw_uprobe_hook)
			continue;
		for (i = hook_of_probe(probe)->nr_sites; i-- && !err;)
			err = kw_breakpoint_apply(&hook_of_probe(probe)->sites[i].breakpoint);
	}
	return err;
}

static int apply_all(struct list_head *probes)
{
	int err;

	if (!has_user_probes(probes))
		return 0;
	err = kw_in_worker(apply_each, probes);
	kw_uprobe_sync();
	return err;
}

/* Returns whether any was set. */
static int clear_each(void *data)
{
	struct list_head *probes = data;
	struct kw_probe *probe;
	bool any = false;

	list_for_each_entry(probe, probes, list) {
		if (probe->hook != &kw_uprobe_hook)
			continue;
		if (is_gone(probe))
			probe->is_gone = true;
		any |= clear_sites(hook_of_probe(probe));
	}
	return any;
}

static void detach_all(struct list_head *probes)
{
	if (has_user_probes(probes) && kw_in_worker(clear_each, probes))
		kw_uprobe_sync();
}

static void free_probe(struct kw_probe *probe)
{
	free_sites(hook_of_probe(probe));
	kw_probe_destroy(probe);
}

static int reselect_group(struct kw_hook_group *group)
{
	struct kw_uprobes *shared = container_of(group, struct kw_uprobes, group);
	int err = kw_callers_apply(&shared->callers);

	kw_frames_doubt_all(&shared->frames);
	return err;
}

static void free_group(struct kw_hook_group *group)
{
	struct kw_uprobes *shared = container_of(group, struct kw_uprobes, group);

	kw_callers_destroy(&shared->callers);
	if (shared->callers.tasks)
		kw_frames_destroy(&shared->frames);
	if (shared->has_guards)
		kw_guards_put();
	kvfree(shared);
}

static void uprobes_exit(void)
{
	kw_guards_exit();
	kw_arch_uprobes_exit();
}

const struct kw_hook_ops kw_uprobe_hook = {
	.probe_size = sizeof(struct kw_user_hook),
	.exit = uprobes_exit,
	.features = KWITNESS_FEATURE_USER_PROBES | KWITNESS_FEATURE_SEMAPHORES,
	.accepts = accepts,
	.prepare = prepare,
	.dry_run = dry_run,
	.attach = attach,
	.detach_all = detach_all,
	.free = free_probe,
	.is_gone = is_gone,
	.apply_all = apply_all,
	.reselect_group = reselect_group,
	.free_group = free_group,
};
