// SPDX-License-Identifier: GPL-2.0
/* Names within namespaces and classes, and the search for a type by its name. */
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf/file.h"

/* DWARF has no link from a DIE to its parent, so each unit gets a table of them. */
struct unit_scopes {
	u64 unit;
	struct nested {
		u64 key;
		Dwarf_Die parent;
	} *items;
	size_t count;
};

static bool add_nested(struct walk *walk, Dwarf_Die *die)
{
	struct unit_scopes *scopes = walk->context;

	if (walk->depth > 1)
		*pool_append(scopes->items, scopes->count) = (struct nested) {
			(uintptr_t)die->addr, walk->parents[walk->depth - 1]
		};
	return false;
}

static const struct unit_scopes *scopes_of(struct debug_file *file, Dwarf_Die *unit)
{
	struct walk walk = { .visit = add_nested, .skips_imports = true };
	struct unit_scopes *scopes = map_find(&file->scopes, (uintptr_t)unit->addr);

	if (scopes)
		return scopes;
	scopes = pool_new(struct unit_scopes);
	scopes->unit = (uintptr_t)unit->addr;
	walk.context = scopes;
	walk_unit(&walk, unit);
	map_put(&file->scopes, scopes);
	return scopes;
}

/* A definition may stand outside the class or namespace that has its declaration. */
static bool find_parent(struct debug_file *file, Dwarf_Die *die, Dwarf_Die *parent)
{
	Dwarf_Die declared = die_origin(die), unit;
	const struct unit_scopes *scopes;
	Dwarf_Attribute attribute;
	size_t index;

	dwarf_formref_die(dwarf_attr(&declared, DW_AT_specification, &attribute), &declared);
	unit = die_unit(&declared);
	if (unit_is_plain_c(&unit))
		return false;
	scopes = scopes_of(file, &unit);
	index = count_below(scopes->items, scopes->count, (uintptr_t)declared.addr);
	if (index == scopes->count || scopes->items[index].key != (uintptr_t)declared.addr)
		return false;
	*parent = scopes->items[index].parent;
	return true;
}

const char *die_qualified_name(struct debug_file *file, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);
	Dwarf_Die scope = *die;

	for (int i = 0; name && i < TYPE_MAX_DEPTH && find_parent(file, &scope, &scope); i++)
		if (dwarf_diename(&scope) && !die_flag(&scope, DW_AT_export_symbols))
			name = pool_printf("%s::%s", dwarf_diename(&scope), name);
	return name;
}

const char *die_scope_name(struct debug_file *file, Dwarf_Die *die)
{
	Dwarf_Die scope;

	return find_parent(file, die, &scope) ? dwarf_diename(&scope) : NULL;
}

const char *name_last_part(const char *name)
{
	const char *last = name;
	int depth = 0;

	for (const char *at = name; *at; at++) {
		depth += (*at == '<') - (*at == '>');
		if (!depth && at[0] == ':' && at[1] == ':')
			last = at + 2;
	}
	return last;
}

bool name_fits(const char *qualified, const char *wanted)
{
	size_t length = strlen(qualified), tail = strlen(wanted);

	if (!strncmp(wanted, "::", 2))
		return !strcmp(qualified, wanted + 2);
	return length >= tail && !strcmp(qualified + length - tail, wanted) &&
	       (length == tail || qualified[length - tail - 1] == ':');
}

struct type_search {
	struct debug_file *file;
	enum type_kind kind;
	const char *name, *last_part;
	/* The types that have this very name, and those in a scope that the name leaves out. */
	struct dies exact, inner;
};

static bool is_of_kind(int tag, enum type_kind kind, Dwarf_Die *unit)
{
	enum type_kind own;

	switch (tag) {
	case DW_TAG_typedef:
	case DW_TAG_base_type:
		return kind == TYPE_TYPEDEF;
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
		own = TYPE_STRUCT;
		break;
	case DW_TAG_union_type:
		own = TYPE_UNION;
		break;
	case DW_TAG_enumeration_type:
		own = TYPE_ENUM;
		break;
	default:
		return false;
	}
	/* Outside C, a struct, union or enum can be named without its keyword. */
	return kind == own || (kind == TYPE_TYPEDEF && !unit_is_plain_c(unit));
}

static bool has_same(Dwarf_Die *a, Dwarf_Die *b, unsigned int attribute)
{
	return die_number(a, attribute, 0) == die_number(b, attribute, 0);
}

/* Thousands of files include the same header, so repeats of the first type are left out. */
static void add_type(struct dies *found, Dwarf_Die *die)
{
	if (!found->count || !has_same(die, found->items, DW_AT_decl_line) ||
	    !has_same(die, found->items, DW_AT_byte_size))
		*pool_append(found->items, found->count) = *die;
}

static bool offer_type(struct walk *walk, Dwarf_Die *die)
{
	struct type_search *search = walk->context;
	const char *qualified = search->last_part;

	if (!is_of_kind(dwarf_tag(die), search->kind, walk->parents) ||
	    !die_is_named(die, search->last_part) || die_flag(die, DW_AT_declaration))
		return false;
	if (dwarf_tag(&walk->parents[walk->depth - 1]) != DW_TAG_compile_unit ||
	    dwarf_hasattr(die, DW_AT_specification))
		qualified = die_qualified_name(search->file, die);
	if (name_fits(qualified, search->name))
		add_type(strcmp(qualified, search->name) ? &search->inner : &search->exact, die);
	return false;
}

struct dies find_type_dies(struct debug_file *file, Dwarf_Die *unit, enum type_kind kind,
			   const char *name)
{
	struct type_search search = { file, kind, name, name_last_part(name), {}, {} };
	struct walk walk = { .visit = offer_type, .context = &search };

	if (unit)
		walk_unit(&walk, unit);
	else
		walk_file(&walk, file->dwarf);
	return search.exact.count ? search.exact : search.inner;
}
