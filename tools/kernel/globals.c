// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "kernel/globals.h"

/* All the symbols of one name. */
struct known_variable {
	const char *name;
	const struct symbol **symbols;
	size_t count;
};

static const struct known_variable *symbols_named(struct kernel *kernel, const char *name)
{
	struct known_variable *known;
	const struct symbols *symbols;

	for (size_t i = 0; i < kernel->nr_known_variables; i++)
		if (!strcmp(kernel->known_variables[i].name, name))
			return &kernel->known_variables[i];
	known = pool_append(kernel->known_variables, kernel->nr_known_variables);
	known->name = name;
	symbols = kernel_symbols_starting(kernel, name);
	for_each_symbol(symbol, symbols)
		if (!strcmp(symbol->name, name) &&
		    (symbol_is_variable(symbol) || symbol->kind == 'A'))
			/* NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers. */
			*pool_append(known->symbols, known->count) = symbol;
	return known;
}

/*
 * A static of the kernel's could be any file's. In a module, where only exported
 * symbols look external, a name is taken if nothing else there has it.
 */
static const struct symbol *visible_symbol(const struct object *object, const char *name)
{
	const struct known_variable *known = symbols_named(object->kernel, name);
	const struct symbol *own = NULL, *external = NULL;

	for (size_t i = 0; object->file && i < object->file->symbols.count; i++) {
		const struct symbol *symbol = &object->file->symbols.all[i];

		if (strcmp(symbol->name, name) != 0 || !symbol_is_variable(symbol))
			continue;
		if (own)
			return NULL;
		own = symbol;
	}
	for (size_t i = 0; i < known->count; i++) {
		const struct symbol *symbol = known->symbols[i];

		if (object->module && symbol->module && !strcmp(object->module, symbol->module)) {
			/* What is loaded may be another build than the file's. */
			if (object->file)
				continue;
			if (own)
				return NULL;
			own = symbol;
		} else if (symbol_is_external(symbol)) {
			external = symbol;
		}
	}
	return own ?: external;
}

/* Another module may be loaded again while a probe follows this one. */
static struct piece address_of(struct object *object, const struct symbol *symbol)
{
	if (!object->module || !symbol->module || (s64)symbol->address >= 0)
		return (struct piece) { .reg = NO_REGISTER, .offset = symbol->address };
	return strcmp(object->module, symbol->module) ? passing_address(object, symbol->address) :
							anchored_address(object, symbol->address);
}

static bool find_anywhere(struct object *object, struct debug_function *debug, const char *name,
			  struct variable *global)
{
	struct object *core = &object->kernel->core;
	const struct symbol *symbol;
	struct piece address;

	if (object->debug && debug_file_global(object->debug, debug, name, global))
		return true;
	symbol = visible_symbol(object, name);
	if ((!symbol || !symbol->module) && object_debug(core) &&
	    debug_file_global(core->debug, NULL, name, global))
		return true;
	if (!symbol)
		return false;
	*global = (struct variable) { .name = name, .type = type_void() };
	address = address_of(object, symbol);
	if (address.absence)
		variable_set_absent(global, address.absence);
	else
		location_add_memory(&global->location, address.reg, address.offset, 0);
	return true;
}

bool find_global_variable(const struct site *site, const char *name, struct variable *global)
{
	const struct symbols *symbols = &site->object->kernel->symbols;
	const struct piece *piece = &global->location.pieces[0];

	if (!find_anywhere(site->object, kernel_site_debug(site), name, global))
		return false;
	/* Hidden, different on each CPU, or freed: whatever is at that address is not it. */
	if (piece->in_memory && piece->reg == NO_REGISTER &&
	    ((s64)piece->offset >= 0 || range_has(symbols->per_cpu, piece->offset) ||
	     range_has(symbols->init, piece->offset)))
		variable_set_absent(global, ABSENT_UNAVAILABLE);
	return true;
}
