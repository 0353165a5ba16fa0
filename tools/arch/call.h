/* SPDX-License-Identifier: GPL-2.0 */
/* Calling conventions: one file per architecture. */
#ifndef KW_CALL_H
#define KW_CALL_H

#include "arch/arch.h"

/* What the arguments so far have used up. */
struct placement {
	unsigned int registers;
	u64 stack;
};

struct convention {
	/* The canonical frame address, less the stack pointer, at a function's entry. */
	u64 entry_cfa;
	/* From that address to the first argument that only ever lives on the stack. */
	u64 stack_arguments;
	/* Whether an integer result fills its register, extended by its own sign. */
	bool extends_results;

	/* For integer data only. The result is placed first, unless it is void. */
	void (*place_result)(struct placement *used, struct type *type, struct location *location);
	void (*place_argument)(struct placement *used, struct type *type,
			       struct location *location);
};

extern const struct convention convention_x86_64, convention_arm64, convention_ppc64le;

/* Sets the locations at entry of @parameters, and at return of @result. */
void arch_place_call(const struct arch *arch, struct variable *result, struct variable *parameters,
		     size_t nr_parameters);

/* Whether a struct among these would move an argument, were it declared 16-aligned. */
bool arch_alignment_matters(const struct arch *arch, struct type *prototype);

/* For the architectures' files: spreads @size bytes over registers from @numbers on. */
void place_in_registers(struct location *location, const u32 *numbers, u64 size);

#endif
