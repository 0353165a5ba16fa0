// SPDX-License-Identifier: GPL-2.0
/* What a function is, and how it was compiled. */
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf/function.h"

Dwarf_Die function_source_unit(struct debug_function *function)
{
	return function->has_die ? die_source_unit(&function->code) : function->unit;
}

/* Go lists its results among the parameters. */
bool function_takes(struct debug_function *function, Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_formal_parameter &&
	       !(debug_function_language(function) == LANGUAGE_GO &&
		 die_flag(die, DW_AT_variable_parameter));
}

enum debug_language debug_function_language(struct debug_function *function)
{
	Dwarf_Die unit = function_source_unit(function);

	switch (dwarf_srclang(&unit)) {
	case DW_LANG_ObjC:
	case DW_LANG_ObjC_plus_plus:
	case DW_LANG_Mips_Assembler:
		return LANGUAGE_C;
	case DW_LANG_Rust:
		return LANGUAGE_RUST;
	case DW_LANG_Go:
		return LANGUAGE_GO;
	default:
		return unit_is_plain_c(&unit) || unit_is_cxx(&unit) ? LANGUAGE_C : LANGUAGE_OTHER;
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

bool function_marks_changes(struct debug_function *function)
{
	/* Before version 1.65, Rust had LLVM 14. */
	enum { FIRST_WITH_MARKS = 65 };
	Dwarf_Die unit = function_source_unit(function);

	return unit_producer(function->file, &unit)->rustc_version >= FIRST_WITH_MARKS;
}

bool function_has_rust_symbol(struct debug_function *function)
{
	const char *symbol = die_linkage_name(&function->code) ?: "";

	return !strncmp(symbol, "_ZN", 3) || !strncmp(symbol, "_R", 2);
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

static bool has_list(struct walk *walk, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	return dwarf_attr(die, DW_AT_location, &attribute) &&
	       dwarf_getlocation(&attribute, &ops, &count);
}

/* Unoptimized Rust has a list for a parameter that comes by its address, from after the entry. */
static bool is_behind_late_address(const struct debug_function *function, Dwarf_Die *die)
{
	Dwarf_Addr base, low, high;
	Dwarf_Attribute attribute;
	ptrdiff_t next = 0;
	bool is_found = false;
	Dwarf_Op *ops;
	size_t count;

	while ((next = dwarf_getlocations(dwarf_attr(die, DW_AT_location, &attribute), next, &base,
					  &low, &high, &ops, &count)) > 0) {
		if (low <= function->entry || count - 1 > 1 || ops->atom < DW_OP_breg0 ||
		    ops->atom > DW_OP_breg31 ||
		    (count == 2 ? ops[1].atom != DW_OP_deref : ops->number))
			return false;
		is_found = true;
	}
	return is_found;
}

static bool is_outside_frame(struct walk *walk, Dwarf_Die *die)
{
	struct debug_function *function = walk->context;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_tag(die) != DW_TAG_formal_parameter)
		return has_list(walk, die);
	count = die_expression(die, DW_AT_location, &ops);
	if (count && ops->atom == DW_OP_fbreg)
		return false;
	if (debug_function_language(function) != LANGUAGE_RUST)
		return true;
	/* With a frame pointer, a slot may still go by the stack pointer. */
	return count ? ops->atom != DW_OP_breg0 + function->file->arch->stack_pointer :
		       !is_behind_late_address(function, die);
}

bool function_is_optimized(struct debug_function *function)
{
	enum debug_language language = debug_function_language(function);
	struct walk walk = { .visit = has_list, .context = function, .enters_code = true };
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

static bool has_views(struct walk *walk, Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_GNU_locviews) || dwarf_hasattr(die, DW_AT_GNU_entry_view);
}

bool function_has_views(struct debug_function *function)
{
	struct walk walk = { .visit = has_views, .enters_code = true, .skips_imports = true };

	return debug_function_language(function) != LANGUAGE_GO && !function_is_by_llvm(function) &&
	       function_is_optimized(function) && walk_unit(&walk, &function->unit);
}

Dwarf_Addr function_after_entry(const struct debug_function *function, Dwarf_Addr address)
{
	return address - function->start < function->entry - function->start ? function->entry :
									       address;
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

static bool find_scope(Dwarf_Die *outer, Dwarf_Addr pc, Dwarf_Die *inner)
{
	for_each_child(inner, outer)
		if ((dwarf_tag(inner) == DW_TAG_lexical_block ||
		     dwarf_tag(inner) == DW_TAG_inlined_subroutine) && dwarf_haspc(inner, pc) == 1)
			return true;
	return false;
}

size_t function_scopes(struct debug_function *function, Dwarf_Addr pc,
		       Dwarf_Die scopes[TYPE_MAX_DEPTH])
{
	size_t count = 1;

	if (!function->has_die)
		return 0;
	scopes[0] = function->code;
	while (count < TYPE_MAX_DEPTH && find_scope(&scopes[count - 1], pc, &scopes[count]))
		count++;
	return count;
}

size_t function_parameters(struct debug_function *function, Dwarf_Die **dies)
{
	Dwarf_Die *all, *copies;
	size_t count = die_parameters(&function->declared, &function->code, &all), kept = 0;
	size_t nr_copies = die_parameters(&function->code, NULL, &copies);

	for (size_t i = 0; i < count; i++) {
		Dwarf_Die declared = all[i];

		if (!function_takes(function, &declared))
			continue;
		all[kept] = declared;
		for (size_t j = 0; j < nr_copies; j++)
			if (die_origin(&copies[j]).addr == declared.addr)
				all[kept] = copies[j];
		kept++;
	}
	*dies = all;
	return kept;
}

struct lookup debug_function_type(struct debug_function *function, enum type_kind kind,
				  const char *name)
{
	Dwarf_Die unit = function_source_unit(function);

	return find_type(function->file, &unit, kind, name);
}
