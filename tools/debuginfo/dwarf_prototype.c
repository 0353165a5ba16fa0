// SPDX-License-Identifier: GPL-2.0
/* The type of a function, with all that its calling convention depends on. */
#include <search.h>
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf_type.h"

static bool unit_is_cxx(Dwarf_Die *unit)
{
	enum { C_PLUS_PLUS_17 = 0x2a, C_PLUS_PLUS_20 = 0x2b };
	int language = dwarf_srclang(unit);

	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
	       language == C_PLUS_PLUS_17 || language == C_PLUS_PLUS_20;
}

const struct producer *unit_producer(struct debug_file *file, Dwarf_Die *unit)
{
	struct known {
		u64 unit;
		struct producer producer;
	} **found, *known;
	u64 key = (uintptr_t)unit->addr;

	found = tfind(&key, &file->producers, compare_keys);
	if (found)
		return &(*found)->producer;
	known = pool_new(struct known);
	*known = (struct known) { key, producer_parse(die_string(unit, DW_AT_producer) ?: "") };
	known->producer.is_c = unit_is_plain_c(unit);
	known->producer.is_cxx = unit_is_cxx(unit);
	known->producer.uses_fp_registers &= file->mapping.is_program;
	tsearch(known, &file->producers, compare_keys);
	return &known->producer;
}

/* GCC declares these for all variants of a constructor or destructor, but only some take them. */
static bool is_left_out(Dwarf_Die *parameter, Dwarf_Die *code)
{
	Dwarf_Die copy;

	if (!code || !die_flag(parameter, DW_AT_artificial) ||
	    (!die_is_named(parameter, "__in_chrg") && !die_is_named(parameter, "__vtt_parm")))
		return false;
	for_each_child(&copy, code)
		if (die_origin(&copy).addr == parameter->addr)
			return dwarf_hasattr(&copy, DW_AT_const_value);
	return true;
}

static void add_pack(Dwarf_Die *pack, Dwarf_Die **parameters, size_t *count)
{
	Dwarf_Die child;

	for_each_child(&child, pack)
		*pool_append(*parameters, *count) = child;
}

size_t die_parameters(Dwarf_Die *function, Dwarf_Die *code, Dwarf_Die **parameters)
{
	size_t count = 0;
	Dwarf_Die child;

	*parameters = NULL;
	for_each_child(&child, function) {
		if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
			add_pack(&child, parameters, &count);
		else if (dwarf_tag(&child) == DW_TAG_formal_parameter && !is_left_out(&child, code))
			*pool_append(*parameters, count) = child;
	}
	return count;
}

/* clang gives all the parameters of a pack one name. */
static const char *own_name(Dwarf_Die *parameters, size_t count, size_t index)
{
	const char *name = dwarf_diename(&parameters[index]);

	if (name && ((index && die_is_named(&parameters[index - 1], name)) ||
		     (index + 1 < count && die_is_named(&parameters[index + 1], name))))
		return NULL;
	return name;
}

/* Each type is read anew, so it can be marked; but there is only one void. */
static struct type *read_passed(struct type_reader *reader, Dwarf_Die *die)
{
	struct type *type = read_type_of(reader, die);

	if (type != type_void())
		type->role.producer = reader->producer;
	return type;
}

static bool is_promoted(struct type *type)
{
	type = type_bare(type);
	return type->kind == TYPE_FLOAT && !strcmp(type->name ?: "", "float");
}

struct type *read_prototype(struct type_reader *reader, Dwarf_Die *die, Dwarf_Die *code)
{
	struct type *type = type_new(TYPE_FUNCTION, NULL, 0, read_passed(reader, die));
	bool is_old_style = reader->producer->is_c &&
			    !dwarf_hasattr_integrate(die, DW_AT_prototyped);
	Dwarf_Die child, *parameters;
	size_t count = die_parameters(die, code, &parameters);

	for_each_child(&child, die)
		type->is_variadic |= dwarf_tag(&child) == DW_TAG_unspecified_parameters;
	for (size_t i = 0; i < count; i++) {
		struct member *parameter = pool_append(type->members, type->nr_members);

		parameter->type = read_passed(reader, &parameters[i]);
		parameter->name = own_name(parameters, count, i);
		if (parameter->type == type_void())
			continue;
		parameter->type->role.is_promoted = is_old_style && is_promoted(parameter->type);
		parameter->type->role.is_of_variadic = type->is_variadic;
	}
	return type;
}

struct type *function_prototype(struct debug_function *function)
{
	Dwarf_Die unit = function_source_unit(function);
	struct type_reader reader = {
		.file = function->file, .producer = unit_producer(function->file, &unit)
	};
	struct type *prototype = read_prototype(&reader, &function->declared, &function->code);

	doubt_omitted_parameters(function, reader.producer, prototype);
	return prototype;
}
