/* SPDX-License-Identifier: GPL-2.0 */
/* Register names and calling conventions: one table-like file per architecture. */
#ifndef KW_ARCH_H
#define KW_ARCH_H

#include "debuginfo/location.h"

struct reg {
	const char *name;	/* as tracefs has it, and as --regs shows it */
	const char *aliases;	/* each between bars, or NULL */
	u32 number;		/* in the module's ABI */
	u32 dwarf;		/* or NO_REGISTER */
};

/* What the arguments so far have used up. */
struct placement {
	unsigned int registers;
	u64 stack;
};

struct arch {
	const char *name;
	u16 machine;
	const struct reg *regs;
	size_t nr_regs;
	u32 stack_pointer;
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
	/* Optional: the low part of a register, such as "eax". Returns its size, or 0. */
	unsigned int (*find_part)(const char *name, u32 *number);
};

extern const struct arch arch_x86_64, arch_arm64, arch_ppc64le;

/* The architecture of the running kernel, or NULL if it is not supported. */
const struct arch *arch_running(void);

/* By any of its names, or "dwarfN". Returns its size in bytes, or 0. */
unsigned int arch_find_register(const struct arch *arch, const char *name, u32 *number);

/* NO_REGISTER for one that the module cannot read. */
u32 arch_register_from_dwarf(const struct arch *arch, u64 dwarf);

/* Sets the locations at entry of @parameters, and at return of @result. */
void arch_place_call(const struct arch *arch, struct variable *result, struct variable *parameters,
		     size_t nr_parameters);

/* Whether a struct among these would move an argument, were it declared 16-aligned. */
bool arch_alignment_matters(const struct arch *arch, struct type *prototype);

/* For the architectures' files: spreads @size bytes over registers from @numbers on. */
void place_in_registers(struct location *location, const u32 *numbers, u64 size);

#endif
