// SPDX-License-Identifier: GPL-2.0
/* Which of its arguments an arm64 function takes up, before its first branch. */
#include <stdlib.h>

#include "debuginfo/dwarf_type.h"

#define INSTRUCTION_SIZE 4
#define ALL_ARGUMENTS ((1U << ARM64_ARGUMENT_REGISTERS) - 1)

enum field { TARGET = 0, FIRST = 5, SECOND_TARGET = 10, SECOND = 16 };

struct scan {
	struct debug_file *file;
	Dwarf_Addr pc;
	u32 code;
	u32 written;
	struct arrivals arrivals;
};

static bool is(const struct scan *scan, u32 mask, u32 bits)
{
	return (scan->code & mask) == bits;
}

static u32 register_in(const struct scan *scan, enum field field)
{
	return scan->code >> field & 31;
}

static void note_register(struct scan *scan, enum field field, bool is_written)
{
	u32 bit = 1U << register_in(scan, field) & ALL_ARGUMENTS;

	if (is_written)
		scan->written |= bit;
	else
		scan->arrivals.read |= bit & ~scan->written;
}

static void note_slot(struct scan *scan, u64 base, u64 offset)
{
	Dwarf_Frame *frame = debug_file_frame(scan->file, scan->pc);
	Dwarf_Op *ops;
	size_t count;

	if (frame && !dwarf_frame_cfa(frame, &ops, &count) && count == 1 &&
	    ops->atom == DW_OP_bregx && ops->number == base &&
	    (offset - ops->number2) / 8 < ARRAY_SIZE(scan->arrivals.slots))
		scan->arrivals.slots[(offset - ops->number2) / 8] = true;
	free(frame);
}

static void note_transfer(struct scan *scan)
{
	bool is_float = scan->code >> 26 & 1, is_pair = is(scan, 0x38000000, 0x28000000);
	bool is_load = scan->code & (is_pair || is_float ? 0x00400000 : 0x00c00000);
	u32 scale = is_float && scan->code & 0x00800000 ? 4 : scan->code >> 30;
	u32 base = register_in(scan, FIRST);

	note_register(scan, FIRST, false);
	if (!is_pair && !is(scan, 0x38000000, 0x38000000))
		return;
	if (is(scan, 0x39200c00, 0x38200800))			/* with an index */
		note_register(scan, SECOND, false);
	else if (is_load && is(scan, 0x39000000, 0x39000000))	/* ldr */
		note_slot(scan, base, take_bits(scan->code, 10, 12, false) << scale);
	else if (is_load && is(scan, 0x39200c00, 0x38000000))	/* ldur */
		note_slot(scan, base, take_bits(scan->code, 12, 9, true));
	if (!is_float)
		note_register(scan, TARGET, is_load);
	if (!is_float && is_pair)
		note_register(scan, SECOND_TARGET, is_load);
}

static void note_instruction(struct scan *scan)
{
	if (is(scan, 0x0a000000, 0x08000000)) {
		note_transfer(scan);
	} else if (is(scan, 0x1c000000, 0x10000000)) {		/* with a constant */
		/* All but adr, adrp and the moves. */
		if (!is(scan, 0x03000000, 0) && !is(scan, 0x03800000, 0x02800000))
			note_register(scan, FIRST, false);
		note_register(scan, TARGET, true);
	} else if (is(scan, 0x0e000000, 0x0a000000)) {		/* among registers */
		note_register(scan, FIRST, false);
		if (!is(scan, 0x5fe00000, 0x5ac00000))
			note_register(scan, SECOND, false);
		note_register(scan, TARGET, true);
	} else if (is(scan, 0xbfe0ec00, 0x0e000c00) || is(scan, 0x7f27fc00, 0x1e270000)) {
		/* dup, ins and fmov, from a general register */
		note_register(scan, FIRST, false);
	}
}

static const Dwarf_Op *only_operation(Dwarf_Die *die, unsigned int name, Dwarf_Addr pc)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(die, name, &attribute) ||
	    dwarf_getlocation_addr(&attribute, pc, &ops, &count, 1) != 1)
		return NULL;
	return count == 1 ? ops : NULL;
}

/* Some are left where they came: on the stack, or behind an address that is passed on. */
static void note_homes(struct scan *scan, Dwarf_Die *function)
{
	const Dwarf_Op *base = only_operation(function, DW_AT_frame_base, scan->pc), *home;
	Dwarf_Die child;

	for_each_child(&child, function) {
		home = only_operation(&child, DW_AT_location, scan->pc);
		if (base && home && home->atom == DW_OP_fbreg)
			note_slot(scan, base->atom - DW_OP_reg0, home->number);
		if (home && home->atom >= DW_OP_breg0 && home->atom <= DW_OP_breg7)
			scan->arrivals.read |= 1U << (home->atom - DW_OP_breg0) & ~scan->written;
	}
}

struct arrivals arm64_arrivals(struct debug_function *function)
{
	struct scan scan = { .file = function->file, .pc = function->start };

	for (; scan.pc < function->symbol + function->size; scan.pc += INSTRUCTION_SIZE) {
		if (!debug_file_read_code(scan.file, scan.pc, &scan.code, sizeof(scan.code)))
			break;
		if (is(&scan, 0xfc000000, 0x94000000) || is(&scan, 0xfeff0000, 0xd63f0000)) {
			/* bl and blr */
			note_homes(&scan, &function->code);
			scan.written = ALL_ARGUMENTS;
		} else if (is(&scan, 0x1c000000, 0x14000000) &&
			   !is(&scan, 0xff000000, 0xd5000000)) {
			/* A branch, but for the hints that share their encoding. */
			break;
		}
		note_instruction(&scan);
	}
	scan.pc = function_body(function);
	scan.written = ALL_ARGUMENTS;
	note_homes(&scan, &function->code);
	return scan.arrivals;
}
