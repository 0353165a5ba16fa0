/* SPDX-License-Identifier: GPL-2.0 */
/* Rules that lead from a function's registers to its caller's, and what an ABI adds to CFI. */
#ifndef KW_ARCH_UNWIND_H
#define KW_ARCH_UNWIND_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/base.h"

/* The unwinder keeps the general registers by DWARF number, and then POWER's link register. */
enum { LINK_REGISTER = 32, NR_UNWOUND };

/* A DWARF expression that yields a value or, unless @is_value, the address of one. */
struct cfi_expr {
	const Dwarf_Op *ops;
	size_t count;
	bool is_value;
};

struct rules {
	struct cfi_expr cfa, return_address;
	/* A register that is not listed keeps its value; the stack pointer becomes the CFA. */
	struct saved_register {
		unsigned int number;
		struct cfi_expr expr;
	} *saved;
	size_t nr_saved;
	bool is_outermost;
	/* The caller was interrupted by a signal, so its PC is exact and not a return address. */
	bool is_signal_frame;
	/* Which other registers the function has changed is not known. */
	bool forgets_registers;
};

/* These yield a register plus @offset, and the word in memory at the CFA plus @offset. */
struct cfi_expr cfi_register(unsigned int number, s64 offset);
struct cfi_expr cfi_slot(s64 offset);
struct cfi_expr cfi_expr_of(const Dwarf_Op *ops, size_t count, bool is_value);

/* The same, for initializers. */
#define CFI_CONSTANT(is_value, ...) \
	{ (const Dwarf_Op[]) { __VA_ARGS__ }, \
	  sizeof((Dwarf_Op[]) { __VA_ARGS__ }) / sizeof(Dwarf_Op), is_value }
#define CFI_CONSTANT_SLOT(offset) \
	CFI_CONSTANT(false, { .atom = DW_OP_call_frame_cfa }, \
		     { .atom = DW_OP_plus_uconst, .number = (u64)(offset) })

void rules_save(struct rules *rules, unsigned int number, struct cfi_expr expr);

/* A program or library, by its addresses as linked. */
struct unwind_text {
	const void *file;
	u32 (*read_word)(const void *file, u64 address);	/* 0 outside the file */
	u64 plt, plt_size;
	bool is_vdso, is_go;
};

static inline u32 text_word(const struct unwind_text *text, u64 address)
{
	return text->read_word(text->file, address);
}

/* How code without tables links a frame to its caller's, if it does. */
struct frame_chain {
	struct rules rules;
	/* The bytes at the bottom and the top of a frame that hold its links. */
	unsigned int header, trailer;
};

/* Two words at a frame's top, to which @frame_pointer points: its last value, and the link. */
#define FRAME_RECORD_CHAIN(frame_pointer) {						\
	.rules = {									\
		.cfa = CFI_CONSTANT(true, { DW_OP_bregx, frame_pointer, 16, 0 }),	\
		.return_address = CFI_CONSTANT_SLOT(-8),				\
		.saved = &(struct saved_register) { frame_pointer, CFI_CONSTANT_SLOT(-16) }, \
		.nr_saved = 1,								\
		.forgets_registers = true,						\
	},										\
	.trailer = 16,									\
}

/* An address is exact if the task stopped there, and otherwise is a return address. */
struct unwind_abi {
	unsigned int nr_registers;	/* general ones, which DWARF numbers from 0 */
	unsigned int syscall_result;
	unsigned int link;		/* gets a call's return address; or NR_UNWOUND */
	unsigned int dwarf_link;	/* DWARF's number for LINK_REGISTER, or 0 */
	unsigned int shortest_call, longest_call;
	/* The length of the system call instruction that @word ends with, or 0. */
	u64 (*syscall_length)(u32 word);
	struct frame_chain chain;

	/* The rest is optional. Those that return rules return NULL where they do not apply. */
	struct rules *(*signal_rules)(const struct unwind_text *text, u64 address, bool is_exact);
	struct rules *(*fallback_rules)(const struct unwind_text *text, u64 address, bool is_exact);
	/* Whether this is PLT code, which leaves the registers as they are at an entry. */
	bool (*is_plt_stub)(const struct unwind_text *text, u64 address);
	/* For CFI that ends before a system call: whether this instruction keeps it valid. */
	bool (*keeps_frame)(u32 word);
	/* Makes such rules hold after the system call that ends at @address, or returns false. */
	bool (*pass_syscall)(const struct unwind_text *text, u64 address, struct rules *rules);
	/* For Python's trampoline, if that may have no frame record. */
	const struct rules *bare_trampoline;
};

extern const struct unwind_abi unwind_x86_64, unwind_arm64, unwind_ppc64le;

#endif
