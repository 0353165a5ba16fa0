// SPDX-License-Identifier: GPL-2.0
/* Which functions the source defines, and where each was inlined. */
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf/function.h"

/* Both tables are sorted by the name that their elements begin with. */
struct definition {
	const char *name;
	Dwarf_Die die;
};

struct definitions {
	struct definition *items;
	size_t count;
};

struct instance {
	const char *name;
	Dwarf_Die die, caller;
	Dwarf_Die host;		/* the outermost caller */
};

struct inline_index {
	struct debug_file *file;
	struct instance *items;
	size_t count;
};

#define first_named(table, name) \
	lower_bound((table)->items, (table)->count, sizeof(*(table)->items), &(name), compare_names)

#define for_each_named(i, table, wanted) \
	for (size_t i = first_named(table, wanted); \
	     (i) < (table)->count && !strcmp((table)->items[i].name, wanted); (i)++)

static bool add_definition(struct walk *walk, Dwarf_Die *die)
{
	struct definitions *all = walk->context;

	if (dwarf_tag(die) != DW_TAG_subprogram || dwarf_hasattr(die, DW_AT_declaration))
		return false;
	for (int i = 0; i < 2; i++) {
		const char *name = i ? die_linkage_name(die) : dwarf_diename(die);

		if (name)
			*pool_append(all->items, all->count) = (struct definition) { name, *die };
	}
	return false;
}

static struct definitions *definitions_of(struct debug_file *file)
{
	struct walk walk = { .visit = add_definition };
	struct definitions *all = file->definitions;

	if (all)
		return all;
	walk.context = all = file->definitions = pool_new(struct definitions);
	walk_file(&walk, file->dwarf);
	if (all->count)
		qsort(all->items, all->count, sizeof(*all->items), compare_names);
	return all;
}

static const char *base_name(const char *path)
{
	return path ? basename(path) : "";
}

static bool has_same_source(Dwarf_Die *a, Dwarf_Die *b)
{
	return die_number(a, DW_AT_decl_line, 0) == die_number(b, DW_AT_decl_line, 0) &&
	       !strcmp(base_name(die_file(a, DW_AT_decl_file)),
		       base_name(die_file(b, DW_AT_decl_file)));
}

/* The variants of a constructor or destructor are mangled as C1, C2, D0 and so on. */
static bool differ_by_variant(const char *a, const char *b)
{
	size_t i = 0;

	while (a[i] && a[i] == b[i])
		i++;
	return i && a[i] && b[i] && strchr("CD", a[i - 1]) && !strcmp(a + i + 1, b + i + 1);
}

/* Whether two DIEs of one name, perhaps in different units, describe the same function. */
static bool is_same_function(Dwarf_Die *a, Dwarf_Die *b)
{
	Dwarf_Die first = die_origin(a), second = die_origin(b);
	const char *one = die_linkage_name(&first), *other = die_linkage_name(&second);

	if (first.addr == second.addr)
		return true;
	if (one && other && strcmp(one, other) != 0)
		return has_same_source(a, b) && differ_by_variant(one, other);
	if (!one == !other && dwarf_hasattr_integrate(a, DW_AT_external) &&
	    dwarf_hasattr_integrate(b, DW_AT_external))
		return true;
	return has_same_source(a, b);
}

Dwarf_Die *function_find_folded(struct debug_function *function, const char *symbol)
{
	struct definitions *all = definitions_of(function->file);
	const char *name = pool_strndup(symbol, strcspn(symbol, ".@"));
	Dwarf_Die *found = NULL;

	for_each_named(i, all, name) {
		Dwarf_Die *die = &all->items[i].die;
		Dwarf_Addr low = 0, base, high;

		/* One that has code elsewhere, or is only ever inlined, is not this symbol. */
		dwarf_ranges(die, 0, &base, &low, &high);
		if (dwarf_hasattr(die, DW_AT_inline) || (low > 1 && low != function->start) ||
		    strcmp(die_linkage_name(die) ?: name, name) != 0)
			continue;
		if (function->has_die && die_is_named(die, dwarf_diename(&function->code) ?: "") &&
		    is_same_function(die, &function->code))
			continue;
		if (!found || die->cu == function->unit.cu)
			found = die;
	}
	return found;
}

bool debug_file_has_inlined(struct debug_file *file, const char *name)
{
	struct definitions *all = definitions_of(file);
	const char *last_part = name_last_part(name);
	size_t length = strlen(last_part);
	size_t i = first_named(all, last_part);

	/* A template's name has its arguments. */
	for (; i < all->count && !strncmp(all->items[i].name, last_part, length); i++) {
		struct definition *item = &all->items[i];
		const char *arguments = item->name + length;

		if ((*arguments && *arguments != '<') || !dwarf_hasattr(&item->die, DW_AT_inline))
			continue;
		if (last_part == name || name_fits(die_qualified_name(file, &item->die) ?: "",
						   pool_printf("%s%s", name, arguments)))
			return true;
	}
	return false;
}

static bool has_code(const struct debug_file *file, Dwarf_Die *die)
{
	Dwarf_Addr low, high;

	for_each_range(&low, &high, die)
		if (!is_discarded(file, low))
			return true;
	return false;
}

static bool add_instance(struct walk *walk, Dwarf_Die *die)
{
	struct inline_index *index = walk->context;
	Dwarf_Die *parent = &walk->parents[walk->depth - 1], *caller = NULL;

	if (dwarf_tag(die) != DW_TAG_inlined_subroutine || !dwarf_diename(die))
		return false;
	for (; parent > walk->parents && dwarf_tag(parent) != DW_TAG_subprogram; parent--)
		if (!caller && dwarf_tag(parent) == DW_TAG_inlined_subroutine)
			caller = parent;
	if (has_code(index->file, parent))
		*pool_append(index->items, index->count) = (struct instance) {
			dwarf_diename(die), *die, *(caller ?: parent), *parent
		};
	return false;
}

/* Of one unit, or of all if @unit is NULL. */
static struct inline_index *read_inlines(struct debug_file *file, Dwarf_Die *unit)
{
	struct walk walk = { .visit = add_instance, .enters_code = true, .skips_imports = true };
	struct inline_index *index = pool_new(struct inline_index);

	walk.context = index;
	index->file = file;
	if (unit)
		walk_unit(&walk, unit);
	else
		walk_file(&walk, file->dwarf);
	if (index->count)
		qsort(index->items, index->count, sizeof(*index->items), compare_names);
	return index;
}

static struct inline_index *inlines_of(struct debug_file *file)
{
	file->inlines = file->inlines ?: read_inlines(file, NULL);
	return file->inlines;
}

static bool is_in_header(struct debug_function *function)
{
	return !path_ends_with(debug_function_source(function),
			       base_name(debug_function_unit(function)));
}

/* Whether only its own unit can have inlined it. A kernel is too large to search on suspicion. */
static bool stays_in_unit(struct debug_function *function)
{
	return !is_in_header(function) &&
	       (!function->file->mapping.is_program ||
		!dwarf_hasattr_integrate(&function->code, DW_AT_external));
}

static struct inline_index *inlines_near(struct debug_function *function)
{
	return !function->file->mapping.is_program && stays_in_unit(function) ?
	       read_inlines(function->file, &function->unit) : inlines_of(function->file);
}

/* A cheap test that spares most functions the walk through all inlined instances. */
static bool may_be_inlined(struct debug_function *function, const char *name)
{
	struct definitions *all;

	if (function->declared.addr != function->code.addr)
		return true;
	/* What other units can inline is in a header, unless the linker did it. */
	if (stays_in_unit(function))
		return false;
	all = definitions_of(function->file);
	for_each_named(i, all, name)
		if (dwarf_hasattr(&all->items[i].die, DW_AT_inline))
			return true;
	return false;
}

/* GCC splits a function in two, and may put the halves together again. */
static bool is_own_half(struct instance *instance)
{
	u64 line = die_number(&instance->die, DW_AT_call_line, 0);

	return die_origin(&instance->die).addr == die_origin(&instance->caller).addr &&
	       (!line || line == die_number(&instance->die, DW_AT_decl_line, 0));
}

static int compare_calls(const void *left, const void *right)
{
	const struct inlined_call *a = left, *b = right;

	return strcmp(a->file ?: "", b->file ?: "") ?: compare_u64(a->line, b->line) ?:
	       strcmp(a->caller, b->caller);
}

/* A caller that is itself inlined repeats its calls. */
static size_t drop_repeats(struct inlined_call *calls, size_t count)
{
	size_t kept = 0;

	if (count)
		qsort(calls, count, sizeof(*calls), compare_calls);
	for (size_t i = 0; i < count; i++)
		if (!kept || compare_calls(&calls[kept - 1], &calls[i]))
			calls[kept++] = calls[i];
	return kept;
}

size_t debug_function_inlined_calls(struct debug_function *function, struct inlined_call **calls)
{
	const char *name = function->has_die ? dwarf_diename(&function->code) : NULL;
	struct inline_index *index;
	size_t count = 0;

	*calls = NULL;
	if (!name || !may_be_inlined(function, name))
		return 0;
	index = inlines_near(function);
	for_each_named(i, index, name) {
		struct instance *instance = &index->items[i];

		if (!is_same_function(&instance->die, &function->code) || is_own_half(instance))
			continue;
		*pool_append(*calls, count) = (struct inlined_call) {
			.caller = die_qualified_name(function->file, &instance->caller) ?: "?",
			.file = die_file(&instance->die, DW_AT_call_file),
			.line = die_number(&instance->die, DW_AT_call_line, 0),
		};
	}
	return drop_repeats(*calls, count);
}

static int compare_copies(const void *left, const void *right)
{
	const struct inlined_copy *a = left, *b = right;

	return compare_u64(a->host, b->host) ?:
	       compare_u64((uintptr_t)a->instance->die.addr, (uintptr_t)b->instance->die.addr);
}

static struct inlined_copy copy_of(struct debug_file *file, struct instance *instance)
{
	Dwarf_Die unit = die_source_unit(&instance->die);
	Dwarf_Addr base, low = 0, high;

	/* A cold part comes later among the ranges. */
	dwarf_ranges(&instance->host, 0, &base, &low, &high);
	return (struct inlined_copy) {
		.name = die_qualified_name(file, &instance->die),
		.symbol = unit_is_plain_c(&unit) ? NULL : die_linkage_name(&instance->die),
		.is_go = dwarf_srclang(&unit) == DW_LANG_Go,
		.host = low,
		.instance = instance,
	};
}

size_t debug_file_inlined_copies(struct debug_file *file,
				 bool (*wants)(const void *context, const char *name),
				 const void *context, struct inlined_copy **copies)
{
	struct definitions *all = definitions_of(file);
	struct inline_index *index;
	bool is_inlined = false;
	size_t count = 0;

	*copies = NULL;
	/* Spares most names the walk through all code. */
	for (size_t i = 0; i < all->count && !is_inlined; i++)
		is_inlined = wants(context, all->items[i].name) &&
			     !dwarf_hasattr(&all->items[i].die, DW_AT_low_pc);
	if (!is_inlined)
		return 0;
	index = inlines_of(file);
	for (size_t i = 0; i < index->count; i++) {
		struct instance *instance = &index->items[i];

		if (wants(context, instance->name) && !is_own_half(instance))
			*pool_append(*copies, count) = copy_of(file, instance);
	}
	if (count)
		qsort(*copies, count, sizeof(**copies), compare_copies);
	return count;
}

Dwarf_Die inlined_copy_die(const struct inlined_copy *copy)
{
	return copy->instance->die;
}

Dwarf_Die inlined_copy_host_die(const struct inlined_copy *copy)
{
	return copy->instance->host;
}
