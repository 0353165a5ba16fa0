// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/file.h"
#include "base/pool.h"
#include "kernel/modules.h"
#include "user/debug_files.h"
#include "user/ifunc.h"
#include "user/missing.h"
#include "user/symbols.h"

struct matcher {
	const struct target *target;
	const char *name, *version;
	enum fit fit;		/* of all the matches so far */
	struct user_matches *matches;
};

const char *symbol_text(const struct binary_symbol *symbol)
{
	return symbol->version ? pool_printf("%s@%s", symbol->name, symbol->version) : symbol->name;
}

bool symbol_code(const struct binary *binary, const struct binary_symbol *symbol, struct code *code)
{
	*code = (struct code) {
		.arch = binary->arch,
		.address = symbol->address,
		.size = symbol->size ?: binary_function_extent(binary, symbol->address),
		.entry = symbol->address + symbol->entry,
	};
	code->size = max_u64(code->size, symbol->entry + 1U);
	code->bytes = binary_read(binary, code->address, &code->size);
	return code->bytes && code->size > symbol->entry;
}

static bool may_be_module(const char *typed)
{
	const char *name = module_normal_name(typed);

	return module_is_loaded(name) || module_is_built_in(name);
}

/* "libc" is a common way to say libc.so.6. */
static bool find_scope(struct programs *programs, const char *scope, struct binaries *found,
		       struct error *error)
{
	struct error ignored = {};

	return programs_find(programs, scope, found, error) ||
	       (!strncmp(scope, "lib", 3) && !strchr(scope, '/') && !strstr(scope, ".so") &&
		programs_find(programs, pool_printf("%s.so", scope), found, &ignored));
}

bool target_is_user(struct programs *programs, const struct target *target)
{
	const char *scope = target->scopes[0];
	struct error ignored = {};
	struct binaries found;

	if (!target->nr_scopes)
		return false;
	if (!strcmp(scope, "user") || strchr(scope, '/') || strstr(scope, ".so"))
		return true;
	if (strstr("|kernel|vmlinux|module|tracepoint|syscall|usdt|", pool_printf("|%s|", scope)))
		return false;
	return !may_be_module(scope) &&
	       (find_program(scope) || find_scope(programs, scope, &found, &ignored));
}

static void notice_static_program(struct programs *programs, const struct binary *probed)
{
	struct binaries executables = programs_executables(programs);

	if (probed->is_library && executables.count == 1 && executables.items[0]->is_static)
		notice("%s is linked statically: if it has that function, it is its own copy",
		       executables.items[0]->path);
}

static bool find_binaries(struct programs *programs, const struct probe_syntax *probe,
			  struct binaries *found, struct error *error)
{
	const struct target *target = &probe->target;
	bool says_user = !strcmp(target->scopes[0], "user");
	const char *at = probe->text + strspn(probe->text, " \t\n");

	if (target->nr_scopes > 1 && !says_user)
		return fail_at(error, at, "expected FILE:FUNC or user:FILE:FUNC") ||
		       hint(error, "a path that holds a colon goes in double quotes");
	if (says_user && target->nr_scopes == 1) {
		*found = programs_executables(programs);
		return found->count ||
		       fail_at(error, at, "user:FUNC means the program of -p or of the command") ||
		       hint(error, "there is none that can be probed; write user:FILE:FUNC");
	}
	if (find_scope(programs, target->scopes[target->nr_scopes - 1], found, error))
		return true;
	error->at = at;
	return false;
}

/* A cold part is jumped to, and a resolver is the IFUNC's own business. */
static bool is_called(const char *suffix)
{
	return !strstr(suffix, ".cold") && !strstr(suffix, ".resolver");
}

/* Several names for one function would report each call several times. */
static void add_match(struct user_matches *matches, struct user_function function)
{
	for (size_t i = matches->count; i--;) {
		const struct user_function *earlier = &matches->items[i];

		if (earlier->binary == function.binary &&
		    earlier->symbol.address == function.symbol.address)
			return;
	}
	function.offset = function.symbol.entry;
	function.is_entry = true;
	*pool_append(matches->items, matches->count) = function;
}

static void add_symbol(struct user_matches *matches, struct binary *binary,
		       const struct binary_symbol *symbol, bool is_go)
{
	struct user_function function = {
		.binary = binary, .symbol = *symbol, .name = source_name_of(symbol->name, is_go),
		.is_go = is_go && name_looks_like_go(symbol->name),
	};
	struct binary_symbols chosen;
	u64 ignored;

	if (!is_called(function.name.suffix) ||
	    !binary_code_offset(binary, symbol->address, &ignored))
		return;
	if (symbol->kind != STT_GNU_IFUNC) {
		add_match(matches, function);
		return;
	}
	chosen = ifunc_implementations(binary, symbol);
	function.resolver = symbol;
	for (size_t i = 0; i < chosen.count; i++) {
		function.symbol = chosen.items[i];
		add_match(matches, function);
	}
}

/* A resolver has a name of its own too, which a pattern is not after. */
static bool is_resolver(const struct binary_symbols *symbols, const struct binary_symbol *symbol)
{
	const struct binary_symbol *other = symbol, *end = symbols->items + symbols->count;

	while (other > symbols->items && other[-1].address == symbol->address)
		other--;
	for (; other < end && other->address == symbol->address; other++)
		if (other->kind == STT_GNU_IFUNC)
			return symbol->kind != STT_GNU_IFUNC;
	return false;
}

static void collect(struct matcher *matcher, struct binary *binary)
{
	const struct binary_symbols *symbols = binary_symbols(binary);
	bool is_pattern = matcher->target->is_pattern, is_go = binary_is_go(binary);

	for (size_t i = 0; i < symbols->count; i++) {
		const struct binary_symbol *symbol = &symbols->items[i];
		enum fit fit;

		if (!binary_symbol_is_code(symbol) ||
		    (is_pattern && is_resolver(symbols, symbol)) ||
		    (matcher->version && strcmp(symbol->version ?: "", matcher->version) != 0))
			continue;
		fit = name_fit(matcher->name, is_pattern, symbol->name, is_go);
		if (!fit || fit < matcher->fit)
			continue;
		if (fit > matcher->fit)
			matcher->matches->count = 0;
		matcher->fit = fit;
		add_symbol(matcher->matches, binary, symbol, is_go);
	}
}

/* NAME@VERSION looks like FUNC@FILE unless it is quoted. Returns whether it took the file. */
static bool split_version(struct matcher *matcher, const struct binary *binary)
{
	const struct target *target = matcher->target;
	const char *at = strchr(target->function, '@');
	const char *file = target->file && !target->line ? target->file : NULL;

	matcher->name = target->function;
	if (at) {
		matcher->name = pool_strndup(target->function, (size_t)(at - target->function));
		matcher->version = at + strspn(at, "@");
		return false;
	}
	for (size_t i = 0; file && i < binary->symbols.count; i++) {
		if (!strcmp(binary->symbols.items[i].version ?: "", file + strspn(file, "@"))) {
			matcher->version = file + strspn(file, "@");
			return true;
		}
	}
	return false;
}

static void find_debug(struct user_function *function)
{
	struct debug_file *file = binary_debug(function->binary);
	const struct binary_symbol *symbol = &function->symbol;

	if (file)
		function->debug = debug_file_function_named(file, symbol->name, symbol->address,
							    symbol->size ?: 1);
	if (function->debug)
		debug_function_set_entry(function->debug, symbol->entry);
}

static bool need_dwarf(const struct target *target, const struct user_function *function,
		       struct error *error)
{
	struct binary *binary = function->binary;

	if (binary->debug)
		return fail_at(error, target->file_at, "the debug information of %s leaves out %s",
			       binary->path, function->name.plain);
	if (!target->line && function->symbol.version)
		return fail_missing_version(target, binary, target->function, target->file, error);
	return fail_at(error, target->file_at,
		       "a source file or line needs debug information, and %s has none",
		       binary->path) ||
	       hint(error, "%s", binary_debug_hint(binary));
}

static bool add_lines(const struct target *target, struct user_function function,
		      struct user_matches *kept, struct error *error)
{
	size_t count;
	u64 *offsets;

	if (!debug_function_line(function.debug, target->file, target->line, &offsets, &count,
				 error)) {
		error->at = target->file_at;
		return false;
	}
	for (size_t i = 0; i < count; i++) {
		function.offset = offsets[i];
		function.is_entry = false;
		*pool_append(kept->items, kept->count) = function;
	}
	return true;
}

static bool keep_source(const struct target *target, struct user_matches *matches,
			struct error *error)
{
	struct user_matches kept = {};
	bool has_cause = false;

	for (size_t i = 0; i < matches->count; i++) {
		const struct user_function *function = &matches->items[i];

		if (!function->debug)
			has_cause = has_cause || !need_dwarf(target, function, error);
		else if (target->line)
			has_cause |= !add_lines(target, *function, &kept, error);
		else if (debug_function_is_in(function->debug, target->file))
			*pool_append(kept.items, kept.count) = *function;
	}
	if (!kept.count && !has_cause)
		return fail_at(error, target->file_at, "%s has no function %s", target->file,
			       target->function) ||
		       hint(error, "there is one in %s",
			    debug_function_source(matches->items->debug) ?: "another file");
	*matches = kept;
	return kept.count;
}

/* A breakpoint inside an instruction would change what the program does. */
static bool move_to_offset(const struct target *target, struct user_matches *matches,
			   struct error *error)
{
	struct user_function *function = matches->items;
	const char *at = target->offset_at;
	struct code code;

	if (matches->count > 1 || target->line)
		return fail_at(error, at, "an offset needs one function, and %s names %zu place%s",
			       target->function, matches->count, plural(matches->count)) ||
		       hint(error, "choose one by its symbol, without a line; see 'kwitness list'");
	if (!symbol_code(function->binary, &function->symbol, &code) || target->offset >= code.size)
		return fail_at(error, at, "the offset is past the end of %s", function->name.plain);
	if (!code_has_instruction(&code, code.address + target->offset))
		return fail_at(error, at,
			       "the offset is in the middle of an instruction, or in data") ||
		       hint(error, "take it from a disassembly (objdump -d, or gdb's disassemble)");
	function->offset = target->offset;
	function->is_entry = target->offset == function->symbol.entry;
	return true;
}

bool match_user_target(struct programs *programs, const struct probe_syntax *probe,
		       struct user_matches *matches, struct error *error)
{
	const struct target *target = &probe->target;
	struct matcher matcher = { .target = target, .matches = matches };
	bool has_file = target->file;
	struct binaries binaries;

	*matches = (struct user_matches) {};
	error->source = probe->text;
	if (!find_binaries(programs, probe, &binaries, error))
		return false;
	notice_static_program(programs, binaries.items[0]);
	for (size_t i = 0; i < binaries.count; i++) {
		binary_symbols(binaries.items[i]);
		has_file &= !split_version(&matcher, binaries.items[i]);
		collect(&matcher, binaries.items[i]);
	}
	if (!matches->count && matcher.version)
		return fail_missing_version(target, binaries.items[0], matcher.name,
					    matcher.version, error);
	if (!matches->count)
		return fail_missing_user_function(programs, target, binaries.items[0], error);
	for (size_t i = 0; i < matches->count; i++)
		find_debug(&matches->items[i]);
	return (!has_file || keep_source(target, matches, error)) &&
	       (!target->offset || move_to_offset(target, matches, error));
}
