// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "stack/unwind.h"
#include "stack/user_site.h"

/* Tables that lead in a circle must not fill memory. */
#define MAX_FRAMES 65536
/* After a chain of frames, so many steps by the tables must each end behind a call. */
#define STEPS_TO_CONFIRM 2
#define LONGEST_TRAMPOLINE 16

struct cursor {
	struct unwinding *unwinding;
	const struct space *space;
	u64 pc;
	bool is_exact;
	bool is_at_end;
	enum gap gap;

	/* While frames rest on a chain that is not confirmed: how many do not, and their gap. */
	size_t nr_certain;
	enum gap certain_gap;
	unsigned int nr_checked_steps;
};

static const struct region *region_at(const struct cursor *cursor, u64 address)
{
	return space_region(cursor->space, address, cursor->unwinding->time_ns);
}

static const struct user_site *site_at(const struct cursor *cursor, u64 pc, bool is_exact,
				       u64 *linked)
{
	u64 inside = pc - !is_exact;
	const struct region *region = region_at(cursor, inside);

	if (!region || !region->file ||
	    !mapped_file_address(&cursor->unwinding->spaces->files, region->file,
				 cursor->space->pid, inside - region->start + region->offset,
				 linked))
		return NULL;
	*linked += !is_exact;
	return user_site_at(region->file, *linked, is_exact);
}

static bool has_perf_map(const struct cursor *cursor)
{
	return cursor->space &&
	       generated_update(cursor->space->generated, cursor->unwinding->time_ns);
}

static struct named_code *named_code_at(const struct cursor *cursor, u64 address)
{
	return region_at(cursor, address) && has_perf_map(cursor) ?
		generated_code_at(cursor->space->generated, address,
				  cursor->unwinding->realtime_ns) : NULL;
}

static bool follow(struct cursor *cursor, struct cfi_expr expr, u64 *value)
{
	enum eval_result result = snapshot_eval(&cursor->unwinding->snapshot, expr, value);

	cursor->gap = result == NOT_COPIED ? GAP_TRUNCATED : GAP_UNAVAILABLE;
	return result == FOUND;
}

static void restore_registers(struct snapshot *snapshot, const struct rules *rules,
			      const struct arch *arch)
{
	u64 regs[NR_UNWOUND], known = rules->forgets_registers ? 0 : snapshot->known;

	memcpy(regs, snapshot->regs, sizeof(regs));
	regs[arch->stack_pointer] = snapshot->cfa;
	known |= 1ULL << arch->stack_pointer;
	for (size_t i = 0; i < rules->nr_saved; i++) {
		const struct saved_register *saved = &rules->saved[i];

		known &= ~(1ULL << saved->number);
		if (!snapshot_eval(snapshot, saved->expr, &regs[saved->number]))
			known |= 1ULL << saved->number;
	}
	/* The call overwrote the link register, so the caller's value is lost. */
	if (!rules->is_signal_frame)
		known &= ~(1ULL << arch->unwind->link);
	memcpy(snapshot->regs, regs, sizeof(regs));
	snapshot->known = known;
}

/* Another tracer's return probe leads to a page that is from no file. */
static u64 real_return_address(const struct cursor *cursor, u64 address, u64 entry_sp)
{
	const struct region *region = region_at(cursor, address);

	if (region && region->file)
		return address;
	return snapshot_hidden_return(&cursor->unwinding->snapshot, entry_sp) ?: address;
}

static bool step(struct cursor *cursor, const struct user_site *site)
{
	struct snapshot *snapshot = &cursor->unwinding->snapshot;
	const struct arch *arch = site->arch;
	u64 mask = snapshot->head->address_mask, sp = snapshot->regs[arch->stack_pointer], pc;
	const struct rules *rules = site->rules;

	cursor->gap = site->gap;
	if (!rules || (site->is_parent_only && !snapshot->regs[arch->unwind->syscall_result]))
		return false;
	cursor->is_at_end = rules->is_outermost;
	if (cursor->is_at_end || !follow(cursor, rules->cfa, &snapshot->cfa))
		return false;
	/* POWER's back chain ends with a zero. */
	cursor->is_at_end = !snapshot->cfa && rules->forgets_registers;
	if (cursor->is_at_end || !follow(cursor, rules->return_address, &pc))
		return false;
	cursor->is_at_end = !pc && !rules->is_signal_frame;
	pc = real_return_address(cursor, pc & mask,
				 snapshot->cfa - arch->convention->entry_cfa) & mask;
	restore_registers(snapshot, rules, arch);
	if (cursor->is_at_end || (pc == cursor->pc && snapshot->cfa == sp))
		return false;
	cursor->pc = pc;
	cursor->is_exact = rules->is_signal_frame;
	return true;
}

static bool may_be_return_address(const struct cursor *cursor, u64 address)
{
	u64 linked;
	const struct user_site *site = site_at(cursor, address, false, &linked);

	return site ? !site->is_implausible : !!region_at(cursor, address - 1);
}

/* A chain passes over any function that keeps no link, but that leaves a return address behind. */
static bool may_hide_frames(const struct cursor *cursor, u64 from, u64 to)
{
	const struct snapshot *snapshot = &cursor->unwinding->snapshot;
	u64 word;

	for (; from < to; from += sizeof(word))
		if (!snapshot_word(snapshot, from, &word) ||
		    may_be_return_address(cursor, word & snapshot->head->address_mask))
			return true;
	return false;
}

/* Generated code may use the link's register for anything, so what this finds is provisional. */
static bool step_by_chain(struct cursor *cursor, struct stack *stack, enum gap gap)
{
	const struct arch *arch = arch_running();
	const struct frame_chain *chain = &arch->unwind->chain;
	const struct snapshot *snapshot = &cursor->unwinding->snapshot;
	u64 low = snapshot->regs[arch->stack_pointer] + chain->header;
	bool is_first = !cursor->nr_certain, may_lack_frame = cursor->is_exact, has_moved;

	if (is_first) {
		cursor->nr_certain = stack->count;
		cursor->certain_gap = gap;
	}
	cursor->nr_checked_steps = 0;
	has_moved = step(cursor, &(struct user_site) { .arch = arch, .rules = &chain->rules });
	cursor->is_at_end = false;
	if (!has_moved || snapshot->cfa < low + chain->trailer || snapshot->cfa % sizeof(u64)) {
		/* A first link that leads out of the copy is more likely no link. */
		if (is_first || has_moved)
			cursor->gap = gap;
		return false;
	}
	if (may_lack_frame || may_hide_frames(cursor, low, snapshot->cfa - chain->trailer))
		stack_add_gap(stack, GAP_UNAVAILABLE);
	return true;
}

/* Python gives each function a copy of one stub, whose frame has two words with either layout. */
static bool is_bare_trampoline(const struct cursor *cursor, const struct named_code *code)
{
	const struct snapshot *snapshot = &cursor->unwinding->snapshot;
	const struct unwind_abi *abi = arch_running()->unwind;
	u64 by_chain, if_bare;

	return code && abi->bare_trampoline && !cursor->is_exact &&
	       !strncmp(code->name, "py::", 4) && code->last - code->start < LONGEST_TRAMPOLINE &&
	       !snapshot_eval(snapshot, abi->bare_trampoline->cfa, &if_bare) &&
	       (snapshot_eval(snapshot, abi->chain.rules.cfa, &by_chain) || by_chain != if_bare);
}

static bool add_generated_frame(struct cursor *cursor, struct stack *stack)
{
	struct named_code *code = named_code_at(cursor, cursor->pc - !cursor->is_exact);
	const struct arch *arch = arch_running();

	stack_add(stack, code ? named_code_site(code, cursor->pc,
						generated_path(cursor->space->generated)) :
				&nameless_site, cursor->pc);
	if (is_bare_trampoline(cursor, code))
		return step(cursor, &(struct user_site) {
			.arch = arch, .rules = arch->unwind->bare_trampoline
		});
	return has_perf_map(cursor) &&
	       step_by_chain(cursor, stack, code ? GAP_UNAVAILABLE : GAP_UNKNOWN_CODE);
}

/* False if the stack cannot go on. */
static bool add_frame(struct cursor *cursor, struct stack *stack)
{
	const struct unwinding *unwinding = cursor->unwinding;
	u64 linked = 0;
	const struct user_site *site = site_at(cursor, cursor->pc, cursor->is_exact, &linked);

	cursor->gap = site ? GAP_UNAVAILABLE : GAP_UNKNOWN_CODE;
	if (site ? site->is_implausible : !cursor->is_exact && !region_at(cursor, cursor->pc - 1))
		return false;
	if (!site)
		return add_generated_frame(cursor, stack);
	if (unwinding->entry && !stack->count)
		stack_add(stack, unwinding->entry, cursor->pc - linked + unwinding->entry_address);
	else
		stack_add(stack, site->site, cursor->pc);
	if (cursor->nr_checked_steps >= STEPS_TO_CONFIRM)
		cursor->nr_certain = 0;
	/* A runtime's own file may have code that was generated when it was built, as V8's has. */
	if (!site->rules && site->gap == GAP_NO_UNWIND_INFO && has_perf_map(cursor))
		return step_by_chain(cursor, stack, site->gap);
	cursor->nr_checked_steps++;
	return step(cursor, site);
}

void unwind_user_stack(struct unwinding *unwinding, struct stack *stack)
{
	const struct kwitness_user_stack *head = unwinding->snapshot.head;
	struct cursor cursor = { .unwinding = unwinding, .pc = head->pc, .is_exact = true };

	spaces_advance(unwinding->spaces, unwinding->time_ns);
	cursor.space = spaces_find(unwinding->spaces, head->process, head->image);
	while (stack->count < MAX_FRAMES && add_frame(&cursor, stack))
		cursor.gap = GAP_TRUNCATED;
	if (cursor.nr_certain && !cursor.is_at_end) {
		stack->count = cursor.nr_certain;
		cursor.gap = cursor.gap == GAP_TRUNCATED ? GAP_TRUNCATED : cursor.certain_gap;
	}
	if (!cursor.is_at_end)
		stack_add_gap(stack, cursor.gap);
}
