// SPDX-License-Identifier: GPL-2.0
/* Finds the function at an address. Not every compiler writes .debug_aranges, so it is not used. */
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf/function.h"
#include "debuginfo/dwarf/package.h"

/* On arm64, GCC 12 starts a function's DWARF after the padding that ftrace patches. */
#define MAX_PADDING 16

struct range {
	Dwarf_Addr low, high;
	Dwarf_Die die;
};

struct unit {
	struct debug_file *file;
	Dwarf_Die skeleton, die;
	bool is_read, lacks_split;
	struct range *codes;		/* by address */
	size_t nr_codes;
	Dwarf_Addr discarded_end;	/* of dropped code, which linkers put at 0 */
};

struct unit_range {
	Dwarf_Addr low, high;
	Dwarf_Addr reach;		/* the highest end of this range and those before it */
	struct unit *unit;
};

struct unit_table {
	struct unit_range *ranges;
	size_t count;
};

/* Of equal ranges, the one that the linker saw first comes last: it is the one that was kept. */
static int compare_ranges(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return compare_u64(a->low, b->low) ?:
	       compare_u64((uintptr_t)b->unit->skeleton.addr, (uintptr_t)a->unit->skeleton.addr);
}

static const struct unit_table *units_of(struct debug_file *file)
{
	struct unit_table *table = file->units;
	Dwarf_Addr low, high, reach = 0;
	Dwarf_CU *cu = NULL;
	Dwarf_Die die;

	if (table)
		return table;
	table = file->units = pool_new(struct unit_table);
	while (!dwarf_get_units(file->dwarf, cu, &cu, NULL, NULL, &die, NULL)) {
		struct unit *unit = pool_new(struct unit);

		*unit = (struct unit) { .file = file, .skeleton = die, .die = die };
		for_each_range(&low, &high, &die)
			if (low < high && !is_discarded(file, low))
				*pool_append(table->ranges, table->count) = (struct unit_range) {
					.low = low, .high = high, .unit = unit
				};
	}
	if (table->count)
		qsort(table->ranges, table->count, sizeof(*table->ranges), compare_ranges);
	for (size_t i = 0; i < table->count; i++)
		table->ranges[i].reach = reach = max_u64(reach, table->ranges[i].high);
	return table;
}

static bool add_code(struct walk *walk, Dwarf_Die *die)
{
	struct unit *unit = walk->context;
	Dwarf_Addr low, high;

	if (dwarf_tag(die) != DW_TAG_subprogram)
		return false;
	for_each_range(&low, &high, die) {
		if (!is_discarded(unit->file, low))
			*pool_append(unit->codes, unit->nr_codes) = (struct range) { low, high,
										    *die };
		else if (!low)
			unit->discarded_end = max_u64(unit->discarded_end, high);
	}
	return false;
}

static void read_unit(struct unit *unit)
{
	struct walk walk = {
		.visit = add_code, .context = unit, .enters_code = true, .skips_imports = true
	};
	Dwarf_Die split;
	u8 kind;

	unit->is_read = true;
	if (!dwarf_cu_info(unit->skeleton.cu, NULL, &kind, NULL, NULL, NULL, NULL, NULL) &&
	    kind == DW_UT_skeleton) {
		split = split_unit_of(&unit->skeleton);
		unit->lacks_split = !split.addr;
		unit->die = split.addr ? split : unit->skeleton;
	}
	walk_unit(&walk, &unit->die);
	if (unit->nr_codes)
		qsort(unit->codes, unit->nr_codes, sizeof(*unit->codes), compare_keys);
}

/* Several units claim code that they had in common. Start with *@cursor at SIZE_MAX. */
static struct unit *next_unit_at(struct debug_file *file, Dwarf_Addr address, size_t *cursor)
{
	const struct unit_table *table = units_of(file);

	if (*cursor == SIZE_MAX)
		*cursor = count_below(table->ranges, table->count, address + 1);
	while (*cursor && table->ranges[*cursor - 1].reach > address) {
		const struct unit_range *range = &table->ranges[--*cursor];

		if (range->high <= address)
			continue;
		if (!range->unit->is_read)
			read_unit(range->unit);
		return range->unit;
	}
	return NULL;
}

static bool is_called(Dwarf_Die *die, const char *symbol)
{
	const char *names[] = { die_linkage_name(die), dwarf_diename(die) };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		size_t length = names[i] ? strlen(names[i]) : 0;

		/* What follows is a clone's suffix, or a version. */
		if (length && !strncmp(symbol, names[i], length) && strchr(".@", symbol[length]))
			return true;
	}
	return false;
}

/* A cold part has the DWARF of its function, but is not where that is entered. */
static bool is_entry(struct debug_file *file, const struct range *code, Dwarf_Addr symbol)
{
	size_t count;
	const struct elf_symbol *symbols = debug_file_symbols_at(file, symbol, &count);
	Dwarf_Addr base, low, high;
	Dwarf_Die die = code->die;

	for (size_t i = 0; i < count; i++)
		if (symbols[i].is_function)
			return !strstr(symbols[i].name, ".cold");
	return dwarf_ranges(&die, 0, &base, &low, &high) > 0 && low == code->low;
}

static void set_unit(struct debug_function *function, const struct unit *unit)
{
	function->unit = unit->die;
	function->skeleton = unit->skeleton;
	function->has_mixed_lines = unit->discarded_end > function->symbol;
}

/* Takes the unit's DIE that is named @symbol, or else its first. Returns true for the former. */
static bool offer_unit(struct debug_function *function, const struct unit *unit, const char *symbol)
{
	size_t i = count_below(unit->codes, unit->nr_codes, function->symbol);

	for (; i < unit->nr_codes; i++) {
		struct range *code = &unit->codes[i];
		u64 padding = code->low - function->symbol;
		bool is_it = symbol && is_called(&code->die, symbol);

		if (padding > MAX_PADDING || padding >= (function->size ?: 1))
			break;
		if ((function->has_die && !is_it) ||
		    !is_entry(function->file, code, function->symbol))
			continue;
		set_unit(function, unit);
		function->has_die = true;
		function->code = code->die;
		function->start = code->low;
		if (is_it)
			return true;
	}
	return false;
}

static bool has_folded_symbol(struct debug_function *function)
{
	size_t count;
	const struct elf_symbol *symbols = debug_file_symbols_at(function->file, function->symbol,
								 &count);

	for (size_t i = 0; function->has_die && i < count; i++)
		if (symbols[i].is_function && !is_called(&function->code, symbols[i].name) &&
		    function_find_folded(function, symbols[i].name))
			return true;
	return false;
}

/*
 * The code's DIE has another name than @symbol. That is an alias, unless the source has a function
 * of that name: then the two were folded, and that one has the types. False if this is unclear.
 */
static bool unfold(struct debug_function *function, const char *symbol)
{
	Dwarf_Die *own;

	if (!function->file->mapping.is_program ||
	    dwarf_srclang(&function->unit) == DW_LANG_Mips_Assembler)
		return true;
	if (!symbol)
		return !has_folded_symbol(function);
	own = function_find_folded(function, symbol);
	if (!own)
		return true;
	/* A static function of another file may just happen to have the same name. */
	if (!dwarf_hasattr_integrate(own, DW_AT_external) && own->cu != function->unit.cu)
		return !function->has_die;
	function->has_die = function->is_folded = true;
	function->code = *own;
	return true;
}

static struct debug_function *find_function(struct debug_file *file, const char *symbol,
					    u64 address, u64 size, bool unfolds)
{
	struct debug_function found = {
		.file = file, .symbol = address, .size = size, .start = address
	};
	size_t cursor = SIZE_MAX;
	bool is_certain = false;

	while (!is_certain) {
		struct unit *unit = next_unit_at(file, address + (size ?: 1) - 1, &cursor);

		if (!unit)
			break;
		if (!found.unit.addr)
			set_unit(&found, unit);
		is_certain = offer_unit(&found, unit, symbol);
	}
	if (!found.unit.addr || (!is_certain && unfolds && !unfold(&found, symbol)))
		return NULL;
	if (found.has_die)
		found.declared = die_origin(&found.code);
	found.entry = found.start;
	return memcpy(pool_new(struct debug_function), &found, sizeof(found));
}

struct debug_function *debug_file_function_named(struct debug_file *file, const char *symbol,
						 u64 address, u64 size)
{
	return find_function(file, symbol, address, size, true);
}

struct debug_function *debug_file_function_holding(struct debug_file *file, u64 address, u64 size)
{
	return find_function(file, NULL, address, size, false);
}

struct debug_function *debug_file_function_at(struct debug_file *file, u64 address, u64 size)
{
	return debug_file_function_named(file, NULL, address, size);
}

struct debug_function *debug_file_function(struct debug_file *file, const char *symbol, u64 address)
{
	const struct elf_symbol *found = debug_file_find(file, symbol, address);

	return found && found->is_function ?
		debug_file_function_named(file, symbol, found->address - file->bias, found->size) :
		NULL;
}

bool debug_file_function_around(struct debug_file *file, Dwarf_Addr address,
				struct debug_function *function)
{
	size_t cursor = SIZE_MAX, below;
	struct unit *unit = next_unit_at(file, address, &cursor);

	*function = (struct debug_function) { .file = file, .symbol = address };
	if (!unit)
		return false;
	set_unit(function, unit);
	below = count_below(unit->codes, unit->nr_codes, address + 1);
	function->has_die = below && unit->codes[below - 1].high > address;
	if (function->has_die)
		function->code = unit->codes[below - 1].die;
	return true;
}

const char *debug_file_lack(struct debug_file *file, u64 address)
{
	struct debug_function *function = debug_file_function_at(file, address, 1);
	size_t cursor = SIZE_MAX;
	struct unit *unit = next_unit_at(file, address, &cursor);

	if (!unit)
		return NULL;
	if (unit->lacks_split && package_problem(file->dwarf))
		return pool_printf("its DWARF is split, and %s", package_problem(file->dwarf));
	if (unit->lacks_split)
		return pool_printf("its DWARF is split, and %s is missing or from another build",
				   die_string(&unit->skeleton, DW_AT_dwo_name) ?:
				   die_string(&unit->skeleton, DW_AT_GNU_dwo_name) ?: "its .dwo");
	if (!function)
		return "the linker folded it into another function with the same code";
	if (dwarf_srclang(&unit->die) == DW_LANG_Mips_Assembler)
		return "it is written in assembler";
	if (!unit_has_types(&unit->die) && !debug_function_prototype(function))
		return "it was built with lines but no types (-g1 or -gline-tables-only)";
	return NULL;
}
