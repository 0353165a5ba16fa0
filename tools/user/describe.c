// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "arch/go.h"
#include "base/pool.h"
#include "user/debug_files.h"
#include "user/describe.h"
#include "user/standard.h"
#include "user/symbols.h"

#define INLINED_CALLS_SHOWN 4

static struct lookup find_type(const struct scope *scope, enum type_kind kind, const char *name)
{
	const struct user_function *function = scope->context;
	struct debug_file *file = function->binary->debug;
	struct lookup lookup = {};

	if (function->debug)
		lookup = debug_function_type(function->debug, kind, name);
	return lookup.type || !file ? lookup : debug_file_type(file, kind, name);
}

/* A library's exported variable may have been copied into the program, which then uses that. */
static bool find_untyped_global(struct binary *binary, const char *name, struct variable *global)
{
	const struct binary_symbols *symbols = binary_symbols(binary);
	const struct binary_symbol *found = NULL;

	for (size_t i = 0; i < symbols->count; i++) {
		const struct binary_symbol *symbol = &symbols->items[i];

		if (binary_symbol_is_code(symbol) || strcmp(symbol->name, name) != 0)
			continue;
		if (found && found->address != symbol->address)
			return false;
		found = found ?: symbol;
	}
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
	const struct user_function *function = scope->context;
	struct binary *binary = function->binary;

	return (binary->debug && debug_file_global(binary->debug, function->debug, name, global)) ||
	       find_untyped_global(binary, name, global);
}

/* A resolver returns a pointer to the function, which may itself be in assembly. */
static struct type *prototype_from_resolver(const struct user_function *function)
{
	const struct binary_symbol *resolver = function->resolver;
	struct debug_file *file = function->binary->debug;
	struct debug_function *debug = resolver && file ?
		debug_file_function_at(file, resolver->address, resolver->size ?: 1) : NULL;
	struct type *type = debug ? debug_function_prototype(debug) : NULL;

	type = type ? type_bare(type->target) : NULL;
	type = type && type->kind == TYPE_POINTER ? type_bare(type->target) : NULL;
	/* Many are declared to return any function at all. */
	return type && type->kind == TYPE_FUNCTION && type->nr_members ? type : NULL;
}

/* Rust promises nothing, but returns a lone number or pointer where C does. */
static bool has_plain_result(const struct user_function *function, struct type *type)
{
	enum debug_language language = debug_function_language(function->debug);

	if (suffix_changes_call(function->name.suffix) ||
	    (debug_function_is_private_call(function->debug) &&
	     !debug_function_keeps_result(function->debug)))
		return false;
	return language == LANGUAGE_C || (language == LANGUAGE_RUST && !type_is_record(type) &&
					  type_size(type) <= sizeof(u64));
}

/* Go marks what still uses the stack, and only does so if the rest uses registers. */
static bool go_uses_registers(const struct user_function *function)
{
	const struct binary_symbols *symbols = binary_symbols(function->binary);

	if (!function->is_go || strstr(function->symbol.name, ".abi0"))
		return false;
	for (size_t i = 0; i < symbols->count; i++)
		if (strstr(symbols->items[i].name, ".abi0"))
			return true;
	return false;
}

static void from_dwarf(struct scope *scope, const struct user_function *function)
{
	struct debug_function *debug = function->debug;

	scope_declare(scope, debug_function_prototype(debug));
	if (function->is_entry && debug_function_language(debug) == LANGUAGE_C &&
	    !suffix_changes_call(function->name.suffix) && !debug_function_is_private_call(debug)) {
		scope_follow_convention(scope, debug);
		return;
	}
	if (go_uses_registers(function))
		go_place_result(scope->arch, &scope->result);
	else if (has_plain_result(function, scope->result.type))
		arch_place_call(scope->arch, &scope->result, NULL, 0);
	debug_function_locate(debug, scope->arch, function->offset, scope->variables);
	if (!function->is_entry)
		scope_add_locals(scope, debug, function->offset);
}

static const char *why_untyped(const struct user_function *function)
{
	const struct binary *binary = function->binary;
	const char *lack;

	if (!binary->debug)
		return pool_printf("%s has no debug information: values have no names or types, "
				   "and a result is the integer register", binary->path);
	lack = debug_file_lack(binary->debug, function->symbol.address);
	return pool_printf("the debug information of %s has no types for %s%s%s", binary->path,
			   function->name.plain, lack ? ": " : "", lack ?: "");
}

/* LLVM drops and reorders the parameters of a private function, and keeps its name. */
static bool may_have_private_call(const struct user_function *function)
{
	return function->name.is_rust ||
	       (function->symbol.binding == STB_LOCAL && !function->resolver &&
		(binary_mentions_compiler(function->binary, "clang") ||
		 binary_mentions_compiler(function->binary, "rustc")));
}

static void without_dwarf(struct scope *scope, const struct user_function *function)
{
	struct binary *binary = function->binary;
	struct type *prototype = NULL;

	if (function->is_entry)
		prototype = standard_prototype(binary, function->name.plain) ?:
			    prototype_from_resolver(function);
	if (!binary->debug)
		scope->caveat_hint = binary_debug_hint(binary);
	if (prototype) {
		scope_declare(scope, prototype);
		scope_follow_convention(scope, NULL);
		if (!binary->debug)
			scope->caveat =
				pool_printf("%s has no debug information: its floating-point "
					    "functions get the C standard's types",
					    binary->path);
		return;
	}
	scope_forget_types(scope);
	scope->caveat = why_untyped(function);
	if (!function->is_entry || function->is_go)
		return;
	if (suffix_changes_call(function->name.suffix) || may_have_private_call(function))
		scope->caveat = pool_printf("the compiler may have changed how %s is called, and "
					    "without debug information only registers can be read",
					    scope->function);
	else
		scope_follow_convention(scope, NULL);
}

void describe_user_function(const struct user_function *function, const struct target *target,
			    struct scope *scope)
{
	*scope = (struct scope) {
		.function = pool_printf("%s%s", function->name.plain, function->name.suffix),
		.arch = arch_running(),
		.has_return = !target->is_point,
		.linked_pc = function->symbol.address + function->offset,
		.result.name = "$retval",
		.find_type = find_type,
		.find_global = find_global,
		.context = (void *)function,
	};
	if (function->debug && debug_function_prototype(function->debug))
		from_dwarf(scope, function);
	else
		without_dwarf(scope, function);
}

const char *describe_inlined_calls(const struct user_function *function)
{
	struct inlined_call *calls = NULL;
	size_t count = function->debug ? debug_function_inlined_calls(function->debug, &calls) : 0;
	const char *list = "";

	if (!count)
		return NULL;
	for (size_t i = 0; i < count && i < INLINED_CALLS_SHOWN; i++)
		list = pool_printf("%s%s in %s (%s:%" PRIu64 ")", list, i ? "," : "",
				   calls[i].caller ?: "?", basename(calls[i].file ?: "?"),
				   calls[i].line);
	if (count > INLINED_CALLS_SHOWN)
		list = pool_printf("%s, and %zu more", list, count - INLINED_CALLS_SHOWN);
	return pool_printf("%s is also inlined, and these calls are not seen:%s",
			   function->name.plain, list);
}
