// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "code/flow_analysis.h"

/* What the walk has found at a byte. An inner byte is any of an instruction's but its first. */
enum { IS_START = 1, IS_INNER = 2, IS_TARGET = 4, IS_DATA = 8, IS_COVERED = IS_START | IS_INNER };

/* A path that is still to be followed, with the upper parts of addresses that it holds. */
struct path {
	u64 address;
	u32 known;
	u64 bases[NR_BASE_REGISTERS];
};

struct walk {
	const struct code *code;
	struct flow_analysis analysis;
	u8 *marks;		/* one for each byte */
	struct path *paths;
	size_t nr_paths, capacity;
};

void addresses_add(struct addresses *addresses, u64 address)
{
	for (size_t i = 0; i < addresses->count; i++)
		if (addresses->items[i] == address)
			return;
	*pool_append(addresses->items, addresses->count) = address;
}

static bool is_inside(const struct code *code, u64 address)
{
	return address - code->address < code->size;
}

bool code_decode(const struct code *code, u64 address, struct instruction *instruction)
{
	u64 offset = address - code->address;

	*instruction = (struct instruction) { .only_register = -1 };
	return is_inside(code, address) &&
	       code->arch->decoder->decode(code->bytes + offset, code->size - offset, address,
					   instruction);
}

static void add_path(struct walk *walk, const struct path *from, u64 address)
{
	if (walk->nr_paths == walk->capacity) {
		walk->capacity = 2 * walk->capacity + 8;
		walk->paths = must_realloc(walk->paths, walk->capacity * sizeof(*walk->paths));
	}
	walk->paths[walk->nr_paths] = *from;
	walk->paths[walk->nr_paths++].address = address;
}

static void note_target(struct walk *walk, u64 target)
{
	walk->analysis.loops_to_entry |= target <= walk->code->entry;
	walk->marks[target - walk->code->address] |= IS_TARGET;
}

static void note_jump(struct walk *walk, const struct path *path, u64 target)
{
	const struct code *code = walk->code;

	if (!is_inside(code, target)) {
		walk->analysis.has_other_exits = true;
		addresses_add(&walk->analysis.callees, target);
		return;
	}
	note_target(walk, target);
	add_path(walk, path, target);
}

static void note_address(struct walk *walk, struct path *path, const struct instruction *step)
{
	bool is_known = step->from < 0 || path->known >> step->from & 1;
	u64 value = step->value + (step->from < 0 ? 0 : path->bases[step->from]);

	path->known &= ~(1U << step->to);
	if (!is_known)
		return;
	if (step->forms == FORMS_BASE) {
		path->known |= 1U << step->to;
		path->bases[step->to] = value;
	} else if (step->forms == FORMS_ADDRESS) {
		*pool_append(walk->analysis.formed.items, walk->analysis.formed.count) = value;
	} else {
		*pool_append(walk->analysis.slots.items, walk->analysis.slots.count) = value;
	}
}

/* Returns whether the path goes on to the next instruction. */
static bool take_step(struct walk *walk, struct path *path, const struct instruction *step)
{
	if (step->forms)
		note_address(walk, path, step);
	switch (step->flow) {
	case FLOW_CALL:
		if (step->target)
			addresses_add(&walk->analysis.callees, step->target);
		return true;
	case FLOW_JUMP:
	case FLOW_BRANCH:
		note_jump(walk, path, step->target);
		return step->flow == FLOW_BRANCH;
	case FLOW_RETURN:
	case FLOW_RETURN_OR_NEXT:
		addresses_add(&walk->analysis.returns, path->address);
		return step->flow == FLOW_RETURN_OR_NEXT;
	case FLOW_UNKNOWN:
	case FLOW_UNKNOWN_OR_NEXT:
		walk->analysis.has_other_exits = true;
		return step->flow == FLOW_UNKNOWN_OR_NEXT;
	default:
		return step->flow == FLOW_NEXT;
	}
}

static void follow(struct walk *walk, struct path path)
{
	const struct code *code = walk->code;
	/* A call that does not return may be the last thing in a function. */
	bool may_end = false;
	struct instruction step;

	while (is_inside(code, path.address)) {
		u8 *marks = &walk->marks[path.address - code->address];

		if (*marks & IS_START)
			return;
		if (!code_decode(code, path.address, &step)) {
			walk->analysis.has_other_exits = true;
			return;
		}
		for (u64 i = 1; i < step.length; i++)
			marks[i] |= IS_INNER;
		*marks |= step.flow == FLOW_DATA ? IS_START | IS_DATA : IS_START;
		may_end = step.flow == FLOW_CALL || (may_end && step.is_padding);
		if (!take_step(walk, &path, &step))
			return;
		path.address += step.length;
	}
	walk->analysis.has_other_exits |= !may_end;
}

/* Decoding is slow, and the marks tell this of an instruction that overlaps no other. */
static u64 marked_length(const struct walk *walk, u64 offset)
{
	u64 end = offset + 1;

	while (end < walk->code->size && walk->marks[end] & IS_INNER)
		end++;
	return end - offset;
}

/*
 * Finds code that no direct jump leads to, such as a switch's cases or exception handlers.
 * No instructions may overlap.
 */
static bool has_unreached_code(const struct walk *walk)
{
	const struct code *code = walk->code;
	struct instruction step;
	u64 end = code->size;

	while (end && !(walk->marks[end - 1] & IS_COVERED))
		end--;
	for (u64 offset = code->entry - code->address; offset < code->size; offset += step.length) {
		if ((walk->marks[offset] & (IS_START | IS_DATA)) == IS_START) {
			step.length = marked_length(walk, offset);
			continue;
		}
		if (!code_decode(code, code->address + offset, &step))
			return true;
		if (step.flow == FLOW_DATA && offset + step.length >= end)
			break;
		if (!(walk->marks[offset] & IS_START) && !step.is_padding)
			return true;
	}
	return false;
}

/* Finds a jump into the middle of an instruction, whose bytes a breakpoint would corrupt. */
static bool has_overlap(const struct walk *walk)
{
	for (u64 offset = 0; offset < walk->code->size; offset++)
		if ((walk->marks[offset] & IS_COVERED) == IS_COVERED)
			return true;
	return false;
}

/* Unreached code may jump back to the entry too. Decoding data here only adds false targets. */
static void note_unreached_jumps(struct walk *walk)
{
	const struct code *code = walk->code;
	struct instruction step;

	for (u64 offset = 0; offset < code->size; offset += step.length) {
		if (walk->marks[offset] & IS_COVERED ||
		    !code_decode(code, code->address + offset, &step))
			step.length = 1;
		else if ((step.flow == FLOW_JUMP || step.flow == FLOW_BRANCH) &&
			 is_inside(code, step.target))
			note_target(walk, step.target);
	}
}

/* The caller frees the marks. */
static struct walk walk_code(const struct code *code)
{
	struct walk walk = { .code = code, .marks = must_realloc(NULL, code->size) };
	int entry_register = code->arch->decoder->entry_register;
	struct path start = {};

	memset(walk.marks, 0, code->size);
	if (entry_register >= 0) {
		start.known = 1U << entry_register;
		start.bases[entry_register] = code->address;
	}
	add_path(&walk, &start, code->entry);
	add_path(&walk, &start, code->address);
	while (walk.nr_paths)
		follow(&walk, walk.paths[--walk.nr_paths]);
	free(walk.paths);
	note_unreached_jumps(&walk);
	return walk;
}

struct flow_analysis code_analyze_flow(const struct code *code)
{
	struct walk walk = walk_code(code);

	if (has_overlap(&walk)) {
		walk.analysis.returns.count = 0;
		walk.analysis.has_other_exits = true;
	}
	walk.analysis.has_other_exits = walk.analysis.has_other_exits || has_unreached_code(&walk);
	free(walk.marks);
	return walk.analysis;
}

static u8 marks_at(const struct code *code, u64 address)
{
	struct walk walk = walk_code(code);
	u8 marks = is_inside(code, address) ? walk.marks[address - code->address] : 0;

	free(walk.marks);
	return marks;
}

bool code_jumps_to(const struct code *code, u64 address)
{
	return marks_at(code, address) & IS_TARGET;
}

bool code_has_instruction(const struct code *code, u64 address)
{
	u8 marks = marks_at(code, address);
	struct instruction step;
	u64 at = code->address;

	if (marks & IS_COVERED)
		return marks & IS_START && code_decode(code, address, &step) &&
		       step.flow != FLOW_DATA;
	/* No path leads here, so trust the address only if all bytes before it decode as code. */
	while (code_decode(code, at, &step) && step.flow != FLOW_DATA && at <= address) {
		if (at == address)
			return true;
		at += step.length;
	}
	return false;
}
