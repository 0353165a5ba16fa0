// SPDX-License-Identifier: GPL-2.0
/* Base types, whose format DWARF mostly leaves to their names; and pointers to members. */
#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "debuginfo/dwarf/type.h"

/* Where long double is binary128, POWER's C library has functions with names of their own. */
static bool calls_ieee128_functions(struct debug_file *file)
{
	/* A static C library has these for its own use, whatever the program's long double is. */
	static const char always[] = "|__asprintfieee128|__fprintfieee128|__snprintfieee128|";
	int count = file->sought_ieee128 ? 0 : dwfl_module_getsymtab(file->module);

	file->sought_ieee128 = true;
	for (int i = 1; i < count && !file->calls_ieee128; i++) {
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym(file->module, i, &symbol, NULL) ?: "";

		file->calls_ieee128 = strstr(name, "ieee128") && !strstr(name, "___ieee128_") &&
				      !is_listed(name, always);
	}
	return file->calls_ieee128;
}

static bool find_power_long_double(const struct type_reader *reader, enum float_format *format)
{
	const struct producer *producer = reader->producer;

	*format = producer->has_ieee_long_double ? FLOAT_IEEE : FLOAT_IBM;
	if (producer->has_ieee_long_double || producer->has_ibm_long_double)
		return true;
	/* From version 12 on, GCC calls the other kind _Float128. */
	if (producer->compiler == COMPILER_GCC && producer->version >= 12)
		return true;
	return !calls_ieee128_functions(reader->file);
}

static bool find_wide_format(const struct type_reader *reader, const char *name,
			     enum float_format *format)
{
	enum float_format usual = reader->file->arch->long_double;
	bool is_long_double = !strcmp(name, "long double");

	if (usual == FLOAT_IEEE || strstr(name, "loat128") || !strcmp(name, "__ieee128") ||
	    !strcmp(name, "f128"))
		return true;
	if (usual == FLOAT_IBM && is_long_double)
		return find_power_long_double(reader, format);
	if (usual == FLOAT_IBM) {
		*format = strcmp(name, "__ibm128") ? FLOAT_IEEE : FLOAT_IBM;
		return *format == FLOAT_IBM || !strcmp(name, "_Float64x");
	}
	*format = is_long_double && reader->producer->has_ieee_long_double ? FLOAT_IEEE : FLOAT_X87;
	return is_long_double || !strcmp(name, "__float80") ||
	       (!strcmp(name, "_Float64x") && !reader->producer->has_ieee_long_double);
}

static struct type *float_type(const struct type_reader *reader, const char *name, u64 size)
{
	struct type *type = type_new(TYPE_FLOAT, name, size, NULL);

	if (size == 2 && (strstr(name, "bf16") || strstr(name, "bfloat")))
		type->format = FLOAT_BRAIN;
	if (size == 16 ? !find_wide_format(reader, name, &type->format) :
			 size != 2 && size != sizeof(float) && size != sizeof(double))
		type->kind = TYPE_UNKNOWN;
	return type;
}

static void add_member(struct type *record, const char *name, struct type *type, u64 offset)
{
	*pool_append(record->members, record->nr_members) = (struct member) {
		.name = name, .type = type, .bit_offset = 8 * offset
	};
}

static void read_complex(const struct type_reader *reader, struct type *type)
{
	const char *name = type->name ?: "", *half_name = strchr(name, ' ');
	u64 size = type->size / 2;
	struct type *half;

	/* GCC has the element type in the name. clang calls every such type just "complex". */
	if (half_name)
		half_name++;
	else if (size == 2)
		half_name = "_Float16";
	else
		half_name = size == 4 ? "float" : size == 8 ? "double" : "long double";
	half = float_type(reader, half_name, size);
	if (!strcmp(name, "complex"))
		type->name = pool_printf("complex %s", half_name);
	type->kind = TYPE_STRUCT;
	type->is_complex = true;
	add_member(type, "real", half, 0);
	add_member(type, "imag", half, size);
}

void read_base(const struct type_reader *reader, Dwarf_Die *die, struct type *type)
{
	/* DWARF does not record a _BitInt's width, and the bits above that are arbitrary. */
	if (strstr(type->name ?: "", "_BitInt") || strstr(type->name ?: "", "_ExtInt"))
		return;
	if (reader->producer->is_rust && die_is_named(die, "()")) {
		type->kind = TYPE_STRUCT;
		type->shape = SHAPE_TUPLE;
		return;
	}
	switch (die_number(die, DW_AT_encoding, 0)) {
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		type->is_signed = true;
		type->kind = TYPE_INT;
		break;
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_UTF:
		type->kind = TYPE_INT;
		break;
	case DW_ATE_boolean:
		type->kind = TYPE_BOOL;
		break;
	case DW_ATE_float:
		*type = *float_type(reader, type->name ?: "", type->size);
		break;
	case DW_ATE_complex_float:
		read_complex(reader, type);
		break;
	}
}

/* As the Itanium C++ ABI has them: an offset, or a function and what to add to "this". */
struct type *member_pointer_type(struct type *member, const char *class_name)
{
	bool is_function = type_bare(member)->kind == TYPE_FUNCTION;
	const char *name = type_declaration(member, pool_printf(is_function ? "(%s::*)" : "%s::*",
								class_name));
	struct type *type = type_integer(POINTER_SIZE, true);

	if (is_function) {
		struct type *adjustment = type;

		type = type_new(TYPE_STRUCT, NULL, 2ULL * POINTER_SIZE, NULL);
		add_member(type, "ptr", type_pointer(member), 0);
		add_member(type, "adj", adjustment, POINTER_SIZE);
	}
	return type_new(TYPE_TYPEDEF, name, 0, type);
}
