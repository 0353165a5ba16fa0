/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the files that turn a DWARF location into pieces. */
#ifndef KW_DWARF_POINT_H
#define KW_DWARF_POINT_H

#include "debuginfo/dwarf_private.h"

/* After all the statements that begin at an address. */
#define LAST_VIEW UINT32_MAX

/* The instruction at which values are wanted. */
struct point {
	struct debug_function *function;
	const struct arch *arch;
	Dwarf_Addr pc;
	u32 view;
	bool is_optimized, is_by_llvm;
};

/* How far a function or an inlined call has got. */
struct progress {
	u64 line;
	u64 unfinished;		/* the last line before it that has instructions to come; or 0 */
};

/* One variable's location at a point. */
struct reader {
	struct debug_file *file;
	const struct point *point;	/* NULL for a global */
	struct type *type;
	Dwarf_Attribute attribute;
	/* One location for all of its scope does not say when the value gets there. */
	bool is_list;
	bool is_parameter;		/* of the function itself */
	bool is_declared;		/* its declaration is past, and no store to it is pending */
};

#define PIECE_UNAVAILABLE	((struct piece) { .absence = ABSENT_UNAVAILABLE })
#define PIECE_OPTIMIZED_OUT	((struct piece) { .absence = ABSENT_OPTIMIZED_OUT })

/* dwarf_location.c */

/* Sets the location of @variable, whose type is known. @progress is NULL for a parameter. */
void die_locate(const struct point *point, Dwarf_Die *die, const struct progress *progress,
		struct variable *variable);
bool die_location_attribute(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *attribute);
/* Whether @op names a register as the location. */
bool op_is_register(const Dwarf_Op *op, u64 *dwarf);

/* dwarf_expression.c */

/* The number that the operations leave on the stack. */
struct piece evaluate_operations(const struct reader *reader, const Dwarf_Op *ops, size_t count);
/* The register whose value at entry @op stands for, if it still has it. */
enum absence entry_register(const struct reader *reader, const Dwarf_Op *op, u64 *dwarf);

/* dwarf_frame.c: each of these is unavailable while the frame is not in place. */

struct piece frame_slot(const struct reader *reader, u64 offset);
struct piece frame_slot_by_cfa(const struct reader *reader, u64 offset);
struct piece frame_register(const struct reader *reader, u64 dwarf, u64 offset);
/* Whether a location that is a register holds the value by now. */
bool register_is_filled(const struct reader *reader, u64 dwarf);
/* GCC keeps saying which register had a struct's address, after it has been overwritten. */
bool is_address_stale(const struct reader *reader, const Dwarf_Op *op);
/* Where paths meet, GCC puts a struct parameter wherever any one of them had it. */
bool is_merged_wrongly(const struct reader *reader);

#endif
