// SPDX-License-Identifier: GPL-2.0
/* Tells from instructions of a fixed length whether a function's stack frame is in place. */
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "code/flow_analysis.h"

#define MAX_BRANCHES 64

struct scan {
	const struct code *code;
	size_t count;
	bool of_frame_pointer;
	bool *seen;
};

/* For JUMPS and BRANCHES, *@target becomes the index of the instruction that they lead to. */
static enum frame_effect effect_at(const struct scan *scan, size_t index, size_t *target)
{
	const struct code *code = scan->code;
	struct instruction instruction;

	code_decode(code, code->address + index * sizeof(u32), &instruction);
	*target = (instruction.target - code->address) / sizeof(u32);
	return code->arch->decoder->frame_effect(((const u32 *)code->bytes)[index],
						 scan->of_frame_pointer);
}

static bool epilogue_has_begun(const struct scan *scan, size_t index)
{
	size_t target;

	while (index--) {
		enum frame_effect effect = effect_at(scan, index, &target);

		if (effect == RESTORES_SP || effect == RESTORES_FP)
			return true;
		if (effect != NO_EFFECT && effect != BRANCHES)
			break;
	}
	return false;
}

/* All paths from one place agree on the frame, so the first that shows it will do. */
static enum frame_state follow(const struct scan *scan, size_t index, unsigned int depth)
{
	while (index < scan->count && !scan->seen[index]) {
		size_t target;
		enum frame_effect effect = effect_at(scan, index, &target);
		enum frame_state state;

		scan->seen[index++] = true;
		if (effect == CALLS || effect == RESTORES_FP ||
		    (effect == RESTORES_SP && !scan->of_frame_pointer))
			return FRAME_UP;
		if (effect == RETURNS || effect == SETS_UP_FRAME ||
		    (effect == JUMPS && target >= scan->count))
			return FRAME_DOWN;
		if (effect == JUMPS_ANYWHERE)
			break;
		if (effect == JUMPS)
			index = target;
		if (effect != BRANCHES || depth == MAX_BRANCHES)
			continue;
		state = follow(scan, index, depth + 1);
		if (state != FRAME_UNKNOWN)
			return state;
		index = target;
	}
	return FRAME_UNKNOWN;
}

enum frame_state code_frame_state(const struct code *code, u64 address, bool of_frame_pointer)
{
	struct scan scan = { code, code->size / sizeof(u32), of_frame_pointer, NULL };
	size_t index = (address - code->address) / sizeof(u32);
	enum frame_state state;

	if (index >= scan.count)
		return FRAME_UNKNOWN;
	scan.seen = memset(must_realloc(NULL, scan.count), 0, scan.count);
	state = epilogue_has_begun(&scan, index) ? FRAME_DOWN : follow(&scan, index, 0);
	free(scan.seen);
	return state;
}
