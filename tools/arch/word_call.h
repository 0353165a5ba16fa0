/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A calling convention that hands out general registers and then the stack, a word at a time.
 * It knows nothing of floating point or of alignments above 8: what follows those is not placed.
 */
#ifndef KW_WORD_CALL_H
#define KW_WORD_CALL_H

#include "arch/call.h"

/* What becomes of an argument that needs more registers than are left. */
enum overflow { OVERFLOW_UNKNOWN, OVERFLOW_SPLITS, OVERFLOW_TO_STACK };

#define ANY_SIZE UINT32_MAX

struct word_convention {
	struct convention base;
	u32 registers[8];
	unsigned int nr_registers;
	u64 stack_offset;	/* from the stack pointer to the first argument there */
	enum overflow overflow;
	/* In a 32-bit machine: whether what is 8-aligned starts at an even register, or slot. */
	bool aligns_registers, aligns_stack;

	u32 largest_record;	/* larger structs go by reference */
	bool records_are_integers;	/* a struct with no integer's size goes by reference */

	u32 result_registers[4];
	u32 largest_record_result;	/* for larger ones, the caller passes an address */
	u32 result_address;	/* the register for that address; 0 for the first argument */
	bool doubts_record_results;	/* a struct's place is unknown, but moves no argument */
	bool doubts_odd_results;	/* nothing is known if a struct has no integer's size */
};

void word_place_result_address(struct placement *used, struct location *location);
void word_place_result(struct placement *used, struct type *type, struct location *location);
void word_place_argument(struct placement *used, struct type *type, struct location *location);

#define WORD_CONVENTION(cfa, first_on_stack) {				\
	.entry_cfa = (cfa), .stack_arguments = (first_on_stack),	\
	.result_moves_arguments = true,					\
	.place_result_address = word_place_result_address,		\
	.place_result = word_place_result,				\
	.place_argument = word_place_argument,				\
}

#endif
