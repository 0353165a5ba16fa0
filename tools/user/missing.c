// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "site/inlined.h"
#include "user/debug_files.h"
#include "user/missing.h"
#include "user/symbols.h"

static const struct binary_symbol *find_symbol(struct binary_symbols symbols, const char *name)
{
	for (size_t i = 0; i < symbols.count; i++)
		if (!strcmp(symbols.items[i].name, name))
			return &symbols.items[i];
	return NULL;
}

static bool hint_imported(struct programs *programs, const char *name, const struct binary *binary,
			  struct error *error)
{
	for (size_t i = 0; i < binary->needed.count; i++) {
		struct error ignored = {};
		struct binaries found;

		if (programs_find(programs, binary->needed.items[i], &found, &ignored) &&
		    find_symbol(binary_own_symbols(found.items[0]), name))
			return hint(error, "write %s:%s", binary->needed.items[i], name);
	}
	return hint(error, "write LIBRARY:%s; ldd lists the libraries", name);
}

static bool has_function(struct binary *binary, const struct target *target)
{
	const struct binary_symbols *symbols = binary_symbols(binary);
	bool is_go = binary_is_go(binary);

	for (size_t i = 0; i < symbols->count; i++)
		if (binary_symbol_is_code(&symbols->items[i]) &&
		    name_fit(target->function, target->is_pattern, symbols->items[i].name, is_go))
			return true;
	return false;
}

void suggest_program(struct programs *programs, const struct target *target, struct error *error)
{
	struct binaries executables = programs_executables(programs);
	struct binary *program = executables.count ? executables.items[0] : NULL;

	if (program && has_function(program, target)) {
		error->hint = NULL;
		error_add_hint(error, "for the one in the program, write %s:%s", program->path,
			       target->function);
	} else if (program && binary_imports(program, target->function)) {
		error->hint = NULL;
		hint_imported(programs, target->function, program, error);
	}
}

static bool fail_no_function(const struct target *target, const struct binary_symbol *symbol,
			     struct error *error)
{
	const char *at = target->function_at, *name = symbol->name;

	if (symbol->kind == STT_GNU_IFUNC)
		return fail_at(error, at, "%s is an IFUNC, and its resolver does not show which "
			       "functions it chooses from", name) ||
		       hint(error, "name the implementation itself; see 'kwitness list'");
	if (symbol->kind == STT_OBJECT)
		return fail_at(error, at, "%s is a variable, not a function", name) ||
		       hint(error, "read it as a value of a function's probe");
	return fail_at(error, at, "%s is only a part of a function, and is never called", name) ||
	       hint(error, "trace the function itself, without the suffix");
}

static bool hint_stripped(struct binary *binary, struct error *error)
{
	if (binary_go_table(binary))
		return hint(error, "it is stripped: Go's functions have names, unless they were "
			    "inlined everywhere, and those of C do not");
	error_add_hint(error, "it is stripped: without debug information only the functions that "
		       "it exports have names");
	if (binary->names_problem)
		error_add_hint(error, "%s", binary->names_problem);
	return hint(error, "%s", binary_debug_hint(binary));
}

bool fail_missing_user_function(struct programs *programs, const struct target *target,
				struct binary *binary, struct error *error)
{
	const struct binary_symbols *symbols = binary_symbols(binary);
	const char *name = target->function, *at = target->function_at;
	const struct binary_symbol *symbol = find_symbol(*symbols, name);
	struct nearest nearest = { .wanted = name };
	bool is_go = binary_is_go(binary);

	if (symbol)
		return fail_no_function(target, symbol, error);
	if (binary_imports(binary, name))
		return fail_at(error, at, "%s only calls %s, which is in a library", binary->path,
			       name) || hint_imported(programs, name, binary, error);
	if (!target->is_pattern && binary_debug(binary) &&
	    debug_file_has_inlined(binary->debug, name))
		return fail_only_inlined(target, error);

	error_set(error, at, "no function %s %s in %s",
		  target->is_pattern ? "matches" : "is called", name, binary->path);
	for (size_t i = 0; !target->is_pattern && i < symbols->count; i++)
		if (binary_symbol_is_code(&symbols->items[i]))
			nearest_offer(&nearest,
				      source_name_of(symbols->items[i].name, is_go).plain);
	nearest_suggest(&nearest, error);
	if (binary_is_stripped(binary))
		return hint_stripped(binary, error);
	return !target->is_pattern && !binary->debug &&
	       hint(error, "if the name is right, it is a macro or was inlined everywhere");
}

bool fail_missing_version(const struct target *target, struct binary *binary, const char *name,
			  const char *version, struct error *error)
{
	const struct binary_symbols *symbols = binary_symbols(binary);
	const char *others = "";

	for (size_t i = 0; i < symbols->count; i++) {
		const struct binary_symbol *symbol = &symbols->items[i];
		const char *text = pool_printf(" %s", symbol_text(symbol));

		if (!strcmp(symbol->name, name) && !strstr(others, text))
			others = pool_printf("%s%s", others, text);
	}
	error_set(error, target->function_at, "%s has no %s of version %s", binary->path, name,
		  version);
	return *others && hint(error, "it has%s", others);
}
