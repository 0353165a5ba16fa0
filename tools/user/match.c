// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/file.h"
#include "base/map.h"
#include "base/pool.h"
#include "kernel/module_file.h"
#include "kernel/modules.h"
#include "site/inlined.h"
#include "site/source.h"
#include "user/debug_files.h"
#include "user/ifunc.h"
#include "user/inlined.h"
#include "user/missing.h"
#include "user/symbols.h"

struct matcher {
	const struct target *target;
	const char *name, *version;
	enum fit fit;		/* of all the matches so far */
	struct sites *sites;
	struct map taken;	/* the addresses of those sites that are in the present file */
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

bool names_a_program(struct programs *programs, const char *scope)
{
	struct error ignored = {};
	struct binaries found;

	if (is_module_path(scope))
		return false;
	if (strchr(scope, '/') || strstr(scope, ".so"))
		return true;
	return !may_be_module(scope) &&
	       (find_program(scope) || programs_find(programs, scope, &found, &ignored));
}

static void notice_static_program(struct programs *programs, const struct binary *probed)
{
	struct binaries executables = programs_executables(programs);

	if (probed->is_library && executables.count == 1 && executables.items[0]->is_static)
		notice("%s is linked statically: if it has that function, it is its own copy",
		       executables.items[0]->path);
}

/* A cold part is only jumped to, and an IFUNC's resolver is called only by the loader. */
static bool is_called(const char *suffix)
{
	return !strstr(suffix, ".cold") && !strstr(suffix, ".resolver");
}

/* Several names for one function would report each call several times. */
static void add_site(struct matcher *matcher, struct site site, const struct binary_symbol *symbol)
{
	u64 *address;

	if (map_find(&matcher->taken, symbol->address))
		return;
	address = pool_new(u64);
	*address = symbol->address;
	map_put(&matcher->taken, address);
	site.binary_symbol = symbol;
	site.symbol = symbol_text(symbol);
	site.address = symbol->address;
	site.offset = site.entry = symbol->entry;
	sites_add(matcher->sites, site);
}

static void add_symbol(struct matcher *matcher, struct binary *binary,
		       const struct binary_symbol *symbol, bool is_go, bool is_by_llvm)
{
	struct source_name name = source_name_of(symbol->name, is_go);
	struct site site = {
		.name = name.plain, .title = pool_printf("%s%s", name.plain, name.suffix),
		.module = binary->path, .language = name.language,
		.is_clone = suffix_changes_call(name.suffix), .binary = binary,
	};
	struct binary_symbols chosen;
	u64 ignored;

	if (!is_called(name.suffix) || !binary_code_offset(binary, symbol->address, &ignored))
		return;
	if (symbol->kind != STT_GNU_IFUNC) {
		/* LLVM drops and reorders a static function's parameters, and keeps its name. */
		site.may_be_private = symbol->binding == STB_LOCAL && is_by_llvm;
		add_site(matcher, site, symbol);
		return;
	}
	chosen = ifunc_implementations(binary, symbol);
	site.ifunc = symbol;
	for (size_t i = 0; i < chosen.count; i++)
		add_site(matcher, site, &chosen.items[i]);
}

/* Whether it is a plain alias of an IFUNC's resolver, which a pattern does not mean. */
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
	bool is_by_llvm = binary_may_be_by_llvm(binary);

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
		if (fit > matcher->fit) {
			matcher->sites->count = 0;
			map_clear(&matcher->taken);
		}
		matcher->fit = fit;
		add_symbol(matcher, binary, symbol, is_go, is_by_llvm);
	}
	map_clear(&matcher->taken);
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

static void find_debug(struct site *site)
{
	struct debug_file *file = binary_debug(site->binary);
	const struct binary_symbol *symbol = site->binary_symbol;

	if (file)
		site->debug = debug_file_function_named(file, symbol->name, symbol->address,
							symbol->size ?: 1);
	if (site->debug)
		debug_function_set_entry(site->debug, symbol->entry);
}

static bool fail_without_dwarf(const struct site *site, const struct target *target,
			       struct error *error)
{
	struct binary *binary = site->binary;

	if (binary->debug)
		return fail_at(error, target->file_at, "the debug information of %s leaves out %s",
			       binary->path, site->name);
	if (!target->line && site->binary_symbol->version)
		return fail_missing_version(target, binary, target->function, target->file, error);
	return fail_at(error, target->file_at,
		       "a source file or line needs debug information, and %s has none",
		       binary->path) ||
	       hint(error, "%s", binary_debug_hint(binary));
}

/* A breakpoint inside an instruction would change what the program does. */
static bool move_to_offset(struct sites *sites, const struct target *target, struct error *error)
{
	struct site *site = sites->items;
	const char *at = target->offset_at;
	struct code code;

	if (sites->count > 1 || target->line)
		return fail_at(error, at, "an offset needs one function, and %s names %zu place%s",
			       target->function, sites->count, plural(sites->count)) ||
		       hint(error, "choose one by its symbol, without a line; see 'kwitness list'");
	if (!symbol_code(site->binary, site->binary_symbol, &code) || target->offset >= code.size)
		return fail_at(error, at, "the offset is past the end of %s", site->name);
	if (!code_has_instruction(&code, code.address + target->offset))
		return fail_at(error, at,
			       "the offset is in the middle of an instruction, or in data") ||
		       hint(error, "take it from a disassembly (objdump -d, or gdb's disassemble)");
	site->offset = target->offset;
	site->kind = target->offset == site->entry ? SITE_ENTRY : SITE_INSIDE;
	return true;
}

bool match_in_files(struct programs *programs, struct binaries binaries,
		    const struct target *target, struct sites *sites, struct error *error)
{
	struct matcher matcher = { .target = target, .sites = sites };
	bool has_file = target->file;

	notice_static_program(programs, binaries.items[0]);
	for (size_t i = 0; i < binaries.count; i++) {
		binary_symbols(binaries.items[i]);
		has_file &= !split_version(&matcher, binaries.items[i]);
		collect(&matcher, binaries.items[i]);
	}
	if (!sites->count && matcher.version)
		return fail_missing_version(target, binaries.items[0], matcher.name,
					    matcher.version, error);
	if (target_means_copies(target, sites->count))
		return match_user_copies(programs, binaries, target, sites, error);
	if (!sites->count)
		return fail_missing_user_function(programs, target, binaries.items[0], error);
	for (size_t i = 0; i < sites->count; i++)
		find_debug(&sites->items[i]);
	if (has_file && !sites_have_dwarf(sites))
		return fail_without_dwarf(sites->items, target, error);
	return (!has_file || sites_keep_source(sites, target, error)) &&
	       (!target->offset || move_to_offset(sites, target, error));
}

/* In the file that the target's last scope names. */
static bool match_in_scope(struct programs *programs, const struct target *target,
			  struct sites *sites, struct error *error)
{
	struct binaries binaries;

	if (programs_find(programs, target->scopes[target->nr_scopes - 1], &binaries, error))
		return match_in_files(programs, binaries, target, sites, error);
	error->at = target->at;
	return false;
}

bool match_in_programs(struct programs *programs, const struct probe_syntax *probe,
		       struct sites *sites, struct error *error)
{
	const struct target *target = &probe->target;
	struct binaries executables;

	if (target->nr_scopes > 1)
		return match_in_scope(programs, target, sites, error);
	executables = programs_executables(programs);
	if (executables.count)
		return match_in_files(programs, executables, target, sites, error);
	return fail_at(error, target->at, "user:FUNC means the program of -p or of the command") ||
	       hint(error, "there is none that can be probed; write user:FILE:FUNC");
}

bool match_in_named_program(struct programs *programs, const struct probe_syntax *probe,
			    struct sites *sites, struct error *error)
{
	if (probe->target.nr_scopes == 1)
		return match_in_scope(programs, &probe->target, sites, error);
	return fail_at(error, probe->target.at, "expected FILE:FUNC or user:FILE:FUNC") ||
	       hint(error, "a path that holds a colon goes in double quotes");
}

bool target_names_file(struct programs *programs, const struct binary *file,
		       const struct target *target)
{
	const char *last = target->scopes[target->nr_scopes - 1];

	if (target->nr_scopes > 1 || strcmp(last, "user") != 0)
		return programs_name_file(file, last);
	for (size_t i = 0; i < programs->nr_views; i++)
		if (programs->views[i].program && !strcmp(programs->views[i].program->path, file->path))
			return true;
	return false;
}
