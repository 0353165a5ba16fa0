// SPDX-License-Identifier: GPL-2.0
/* Finds where inlined copies are entered, and checks that against the host's instructions. */
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "code/region.h"
#include "debuginfo/dwarf/copy.h"

#define MAX_FUNCTION_PARTS 64

struct entry_search {
	struct debug_function *host;
	struct graph graph;
	bool has_graph;
	bool is_optimized, should_have_markers;
	struct copy_entries found;
};

static int compare_parts(const void *left, const void *right)
{
	return compare_u64(((const struct code *)left)->address,
			   ((const struct code *)right)->address);
}

static size_t read_parts(struct debug_function *host, struct code **parts)
{
	const struct code *body = function_code(host);
	Dwarf_Addr low, high;
	size_t count = 0;

	if (!body)
		return 0;
	*pool_append(*parts, count) = *body;
	for_each_range(&low, &high, &host->code) {
		u8 *bytes;

		if (low - body->address < body->size || high - low > LARGEST_FUNCTION ||
		    count == MAX_FUNCTION_PARTS)
			continue;
		bytes = pool_alloc(high - low);
		if (debug_file_read_code(host->file, low, bytes, high - low))
			*pool_append(*parts, count) = (struct code) {
				body->arch, bytes, low, high - low, low
			};
	}
	qsort(*parts, count, sizeof(**parts), compare_parts);
	return count;
}

#define for_each_vertex_in(each, graph, low, high) \
	for (struct vertex *(each) = graph_from(graph, low); \
	     (each) < (graph)->vertices + (graph)->count && (each)->address < (high); (each)++)

/* Whether a statement of the row's own line begins at its address. */
static bool begins_statement(const struct debug_function *host, const struct row *row)
{
	for (const struct row *other = row; other->address == row->address; other--) {
		if (other->is_statement && other->line == row->line && other->file == row->file)
			return true;
		if (other == host->rows)
			break;
	}
	return false;
}

/* A row holds until the next one, or at the end of a part until the function's next part. */
static void apply_row(struct graph *graph, const struct debug_function *host, const struct row *row)
{
	bool is_last = row + 1 == host->rows + host->nr_rows || row[1].address < row->address;
	/* The rows of one file share its name. */
	u64 position = (uintptr_t)row->file << 40 ^ row->line << 16 ^ (u16)row->column;

	for_each_vertex_in(vertex, graph, row->address, is_last ? UINT64_MAX : row[1].address) {
		if (is_last && vertex->position)
			break;
		vertex->position = row->line ? position : 0;
		vertex->begins_statement = vertex->address == row->address &&
					   begins_statement(host, row);
	}
}

/* Two copies of one function have the same lines, and must not pass for a duplicate. */
static bool mix_in_copy(struct walk *walk, Dwarf_Die *die)
{
	struct graph *graph = walk->context;
	Dwarf_Addr low, high;

	if (dwarf_tag(die) != DW_TAG_inlined_subroutine)
		return false;
	for_each_range(&low, &high, die)
		for_each_vertex_in(vertex, graph, low, high)
			if (vertex->position)
				vertex->position += dwarf_dieoffset(die) * 0x9e3779b97f4a7c15;
	return false;
}

static void set_positions(struct graph *graph, struct debug_function *host)
{
	struct walk walk = {
		.visit = mix_in_copy, .context = graph, .enters_code = true, .skips_imports = true
	};

	for_each_vertex(vertex, graph)
		vertex->position = !host->nr_rows;
	for_each_row(row, host)
		apply_row(graph, host, row);
	walk_unit(&walk, &host->code);
}

static bool build_graph(struct graph *graph, struct debug_function *host)
{
	struct graph_source source = {
		.entry = host->entry, .is_relocatable = host->file->relocatable
	};
	struct code *parts = NULL;

	source.nr_parts = read_parts(host, &parts);
	source.parts = parts;
	for_each_row(row, host)
		*pool_append(source.starts.items, source.starts.count) = row->address;
	if (source.starts.count)
		qsort(source.starts.items, source.starts.count, sizeof(u64), compare_keys);
	if (!graph_build(graph, &source))
		return false;
	set_positions(graph, host);
	return true;
}

static void set_region(struct graph *graph, const struct inlined_copy *copy, bool is_in)
{
	Dwarf_Die die = inlined_copy_die(copy);
	Dwarf_Addr low, high;

	for_each_range(&low, &high, &die)
		for_each_vertex_in(vertex, graph, low, high)
			vertex->is_in_region = is_in;
}

static struct vertex *vertex_of(const struct entry_search *search, const struct copy_entry *entry)
{
	return search->has_graph ?
	       graph_at(&search->graph, function_after_entry(search->host, entry->address)) : NULL;
}

/* The kernel's faults are fixed up elsewhere, and a breakpoint after a load-exclusive hangs. */
static struct vertex *find_spare(const struct entry_search *search, struct vertex *vertex)
{
	const struct debug_file *file = search->host->file;
	bool may_go_on = file->mapping.is_program && file->arch->decoder->has_variable_length;

	return graph_twin_before(&search->graph, vertex) ?:
	       may_go_on ? graph_twin_after(vertex) : NULL;
}

static void add_entry(struct entry_search *search, struct copy_entry entry)
{
	struct vertex *vertex = vertex_of(search, &entry);
	struct vertex *spare = vertex ? find_spare(search, vertex) : NULL;
	struct debug_function *host = search->host;

	entry.offset = function_after_entry(host, entry.address) - host->symbol;
	entry.spare_offset = spare ? spare->address - host->symbol : entry.offset;
	if (vertex && vertex->is_repeated && host->file->mapping.is_program) {
		entry.offset = entry.spare_offset;
		entry.has_values = false;
		entry.doubt = spare ? entry.doubt : COPY_LOOPS;
	}
	/* Without the code, the line table is the witness that an instruction begins there. */
	entry.is_instruction = search->has_graph ? !!vertex :
			       debug_function_has_row(host, entry.address - host->symbol);
	if (!search->has_graph && !host->file->arch->is_foreign)
		entry.doubt = COPY_IS_UNCHECKED;
	*pool_append(search->found.items, search->found.count) = entry;
}

/* Another copy of that function counts too, since the two may have been given the same tail. */
static void flag_entries(struct entry_search *search, struct copy_entries marked,
			 const struct inlined_copy *copy, bool is_entry)
{
	for (size_t i = 0; i < marked.count; i++) {
		struct vertex *vertex = strcmp(marked.items[i].copy->name, copy->name) ? NULL :
					vertex_of(search, &marked.items[i]);

		if (vertex)
			vertex->is_region_entry = is_entry;
	}
}

/* @own are the entries of one copy, among @marked. */
static void check_marked(struct entry_search *search, struct copy_entries marked,
			 struct copy_entries own)
{
	const struct inlined_copy *copy = own.items->copy;
	struct graph *graph = &search->graph;
	bool lacks_marker;

	set_region(graph, copy, true);
	flag_entries(search, marked, copy, true);
	lacks_marker = region_is_bypassed(graph);
	flag_entries(search, marked, copy, false);
	for (struct copy_entry *entry = own.items; entry < own.items + own.count; entry++) {
		struct vertex *vertex = vertex_of(search, entry);

		if (vertex && !entry->doubt)
			entry->doubt = lacks_marker ? COPY_IS_SCATTERED :
						      region_check_entry(graph, vertex);
	}
	set_region(graph, copy, false);
}

/* What DWARF itself gives as the entry, which need not be the lowest address. */
static bool find_stated_entry(struct debug_file *file, Dwarf_Die *die, Dwarf_Addr *entry)
{
	Dwarf_Addr base, low = 0, high;
	Dwarf_Attribute attribute;
	Dwarf_Word distance = 0;
	bool has_range = dwarf_ranges(die, 0, &base, &low, &high) > 0;

	if (dwarf_attr(die, DW_AT_entry_pc, &attribute) && !dwarf_formaddr(&attribute, entry))
		return !is_discarded(file, *entry);
	if (dwarf_attr(die, DW_AT_entry_pc, &attribute) && dwarf_formudata(&attribute, &distance))
		return false;
	*entry = low + distance;
	return has_range && !is_discarded(file, low);
}

static void add_unmarked(struct entry_search *search, const struct inlined_copy *copy)
{
	struct copy_entry entry = { .copy = copy, .view = LAST_VIEW, .has_values = true };
	Dwarf_Die die = inlined_copy_die(copy);
	struct region_entries inferred = {};
	Dwarf_Addr stated;

	if (!find_stated_entry(search->host->file, &die, &stated))
		return;
	entry.address = stated;
	/* Its marker is not in the line table, so any duplicates cannot be found. */
	if (dwarf_hasattr(&die, DW_AT_GNU_entry_view)) {
		entry.view = (u32)die_number(&die, DW_AT_GNU_entry_view, 0);
		entry.is_marked = true;
		entry.doubt = COPY_IS_UNCHECKED;
		add_entry(search, entry);
		return;
	}
	if (search->has_graph) {
		set_region(&search->graph, copy, true);
		inferred = region_find_entries(&search->graph, search->is_optimized);
		set_region(&search->graph, copy, false);
	}
	/* GCC drops a marker when it merges the copy's block with another. */
	entry.doubt = inferred.doubt;
	if (!entry.doubt &&
	    (search->should_have_markers || (search->has_graph && !inferred.nr_first)))
		entry.doubt = COPY_IS_SCATTERED;
	if (!inferred.nr_first)
		add_entry(search, entry);
	for (size_t i = 0; i < inferred.addresses.count; i++) {
		entry.address = inferred.addresses.items[i];
		/* A duplicate may begin while DWARF still gives the values of the call before. */
		entry.has_values = i < inferred.nr_first;
		add_entry(search, entry);
	}
}

static int compare_by_copy(const void *left, const void *right)
{
	const struct copy_entry *a = left, *b = right;

	return (a->copy > b->copy) - (a->copy < b->copy);
}

static int compare_by_address(const void *left, const void *right)
{
	const struct copy_entry *a = left, *b = right;

	return compare_u64(a->address, b->address) ?: compare_u64(a->view, b->view) ?:
	       compare_by_copy(a, b);
}

/* Several units describe a function that they had in common, and the linker kept one's code. */
static size_t keep_own(struct debug_function *host, const struct inlined_copy **copies,
		       size_t count)
{
	struct inlined_copy *kept = NULL;
	size_t nr_kept = 0;

	for (size_t i = 0; i < count; i++)
		if (inlined_copy_host_die(&(*copies)[i]).addr == host->code.addr)
			*pool_append(kept, nr_kept) = (*copies)[i];
	*copies = kept;
	return nr_kept;
}

struct copy_entries debug_function_copy_entries(struct debug_function *host,
						const struct inlined_copy *copies, size_t count)
{
	struct entry_search search = { .host = host };
	struct copy_entries marked = {};
	size_t next = 0;

	count = keep_own(host, &copies, count);
	if (!count)
		return search.found;
	search.has_graph = build_graph(&search.graph, host);
	search.is_optimized = function_is_optimized(host);
	search.should_have_markers = function_has_views(host);
	if (!function_is_by_llvm(host))
		marked = function_find_markers(host, copies, count);
	if (marked.count)
		qsort(marked.items, marked.count, sizeof(*marked.items), compare_by_copy);
	for (const struct inlined_copy *copy = copies; copy < copies + count; copy++) {
		size_t first = next;

		while (next < marked.count && marked.items[next].copy == copy)
			next++;
		if (first == next)
			add_unmarked(&search, copy);
		else if (search.has_graph)
			check_marked(&search, marked,
				     (struct copy_entries) { marked.items + first, next - first });
		while (first < next)
			add_entry(&search, marked.items[first++]);
	}
	graph_free(&search.graph);
	if (search.found.count)
		qsort(search.found.items, search.found.count, sizeof(*search.found.items),
		      compare_by_address);
	return search.found;
}
