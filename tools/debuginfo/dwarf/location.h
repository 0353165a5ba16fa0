/* SPDX-License-Identifier: GPL-2.0 */
/* Layer 5: where a variable is at one instruction, as pieces that a fetch program can read. */
#ifndef KW_DWARF_LOCATION_H
#define KW_DWARF_LOCATION_H

#include "debuginfo/dwarf/function.h"

/* The location view that comes after all the statements that begin at an address. */
#define LAST_VIEW UINT32_MAX

/* The instruction at which values are wanted. */
struct point {
	struct debug_function *function;
	const struct arch *arch;
	Dwarf_Addr pc;
	u32 view;
	bool is_optimized, is_by_llvm;
};

/* The source line that a function or an inlined call has reached. */
struct progress {
	u64 line;
	u64 unfinished;		/* the last line before it that has instructions to come; or 0 */
};

/* One variable's location at a point. */
struct reader {
	struct debug_file *file;
	const struct point *point;	/* NULL for a global */
	const char *name;
	struct type *type;
	Dwarf_Attribute attribute;
	/* A list says when the value is there; a single location for the scope does not. */
	bool is_list;
	bool is_parameter;		/* of the function itself */
	bool is_declared;		/* its declaration is past, and no store to it is pending */
};

#define PIECE_UNAVAILABLE	((struct piece) { .absence = ABSENT_UNAVAILABLE })
#define PIECE_OPTIMIZED_OUT	((struct piece) { .absence = ABSENT_OPTIMIZED_OUT })

/* frame.c: the pieces are unavailable while the stack frame is not in place. */
struct piece frame_slot(const struct reader *reader, u64 offset);
struct piece frame_slot_by_cfa(const struct reader *reader, u64 offset);
struct piece frame_register(const struct reader *reader, u64 dwarf, u64 offset);
/* Whether a location that is a register holds the value by now. */
bool register_is_filled(const struct reader *reader, u64 dwarf);
/* GCC keeps saying which register had a struct's address, after it has been overwritten. */
bool is_address_stale(const struct reader *reader, const Dwarf_Op *op);
/* Where paths meet, GCC puts a struct parameter wherever any one of them had it. */
bool is_merged_wrongly(const struct reader *reader);

/* expression.c */
/* The number that the operations leave on the stack. */
struct piece evaluate_operations(const struct reader *reader, const Dwarf_Op *ops, size_t count);
/* The register whose value at entry @op stands for, if it still has it. */
enum absence entry_register(const struct reader *reader, const Dwarf_Op *op, u64 *dwarf);

/* location.c */
/* Sets the location of @variable, whose type is known. @progress is NULL for a parameter. */
void die_locate(const struct point *point, Dwarf_Die *die, const struct progress *progress,
		struct variable *variable);
void die_locate_global(struct debug_file *file, Dwarf_Die *die, struct variable *global);

/* variables.c */
/* The start of a line or of an inlined instance, @offset bytes into the function; or NULL. */
const struct line_place *function_place(struct debug_function *function, u64 offset);
/* The locals and parameters of the inlined instance there, innermost first. */
size_t function_copy_locals(struct debug_function *function, const struct arch *arch, u64 offset,
			    struct variable **locals);

#endif
