// SPDX-License-Identifier: GPL-2.0
/*
 * GCC puts a marker where an inlined copy begins, and duplicates it along with the code, as when
 * it unrolls a loop. DW_AT_entry_pc has room for only one of them. But each is also a statement in
 * the line table, at the line and column of the function's name.
 */
#include "base/pool.h"
#include "debuginfo/dwarf/copy.h"

struct position {
	const char *file;
	u64 line, column;
};

/* An inlined copy in the host, of any function. */
struct sibling {
	Dwarf_Die die;
	struct position name;
	const struct inlined_copy *wanted;	/* or NULL */
	const struct row *marker;		/* the one at its DW_AT_entry_pc, or NULL */
	bool is_done;
};

struct siblings {
	struct sibling **items;
	size_t count;
};

struct marker_search {
	struct debug_function *host;
	const struct inlined_copy *copies;
	size_t nr_copies;
	struct siblings all;
	struct copy_entries found;
};

static struct position position_of(Dwarf_Die *die)
{
	return (struct position) {
		die_file(die, DW_AT_decl_file), die_number(die, DW_AT_decl_line, 0),
		die_number(die, DW_AT_decl_column, 0)
	};
}

static struct position position_of_row(const struct row *row)
{
	return row ? (struct position) { row->file, row->line, (u64)row->column } :
		     (struct position) {};
}

static bool is_same_position(struct position a, struct position b)
{
	return a.line == b.line && a.column == b.column && is_same_file(a.file, b.file);
}

static bool is_statement_at(const struct row *row, struct position position)
{
	return row && row->is_statement && is_same_position(position_of_row(row), position);
}

/* The statement before or after it, as @direction is -1 or 1; or NULL. */
static const struct row *neighbour(const struct debug_function *host, const struct row *row,
				   int direction)
{
	const struct row *last = direction < 0 ? host->rows : host->rows + host->nr_rows - 1;

	while (row != last) {
		row += direction;
		if (row->is_statement)
			return row;
	}
	return NULL;
}

static int compare_dies(const void *left, const void *right)
{
	return compare_u64((uintptr_t)inlined_copy_die(left).addr,
			   (uintptr_t)((const Dwarf_Die *)right)->addr);
}

static bool add_sibling(struct walk *walk, Dwarf_Die *die)
{
	struct marker_search *search = walk->context;
	struct sibling *sibling;
	size_t i;

	if (dwarf_tag(die) != DW_TAG_inlined_subroutine)
		return false;
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers. */
	sibling = *pool_append(search->all.items, search->all.count) = pool_new(struct sibling);
	sibling->die = *die;
	sibling->name = position_of(die);
	i = lower_bound(search->copies, search->nr_copies, sizeof(*search->copies), die,
			compare_dies);
	if (i < search->nr_copies && !compare_dies(&search->copies[i], die))
		sibling->wanted = &search->copies[i];
	return false;
}

static bool is_main_marker(struct sibling *sibling, const struct row *row)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr address;

	return !dwarf_formaddr(dwarf_attr(&sibling->die, DW_AT_entry_pc, &attribute), &address) &&
	       address == row->address &&
	       die_number(&sibling->die, DW_AT_GNU_entry_view, UINT64_MAX) == row->view;
}

static void add_entry(struct marker_search *search, const struct inlined_copy *copy,
		      const struct row *row, bool has_values, enum copy_doubt doubt)
{
	*pool_append(search->found.items, search->found.count) = (struct copy_entry) {
		.copy = copy, .address = row->address, .view = row->view, .is_marked = true,
		.has_values = has_values, .doubt = doubt,
	};
}

/* Both come after the statement that has the call. */
static bool follows_same_call(const struct debug_function *host, const struct sibling *sibling,
			      const struct row *row)
{
	return sibling->marker &&
	       is_same_position(position_of_row(neighbour(host, row, -1)),
				position_of_row(neighbour(host, sibling->marker, -1)));
}

/* A marker begins one of its copy's ranges, if only an empty one, unless it is already in one. */
static unsigned int claim(const struct debug_function *host, struct sibling *sibling,
			  const struct row *row)
{
	enum { TOUCHES = 2, BEGINS = 3, SAME_CALL = 2 };
	unsigned int strength = 0;
	Dwarf_Addr low, high;

	for_each_range(&low, &high, &sibling->die)
		if (low <= row->address && row->address <= high && strength != BEGINS)
			strength = low == row->address ? BEGINS : TOUCHES;
	return strength && follows_same_call(host, sibling, row) ? strength + SAME_CALL : strength;
}

/* Finds whose marker a duplicate is. If that is open, it is an entry with no values. */
static void add_duplicate(struct marker_search *search, struct siblings group,
			  const struct row *row, bool is_macro)
{
	const struct inlined_copy *wanted = NULL;
	size_t nr_best = 0, nr_wanted = 0;
	unsigned int best = 0;

	for (size_t i = 0; i < group.count; i++) {
		struct sibling *sibling = group.items[i];
		unsigned int strength = claim(search->host, sibling, row);

		if (strength < best || (is_macro && !follows_same_call(search->host, sibling, row)))
			continue;
		if (strength > best)
			nr_best = nr_wanted = 0;
		best = strength;
		nr_best++;
		nr_wanted += !!sibling->wanted;
		wanted = sibling->wanted ?: wanted;
	}
	/* A recursive function has such a row at its own start. */
	if (!best && (is_macro || is_statement_at(row, position_of(&search->host->code))))
		return;
	if (nr_wanted)
		add_entry(search, wanted, row, best && nr_best == 1,
			  nr_wanted == nr_best ? COPY_IS_EXACT : COPY_IS_SHARED);
}

/* The copies of a group share a position: they are of one function, or of one template. */
static void add_group(struct marker_search *search, struct siblings group)
{
	struct position name = group.items[0]->name;
	struct debug_function *host = search->host;
	const struct row **others = NULL;
	bool is_macro = false, has_marker = false;
	size_t nr_others = 0;

	for_each_row(row, host) {
		size_t i = 0;

		if (!is_statement_at(row, name) || row == host->rows)
			continue;
		while (i < group.count && !is_main_marker(group.items[i], row))
			i++;
		if (i == group.count) {
			/* NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers. */
			*pool_append(others, nr_others) = row;
			continue;
		}
		group.items[i]->marker = row;
		has_marker = true;
		/* If a macro defines the function, all its statements have that position. */
		is_macro |= is_statement_at(neighbour(host, row, 1), name);
		if (group.items[i]->wanted)
			add_entry(search, group.items[i]->wanted, row, true, COPY_IS_EXACT);
	}
	for (size_t i = 0; has_marker && i < nr_others; i++)
		if (!is_macro || !is_statement_at(neighbour(host, others[i], -1), name))
			add_duplicate(search, group, others[i], is_macro);
}

struct copy_entries function_find_markers(struct debug_function *host,
					  const struct inlined_copy *copies, size_t count)
{
	struct marker_search search = { .host = host, .copies = copies, .nr_copies = count };
	struct walk walk = {
		.visit = add_sibling, .context = &search, .enters_code = true, .skips_imports = true
	};

	walk_unit(&walk, &host->code);
	for (size_t i = 0; i < search.all.count; i++) {
		const struct sibling *first = search.all.items[i];
		struct siblings group = {};

		if (!first->wanted || first->is_done)
			continue;
		for (size_t j = 0; j < search.all.count; j++) {
			struct sibling *other = search.all.items[j];

			if (!is_same_position(first->name, other->name))
				continue;
			other->is_done = true;
			/* NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers. */
			*pool_append(group.items, group.count) = other;
		}
		if (group.count)
			add_group(&search, group);
	}
	return search.found;
}
