// SPDX-License-Identifier: GPL-2.0
/* Finds the global variable that a name means in a function. */
#include <search.h>
#include <string.h>

#include "base/pool.h"
#include "debuginfo/dwarf/location.h"

/* The variables that have one unqualified name. */
struct candidates {
	const char *name;
	bool wants_one_external, wants_declarations;
	Dwarf_Die *dies;
	size_t count;
};

struct choice {
	struct debug_file *file;
	const char *name;
	const char *user;	/* the qualified name of the function, or "" */
	void *unit;		/* of the function's source, or NULL */

	Dwarf_Die die;
	const char *qualified;
	size_t rank;
	bool is_ambiguous;
};

static bool is_external(Dwarf_Die *die)
{
	return dwarf_hasattr_integrate(die, DW_AT_external);
}

static bool add_candidate(struct walk *walk, Dwarf_Die *die)
{
	struct candidates *all = walk->context;
	int tag = dwarf_tag(die);

	/* A constant of a class or a namespace may have no more than its declaration. */
	if ((tag != DW_TAG_variable && tag != DW_TAG_member) || !die_is_named(die, all->name) ||
	    ((tag == DW_TAG_member ||
	      (die_flag(die, DW_AT_declaration) && !all->wants_declarations)) &&
	     !dwarf_hasattr(die, DW_AT_const_value)))
		return false;
	*pool_append(all->dies, all->count) = *die;
	return all->wants_one_external && is_external(die) && dwarf_hasattr(die, DW_AT_location);
}

static const struct candidates *candidates_in_file(struct debug_file *file, const char *name)
{
	struct candidates wanted = { .name = name }, *all;
	struct candidates **known = tfind(&wanted, &file->globals, compare_names);
	struct walk walk = { .visit = add_candidate };

	if (known)
		return *known;
	walk.context = all = pool_new(struct candidates);
	all->name = pool_strdup(name);
	all->wants_one_external = !file->mapping.is_program;
	/* Spares a misspelt name the long search through a kernel. */
	if (file->mapping.is_program || debug_file_has_symbol(file, name))
		walk_file(&walk, file->dwarf);
	tsearch(all, &file->globals, compare_names);
	return all;
}

/* The innermost scope around the function counts most, then its own file, then having a value. */
static size_t rank_of(const struct choice *choice, Dwarf_Die *die, const char *qualified)
{
	bool is_own = die_source_unit(die).addr == choice->unit;
	size_t scope, nearness = 1;

	if (!name_fits(qualified, choice->name) || (!is_own && !is_external(die)))
		return 0;
	scope = choice->name[0] == ':' ? 0 : strlen(qualified) - strlen(choice->name);
	if (!strncmp(qualified, choice->user, scope))
		nearness += 1 + scope;
	return 8 * nearness + (is_own && !is_external(die) ? 4 : 0) +
	       (dwarf_hasattr(die, DW_AT_location) ? 2 : 0) + dwarf_hasattr(die, DW_AT_const_value);
}

static void choose(struct choice *choice, const struct candidates *all)
{
	for (size_t i = 0; i < all->count; i++) {
		const char *qualified = die_qualified_name(choice->file, &all->dies[i]);
		size_t rank = rank_of(choice, &all->dies[i], qualified);

		if (!rank)
			continue;
		if (rank / 8 > choice->rank / 8)
			choice->is_ambiguous = false;
		else if (rank / 8 == choice->rank / 8 && strcmp(qualified, choice->qualified) != 0)
			choice->is_ambiguous = true;
		if (rank <= choice->rank)
			continue;
		choice->rank = rank;
		choice->die = all->dies[i];
		choice->qualified = qualified;
	}
}

static bool find_thread_local(struct debug_file *file, const struct thread_local_clues *clues,
			      struct piece *address)
{
	return file->mapping.find_thread_local &&
	       file->mapping.find_thread_local(file->mapping.context, clues, address);
}

/* On arm64, compilers give a thread-local variable no location, so its symbol has to. */
static void locate_by_symbol(struct debug_file *file, Dwarf_Die *die, struct variable *global)
{
	Dwarf_Die unit = die_source_unit(die);
	Dwarf_Attribute attribute;
	struct thread_local_clues clues = {
		.name = dwarf_diename(die),
		.symbol = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name,
								&attribute)) ?: dwarf_diename(die),
		.unit = is_external(die) ? NULL : dwarf_diename(&unit) ?: "",
	};
	struct candidates namesakes = { .name = clues.name };
	struct walk walk = { .visit = add_candidate, .context = &namesakes };
	struct piece address;

	/* A static one's symbol is known only by its file and the last part of its name. */
	if (clues.unit)
		walk_unit(&walk, &unit);
	if (namesakes.count > 1 || !find_thread_local(file, &clues, &address))
		return;
	address.size = type_size(global->type);
	address.in_memory = !address.absence;
	global->location = (struct location) { .nr_pieces = 1, .pieces = { address } };
}

/* Another file's thread-local variable is only declared here. */
static void choose_declaration(struct choice *choice)
{
	struct thread_local_clues clues = { .name = choice->name, .symbol = choice->name };
	struct candidates all = { .name = choice->name, .wants_declarations = true };
	struct walk walk = { .visit = add_candidate, .context = &all };
	struct piece ignored;

	if (!find_thread_local(choice->file, &clues, &ignored))
		return;
	walk_file(&walk, choice->file->dwarf);
	choose(choice, &all);
}

bool debug_file_global(struct debug_file *file, struct debug_function *function, const char *name,
		       struct variable *global)
{
	struct choice choice = { .file = file, .name = name, .user = "", .qualified = "" };
	struct candidates own = { .name = name_last_part(name) };
	struct walk walk = { .visit = add_candidate, .context = &own };

	if (function && function->file == file) {
		choice.unit = function_source_unit(function).addr;
		if (function->has_die)
			choice.user = die_qualified_name(file, &function->code) ?: "";
		walk_unit(&walk, &function->unit);
		choose(&choice, &own);
	}
	if (!choice.rank || !unit_is_plain_c(&function->unit) ||
	    choice.unit != function->unit.addr)
		choose(&choice, candidates_in_file(file, own.name));
	if (!choice.rank)
		choose_declaration(&choice);
	if (!choice.rank || choice.is_ambiguous)
		return false;
	*global = (struct variable) { .name = name, .type = die_type(file, &choice.die) };
	die_locate_global(file, &choice.die, global);
	if (global->location.pieces->absence == ABSENT_OPTIMIZED_OUT &&
	    !dwarf_hasattr(&choice.die, DW_AT_location))
		locate_by_symbol(file, &choice.die, global);
	return true;
}
