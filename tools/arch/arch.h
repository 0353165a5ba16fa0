/* SPDX-License-Identifier: GPL-2.0 */
/* What the tool knows about an architecture. Nothing outside this folder asks which one it is. */
#ifndef KW_ARCH_H
#define KW_ARCH_H

#include "debuginfo/location.h"

struct assembly;

struct reg {
	const char *name;	/* as tracefs has it, and as --regs shows it */
	const char *aliases;	/* other names, as in "|x29|fp|"; or NULL */
	u32 number;		/* in the module's ABI */
	u32 dwarf;		/* or NO_REGISTER */
};

/* How an FP register holds a float, a double or a long double. */
enum fp_holds {
	HOLDS_LOW_BITS,
	HOLDS_DOUBLE,	/* widened to a double */
	HOLDS_EXTENDED,	/* widened to the x87's 80 bits */
};

/* FP or vector registers named @name plus a number. If @count is 0, one register named @name. */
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
	const char *prefix;	/* of the symbols in the kernel's system call table */
	u32 first_register;	/* holds any function's first argument; in the module's ABI */
	u8 saved[6];		/* the offsets of a system call's arguments in struct pt_regs */
	/* For 32-bit programs, or NULL: the prefixes of compat calls, and of the shared ones. */
	const char *compat_prefix, *narrow_prefix;
	u8 compat_saved[6];
};

/* Registers have DWARF's numbers here. */
struct frame_facts {
	u64 frame_pointer;
	u64 red_zone;		/* bytes below the stack pointer that a program may use */
	u64 general_arguments;	/* a bit for each register */
	u64 first_float_argument, nr_float_arguments;
};

/* The registers of Go's own calling convention, in the order in which it fills them. */
struct go_registers {
	u8 integers[16];
	u8 nr_integers, first_float, nr_floats;
	bool floats_are_doubles;	/* in the upper word of a vector register, as on POWER */
};

/* Where thread-local variables are: by the psABI, and by glibc for the vector of their blocks. */
struct thread_abi {
	u32 pointer;		/* the register, in the module's ABI */
	bool blocks_are_below;	/* or else they follow a control block of @control_size */
	u32 control_size;
	u32 pointer_bias;	/* how far the pointer is past the start of those */
	u32 offset_bias;	/* what is taken off an offset in a block */
	int vector_at;		/* from the pointer to the address of the vector */
	bool has_module_zero;	/* which makes the offset beside it one from the pointer */
	/* Types of relocation. Descriptors are optional. */
	u32 fixed_type, module_type, offset_type, descriptor_type;
	/* The code of the descriptor's function that only returns its argument. */
	u64 fixed_resolver;
	u8 fixed_resolver_size;
};

/*
 * To port the tool, add a folder beside x86_64/ with:
 *
 *  1. arch.c: this struct. Every member is needed, unless it is marked as optional.
 *  2. call.c: the calling convention, a struct convention (call.h).
 *  3. decode.c: the instructions, a struct decoder (instruction.h).
 *  4. unwind.c: what unwind tables leave out, a struct unwind_abi (unwind.h).
 *  5. assembly.c: the operands of USDT probes (assembly.h).
 *
 * Then add it to supported[] in arch.c and to machines[] in machine.c. A machine for "define"
 * alone needs only that row, and its registers and convention in foreign.c.
 */
struct arch {
	const char *name;
	const char *uname;	/* as "uname -m" prints it */
	const char *triplet;	/* Debian's folder for its libraries */
	u16 machine;		/* ELF's number for it */
	/* Only "define" knows it: the module does not run there, and it has no decoder. */
	bool is_foreign;

	const struct reg *regs;
	size_t nr_regs;
	const struct fp_bank *banks;
	size_t nr_banks;
	u32 stack_pointer;	/* the same number in DWARF and in the module's ABI */
	/* As arch_add_dwarf_register(), for a vector register or the FP register in it. */
	bool (*add_fp_value)(struct location *location, struct fp_register reg, u64 size,
			     bool is_float);
	/* Optional: the low part of a register, such as "eax". Returns its size, or 0. */
	unsigned int (*find_part)(const char *name, u32 *number);
	/* Optional for a foreign one. */
	bool (*read_operand)(struct assembly *assembly);

	const struct convention *convention;
	const struct decoder *decoder;
	const struct unwind_abi *unwind;
	struct frame_facts frame;
	struct syscall_abi syscalls;
	struct go_registers go;
	struct thread_abi threads;
	enum float_format long_double;	/* unless a compiler option changes it */

	/* Optional: how far calls enter after a function's address, by its symbol or its code. */
	u8 (*local_entry)(u8 st_other);
	u8 (*local_entry_in_code)(const u32 words[2]);

	/* Optional: what compilers do only here. */
	bool has_regparm;	/* functions differ in how many arguments are in registers */
	bool has_ms_abi;	/* GCC may use Microsoft's convention, with no mark in DWARF */
	bool llvm_splits_pairs;	/* each word of a 16-byte argument may be dropped on its own */
	bool llvm_cfi_is_exact;	/* LLVM's CFI holds at every instruction, not only at calls */
	u32 llvm_low_halves;	/* LLVM's DWARF number for the low 32 bits of register 0 */
};

extern const struct arch arch_x86_64, arch_arm64, arch_ppc64le;

/* The architecture of the running kernel, or of an ELF header; NULL if it is not supported. */
const struct arch *arch_running(void);
const struct arch *arch_of_machine(u16 machine);

/* A general register by any of its names, or "dwarfN". Returns its size in bytes, or 0. */
unsigned int arch_find_register(const struct arch *arch, const char *name, u32 *number);
struct fp_register arch_find_fp_register(const struct arch *arch, const char *name);

/* Returns the module's number for a general register, or NO_REGISTER for any other. */
u32 arch_register_from_dwarf(const struct arch *arch, u64 dwarf);

/* Returns the module's number for the register's lowest word. Its other words follow. */
u32 fp_register_number(struct fp_register reg);

/* Adds @size bytes that start in register word @number. False if @location has no room. */
bool location_add_words(struct location *location, u32 number, u64 size);

/*
 * Adds the pieces of a value, or of one DW_OP_piece, that DWARF says is in a
 * register of any kind. False, with nothing added, if it cannot be read there.
 */
bool arch_add_dwarf_register(const struct arch *arch, struct location *location, u64 dwarf,
			     u64 size, bool is_float);

#endif
