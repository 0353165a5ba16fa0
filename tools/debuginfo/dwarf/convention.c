// SPDX-License-Identifier: GPL-2.0
/*
 * Whether a function follows the calling convention. GCC renames what it changes. clang
 * drops the parameters and results that a local function does not need, and before version
 * 15 leaves no mark; and to any function, it passes nothing for a parameter that is unused.
 */
#include <stdlib.h>

#include "arch/instruction.h"
#include "base/pool.h"
#include "debuginfo/dwarf/location.h"
#include "debuginfo/rust.h"

struct call_site {
	u64 callee;
	Dwarf_Die die, caller;
};

struct call_sites {
	u64 unit;	/* 0 for all of the file */
	struct call_site *items;
	size_t count;
};

static bool add_call_site(struct walk *walk, Dwarf_Die *die)
{
	Dwarf_Die callee, *caller = &walk->parents[walk->depth - 1];
	struct call_sites *sites = walk->context;
	Dwarf_Attribute attribute;

	if ((dwarf_tag(die) != DW_TAG_call_site && dwarf_tag(die) != DW_TAG_GNU_call_site) ||
	    !dwarf_formref_die(dwarf_attr(die, DW_AT_call_origin, &attribute) ?:
			       dwarf_attr(die, DW_AT_abstract_origin, &attribute), &callee) ||
	    die_flag(&callee, DW_AT_declaration))
		return false;
	while (caller > walk->parents && dwarf_tag(caller) != DW_TAG_subprogram)
		caller--;
	*pool_append(sites->items, sites->count) = (struct call_site) {
		(uintptr_t)die_origin(&callee).addr, *die, *caller
	};
	return false;
}

/* The calls that the compiler made with the function's body in view. Returns their number. */
static size_t find_calls(struct debug_function *function, bool in_all_units,
			 struct call_site **first)
{
	struct walk walk = { .visit = add_call_site, .enters_code = true, .skips_imports = true };
	u64 unit = in_all_units ? 0 : (uintptr_t)function->unit.addr;
	struct call_sites *sites = map_find(&function->file->calls, unit);
	u64 callee = (uintptr_t)function->declared.addr;
	size_t before;

	if (!sites) {
		walk.context = sites = pool_new(struct call_sites);
		sites->unit = unit;
		if (in_all_units)
			walk_file(&walk, function->file->dwarf);
		else
			walk_unit(&walk, &function->unit);
		if (sites->count)
			qsort(sites->items, sites->count, sizeof(**first), compare_keys);
		map_put(&function->file->calls, sites);
	}
	if (!sites->count)
		return 0;
	before = count_below(sites->items, sites->count, callee);
	*first = sites->items + before;
	return count_below(sites->items, sites->count, callee + 1) - before;
}

static bool is_optimized_by_clang(struct debug_function *function)
{
	return debug_function_language(function) == LANGUAGE_C && function_is_by_llvm(function) &&
	       function_is_optimized(function);
}

/* Link-time optimization makes an external function local. */
static bool has_unknown_callers(struct debug_function *function)
{
	size_t count;
	const struct elf_symbol *symbols = debug_file_symbols_at(function->file, function->symbol,
								 &count);

	for (size_t i = 0; i < count; i++)
		if (symbols[i].is_function && symbols[i].is_shared)
			return dwarf_hasattr_integrate(&function->code, DW_AT_external);
	/* In an object file of POWER's ELF v1, the symbol is that of a descriptor. */
	return !count && function->file->arch->is_foreign && function->file->relocatable &&
	       dwarf_hasattr_integrate(&function->code, DW_AT_external);
}

static bool is_marked(struct debug_function *function)
{
	return die_number(&function->code, DW_AT_calling_convention, DW_CC_normal) != DW_CC_normal;
}

/* Which words of a variable DWARF places anywhere in its scope: a bit for each of the first two. */
static unsigned int described_words(Dwarf_Die *die)
{
	Dwarf_Addr base, low, high;
	Dwarf_Attribute attribute;
	unsigned int words = 0;
	ptrdiff_t next = 0;
	Dwarf_Op *ops;
	size_t count;

	while ((next = dwarf_getlocations(dwarf_attr(die, DW_AT_location, &attribute), next, &base,
					  &low, &high, &ops, &count)) > 0) {
		u64 offset = 0;

		if (count && ops[count - 1].atom != DW_OP_piece)
			return 3;
		for (size_t i = 0; i < count; i++) {
			if (ops[i].atom != DW_OP_piece)
				continue;
			if (i && ops[i - 1].atom != DW_OP_piece)
				words |= (offset < 8) | (offset + ops[i].number > 8) << 1;
			offset += ops[i].number;
		}
	}
	return words;
}

static bool may_be_left_out(struct debug_function *function, Dwarf_Die *parameter)
{
	struct type *type = die_type(function->file, parameter);
	unsigned int words = described_words(parameter);
	struct call_site *calls;
	bool has_halves = function->file->arch->llvm_splits_pairs && type_size(type) > 8 &&
			  type_size(type) <= 16;

	if ((has_halves ? words == 3 : words) || type_is_empty(type))
		return false;
	return (!dwarf_hasattr(&function->code, DW_AT_call_all_calls) &&
		!dwarf_hasattr(&function->code, DW_AT_GNU_all_call_sites)) ||
	       find_calls(function, function->file->mapping.is_program, &calls);
}

static bool is_same_place(const struct location *a, const struct location *b)
{
	if (a->indirect != b->indirect || a->nr_pieces != b->nr_pieces)
		return false;
	for (size_t i = 0; i < a->nr_pieces; i++) {
		const struct piece *x = &a->pieces[i], *y = &b->pieces[i];

		if (x->absence || y->absence || x->formula || y->formula || x->reg != y->reg ||
		    x->size != y->size || x->offset != y->offset || x->in_memory != y->in_memory)
			return false;
	}
	return true;
}

static bool parameters_are_in_place(struct debug_function *function, struct type *prototype)
{
	struct variable *expected = place_by_convention(function, prototype);
	struct variable *actual = place_by_convention(function, prototype);

	debug_function_described(function, function->file->arch, 0, actual);
	for (size_t i = 0; i < prototype->nr_members; i++)
		if (!is_same_place(&expected[i].location, &actual[i].location))
			return false;
	return true;
}

/* A call overwrites the result register, so a caller that reads it proves there is a result. */
static bool code_uses_result(struct debug_file *file, Dwarf_Addr pc, bool is_float)
{
	u8 bytes[48];
	size_t size = file->arch->decoder ? sizeof(bytes) : 0;

	/* The section may end soon. */
	while (size && !debug_file_read_code(file, pc, bytes, size))
		size -= sizeof(u32);
	return size && file->arch->decoder->reads_result(bytes, size, is_float);
}

static bool keeps_result(struct debug_function *function, unsigned int depth);

/* A tail caller that keeps a result of the same kind and size must be returning this one. */
static bool is_passed_on(struct debug_function *function, struct call_site *call, struct type *type,
			 unsigned int depth)
{
	struct type *returned = type_bare(die_type(function->file, &call->caller));
	struct debug_function *caller;
	Dwarf_Addr low;

	if (!depth || returned->kind != type->kind || type_size(returned) != type_size(type) ||
	    dwarf_lowpc(&call->caller, &low))
		return false;
	caller = debug_file_function_at(function->file, low, 1);
	return caller && caller->has_die && keeps_result(caller, depth - 1);
}

/* Whether a caller uses the result. False for a struct, of which clang may return only a part. */
static bool is_result_used(struct debug_function *function, unsigned int depth)
{
	enum { MAX_CALLS = 16 };
	struct type *type = type_bare(die_type(function->file, &function->code));
	struct call_site *calls;
	size_t count;

	if (type->kind == TYPE_VOID)
		return true;
	if (type_is_record(type) || type->kind == TYPE_ARRAY || type_size(type) > sizeof(u64))
		return false;
	count = min_u64(find_calls(function, false, &calls), MAX_CALLS);
	for (size_t i = 0; i < count; i++) {
		Dwarf_Die *site = &calls[i].die;
		Dwarf_Attribute attribute;
		Dwarf_Addr pc;

		if (die_flag(site, DW_AT_call_tail_call) || die_flag(site, DW_AT_GNU_tail_call)) {
			if (is_passed_on(function, &calls[i], type, depth))
				return true;
		} else if (!dwarf_formaddr(dwarf_attr(site, DW_AT_call_return_pc, &attribute) ?:
					   dwarf_attr(site, DW_AT_low_pc, &attribute), &pc) &&
			   code_uses_result(function->file, pc, type->kind == TYPE_FLOAT)) {
			return true;
		}
	}
	return false;
}

static bool is_scalar(struct type *type)
{
	type = type_bare(type);
	return type_size(type) <= sizeof(u64) &&
	       (type_is_integer(type) || type->kind == TYPE_POINTER || type->kind == TYPE_FLOAT);
}

/*
 * Unoptimized Rust has its parameters in the frame, so DWARF knows nothing at the entry.
 * But nothing has changed its call, so that is as rustc's own rules have it.
 */
static bool is_plain_rust(struct debug_function *function)
{
	Dwarf_Die *dies;

	return debug_function_language(function) == LANGUAGE_RUST &&
	       !function_is_optimized(function) && !is_marked(function) &&
	       function_parameters(function, &dies);
}

static bool keeps_result(struct debug_function *function, unsigned int depth)
{
	if (is_plain_rust(function))
		return is_scalar(die_type(function->file, &function->code));
	if (debug_function_language(function) != LANGUAGE_C)
		return false;
	if (!function->has_die)
		return true;
	if (!is_optimized_by_clang(function))
		return !is_marked(function);
	if (is_marked(function) &&
	    die_number(&function->code, DW_AT_calling_convention, 0) != DW_CC_nocall)
		return false;
	return has_unknown_callers(function) || is_result_used(function, depth);
}

bool debug_function_keeps_result(struct debug_function *function)
{
	enum { MAX_TAIL_CALLS = 2 };

	return keeps_result(function, MAX_TAIL_CALLS);
}

static bool is_unmarked_rust(struct debug_function *function)
{
	return debug_function_language(function) == LANGUAGE_RUST &&
	       !function_marks_changes(function) && function_is_optimized(function);
}

bool debug_function_is_private_call(struct debug_function *function)
{
	struct type *prototype;
	Dwarf_Die *parameters;
	size_t count;

	if (!function->has_die)
		return false;
	if (is_marked(function) || !is_optimized_by_clang(function))
		return is_marked(function) || is_unmarked_rust(function);
	prototype = debug_function_prototype(function);
	if (!has_unknown_callers(function))
		return !prototype || !parameters_are_in_place(function, prototype) ||
		       !debug_function_keeps_result(function);
	count = prototype ? function_parameters(function, &parameters) : 0;
	for (size_t i = 0; i < count; i++)
		if (may_be_left_out(function, &parameters[i]))
			return true;
	return false;
}

/* At the entry, the convention knows more than DWARF does, wherever it holds. */
static bool follows_convention(struct debug_function *function)
{
	return is_plain_rust(function) ||
	       (is_optimized_by_clang(function) && !is_marked(function) &&
		has_unknown_callers(function));
}

void debug_function_locate(struct debug_function *function, const struct arch *arch, u64 offset,
			   struct variable *parameters)
{
	bool is_rust = debug_function_language(function) == LANGUAGE_RUST;
	struct variable *placed;
	struct type *prototype;
	Dwarf_Die *dies;
	size_t count;

	debug_function_described(function, arch, offset, parameters);
	if (offset > function->entry - function->symbol || function->nr_places ||
	    !follows_convention(function))
		return;
	if (is_rust && !arch->is_foreign) {
		debug_function_place_rust_parameters(function, parameters);
		return;
	}
	count = function_parameters(function, &dies);
	prototype = debug_function_prototype(function);
	if (is_rust && type_size(prototype->target) > sizeof(u64))
		return;
	if (is_rust)
		prototype->target = type_void();
	placed = place_by_convention(function, prototype);
	for (size_t i = 0; i < count && (!is_rust || is_scalar(parameters[i].type)); i++)
		if (is_rust || !may_be_left_out(function, &dies[i]))
			parameters[i].location = placed[i].location;
}
