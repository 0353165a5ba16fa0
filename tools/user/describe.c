// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "arch/call.h"
#include "base/pool.h"
#include "decode/system_calls.h"
#include "debuginfo/formula.h"
#include "site/usdt.h"
#include "user/debug_files.h"
#include "user/describe.h"
#include "user/standard.h"
#include "user/symbols.h"
#include "user/thread_locals.h"

static struct lookup find_type(const struct scope *scope, enum type_kind kind, const char *name)
{
	const struct site *site = scope->context;
	struct debug_file *file = site->binary->debug;
	struct lookup lookup = {};

	if (site->debug)
		lookup = debug_function_type(site->debug, kind, name);
	return lookup.type || !file ? lookup : debug_file_type(file, kind, name);
}

/* NULL unless there is just one of that name. */
static const struct binary_symbol *find_data_symbol(struct binary *binary, const char *name)
{
	const struct binary_symbols *symbols = binary_symbols(binary);
	const struct binary_symbol *found = NULL;

	for (size_t i = 0; i < symbols->count; i++) {
		const struct binary_symbol *symbol = &symbols->items[i];

		if (binary_symbol_is_code(symbol) || strcmp(symbol->name, name) != 0)
			continue;
		if (found && found->address != symbol->address)
			return NULL;
		found = found ?: symbol;
	}
	return found;
}

/* A library's exported variable may have been copied into the program, which then uses that. */
static bool find_untyped_global(struct binary *binary, const char *name, struct variable *global)
{
	const struct binary_symbol *found = find_data_symbol(binary, name);

	if (!found)
		return false;
	*global = (struct variable) { .name = name, .type = type_void() };
	location_add_memory(&global->location, LOAD_BIAS_REGISTER, found->address, 0);
	if (found->binding != STB_LOCAL && binary->is_library)
		global->location.pieces->absence = ABSENT_UNAVAILABLE;
	return true;
}

static bool find_global(const struct scope *scope, const char *name, struct variable *global)
{
	const struct site *site = scope->context;
	struct binary *binary = site->binary;

	/* It is a macro, which DWARF does not describe, unless the program has no C library. */
	if (!strcmp(name, "errno") && !find_untyped_global(binary, name, global)) {
		find_errno(binary, global);
		return true;
	}
	return (binary->debug && debug_file_global(binary->debug, site->debug, name, global)) ||
	       find_untyped_global(binary, name, global) ||
	       find_untyped_thread_local(binary, name, global);
}

/* A resolver returns a pointer to the function, which may itself be in assembly. */
static struct type *prototype_from_resolver(const struct site *site)
{
	const struct binary_symbol *resolver = site->ifunc;
	struct debug_file *file = site->binary->debug;
	struct debug_function *debug = resolver && file ?
		debug_file_function_at(file, resolver->address, resolver->size ?: 1) : NULL;
	struct type *type = debug ? debug_function_prototype(debug) : NULL;

	type = type ? type_bare(type->target) : NULL;
	type = type && type->kind == TYPE_POINTER ? type_bare(type->target) : NULL;
	/*
	 * Many resolvers are declared to return a function with no parameters, which tells nothing.
	 */
	return type && type->kind == TYPE_FUNCTION && type->nr_members ? type : NULL;
}

/* Go has .abi0 symbols, for functions that use the stack, only if all others use registers. */
static bool go_uses_registers(const struct site *site)
{
	const struct binary_symbols *symbols = binary_symbols(site->binary);

	if (site->language != LANGUAGE_GO || strstr(site->symbol, ".abi0"))
		return false;
	for (size_t i = 0; i < symbols->count; i++)
		if (strstr(symbols->items[i].name, ".abi0"))
			return true;
	return false;
}

static const char *why_untyped(const struct site *site)
{
	const struct binary *binary = site->binary;
	const char *lack;

	if (!binary->debug && site->language == LANGUAGE_GO)
		return pool_printf("%s has no debug information: of a Go function's values, only "
				   "registers can be read", binary->path);
	if (!binary->debug)
		return pool_printf("%s has no debug information: values have no names or types, "
				   "and a result is the integer register", binary->path);
	lack = debug_file_lack(binary->debug, site->address);
	return pool_printf("the debug information of %s has no types for %s%s%s", binary->path,
			   site->name, lack ? ": " : "", lack ?: "");
}

static void describe_without_dwarf(const struct site *site, struct type *standard,
				   struct scope *scope)
{
	struct binary *binary = site->binary;
	struct lookup prototype = {};

	if (site->kind == SITE_ENTRY)
		prototype.type = standard ?: prototype_from_resolver(site);
	site_describe_without_dwarf(site, prototype, scope);
	/* These doubts hold for a whole file, which is said once and not for each function. */
	if (!prototype.type &&
	    (!scope->caveat || site->kind != SITE_ENTRY || site->language == LANGUAGE_GO))
		scope->caveat = why_untyped(site);
	if (!binary->debug && scope->caveat)
		scope->caveat_hint = binary_debug_hint(binary);
}

void describe_user_function(const struct site *site, struct scope *scope)
{
	const struct standard_function *standard = standard_function_at(site);

	*scope = site_scope(site, site->binary->arch);
	scope->standard = standard;
	scope->meanings = standard ? library_meanings(standard->name) : NULL;
	scope->linked_pc = site->address + site->offset;
	scope->find_type = find_type;
	scope->find_global = find_global;
	if (!site_describe_by_dwarf(site, scope))
		describe_without_dwarf(site, standard ? standard->prototype : NULL, scope);
	else if (scope->trust == TRUST_LOCATIONS && go_uses_registers(site))
		go_place_result(scope->arch, &scope->result);
}

/* An operand with a bare symbol means this file's own variable, whoever else has one. */
static bool find_operand_symbol(void *binary, const char *name, bool is_thread_local,
				struct piece *address)
{
	const struct binary_symbol *symbol = find_data_symbol(binary, name);
	struct variable variable;

	if (!is_thread_local) {
		*address = formula_linked(symbol ? symbol->address : 0);
		return symbol;
	}
	if (!find_untyped_thread_local(binary, name, &variable))
		return false;
	*address = variable.location.pieces[0];
	return !address->absence;
}

void describe_usdt(const struct site *site, struct scope *scope)
{
	*scope = site_scope(site, site->binary->arch);
	scope->linked_pc = site_pc(site);
	scope->find_type = find_type;
	scope->find_global = find_global;
	usdt_describe(site->usdt, (struct assembly) {
		.find_symbol = find_operand_symbol, .context = site->binary
	}, scope);
}
