// SPDX-License-Identifier: GPL-2.0
/* Tells from arm64's and POWER's instructions whether a frame is in place. */
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "code/flow_analysis.h"
#include "debuginfo/dwarf_point.h"

#define INSTRUCTION_SIZE 4

enum effect {
	NO_EFFECT,
	CALLS,
	RETURNS,
	JUMPS,
	BRANCHES,
	JUMPS_ANYWHERE,
	SETS_UP,
	RESTORES_SP,
	RESTORES_FP,
};

struct pattern {
	u32 mask, bits;
	enum effect effect;
	/* Where the distance of a jump is, in instructions. */
	u8 first, count;
};

static const struct pattern arm64_patterns[] = {
	{ 0xfc000000, 0x94000000, CALLS, 0, 0 },		/* bl */
	{ 0xfeff0000, 0xd63f0000, CALLS, 0, 0 },		/* blr */
	{ 0xffff0000, 0xd65f0000, RETURNS, 0, 0 },
	{ 0xfe000000, 0xd6000000, JUMPS_ANYWHERE, 0, 0 },
	{ 0xffe0001f, 0xd4200000, JUMPS_ANYWHERE, 0, 0 },	/* brk */
	{ 0xfc000000, 0x14000000, JUMPS, 0, 26 },
	{ 0xff000000, 0x54000000, BRANCHES, 5, 19 },		/* b.cond */
	{ 0x7e000000, 0x34000000, BRANCHES, 5, 19 },		/* cbz, cbnz */
	{ 0x7e000000, 0x36000000, BRANCHES, 5, 14 },		/* tbz, tbnz */
	{ 0xff8003ff, 0xd10003ff, SETS_UP, 0, 0 },		/* sub sp, sp, #n */
	{ 0xff8003ff, 0x910003fd, SETS_UP, 0, 0 },		/* add x29, sp, #n */
	{ 0xff80001f, 0x9200001f, SETS_UP, 0, 0 },		/* and sp, xn, #n */
	{ 0x3bc003e0, 0x298003e0, SETS_UP, 0, 0 },		/* stp ..., [sp, #n]! */
	{ 0x3b600fe0, 0x38000fe0, SETS_UP, 0, 0 },		/* str ..., [sp, #n]! */
	{ 0xfe4003ff, 0xa84003fd, RESTORES_FP, 0, 0 },		/* ldp x29, ..., [sp] */
	{ 0x3bc003e0, 0x28c003e0, RESTORES_SP, 0, 0 },		/* ldp ..., [sp], #n */
	{ 0x3b600fe0, 0x384007e0, RESTORES_SP, 0, 0 },		/* ldr ..., [sp], #n */
	{ 0xff8003ff, 0x910003ff, RESTORES_SP, 0, 0 },		/* add sp, sp, #n */
	{ 0xbf8003ff, 0x910003bf, RESTORES_SP, 0, 0 },		/* add or sub sp, x29, #n */
	{},
};

static const struct pattern ppc64le_patterns[] = {
	{ 0xfc000001, 0x48000001, CALLS, 0, 0 },		/* bl */
	{ 0xfc0007ff, 0x4c000421, CALLS, 0, 0 },		/* bctrl */
	{ 0xfc0007ff, 0x4c000020, RETURNS, 0, 0 },		/* blr, on any condition */
	{ 0xfc0007ff, 0x4c000420, JUMPS_ANYWHERE, 0, 0 },	/* bctr */
	{ 0xfc000003, 0x48000000, JUMPS, 2, 24 },
	{ 0xfc000003, 0x40000000, BRANCHES, 2, 14 },
	{ 0xffff0003, 0xf8210001, SETS_UP, 0, 0 },		/* stdu r1, n(r1) */
	{ 0xfc1f07ff, 0x7c01016a, SETS_UP, 0, 0 },		/* stdux ..., r1, rn */
	{ 0xffffffff, 0x7c3f0b78, SETS_UP, 0, 0 },		/* mr r31, r1 */
	{ 0xffe00000, 0x38200000, RESTORES_SP, 0, 0 },		/* addi r1, rn, n */
	{ 0xffe00003, 0xe8200000, RESTORES_SP, 0, 0 },		/* ld r1, n(rn) */
	{ 0xfc1f07ff, 0x7c010378, RESTORES_SP, 0, 0 },		/* mr r1, rn */
	{ 0xffe007ff, 0x7c200214, RESTORES_SP, 0, 0 },		/* add r1, rn, rm */
	{ 0xffe00003, 0xebe00000, RESTORES_FP, 0, 0 },		/* ld r31, n(rn) */
	{},
};

struct scan {
	const struct pattern *patterns;
	const u32 *code;
	size_t count;
	bool of_frame_pointer;
	bool *seen;
};

static enum effect effect_at(const struct scan *scan, size_t index, size_t *target)
{
	const struct pattern *pattern = scan->patterns;
	u32 word = scan->code[index];

	while ((word & pattern->mask) != pattern->bits)
		pattern++;
	if (pattern->count)
		*target = index + take_bits(word, pattern->first, pattern->count, true);
	/* POWER's r31 is an ordinary register where it is not the frame pointer. */
	if (pattern->effect == RESTORES_FP && !scan->of_frame_pointer &&
	    scan->patterns == ppc64le_patterns)
		return NO_EFFECT;
	return pattern->effect;
}

static bool epilogue_has_begun(const struct scan *scan, size_t index)
{
	size_t target;

	while (index--) {
		enum effect effect = effect_at(scan, index, &target);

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
		size_t target = 0;
		enum effect effect = effect_at(scan, index, &target);
		enum frame_state state;

		scan->seen[index++] = true;
		if (effect == CALLS || effect == RESTORES_FP ||
		    (effect == RESTORES_SP && !scan->of_frame_pointer))
			return FRAME_UP;
		if (effect == RETURNS || effect == SETS_UP ||
		    (effect == JUMPS && target >= scan->count))
			return FRAME_DOWN;
		if (effect == JUMPS_ANYWHERE)
			break;
		if (effect == JUMPS)
			index = target;
		if (effect != BRANCHES || depth == TYPE_MAX_DEPTH)
			continue;
		state = follow(scan, index, depth + 1);
		if (state != FRAME_UNKNOWN)
			return state;
		index = target;
	}
	return FRAME_UNKNOWN;
}

enum frame_state code_frame_state(struct debug_function *function, Dwarf_Addr pc,
				  bool of_frame_pointer)
{
	const struct code *code = function_code(function);
	struct scan scan = {
		.patterns = function->file->machine == EM_AARCH64 ? arm64_patterns :
								    ppc64le_patterns,
		.count = function->size / INSTRUCTION_SIZE,
		.of_frame_pointer = of_frame_pointer,
	};
	size_t index = (pc - function->symbol) / INSTRUCTION_SIZE;
	enum frame_state state;

	if (!code || index >= scan.count)
		return FRAME_UNKNOWN;
	scan.code = (const u32 *)code->bytes;
	scan.seen = memset(must_realloc(NULL, scan.count), 0, scan.count);
	state = epilogue_has_begun(&scan, index) ? FRAME_DOWN : follow(&scan, index, 0);
	free(scan.seen);
	return state;
}
