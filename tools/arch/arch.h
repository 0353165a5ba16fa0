/* SPDX-License-Identifier: GPL-2.0 */
/* Register names: one table-like file per architecture. */
#ifndef KW_ARCH_H
#define KW_ARCH_H

#include "debuginfo/location.h"

struct reg {
	const char *name;	/* as tracefs has it, and as --regs shows it */
	const char *aliases;	/* each between bars, or NULL */
	u32 number;		/* in the module's ABI */
	u32 dwarf;		/* or NO_REGISTER */
};

struct arch {
	const char *name;
	u16 machine;
	const struct reg *regs;
	size_t nr_regs;
	u32 stack_pointer;
	const struct convention *convention;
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

#endif
