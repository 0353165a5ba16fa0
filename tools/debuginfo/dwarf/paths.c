// SPDX-License-Identifier: GPL-2.0
/* What the paths through a function's code show, where its DWARF cannot be taken at its word. */
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "code/flow_analysis.h"
#include "debuginfo/dwarf/function.h"

#define LARGEST_FUNCTION (1 << 22)

const struct code *function_code(struct debug_function *function)
{
	struct code *code = function->instructions;
	u8 *bytes;

	if (code)
		return code->bytes ? code : NULL;
	code = function->instructions = pool_new(struct code);
	if (function->size > LARGEST_FUNCTION || function->file->arch->is_foreign)
		return NULL;
	bytes = pool_alloc(function->size);
	if (!debug_file_read_code(function->file, function->symbol, bytes, function->size))
		return NULL;
	*code = (struct code) {
		.arch = function->file->arch,
		.bytes = bytes,
		.address = function->symbol,
		.size = function->size,
		.entry = function->entry,
	};
	return code;
}

static bool has_target(const struct instruction *instruction)
{
	return instruction->flow == FLOW_JUMP || instruction->flow == FLOW_BRANCH;
}

bool function_has_one_path(struct debug_function *function, Dwarf_Addr pc)
{
	const struct code *code = function_code(function);
	struct instruction instruction;

	if (!code || pc - code->entry >= code->size)
		return false;
	for (u64 at = code->entry; at < code->address + code->size; at += instruction.length) {
		if (!code_decode(code, at, &instruction))
			return at > pc && !code->arch->decoder->has_variable_length;
		if (instruction.flow == FLOW_DATA)
			break;
		if (has_target(&instruction) &&
		    instruction.target - code->entry <= pc - code->entry)
			return false;
		/* A table or a cold part could lead back to anywhere. */
		if (at < pc && instruction.flow != FLOW_ON && instruction.flow != FLOW_CALL &&
		    (!has_target(&instruction) || instruction.target - code->address >= code->size))
			return false;
	}
	return true;
}

Dwarf_Addr function_next_call(struct debug_function *function, Dwarf_Addr pc)
{
	/* Without the code: further than a scheduler is likely to move a store. */
	enum { GUESSED_BYTES = 128 };
	const struct code *code = function_code(function);
	struct instruction instruction;

	for (; code && code_decode(code, pc, &instruction); pc += instruction.length)
		if (instruction.flow != FLOW_ON && instruction.flow != FLOW_BRANCH)
			return pc;
	return pc + GUESSED_BYTES;
}

struct flood {
	const struct code *code;
	bool is_relocatable;
	struct milestone *stones;
	size_t nr_stones;
	u8 *seen;		/* for each byte, a bit for either state */
	struct addresses todo[2];
};

static bool pass_stones(struct flood *flood, u64 address, bool is_inside)
{
	size_t i = count_below(flood->stones, flood->nr_stones, address);

	for (; i < flood->nr_stones && flood->stones[i].address == address; i++) {
		flood->stones[i].is_entered |= !is_inside && flood->stones[i].is_of_line;
		is_inside = flood->stones[i].is_of_line;
	}
	return is_inside;
}

static bool goes_on(enum flow flow)
{
	return flow == FLOW_ON || flow == FLOW_CALL || flow == FLOW_BRANCH ||
	       flow == FLOW_RETURN_OR_ON || flow == FLOW_AWAY_OR_ON;
}

static void follow_path(struct flood *flood, u64 at, bool is_inside)
{
	struct instruction instruction;

	while (code_decode(flood->code, at, &instruction) &&
	       !(flood->seen[at - flood->code->address] >> is_inside & 1)) {
		flood->seen[at - flood->code->address] |= 1 << is_inside;
		is_inside = pass_stones(flood, at, is_inside);
		at += instruction.length;
		/* Until a module is loaded, a jump that leaves it has a distance of 0. */
		if (has_target(&instruction) &&
		    !(flood->is_relocatable && instruction.target == at))
			*pool_append(flood->todo[is_inside].items, flood->todo[is_inside].count) =
				instruction.target;
		if (!goes_on(instruction.flow))
			return;
	}
}

void function_find_entered(struct debug_function *function, struct milestone *stones, size_t count)
{
	struct flood flood = {
		.code = function_code(function),
		.is_relocatable = function->file->relocatable,
		.stones = stones,
		.nr_stones = count,
	};
	size_t done[2] = {};

	if (!flood.code)
		return;
	flood.seen = memset(must_realloc(NULL, function->size), 0, function->size);
	follow_path(&flood, function->entry, false);
	while (done[0] < flood.todo[0].count || done[1] < flood.todo[1].count) {
		bool is_inside = done[0] == flood.todo[0].count;

		follow_path(&flood, flood.todo[is_inside].items[done[is_inside]++], is_inside);
	}
	free(flood.seen);
}
