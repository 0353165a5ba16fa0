// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "stack/unwind.h"
#include "stack/user_site.h"

/* Tables that lead in a circle must not fill memory. */
#define MAX_FRAMES 65536

struct cursor {
	struct unwinding *unwinding;
	const struct space *space;
	u64 pc;
	bool is_exact;
	bool is_at_end;
	enum gap gap;
};

static const struct region *region_at(const struct cursor *cursor, u64 address)
{
	return space_region(cursor->space, address, cursor->unwinding->time_ns);
}

static const struct user_site *site_of(const struct cursor *cursor, u64 *linked)
{
	u64 inside = cursor->pc - !cursor->is_exact;
	const struct region *region = region_at(cursor, inside);

	if (!region || !region->file ||
	    !mapped_file_address(&cursor->unwinding->spaces->files, region->file,
				 cursor->space->pid, inside - region->start + region->offset,
				 linked))
		return NULL;
	*linked += !cursor->is_exact;
	return user_site_at(region->file, *linked, cursor->is_exact);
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

/* False if the stack cannot go on. */
static bool add_frame(struct cursor *cursor, struct stack *stack)
{
	const struct unwinding *unwinding = cursor->unwinding;
	u64 linked = 0;
	const struct user_site *site = site_of(cursor, &linked);

	cursor->gap = site ? GAP_UNAVAILABLE : GAP_UNKNOWN_CODE;
	if (site ? site->is_implausible : !cursor->is_exact && !region_at(cursor, cursor->pc - 1))
		return false;
	if (site && unwinding->entry && !stack->count)
		stack_add(stack, unwinding->entry, cursor->pc - linked + unwinding->entry_address);
	else
		stack_add(stack, site ? site->site : &nameless_site, cursor->pc);
	return site && step(cursor, site);
}

void unwind_user_stack(struct unwinding *unwinding, struct stack *stack)
{
	const struct kwitness_user_stack *head = unwinding->snapshot.head;
	struct cursor cursor = { .unwinding = unwinding, .pc = head->pc, .is_exact = true };

	spaces_advance(unwinding->spaces, unwinding->time_ns);
	cursor.space = spaces_find(unwinding->spaces, head->process, head->image);
	while (stack->count < MAX_FRAMES && add_frame(&cursor, stack))
		cursor.gap = GAP_TRUNCATED;
	if (!cursor.is_at_end)
		stack_add_gap(stack, cursor.gap);
}
