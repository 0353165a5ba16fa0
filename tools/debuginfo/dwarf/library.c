// SPDX-License-Identifier: GPL-2.0
/* Tells the strings and containers of the standard libraries from types that look like them. */
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "debuginfo/dwarf/type.h"

/* Go's own attribute, and two of its values, which are those of reflect.Kind. */
enum { DW_AT_GO_KIND = 0x2900, GO_SLICE = 23, GO_STRING = 24 };

static bool starts(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static bool is_in(const struct type_reader *reader, Dwarf_Die *die, const char *scope)
{
	return starts(die_qualified_name(reader->file, die), scope);
}

/* The name of a span ends with its extent, which is SIZE_MAX if the object holds the length. */
static void mark_span(struct type *type)
{
	const char *comma = strrchr(type->name, ',');
	char *end = NULL;
	u64 extent = comma ? strtoull(comma + 1, &end, 10) : 0;

	if (!comma || end == comma + 1)
		return;
	type->container = extent >= UINT32_MAX ? CONTAINER_VIEW : CONTAINER_FIXED;
	type->length = extent >= UINT32_MAX ? 0 : extent;
}

static void mark_cxx(const struct type_reader *reader, Dwarf_Die *die, struct type *type)
{
	/* A vector of bool holds bits. */
	if (starts(type->name, "vector<") && !starts(type->name, "vector<bool,") &&
	    is_in(reader, die, "std::"))
		type->container = CONTAINER_OWNER;
	else if (starts(type->name, "span<") && is_in(reader, die, "std::"))
		mark_span(type);
}

static bool mark_rust(const struct type_reader *reader, Dwarf_Die *die, struct type *type,
		      Dwarf_Die *element)
{
	type->is_standard = is_in(reader, die, "core::") || is_in(reader, die, "alloc::") ||
			    is_in(reader, die, "std::");
	if (starts(type->name, "&[") || starts(type->name, "&mut [")) {
		type->container = CONTAINER_VIEW;
	} else if (starts(type->name, "alloc::boxed::Box<[")) {
		type->container = CONTAINER_OWNER;
	} else if (starts(type->name, "Vec<") && is_in(reader, die, "alloc::vec::Vec<") &&
		   die_find_child(die, DW_TAG_template_type_parameter, element)) {
		/* In later releases its pointer is one to bytes, whatever it holds. */
		type->container = CONTAINER_OWNER;
		return true;
	}
	return false;
}

bool mark_library_type(const struct type_reader *reader, Dwarf_Die *die, struct type *type,
		       Dwarf_Die *element)
{
	const struct producer *producer = reader->producer;
	u64 go_kind = producer->is_go ? die_number(die, DW_AT_GO_KIND, 0) : 0;

	if (go_kind == GO_SLICE)
		type->container = CONTAINER_VIEW;
	else if (go_kind == GO_STRING)
		type->shape = SHAPE_TEXT;
	else if (producer->is_cxx && type->name)
		mark_cxx(reader, die, type);
	return producer->is_rust && type->name && mark_rust(reader, die, type, element);
}

static void add_word(struct type *record, const char *name, struct type *type)
{
	*pool_append(record->members, record->nr_members) = (struct member) {
		.name = name, .type = type, .bit_offset = 8 * record->size
	};
	record->size += type_size(type);
}

void define_standard_string(const struct type_reader *reader, Dwarf_Die *die, struct type *type)
{
	const char *scope = die_scope_name(reader->file, die) ?: "";
	struct type *pointer = type_pointer(type_builtin("char")), *size = type_builtin("size_t");
	struct type *inner = type_new(TYPE_STRUCT, NULL, 0, NULL);

	if (!is_listed(type->name,
		       "|basic_string<char, std::char_traits<char>, std::allocator<char> >|"
		       "basic_string<char, std::__1::char_traits<char>, "
		       "std::__1::allocator<char> >|") ||
	    !is_listed(scope, "|__cxx11|__1|") || type->size)
		return;
	if (!strcmp(scope, "__1")) {
		add_word(inner, "__cap_", size);
		add_word(inner, "__size_", size);
		add_word(inner, "__data_", pointer);
		add_word(type, "__l", inner);
	} else {
		add_word(inner, "_M_p", pointer);
		add_word(type, "_M_dataplus", inner);
		add_word(type, "_M_string_length", size);
		add_word(type, "_M_local_buf", type_array(type_builtin("char"), 16));
	}
	type->is_incomplete = false;
}
