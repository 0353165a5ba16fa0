/* SPDX-License-Identifier: GPL-2.0 */
/* Calling conventions: where a function's arguments and its result are. */
#ifndef KW_CALL_H
#define KW_CALL_H

#include "arch/arch.h"

struct placement;

struct convention {
	/* The canonical frame address, less the stack pointer, at a function's entry. */
	u64 entry_cfa;
	/* From that address to the first argument that only ever lives on the stack. */
	u64 stack_arguments;
	/* Whether an integer result fills its register, extended by its own sign. */
	bool extends_results;
	/* Whether the address for a large result takes the place of the first argument. */
	bool result_moves_arguments;

	/* The result is placed first. Only types that pass type_is_understood() get here. */
	void (*place_result_address)(struct placement *used, struct location *location);
	void (*place_result)(struct placement *used, struct type *type, struct location *location);
	void (*place_argument)(struct placement *used, struct type *type,
			       struct location *location);
};

extern const struct convention convention_x86_64, convention_arm64, convention_ppc64le;

/*
 * Sets the locations at entry of @parameters, and at return of @result. Only a
 * program's DWARF gets values placed in floating-point registers: those hold the
 * task's user-mode values, also while it is in a kernel function.
 */
void arch_place_call(const struct arch *arch, struct variable *result, struct variable *parameters,
		     size_t nr_parameters);

/* Whether any argument would move if the struct parameters were 16-aligned, which BTF hides. */
bool arch_alignment_matters(const struct arch *arch, struct type *prototype);

/* For Go's register ABI, from 1.17 or 1.18 on. A result on the stack is unavailable. */
void go_place_result(const struct arch *arch, struct variable *result);

#endif
