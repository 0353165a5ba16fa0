// SPDX-License-Identifier: GPL-2.0
/* Walks the DIEs of a unit or a file, and reads their attributes. */
#include <search.h>
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf/die.h"
#include "debuginfo/dwarf/package.h"

int compare_keys(const void *left, const void *right)
{
	return compare_u64(*(const u64 *)left, *(const u64 *)right);
}

int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

size_t lower_bound(const void *array, size_t count, size_t size, const void *key,
		   int (*compare)(const void *, const void *))
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (compare((const char *)array + middle * size, key) < 0)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

bool unit_is_cxx(Dwarf_Die *unit)
{
	enum { C_PLUS_PLUS_17 = 0x2a, C_PLUS_PLUS_20 = 0x2b };
	int language = dwarf_srclang(unit);

	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
	       language == C_PLUS_PLUS_17 || language == C_PLUS_PLUS_20;
}

bool unit_is_plain_c(Dwarf_Die *unit)
{
	enum { C17 = 0x2c };
	int language = dwarf_srclang(unit);

	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
	       language == DW_LANG_C11 || language == C17;
}

static int compare_pointers(const void *a, const void *b)
{
	return compare_u64((uintptr_t)a, (uintptr_t)b);
}

/* dwz moves what units share into partial ones, which many import. */
static bool is_new_import(struct walk *walk, Dwarf_Die *die, Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;

	return !walk->skips_imports &&
	       dwarf_formref_die(dwarf_attr(die, DW_AT_import, &attribute), unit) &&
	       dwarf_tag(unit) == DW_TAG_partial_unit &&
	       !tfind(unit->addr, &walk->imported, compare_pointers) &&
	       tsearch(unit->addr, &walk->imported, compare_pointers);
}

static bool enters(const struct walk *walk, int tag, bool has_classes)
{
	switch (tag) {
	case DW_TAG_namespace:
	case DW_TAG_module:
		return true;
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		return has_classes;
	case DW_TAG_subprogram:
	case DW_TAG_lexical_block:
	case DW_TAG_inlined_subroutine:
		return walk->enters_code;
	default:
		return false;
	}
}

static bool walk_children(struct walk *walk, Dwarf_Die *parent, bool has_classes)
{
	Dwarf_Die die, unit;
	bool ended = false;

	if (walk->depth == ARRAY_SIZE(walk->parents))
		return false;
	walk->parents[walk->depth++] = *parent;
	for_each_child(&die, parent) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_imported_unit)
			ended = is_new_import(walk, &die, &unit) &&
				walk_children(walk, &unit, has_classes);
		else
			ended = walk->visit(walk, &die) || (enters(walk, tag, has_classes) &&
							    walk_children(walk, &die, has_classes));
		if (ended)
			break;
	}
	walk->depth--;
	return ended;
}

static void keep_key(void *key)
{
}

static bool finish(struct walk *walk, bool ended)
{
	tdestroy(walk->imported, keep_key);
	walk->imported = NULL;
	return ended;
}

bool walk_unit(struct walk *walk, Dwarf_Die *unit)
{
	return finish(walk, walk_children(walk, unit, !unit_is_plain_c(unit)));
}

bool walk_file(struct walk *walk, Dwarf *dwarf)
{
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit;
	u8 kind;

	while (!dwarf_get_units(dwarf, cu, &cu, NULL, &kind, &unit, NULL)) {
		Dwarf_Die split = kind == DW_UT_skeleton ? split_unit_of(&unit) : unit;

		if (split.addr)
			unit = split;
		if (unit.addr && dwarf_tag(&unit) != DW_TAG_partial_unit &&
		    walk_children(walk, &unit, !unit_is_plain_c(&unit)))
			return finish(walk, true);
	}
	return finish(walk, false);
}

Dwarf_Die die_origin(Dwarf_Die *die)
{
	Dwarf_Die origin = *die, next;
	Dwarf_Attribute attribute;

	for (int depth = 0; depth < TYPE_MAX_DEPTH; depth++) {
		if (!dwarf_formref_die(dwarf_attr(&origin, DW_AT_abstract_origin, &attribute),
				       &next))
			break;
		origin = next;
	}
	return origin;
}

bool die_is_named(Dwarf_Die *die, const char *name)
{
	const char *own = dwarf_diename(die);

	return own && !strcmp(own, name);
}

bool die_flag(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	bool flag;

	return !dwarf_formflag(dwarf_attr(die, attribute, &found), &flag) && flag;
}

u64 die_number(Dwarf_Die *die, unsigned int attribute, u64 otherwise)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) ?
		otherwise : number;
}

bool die_follow(Dwarf_Die *die, unsigned int name, Dwarf_Die *target)
{
	Dwarf_Attribute attribute;

	if (!dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), target))
		return false;
	return !dwarf_attr(target, DW_AT_signature, &attribute) ||
	       dwarf_formref_die(&attribute, target);
}

bool die_find_child(Dwarf_Die *parent, int tag, Dwarf_Die *child)
{
	for_each_child(child, parent)
		if (dwarf_tag(child) == tag)
			return true;
	return false;
}

bool op_is_register(const Dwarf_Op *op, u64 *dwarf)
{
	if (op->atom != DW_OP_regx && (op->atom < DW_OP_reg0 || op->atom > DW_OP_reg31))
		return false;
	*dwarf = op->atom == DW_OP_regx ? op->number : (u64)op->atom - DW_OP_reg0;
	return true;
}

bool die_location_attribute(Dwarf_Die *die, unsigned int name, Dwarf_Attribute *attribute)
{
	if (!dwarf_attr_integrate(die, name, attribute))
		return false;
	/* Go still writes blocks, which libdw refuses; a short one has the same bytes. */
	if (attribute->form == DW_FORM_block1 && attribute->valp[0] < 0x80)
		attribute->form = DW_FORM_exprloc;
	return true;
}

size_t die_expression(Dwarf_Die *die, unsigned int name, Dwarf_Op **ops)
{
	Dwarf_Attribute found;
	size_t count;

	return dwarf_attr(die, name, &found) && !dwarf_getlocation(&found, ops, &count) ? count : 0;
}

Dwarf_Die die_unit(Dwarf_Die *die)
{
	Dwarf_Die unit = *die;

	dwarf_diecu(die, &unit, NULL, NULL);
	return unit;
}

Dwarf_Die die_source_unit(Dwarf_Die *die)
{
	Dwarf_Die origin = die_origin(die), unit = die_unit(&origin);

	return dwarf_tag(&unit) == DW_TAG_partial_unit ? die_unit(die) : unit;
}

const char *die_string(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;

	return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

const char *die_linkage_name(Dwarf_Die *die)
{
	return die_string(die, DW_AT_linkage_name) ?: die_string(die, DW_AT_MIPS_linkage_name);
}

/* dwarf_decl_file() takes 0 for "none", but in DWARF 5 it is the file compiled. */
const char *die_file(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	Dwarf_Files *files;
	Dwarf_Half version;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &index) ||
	    !dwarf_cu_die(found.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (!index && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}

/* "read_write.c" and "fs/read_write.c" both name "/build/fs/read_write.c". */
bool path_ends_with(const char *path, const char *end)
{
	size_t length, wanted;

	if (!path)
		return false;
	length = strlen(path);
	while (!strncmp(end, "./", 2))
		end += 2;
	wanted = strlen(end);
	return length >= wanted && !strcmp(path + length - wanted, end) &&
	       (length == wanted || path[length - wanted - 1] == '/');
}

/* GCC declares __in_chrg and __vtt_parm also for the constructors and destructors without them. */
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

static bool has_type(struct walk *walk, Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_type);
}

bool unit_has_types(Dwarf_Die *unit)
{
	struct walk walk = { .visit = has_type, .enters_code = true };

	return walk_unit(&walk, unit);
}
