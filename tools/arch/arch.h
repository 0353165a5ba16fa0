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

/* How an FP register holds a float, a double or a long double. */
enum fp_holds {
	HOLDS_LOW_BITS,
	HOLDS_DOUBLE,	/* each in the format of a double */
	HOLDS_EXTENDED,	/* each in that of the x87 */
};

/* FP or vector registers called @name and a number, or with no @count one called @name. */
struct fp_bank {
	const char *name;
	u32 first, count;
	u32 size;
	u32 number;		/* in the module's ABI, of the lowest word of the first */
	u32 dwarf;		/* of the first, or NO_REGISTER */
	enum fp_holds holds;
};

struct fp_register {
	const struct fp_bank *bank;	/* NULL if there is no such register */
	u32 index;			/* from the bank's first */
};

struct syscall_abi {
	const char *prefix;	/* of the functions in the table */
	u32 first_register;	/* of any function's arguments, in the module's ABI */
	u8 saved[6];		/* where a program's are in struct pt_regs */
	/* For 32-bit programs, or NULL: the calls written for them, and the ones that serve both. */
	const char *compat_prefix, *narrow_prefix;
	u8 compat_saved[6];
};

/* Registers have DWARF's numbers. */
struct frame_facts {
	u64 stack_pointer, frame_pointer;
	u64 red_zone;		/* in a program */
	u64 general_arguments;	/* a bit for each register */
	u64 first_float_argument, nr_float_arguments;
};

struct arch {
	const char *name;
	const char *triplet;
	u16 machine;
	const struct decoder *decoder;
	/* i386: how many arguments are in registers differs from function to function. */
	bool has_regparm;
	u8 (*local_entry)(u8 st_other);
	u8 (*local_entry_in_code)(const u32 words[2]);
	const struct reg *regs;
	size_t nr_regs;
	const struct fp_bank *banks;
	size_t nr_banks;
	u32 stack_pointer;
	const struct convention *convention;
	struct frame_facts frame;
	struct syscall_abi syscalls;
	/* Only "define" knows it: the module does not run there, and its code is not decoded. */
	bool is_foreign;
	/* Optional: the low part of a register, such as "eax". Returns its size, or 0. */
	unsigned int (*find_part)(const char *name, u32 *number);
	/* As arch_add_dwarf_register(), for a vector register or the FP register in it. */
	bool (*add_fp_value)(struct location *location, struct fp_register reg, u64 size,
			     bool is_float);
};

extern const struct arch arch_x86_64, arch_arm64, arch_ppc64le;

/* The architecture of the running kernel, or NULL if it is not supported. */
const struct arch *arch_running(void);

/* A general register by any of its names, or "dwarfN". Returns its size in bytes, or 0. */
unsigned int arch_find_register(const struct arch *arch, const char *name, u32 *number);
struct fp_register arch_find_fp_register(const struct arch *arch, const char *name);

/* NO_REGISTER unless it is a general register that the module can read. */
u32 arch_register_from_dwarf(const struct arch *arch, u64 dwarf);

/* The number of its lowest word in the module's ABI; those of the others follow. */
u32 fp_register_number(struct fp_register reg);

/* Adds @size bytes, from the word with that number up. False if @location has no room. */
bool location_add_words(struct location *location, u32 number, u64 size);

/*
 * Adds the pieces of a value, or of one DW_OP_piece, that DWARF says is in a
 * register of any kind. False, with nothing added, if it cannot be read there.
 */
bool arch_add_dwarf_register(const struct arch *arch, struct location *location, u64 dwarf,
			     u64 size, bool is_float);

#endif
