// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "kernel/core_table.h"
#include "kernel/kernel.h"
#include "kernel/module_tables.h"
#include "kernel/modules.h"
#include "kernel/name_index.h"

/* Spelling out all names costs about as much as this many selections. */
#define MAX_SELECTIONS 8
/* Sorting them costs about as much as this many walks through all. */
#define MAX_WALKS 64
/* Functions have symbols between them, such as those of their padding. */
#define SYMBOLS_PER_FUNCTION 8

struct symbol_source {
	struct symbols all;		/* empty until it is needed, if there is a table */
	const struct core_table *table;
	struct symbols boundaries, of_modules;
	unsigned int nr_selections, nr_walks;
	const struct name_index *index;
};

/* Also false where the listing hides addresses: they are then not to be had here either. */
static bool begins_as_listed(const struct core_table *table)
{
	struct symbols listed = {}, own = {};
	size_t nr_lines = symbols_read_first(&listed);
	bool is_same;

	core_table_list(table, 0, nr_lines, &own);
	is_same = listed.count && own.count == listed.count;
	for (size_t i = 0; is_same && i < listed.count; i++)
		is_same = listed.all[i].address == own.all[i].address &&
			  listed.all[i].kind == own.all[i].kind &&
			  !strcmp(listed.all[i].name, own.all[i].name);
	symbols_free(&listed);
	symbols_free(&own);
	return is_same;
}

static bool read_tables(struct kernel *kernel, const struct kcore *kcore,
			struct symbol_source *source)
{
	source->table = object_btf(&kernel->core) ? core_table_read(kcore) : NULL;
	if (!source->table || !begins_as_listed(source->table))
		return false;
	core_table_select(source->table, boundary_names, NR_BOUNDARIES, &source->boundaries);
	/* The first lines may all be per-CPU offsets, which are stored another way. */
	return source->boundaries.text.start &&
	       source->boundaries.text.start == kcore_symbol(kcore, "_stext") &&
	       module_tables_read(kcore, kernel->core.btf, &source->of_modules) &&
	       modules_fingerprint() == kernel->modules_fingerprint;
}

bool kernel_read_symbols(struct kernel *kernel, struct error *error)
{
	struct symbol_source *source = pool_new(struct symbol_source);
	struct kcore kcore;

	kernel->symbol_source = source;
	if (!kcore_open(&kcore, "/proc/kcore") || !read_tables(kernel, &kcore, source))
		source->table = NULL;
	kcore_close(&kcore);
	return source->table || symbols_read(&source->all, error);
}

static void add_modules(const struct symbol_source *source, const char *prefix,
			struct symbols *symbols)
{
	size_t length = strlen(prefix);

	for_each_symbol(symbol, &source->of_modules)
		if (!strncmp(symbol->name, prefix, length))
			symbols_add(symbols, symbol->address, symbol->kind, symbol->name,
				    symbol->module);
}

const struct symbols *kernel_symbols(const struct kernel *kernel)
{
	struct symbol_source *source = kernel->symbol_source;
	static const struct symbols none;

	if (!source)
		return &none;
	if (source->table) {
		symbols_reserve(&source->all,
				core_table_count(source->table) + source->of_modules.count);
		core_table_list(source->table, 0, SIZE_MAX, &source->all);
		add_modules(source, "", &source->all);
		symbols_finish(&source->all);
		source->table = NULL;
	}
	return &source->all;
}

static bool has_table(const struct kernel *kernel)
{
	return kernel->symbol_source && kernel->symbol_source->table;
}

static bool may_select(const struct kernel *kernel)
{
	return has_table(kernel) && kernel->symbol_source->nr_selections++ < MAX_SELECTIONS;
}

static struct symbols *new_selection(const struct symbol_source *source)
{
	struct symbols *some = pool_new(struct symbols);

	some->text = source->boundaries.text;
	some->init_text = source->boundaries.init_text;
	return some;
}

const struct symbols *kernel_symbols_starting(const struct kernel *kernel, const char *prefix)
{
	struct symbol_source *source = kernel->symbol_source;
	struct symbols *some;

	if (!may_select(kernel)) {
		if (!source || source->nr_walks++ < MAX_WALKS)
			return kernel_symbols(kernel);
		source->index = source->index ?: name_index_new(kernel_symbols(kernel));
		return name_index_run(source->index, prefix);
	}
	some = new_selection(source);
	core_table_select(source->table, &prefix, 1, some);
	add_modules(source, prefix, some);
	symbols_finish(some);
	return some;
}

/* The entry of @symbols for what may have come from another selection; or NULL. */
static const struct symbol *same_in(const struct symbols *symbols, const struct symbol *wanted)
{
	if ((uintptr_t)wanted - (uintptr_t)symbols->all < symbols->count * sizeof(*wanted))
		return wanted;
	for_each_symbol(symbol, symbols)
		if (symbol->address == wanted->address && !strcmp(symbol->name, wanted->name))
			return symbol;
	return NULL;
}

static bool has_reach(const struct symbols *run, const struct symbol *middle, size_t reach)
{
	size_t before = 0, after = 0;

	for_each_symbol(symbol, run) {
		before += symbol < middle && symbol_is_function(symbol);
		after += symbol > middle && symbol_is_function(symbol);
	}
	return before >= reach && after >= reach;
}

const struct symbols *kernel_symbols_around(const struct kernel *kernel,
					    const struct symbol **symbol, size_t reach)
{
	const struct symbol_source *source = kernel->symbol_source;

	if (!(*symbol)->module && may_select(kernel)) {
		size_t index = core_table_index(source->table, (*symbol)->address);
		size_t side = SYMBOLS_PER_FUNCTION * reach;
		struct symbols *run = new_selection(source);
		const struct symbol *middle;

		core_table_list(source->table, index - min_u64(index, side), index + side, run);
		symbols_finish(run);
		middle = same_in(run, *symbol);
		if (middle && has_reach(run, middle, reach)) {
			*symbol = middle;
			return run;
		}
	}
	*symbol = same_in(kernel_symbols(kernel), *symbol);
	return kernel_symbols(kernel);
}

const struct symbols *kernel_ranges(const struct kernel *kernel)
{
	return has_table(kernel) ? &kernel->symbol_source->boundaries : kernel_symbols(kernel);
}
