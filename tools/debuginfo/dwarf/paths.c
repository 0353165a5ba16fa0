// SPDX-License-Identifier: GPL-2.0
/* What the paths through a function's code show, where its DWARF cannot be taken at its word. */
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "code/flow_analysis.h"
#include "debuginfo/dwarf/function.h"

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
		if (flow_has_target(instruction.flow) &&
		    instruction.target - code->entry <= pc - code->entry)
			return false;
		/* A jump table or a cold part could lead back to anywhere. */
		if (at < pc && instruction.flow != FLOW_NEXT && instruction.flow != FLOW_CALL &&
		    (!flow_has_target(instruction.flow) ||
		     instruction.target - code->address >= code->size))
			return false;
	}
	return true;
}

Dwarf_Addr function_next_call(struct debug_function *function, Dwarf_Addr pc)
{
	/* If the code is missing, assume more bytes than a compiler is likely to delay a store. */
	enum { GUESSED_BYTES = 128 };
	const struct code *code = function_code(function);
	struct instruction instruction;

	for (; code && code_decode(code, pc, &instruction); pc += instruction.length)
		if (instruction.flow != FLOW_NEXT && instruction.flow != FLOW_BRANCH)
			return pc;
	return pc + GUESSED_BYTES;
}

struct path_search {
	const struct code *code;
	bool is_relocatable;
	struct boundary *bounds;
	size_t nr_bounds;
	u8 *seen;		/* for each byte, a bit for outside the line and one for inside */
	struct addresses todo[2];
};

static bool pass_bounds(struct path_search *search, u64 address, bool is_inside)
{
	size_t i = count_below(search->bounds, search->nr_bounds, address);

	for (; i < search->nr_bounds && search->bounds[i].address == address; i++) {
		search->bounds[i].is_entered |= !is_inside && search->bounds[i].is_of_line;
		is_inside = search->bounds[i].is_of_line;
	}
	return is_inside;
}

static void follow_path(struct path_search *search, u64 at, bool is_inside)
{
	struct instruction instruction;

	while (code_decode(search->code, at, &instruction) &&
	       !(search->seen[at - search->code->address] >> is_inside & 1)) {
		search->seen[at - search->code->address] |= 1 << is_inside;
		is_inside = pass_bounds(search, at, is_inside);
		at += instruction.length;
		/* Until a module is loaded, a jump that leaves it has a distance of 0. */
		if (flow_has_target(instruction.flow) &&
		    !(search->is_relocatable && instruction.target == at))
			*pool_append(search->todo[is_inside].items, search->todo[is_inside].count) =
				instruction.target;
		if (!flow_goes_on(instruction.flow))
			return;
	}
}

void function_find_entered(struct debug_function *function, struct boundary *bounds, size_t count)
{
	struct path_search search = {
		.code = function_code(function),
		.is_relocatable = function->file->relocatable,
		.bounds = bounds,
		.nr_bounds = count,
	};
	size_t done[2] = {};

	if (!search.code)
		return;
	search.seen = memset(must_realloc(NULL, function->size), 0, function->size);
	follow_path(&search, function->entry, false);
	while (done[0] < search.todo[0].count || done[1] < search.todo[1].count) {
		bool is_inside = done[0] == search.todo[0].count;

		follow_path(&search, search.todo[is_inside].items[done[is_inside]++], is_inside);
	}
	free(search.seen);
}
