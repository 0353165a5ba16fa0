// SPDX-License-Identifier: GPL-2.0
/* What a function is, and how it was compiled. */
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf_type.h"

Dwarf_Die function_source_unit(struct debug_function *function)
{
	return function->has_die ? die_source_unit(&function->code) : function->unit;
}

static bool has_type(struct walk *walk, Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_type);
}

bool unit_has_types(Dwarf_Die *unit)
{
	struct walk walk = { .visit = has_type, .enters_code = true };

	return walk_unit(&walk, unit);
}

/* Without types, every function seems to take nothing and to return void. */
static bool has_prototype(struct debug_function *function)
{
	Dwarf_Die unit = function_source_unit(function);

	if (!function->has_die || dwarf_srclang(&function->unit) == DW_LANG_Mips_Assembler)
		return false;
	return dwarf_hasattr_integrate(&function->code, DW_AT_prototyped) || unit_has_types(&unit);
}

/* Go lists its results among the parameters. */
bool function_takes(struct debug_function *function, Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_formal_parameter &&
	       !(debug_function_language(function) == LANGUAGE_GO &&
		 die_flag(die, DW_AT_variable_parameter));
}

struct type *debug_function_prototype(struct debug_function *function)
{
	struct type *prototype;
	size_t kept = 0, index = 0;
	Dwarf_Die die;

	if (!has_prototype(function))
		return NULL;
	prototype = function_prototype(function);
	if (debug_function_language(function) != LANGUAGE_GO)
		return prototype;
	for_each_child(&die, &function->declared) {
		if (dwarf_tag(&die) != DW_TAG_formal_parameter || index == prototype->nr_members)
			continue;
		if (function_takes(function, &die))
			prototype->members[kept++] = prototype->members[index];
		else
			prototype->target = die_type(function->file, &die);
		index++;
	}
	if (index > kept + 1)
		prototype->target = type_new(TYPE_UNKNOWN, NULL, 0, NULL);
	prototype->nr_members = kept;
	return prototype;
}

enum debug_language debug_function_language(struct debug_function *function)
{
	enum { C_PLUS_PLUS_17 = 0x2a, C_PLUS_PLUS_20 = 0x2b };
	Dwarf_Die unit = function_source_unit(function);

	switch (dwarf_srclang(&unit)) {
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
	case C_PLUS_PLUS_17:
	case C_PLUS_PLUS_20:
	case DW_LANG_ObjC:
	case DW_LANG_ObjC_plus_plus:
	case DW_LANG_Mips_Assembler:
		return LANGUAGE_C;
	case DW_LANG_Rust:
		return LANGUAGE_RUST;
	case DW_LANG_Go:
		return LANGUAGE_GO;
	default:
		return unit_is_plain_c(&unit) ? LANGUAGE_C : LANGUAGE_OTHER;
	}
}

static const char *producer_of(struct debug_function *function)
{
	Dwarf_Die unit = function_source_unit(function);

	return die_string(&unit, DW_AT_producer) ?: "";
}

bool function_is_by_llvm(struct debug_function *function)
{
	return strncmp(producer_of(function), "GNU ", 4) != 0 &&
	       debug_function_language(function) != LANGUAGE_GO;
}

bool function_lacks_tracking(struct debug_function *function)
{
	const char *option = strstr(producer_of(function), " -fno-var-tracking");

	return option && strchr(" ", option[strlen(" -fno-var-tracking")]);
}

/* GCC records its options, and the last -O counts. */
static bool options_optimize(const char *producer)
{
	const char *last = NULL;

	for (const char *at = strstr(producer, " -O"); at; at = strstr(at + 1, " -O"))
		last = at;
	return last ? last[3] != '0' : !strstr(producer, " -");
}

static bool is_list(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	return dwarf_attr(die, DW_AT_location, &attribute) &&
	       dwarf_getlocation(&attribute, &ops, &count);
}

static bool is_outside_frame(struct walk *walk, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_tag(die) != DW_TAG_formal_parameter)
		return is_list(die);
	return !dwarf_attr(die, DW_AT_location, &attribute) ||
	       dwarf_getlocation(&attribute, &ops, &count) || !count || ops->atom != DW_OP_fbreg;
}

static bool has_list(struct walk *walk, Dwarf_Die *die)
{
	return is_list(die);
}

bool function_is_optimized(struct debug_function *function)
{
	enum debug_language language = debug_function_language(function);
	struct walk walk = { .visit = has_list, .enters_code = true };
	Dwarf_Half version = 0;

	if (!function->has_die || language == LANGUAGE_GO || language == LANGUAGE_OTHER)
		return true;
	/* A pragma or an attribute may have GCC optimize one function. */
	if (!function_is_by_llvm(function))
		return options_optimize(producer_of(function)) || walk_unit(&walk, &function->code);
	dwarf_cu_info(function->code.cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
	/* clang describes calls just when it optimizes, if the version has a way to. */
	if (language == LANGUAGE_C && version >= 4)
		return dwarf_hasattr(&function->code, DW_AT_call_all_calls) ||
		       dwarf_hasattr(&function->code, DW_AT_GNU_all_call_sites);
	walk.visit = is_outside_frame;
	return language == LANGUAGE_C || walk_unit(&walk, &function->code);
}

void debug_function_set_entry(struct debug_function *function, u64 offset)
{
	function->entry = max_u64(function->start, function->symbol + offset);
}

u64 debug_function_size(const struct debug_function *function)
{
	return function->size;
}

const char *debug_function_unit(struct debug_function *function)
{
	Dwarf_Die unit = function_source_unit(function);

	return dwarf_diename(&unit);
}

const char *debug_function_source(struct debug_function *function)
{
	return function->has_die ? die_file(&function->code, DW_AT_decl_file) : NULL;
}

bool debug_function_is_in(struct debug_function *function, const char *file)
{
	return path_ends_with(debug_function_unit(function), file) ||
	       path_ends_with(debug_function_source(function), file);
}
