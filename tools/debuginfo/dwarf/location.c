// SPDX-License-Identifier: GPL-2.0
/* Chooses a variable's location for one instruction, and cuts it into pieces. */
#include <byteswap.h>
#include <string.h>

#include "base/section.h"
#include "debuginfo/dwarf/location.h"

static bool add_piece(struct location *location, struct piece piece, u64 size)
{
	if (location->nr_pieces == MAX_PIECES)
		return false;
	if (!piece.in_memory && !piece.absence &&
	    size > (piece.reg == NO_REGISTER && !piece.formula ? sizeof(u64) : POINTER_SIZE))
		piece = PIECE_UNAVAILABLE;
	piece.size = size;
	location->pieces[location->nr_pieces++] = piece;
	return true;
}

static bool add_bytes(struct location *location, const Dwarf_Block *block, u64 size)
{
	for (u64 done = 0; done < size; done += sizeof(u64)) {
		struct piece piece = { .reg = NO_REGISTER };
		u64 count = min_u64(size - done, sizeof(u64));

		if (done + count > block->length)
			return add_piece(location, PIECE_UNAVAILABLE, size - done);
		memcpy(&piece.offset, block->data + done, count);
		if (data_model.is_big_endian)
			piece.offset = bswap_64(piece.offset) >> (64 - 8 * count);
		if (!add_piece(location, piece, count))
			return false;
	}
	return true;
}

/* Whether what lies @offset bytes into the type is a floating-point number. */
static bool is_float_at(struct type *type, u64 offset, unsigned int depth)
{
	type = type_whole(type);
	if (type->kind == TYPE_ARRAY && !type->is_vector && type_size(type->target))
		return is_float_at(type->target, offset % type_size(type->target), depth + 1);
	for (size_t i = 0; type_is_record(type) && depth < TYPE_MAX_DEPTH && i < type->nr_members;
	     i++) {
		u64 inner = offset - type->members[i].bit_offset / 8;

		if (inner < type_size(type->members[i].type))
			return is_float_at(type->members[i].type, inner, depth + 1);
	}
	return type->kind == TYPE_FLOAT;
}

static bool add_register(const struct reader *reader, u64 dwarf, u64 size,
			 struct location *location)
{
	struct piece piece = frame_register(reader, dwarf, 0);
	u64 offset = 0;

	for (size_t i = 0; i < location->nr_pieces; i++)
		offset += location->pieces[i].size;
	/* DWARF does not say which end of a register holds a part of a struct. */
	if (data_model.is_big_endian && size < POINTER_SIZE && !type_is_integer(reader->type))
		return add_piece(location, PIECE_UNAVAILABLE, size);
	/* What a probe reads of the other registers is the task's, never the kernel's. */
	if (piece.absence && reader->file->mapping.is_program &&
	    register_is_filled(reader, dwarf) &&
	    arch_register_from_dwarf(reader->point->arch, dwarf) == NO_REGISTER &&
	    arch_add_dwarf_register(reader->point->arch, location, dwarf, size,
				    is_float_at(reader->type, offset, 0)))
		return true;
	return add_piece(location, piece, size);
}

/* A value that is merely a register's, or a constant, may be of any type. */
static bool add_value(const struct reader *reader, const Dwarf_Op *ops, size_t count, u64 size,
		      struct location *location)
{
	Dwarf_Attribute outer = reader->attribute, inner;
	struct piece piece = PIECE_UNAVAILABLE;
	Dwarf_Block block;
	u64 dwarf;

	switch (count == 1 ? ops->atom : DW_OP_nop) {
	case DW_OP_regval_type:
	case DW_OP_GNU_regval_type:
		return add_register(reader, ops->number, size, location);
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		piece.absence = entry_register(reader, ops, &dwarf);
		if (!piece.absence)
			return add_register(reader, dwarf, size, location);
		break;
	case DW_OP_implicit_value:
	case DW_OP_const_type:
	case DW_OP_GNU_const_type:
		if (!dwarf_getlocation_attr(&outer, ops, &inner) &&
		    !dwarf_formblock(&inner, &block))
			return add_bytes(location, &block, size);
		break;
	default:
		piece = evaluate_operations(reader, ops, count);
	}
	return add_piece(location, piece, size);
}

static bool add_part(const struct reader *reader, const Dwarf_Op *ops, size_t count, u64 size,
		     struct location *location)
{
	struct piece piece;
	u64 dwarf;

	if (!count)
		return add_piece(location, PIECE_OPTIMIZED_OUT, size);
	if (count == 1 && op_is_register(ops, &dwarf))
		return add_register(reader, dwarf, size, location);
	if (count == 1 && ops->atom == DW_OP_implicit_value)
		return add_value(reader, ops, 1, size, location);
	if (ops[count - 1].atom == DW_OP_stack_value)
		return add_value(reader, ops, count - 1, size, location);
	piece = is_address_stale(reader, ops) ? PIECE_UNAVAILABLE :
						evaluate_operations(reader, ops, count);
	piece.in_memory = !piece.absence;
	return add_piece(location, piece, size);
}

static bool add_parts(const struct reader *reader, const Dwarf_Op *ops, size_t count,
		      struct location *location)
{
	u64 left = type_size(reader->type);
	size_t first = 0;

	for (size_t i = 0; i < count; i++) {
		u64 size = ops[i].number;

		if (ops[i].atom == DW_OP_bit_piece) {
			if (size % 8 || ops[i].number2)
				return false;
			size /= 8;
		} else if (ops[i].atom != DW_OP_piece) {
			continue;
		}
		if (size > left || !add_part(reader, ops + first, i - first, size, location))
			return false;
		left -= size;
		first = i + 1;
	}
	/* The remaining operations describe what the pieces left out, or all of it if none came. */
	return !left || add_part(reader, ops + first, count - first, left, location);
}

static bool add_constant(struct reader *reader, struct location *location)
{
	unsigned int form = dwarf_whatform(&reader->attribute);
	const char *text = dwarf_formstring(&reader->attribute);
	u64 words[2] = {};
	Dwarf_Block block = { sizeof(words), (unsigned char *)words };

	if (text)
		block = (Dwarf_Block) { strlen(text) + 1, (unsigned char *)text };
	/* This gives the bits of a signed form too; the type says what they mean. */
	else if (form != DW_FORM_data16 && !dwarf_formudata(&reader->attribute, words))
		words[1] = form == DW_FORM_sdata && (s64)words[0] < 0 ? UINT64_MAX : 0;
	else if (dwarf_formblock(&reader->attribute, &block))
		return false;
	if (data_model.is_big_endian && block.data == (unsigned char *)words)
		return add_piece(location, (struct piece) { .reg = NO_REGISTER, .offset = *words },
				 type_size(reader->type));
	return add_bytes(location, &block, type_size(reader->type));
}

struct cursor {
	const u8 *at, *end;
};

static u64 take_leb128(struct cursor *cursor)
{
	u64 value = 0;

	for (unsigned int shift = 0; cursor->at < cursor->end && shift < 64; shift += 7) {
		value |= (u64)(*cursor->at & 0x7f) << shift;
		if (!(*cursor->at++ & 0x80))
			break;
	}
	return value;
}

/* GCC's list of the views at which the entries of a location list begin and end. */
static struct cursor views_of(Dwarf_Die *die)
{
	static const char *const sections[2][2] = {
		{ ".debug_loc", ".debug_loc.dwo" }, { ".debug_loclists", ".debug_loclists.dwo" }
	};
	u64 offset = UINT64_MAX;
	Dwarf_Attribute attribute;
	Dwarf_Half version;
	Elf_Data *data;
	u8 kind;

	if (!dwarf_attr(die, DW_AT_GNU_locviews, &attribute) ||
	    dwarf_cu_info(die->cu, &version, &kind, NULL, NULL, NULL, NULL, NULL) ||
	    attribute.form != DW_FORM_sec_offset)
		return (struct cursor) {};
	/* libdw does not know the section that this attribute points into. */
	attribute.code = DW_AT_location;
	data = elf_getdata(elf_section_named(dwarf_getelf(dwarf_cu_getdwarf(die->cu)),
					     sections[version >= 5][kind == DW_UT_split_compile]),
			   NULL);
	if (dwarf_formudata(&attribute, &offset) || !data || !data->d_buf || offset >= data->d_size)
		return (struct cursor) {};
	return (struct cursor) { (u8 *)data->d_buf + offset, (u8 *)data->d_buf + data->d_size };
}

/*
 * Statements that have no instructions of their own share an address, and may
 * change a variable there. Views count them. Returns 1, or 0 for no entry, or -1.
 */
static int find_in_list(struct reader *reader, Dwarf_Die *die, Dwarf_Op **ops, size_t *count)
{
	const struct point *point = reader->point;
	struct cursor views = views_of(die);
	Dwarf_Addr base, low, high;
	ptrdiff_t next = 0;

	if (!views.at || point->view == LAST_VIEW)
		return dwarf_getlocation_addr(&reader->attribute, point->pc, ops, count, 1);
	while ((next = dwarf_getlocations(&reader->attribute, next, &base, &low, &high, ops,
					  count)) > 0) {
		u64 first = take_leb128(&views), end = take_leb128(&views);

		/* On ppc64le, GCC gives the views of the local entry the global one's address. */
		low = function_after_entry(point->function, low);
		high = function_after_entry(point->function, high);
		if ((low < point->pc || (low == point->pc && first <= point->view)) &&
		    (point->pc < high || (point->pc == high && point->view < end)))
			return 1;
	}
	return (int)next;
}

static void locate(struct reader *reader, Dwarf_Die *die, struct variable *variable)
{
	enum absence absence = ABSENT_OPTIMIZED_OUT;
	bool is_found = false;
	Dwarf_Op *ops;
	size_t count;

	reader->name = dwarf_diename(die);
	variable->location = (struct location) {};
	if (die_location_attribute(die, DW_AT_location, &reader->attribute)) {
		int found = 1;

		reader->is_list = dwarf_getlocation(&reader->attribute, &ops, &count);
		if (reader->is_list)
			found = reader->point ? find_in_list(reader, die, &ops, &count) : -1;
		is_found = found > 0 && !is_merged_wrongly(reader) &&
			   add_parts(reader, ops, count, &variable->location);
		absence = found ? ABSENT_UNAVAILABLE : absence;
	} else if (dwarf_attr_integrate(die, DW_AT_const_value, &reader->attribute)) {
		is_found = add_constant(reader, &variable->location);
		absence = ABSENT_UNAVAILABLE;
	}
	/* LLVM lists the low half of a number first, whatever the byte order. */
	if (is_found && data_model.is_big_endian && variable->location.nr_pieces > 1 &&
	    reader->point && reader->point->is_by_llvm)
		is_found = false;
	if (!is_found)
		variable_set_absent(variable, absence);
}

void die_locate(const struct point *point, Dwarf_Die *die, const struct progress *progress,
		struct variable *variable)
{
	u64 declared = die_number(die, DW_AT_decl_line, 0);
	struct reader reader = {
		.file = point->function->file,
		.point = point,
		.type = variable->type,
		.is_parameter = !progress,
		.is_declared = !progress || (declared < progress->line &&
					     progress->unfinished < (declared ?: 1)),
	};

	/* A variable-length array has no size to read. */
	if (type_bare(variable->type)->kind == TYPE_ARRAY && !type_size(variable->type))
		variable_set_absent(variable, ABSENT_UNAVAILABLE);
	else
		locate(&reader, die, variable);
}

void die_locate_global(struct debug_file *file, Dwarf_Die *die, struct variable *global)
{
	/* An array of unknown length still has an address. */
	struct reader reader = {
		.file = file, .type = type_size(global->type) ? global->type : type_word()
	};

	locate(&reader, die, global);
	if (!type_size(global->type))
		global->location.pieces[0].size = 0;
}
