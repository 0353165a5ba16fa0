/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows a function's code from its entry. Only what a path leads to is taken
 * for an instruction: a breakpoint in data would corrupt the program.
 */
#ifndef KW_FLOW_ANALYSIS_H
#define KW_FLOW_ANALYSIS_H

#include "arch/arch.h"
#include "arch/instruction.h"

struct code {
	const struct arch *arch;
	const u8 *bytes;
	u64 address, size;
	u64 entry;		/* an address; on ppc64le, the local entry */
};

struct addresses {
	u64 *items;
	size_t count;
};

struct flow_analysis {
	struct addresses returns;
	/* The function can also end otherwise: by a tail call, or in code that was not reached. */
	bool has_other_exits;
	bool loops_to_entry;
	/* Its call and jump targets, the addresses that it computes, and those it loads from. */
	struct addresses callees, formed, slots;
};

struct flow_analysis code_analyze_flow(const struct code *code);

/* Returns false if @address is outside the code, or the instruction there is not understood. */
bool code_decode(const struct code *code, u64 address, struct instruction *instruction);

/* Whether @address is certain to be the start of an instruction. */
bool code_has_instruction(const struct code *code, u64 address);

/* Whether a jump in the code leads to @address. */
bool code_jumps_to(const struct code *code, u64 address);

enum frame_state { FRAME_UP, FRAME_DOWN, FRAME_UNKNOWN };

/* Whether, at @address, the stack or frame pointer has the value that the function's body uses. */
enum frame_state code_frame_state(const struct code *code, u64 address, bool of_frame_pointer);

void addresses_add(struct addresses *addresses, u64 address);

#endif
