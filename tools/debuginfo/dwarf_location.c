// SPDX-License-Identifier: GPL-2.0
/*
 * Understands the DWARF locations that come down to "a register plus a number",
 * as a value or as an address. Any other is unavailable, never approximated.
 */
#include <stdlib.h>

#include "debuginfo/dwarf_private.h"

struct reader {
	struct debug_function *function;
	const struct arch *arch;
	u64 offset;
	Dwarf_Attribute *attribute;
	/* Whether the function's own frame may not hold the value yet. */
	bool may_be_early;
};

static const struct piece unavailable = { .absence = ABSENT_UNAVAILABLE };
static const struct piece optimized_out = { .absence = ABSENT_OPTIMIZED_OUT };

static struct piece read_piece(const struct reader *reader, const Dwarf_Op *ops, size_t count);

static struct piece number(u64 value)
{
	return (struct piece) { .reg = NO_REGISTER, .offset = value };
}

static struct piece register_plus(const struct reader *reader, u64 dwarf, u64 offset)
{
	u32 reg = arch_register_from_dwarf(reader->arch, dwarf);

	return reg == NO_REGISTER ? unavailable : (struct piece) { .reg = reg, .offset = offset };
}

static struct piece frame_address(const struct reader *reader)
{
	struct debug_file *file = reader->function->file;
	struct piece piece = unavailable;
	Dwarf_Frame *frame;
	Dwarf_Addr bias;
	Dwarf_CFI *cfi;
	Dwarf_Op *ops;
	size_t count;

	if (!reader->offset)
		return (struct piece) {
			.reg = reader->arch->stack_pointer,
			.offset = reader->arch->convention->entry_cfa
		};
	cfi = dwfl_module_dwarf_cfi(file->module, &bias) ?: dwfl_module_eh_cfi(file->module, &bias);
	if (!cfi || dwarf_cfi_addrframe(cfi, reader->function->start + reader->offset +
					file->bias - bias, &frame))
		return unavailable;
	if (!dwarf_frame_cfa(frame, &ops, &count) && count == 1 && ops->atom == DW_OP_bregx)
		piece = register_plus(reader, ops->number, ops->number2);
	free(frame);
	return piece;
}

static struct piece frame_slot(const struct reader *reader, u64 offset)
{
	Dwarf_Attribute attribute;
	struct piece base;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(&reader->function->code, DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation(&attribute, &ops, &count) || count != 1 || ops->atom == DW_OP_fbreg)
		return unavailable;
	if (ops->atom == DW_OP_call_frame_cfa) {
		/* Only the caller's slots are filled from the start. */
		if (reader->may_be_early && (s64)offset < (s64)reader->arch->convention->stack_arguments)
			return unavailable;
		base = frame_address(reader);
	} else {
		/* A frame pointer, which the prologue has yet to set. */
		base = reader->may_be_early ? unavailable : read_piece(reader, ops, 1);
	}
	base.offset += offset;
	return base;
}

/* What a register held at entry is known only there. */
static struct piece entry_value(const struct reader *reader, const Dwarf_Op *op)
{
	Dwarf_Attribute inner;
	Dwarf_Op *ops;
	size_t count;

	if (reader->offset)
		return optimized_out;
	if (dwarf_getlocation_attr(reader->attribute, op, &inner) ||
	    dwarf_getlocation(&inner, &ops, &count) || count != 1 ||
	    ops->atom < DW_OP_reg0 || ops->atom > DW_OP_reg31)
		return unavailable;
	return read_piece(reader, ops, 1);
}

/* The number that the first operation pushes. */
static struct piece first_value(const struct reader *reader, const Dwarf_Op *op)
{
	u64 address;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return number(op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return number(op->number);
	case DW_OP_addr:
		if (reader->function->file->mapping.is_program)
			return unavailable;
		address = debug_file_address(reader->function->file, op->number);
		return address ? number(address) : unavailable;
	case DW_OP_breg0 ... DW_OP_breg31:
		return register_plus(reader, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return register_plus(reader, op->number, op->number2);
	case DW_OP_fbreg:
		return frame_slot(reader, op->number);
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		return entry_value(reader, op);
	case DW_OP_GNU_parameter_ref:
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
		return optimized_out;
	default:
		return unavailable;
	}
}

static struct piece read_piece(const struct reader *reader, const Dwarf_Op *ops, size_t count)
{
	struct piece piece;

	if (!count)
		return optimized_out;
	if (count == 1 && ops->atom >= DW_OP_reg0 && ops->atom <= DW_OP_reg31)
		return register_plus(reader, ops->atom - DW_OP_reg0, 0);
	if (count == 1 && ops->atom == DW_OP_regx)
		return register_plus(reader, ops->number, 0);

	piece = first_value(reader, ops);
	piece.in_memory = !piece.absence;
	for (size_t i = 1; i < count && !piece.absence; i++) {
		if (ops[i].atom == DW_OP_plus_uconst)
			piece.offset += ops[i].number;
		else if (ops[i].atom == DW_OP_stack_value && i + 1 == count)
			piece.in_memory = false;
		else
			return unavailable;
	}
	return piece;
}

static bool add_piece(struct location *location, struct piece piece, u64 size)
{
	if (location->nr_pieces == MAX_PIECES)
		return false;
	if (!piece.in_memory && size > POINTER_SIZE && !piece.absence)
		piece = unavailable;
	piece.size = size;
	location->pieces[location->nr_pieces++] = piece;
	return true;
}

static bool read_pieces(const struct reader *reader, const Dwarf_Op *ops, size_t count, u64 size,
			struct location *location)
{
	size_t first = 0;

	for (size_t i = 0; i < count; i++) {
		if (ops[i].atom == DW_OP_bit_piece)
			return false;
		if (ops[i].atom != DW_OP_piece)
			continue;
		if (ops[i].number > size ||
		    !add_piece(location, read_piece(reader, ops + first, i - first), ops[i].number))
			return false;
		size -= ops[i].number;
		first = i + 1;
	}
	/* All of it if there were no pieces; else what they left out. */
	return !size || add_piece(location, read_piece(reader, ops + first, count - first), size);
}

static struct piece constant(Dwarf_Attribute *attribute)
{
	Dwarf_Word value;

	/* This gives the bits of a signed form too; the type says what they mean. */
	return dwarf_formudata(attribute, &value) ? unavailable : number(value);
}

void die_locate(struct debug_function *function, const struct arch *arch, u64 offset,
		Dwarf_Die *die, struct variable *variable)
{
	Dwarf_Attribute attribute;
	struct reader reader = { function, arch, offset, &attribute, !offset };
	u64 size = type_size(variable->type);
	Dwarf_Op *ops;
	size_t count;

	variable->location = (struct location) {};
	if (dwarf_attr_integrate(die, DW_AT_location, &attribute)) {
		int found = dwarf_getlocation_addr(&attribute, function->start + offset, &ops,
						   &count, 1);

		/* One slot for the whole function does not say when it is filled. */
		reader.may_be_early |= dwarf_tag(die) == DW_TAG_formal_parameter &&
				       dwarf_whatform(&attribute) != DW_FORM_sec_offset &&
				       dwarf_whatform(&attribute) != DW_FORM_loclistx;
		if (!found)
			variable_set_absent(variable, ABSENT_OPTIMIZED_OUT);
		else if (found < 0 || !read_pieces(&reader, ops, count, size, &variable->location))
			variable_set_absent(variable, ABSENT_UNAVAILABLE);
	} else if (dwarf_attr_integrate(die, DW_AT_const_value, &attribute)) {
		add_piece(&variable->location, constant(&attribute), size);
	} else {
		variable_set_absent(variable, ABSENT_OPTIMIZED_OUT);
	}
}

void die_locate_global(struct debug_file *file, Dwarf_Die *die, struct variable *global)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr slot;
	Dwarf_Op *ops;
	size_t count;
	u64 offset;

	variable_set_absent(global, dwarf_hasattr(die, DW_AT_location) ? ABSENT_UNAVAILABLE :
									 ABSENT_OPTIMIZED_OUT);
	if (!dwarf_attr(die, DW_AT_location, &attribute) ||
	    dwarf_getlocation(&attribute, &ops, &count) || count != 1 || ops->atom != DW_OP_addr)
		return;
	if (file->mapping.is_program ?
	    debug_file_binding(file, ops->number, &slot, &offset) != BOUND_HERE :
	    !debug_file_address(file, ops->number))
		return;
	global->location.nr_pieces = 0;
	if (file->mapping.is_program)
		location_add_memory(&global->location, LOAD_BIAS_REGISTER, ops->number,
				    type_size(global->type));
	else
		location_add_memory(&global->location, NO_REGISTER,
				    debug_file_address(file, ops->number), type_size(global->type));
}
