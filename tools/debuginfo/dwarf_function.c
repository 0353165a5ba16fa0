// SPDX-License-Identifier: GPL-2.0
/* A function's parameters and locals. */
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
static bool is_parameter(struct debug_function *function, Dwarf_Die *die)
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
		if (is_parameter(function, &die))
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

/* GCC records its options, and the last -O counts. */
static bool options_optimize(const char *producer)
{
	const char *last = NULL;

	for (const char *at = strstr(producer, " -O"); at; at = strstr(at + 1, " -O"))
		last = at;
	return last ? last[3] != '0' : !strstr(producer, " -");
}

/* A pragma or an attribute may optimize one function, whose parameters then leave the frame. */
static bool has_moving_parameter(struct debug_function *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;
	Dwarf_Die die;

	for_each_child(&die, &function->code)
		if (dwarf_tag(&die) == DW_TAG_formal_parameter &&
		    dwarf_attr(&die, DW_AT_location, &attribute) &&
		    dwarf_getlocation(&attribute, &ops, &count))
			return true;
	return false;
}

bool function_is_optimized(struct debug_function *function)
{
	Dwarf_Half version = 0;

	if (!function->has_die || debug_function_language(function) != LANGUAGE_C ||
	    has_moving_parameter(function))
		return true;
	if (!function_is_by_llvm(function))
		return options_optimize(producer_of(function));
	/* clang describes calls just when it optimizes, if the version has a way to. */
	dwarf_cu_info(function->code.cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
	return version < 4 || dwarf_hasattr(&function->code, DW_AT_call_all_calls) ||
	       dwarf_hasattr(&function->code, DW_AT_GNU_all_call_sites);
}

bool debug_function_is_private_call(struct debug_function *function)
{
	if (!function->has_die)
		return false;
	if (die_number(&function->code, DW_AT_calling_convention, DW_CC_normal) != DW_CC_normal)
		return true;
	return function_is_by_llvm(function) && function_is_optimized(function) &&
	       !dwarf_hasattr_integrate(&function->code, DW_AT_external);
}

bool debug_function_keeps_result(struct debug_function *function)
{
	return !debug_function_is_private_call(function);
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

static u64 from_start(const struct debug_function *function, u64 offset)
{
	return offset <= function->entry - function->symbol ? 0 :
	       function->symbol + offset - function->start;
}

/* A copy of a function lists its parameters in its own order, and not all of them. */
static bool find_copy(Dwarf_Die *code, Dwarf_Die *declared, Dwarf_Die *copy)
{
	Dwarf_Die *copies;

	for (size_t i = die_parameters(code, NULL, &copies); i--;) {
		*copy = copies[i];
		if (die_origin(copy).addr == declared->addr)
			return true;
	}
	return false;
}

void debug_function_locate(struct debug_function *function, const struct arch *arch, u64 offset,
			   struct variable *parameters)
{
	Dwarf_Die *declared, copy;
	size_t count = die_parameters(&function->declared, &function->code, &declared);

	for (size_t i = 0; i < count; i++) {
		if (!is_parameter(function, &declared[i]))
			continue;
		if (find_copy(&function->code, &declared[i], &copy))
			die_locate(function, arch, from_start(function, offset), &copy, parameters);
		else
			variable_set_absent(parameters, ABSENT_OPTIMIZED_OUT);
		parameters++;
	}
}

struct search {
	struct debug_function *function;
	const struct arch *arch;
	u64 offset;
	struct variable *locals;
	size_t count;
};

static void collect_locals(struct search *search, Dwarf_Die *block, unsigned int depth)
{
	Dwarf_Die die;

	for_each_child(&die, block)
		if (dwarf_tag(&die) == DW_TAG_lexical_block && depth < TYPE_MAX_DEPTH &&
		    dwarf_haspc(&die, search->function->start + search->offset) == 1)
			collect_locals(search, &die, depth + 1);

	for_each_child(&die, block) {
		struct variable *local;

		if (dwarf_tag(&die) != DW_TAG_variable || !dwarf_diename(&die) ||
		    dwarf_hasattr_integrate(&die, DW_AT_artificial) ||
		    dwarf_hasattr_integrate(&die, DW_AT_declaration))
			continue;
		local = pool_append(search->locals, search->count);
		local->name = dwarf_diename(&die);
		local->type = die_type(search->function->file, &die);
		die_locate(search->function, search->arch, search->offset, &die, local);
	}
}

size_t debug_function_locals(struct debug_function *function, const struct arch *arch, u64 offset,
			     struct variable **locals)
{
	struct search search = { .function = function, .arch = arch };

	search.offset = from_start(function, offset);
	if (function->has_die)
		collect_locals(&search, &function->code, 0);
	*locals = search.locals;
	return search.count;
}
