// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>

#include "stack/snapshot.h"

#define MAX_DEPTH 16

static const struct kwitness_stack_piece *piece_at(const u8 *at)
{
	return (const struct kwitness_stack_piece *)at;
}

static const u8 *after_piece(const u8 *at)
{
	return at + sizeof(struct kwitness_stack_piece) + piece_at(at)->size;
}

bool snapshot_open(struct snapshot *snapshot, const struct kwitness_record *record)
{
	const struct kwitness_user_stack *head = (const void *)(record + 1);
	u64 room = record->size - sizeof(*record);

	if (room < sizeof(*head) || head->size < sizeof(*head) || head->size % sizeof(u64) ||
	    head->size + (u64)head->nr_hidden * sizeof(*snapshot->hidden) > room)
		return false;
	*snapshot = (struct snapshot) {
		.head = head,
		.hidden = (const void *)((const u8 *)head + head->size),
		.end = (const u8 *)record + record->size,
		.known = (1ULL << NR_UNWOUND) - 1,
	};
	snapshot->pieces = (const u8 *)(snapshot->hidden + head->nr_hidden);
	memcpy(snapshot->regs, head->regs, sizeof(head->regs));
	snapshot->regs[LINK_REGISTER] = head->link;

	for (const u8 *at = snapshot->pieces; at < snapshot->end; at = after_piece(at)) {
		room = (u64)(snapshot->end - at);
		if (room < sizeof(*piece_at(at)) || piece_at(at)->size % sizeof(u64) ||
		    piece_at(at)->size > room - sizeof(*piece_at(at)))
			return false;
	}
	return true;
}

static enum eval_result load(const struct snapshot *snapshot, u64 *word)
{
	for (const u8 *at = snapshot->pieces; at < snapshot->end; at = after_piece(at)) {
		const struct kwitness_stack_piece *piece = piece_at(at);
		u64 offset = *word - piece->address;

		if (offset < piece->size && piece->size - offset >= sizeof(*word)) {
			memcpy(word, (const u8 *)(piece + 1) + offset, sizeof(*word));
			return FOUND;
		}
	}
	return NOT_COPIED;
}

bool snapshot_word(const struct snapshot *snapshot, u64 address, u64 *word)
{
	*word = address;
	return load(snapshot, word) == FOUND;
}

static bool register_plus(const struct snapshot *snapshot, u64 number, u64 offset, u64 *value)
{
	if (number >= NR_UNWOUND || !(snapshot->known >> number & 1))
		return false;
	*value = snapshot->regs[number] + offset;
	return true;
}

/* Evaluates the operations that only push a value. Returns false for any other. */
static bool produce(const struct snapshot *snapshot, const Dwarf_Op *op, u64 *value)
{
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		return register_plus(snapshot, op->atom - DW_OP_breg0, op->number, value);
	if (op->atom == DW_OP_bregx)
		return register_plus(snapshot, op->number, op->number2, value);
	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		*value = op->atom - DW_OP_lit0;
	else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		*value = op->number;
	else if (op->atom == DW_OP_call_frame_cfa)
		*value = snapshot->cfa;
	else
		return false;
	return true;
}

static bool combine(u8 atom, u64 *a, u64 b)
{
	switch (atom) {
	case DW_OP_plus:
		*a += b;
		break;
	case DW_OP_minus:
		*a -= b;
		break;
	case DW_OP_mul:
		*a *= b;
		break;
	case DW_OP_and:
		*a &= b;
		break;
	case DW_OP_or:
		*a |= b;
		break;
	case DW_OP_shl:
		*a = b < 64 ? *a << b : 0;
		break;
	case DW_OP_ge:
		*a = (s64)*a >= (s64)b;
		break;
	case DW_OP_drop:
		break;
	default:
		return false;
	}
	return true;
}

enum eval_result snapshot_eval(const struct snapshot *snapshot, struct cfi_expr expr, u64 *value)
{
	u64 stack[MAX_DEPTH];
	size_t depth = 0;

	for (size_t i = 0; i < expr.count; i++) {
		const Dwarf_Op *op = &expr.ops[i];

		if (depth < MAX_DEPTH && produce(snapshot, op, &stack[depth]))
			depth++;
		else if (depth > 1 && combine(op->atom, &stack[depth - 2], stack[depth - 1]))
			depth--;
		else if (depth && op->atom == DW_OP_plus_uconst)
			stack[depth - 1] += op->number;
		else if (!depth || op->atom != DW_OP_deref)
			return NOT_KNOWN;
		else if (load(snapshot, &stack[depth - 1]))
			return NOT_COPIED;
	}
	if (!depth)
		return NOT_KNOWN;
	*value = stack[depth - 1];
	return expr.is_value ? FOUND : load(snapshot, value);
}

u64 snapshot_hidden_return(const struct snapshot *snapshot, u64 sp)
{
	for (u32 i = 0; i < snapshot->head->nr_hidden; i++)
		if (snapshot->hidden[i].sp == sp)
			return snapshot->hidden[i].address;
	return 0;
}
