// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "code/flow_analysis.h"
#include "define/sites.h"
#include "site/inlined.h"
#include "site/source.h"
#include "user/names.h"

#define TRACEPOINT_PREFIX "__traceiter_"

static struct site site_of(const struct offline_image *image, const struct image_symbol *symbol)
{
	struct source_name name = source_name_of(symbol->name, image->is_go);
	bool has_regparm = image->is_program && image->machine.arch->has_regparm;
	struct site site = {
		.name = name.plain, .title = pool_printf("%s%s", name.plain, name.suffix),
		.symbol = symbol->name, .module = image->module,
		.address = symbol->address, .entry = symbol->entry,
		.language = image->is_go ? LANGUAGE_GO : name.language,
		.is_clone = suffix_changes_call(name.suffix),
		.may_be_private = !symbol->is_external && (image->built_by_llvm || has_regparm),
		.has_namesakes = symbol->has_namesakes,
		.image = image, .image_symbol = symbol,
	};

	if (image->debug)
		site.debug = debug_file_function_named(image->debug, symbol->name, symbol->address,
						       symbol->size);
	if (site.debug)
		debug_function_set_entry(site.debug, symbol->entry);
	return site;
}

static bool check_probeable(const struct offline_image *image, const struct image_symbol *symbol,
			    struct error *error)
{
	if (image_symbol_is_transient(image, symbol))
		return fail(error, "%s is in %s, which the kernel frees or cannot probe",
			    symbol->name, symbol->section);
	if (symbol->is_indirect)
		return fail(error, "%s is an IFUNC: which code it means is chosen at run time",
			    symbol->name) || hint(error, "name that function instead");
	if (symbol->is_thumb && image->is_program)
		return fail(error, "%s is Thumb code, which a uprobe would corrupt",
			    symbol->name) ||
		       hint(error, "build the program with -marm");
	return true;
}

/* A breakpoint in the middle of an instruction changes it, and few kernels would notice. */
static bool check_offset(const struct site *site, struct error *error)
{
	const struct offline_image *image = site->image;
	const struct image_symbol *symbol = site->image_symbol;
	unsigned int size = symbol->is_thumb ? 0 : image->machine.instruction_size;
	const struct arch *arch = image->machine.arch;
	struct code code = {
		arch, image_bytes(image, symbol->address, symbol->size), symbol->address,
		symbol->size, symbol->address
	};

	if (site->offset >= symbol->size)
		return fail(error, "%s is only %" PRIu64 " bytes long", symbol->name, symbol->size);
	if (site->offset < symbol->entry)
		return fail(error, "most calls enter %s %" PRIu64 " bytes in", symbol->name,
			    symbol->entry);
	if (size ? !(site->offset % size) : arch->decoder ?
	    code.bytes && code_has_instruction(&code, site_pc(site)) :
	    site->debug && debug_function_has_row(site->debug, site->offset))
		return true;
	return fail(error, "no instruction is known to begin at %s+%#" PRIx64, symbol->name,
		    site->offset) ||
	       (!size && !arch->decoder &&
		hint(error, "on %s, only the line table shows that: give a line", arch->name));
}

/* Returns false, with no cause, for a symbol that the target never meant. */
static bool check_symbol(const struct site *site, const struct target *target, struct error *error)
{
	const char *suffix = site->title + strlen(site->name);
	bool is_exact = !strcmp(site->symbol, target->function);

	if (strstr(suffix, ".cold"))
		return is_exact && fail(error, "%s is jumped to, and never called", site->symbol);
	/* A call gets there from the function's own start, or from an inlined copy of that. */
	if (strstr(suffix, ".part") && !is_exact && !target->line)
		return fail(error, "%s is only the later part of %s", site->symbol, site->name) ||
		       hint(error, "to probe that part, give its whole name");
	if (target->offset && *suffix && !is_exact)
		return fail(error, "an offset needs the whole name, %s", site->symbol);
	if (target->file && !site->debug)
		return fail(error, "a file or line needs DWARF, and %s", site->image->debug ?
			    pool_printf("%s has none", site->symbol) : site->image->debug_problem);
	return check_probeable(site->image, site->image_symbol, error) &&
	       (!target->offset || check_offset(site, error));
}

static enum fit fit_of(const struct offline_image *image, const struct image_symbol *symbol,
		       const struct target *target)
{
	return symbol->is_function ?
		name_fit(target->function, target->is_pattern, symbol->name, image->is_go) :
		FIT_NONE;
}

/* @problem gets the reason why the first that had the name gave no site. */
static void add_functions(const struct offline_image *image, const struct target *target,
			  struct sites *sites, struct error *problem)
{
	enum fit best = FIT_UNQUALIFIED;

	for (size_t i = 0; i < image->nr_symbols && best != FIT_EXACT; i++)
		if (fit_of(image, &image->symbols[i], target) == FIT_EXACT)
			best = FIT_EXACT;
	for (size_t i = 0; i < image->nr_symbols; i++) {
		const struct image_symbol *symbol = &image->symbols[i];
		struct site site;

		/* Names that share an address are one function. */
		if (fit_of(image, symbol, target) != best ||
		    (sites->count && sites->items[sites->count - 1].address == symbol->address))
			continue;
		site = site_of(image, symbol);
		site.kind = target->offset ? SITE_INSIDE : SITE_ENTRY;
		site.offset = target->offset;
		if (check_symbol(&site, target, problem->cause ? &(struct error) {} : problem))
			sites_add(sites, site);
	}
	if (target->file && sites->count)
		sites_keep_source(sites, target, problem->cause ? &(struct error) {} : problem);
}

static bool find_host(void *image, u64 address, struct site *site, struct error *error)
{
	const struct image_symbol *symbol = image_symbol_at(image, address, true);

	if (!symbol)
		return fail(error, "it is in code that has no symbol");
	*site = site_of(image, symbol);
	return check_probeable(image, symbol, error);
}

/* The name of a function without @prefix, or NULL if the symbol is no such function. */
static const char *name_after(const struct image_symbol *symbol, const char *prefix)
{
	size_t length = strlen(prefix);

	return symbol->is_function && !strncmp(symbol->name, prefix, length) ?
		symbol->name + length : NULL;
}

static bool fail_missing(const struct offline_image *image, const struct target *target,
			 const char *prefix, struct error *error)
{
	struct nearest nearest = { .wanted = target->function };

	error_set(error, target->function_at, "%s has no %s %s", image->path,
		  *prefix ? "tracepoint" : "function", target->function);
	for (size_t i = 0; i < image->nr_symbols; i++)
		if (name_after(&image->symbols[i], prefix))
			nearest_offer(&nearest, name_after(&image->symbols[i], prefix));
	nearest_suggest(&nearest, error);
	return !image->debug &&
	       hint(error, "it may have been inlined, but %s", image->debug_problem);
}

bool match_image_functions(const struct offline_image *image, const struct target *target,
			   struct sites *sites, struct error *error)
{
	struct copy_search copies = { .target = target };
	struct error problem = {};
	bool has_body;

	add_functions(image, target, sites, &problem);
	has_body = sites->count;
	if (target->is_inlined)
		*sites = (struct sites) {};
	/* Here a name means its copies too, even if it has a body. */
	if (image->debug && target_means_copies(target, 0))
		copy_search_add(&copies, image->debug, find_host, (void *)image);
	if (copy_search_end(&copies, sites, error))
		return true;
	if (copies.problem.cause && (!problem.cause || target->is_inlined))
		return false;
	*error = (struct error) { .source = error->source };
	if (target->is_inlined && !image->debug)
		return fail_at(error, target->function_at, "inlined copies need DWARF, and %s",
			       image->debug_problem);
	if (has_body)
		return fail_never_inlined(target, error);
	if (problem.cause)
		return fail_at(error, target->offset_at ?: target->file_at ?: target->function_at,
			       "%s", problem.cause) ||
		       (problem.hint && hint(error, "%s", problem.hint));
	return fail_missing(image, target, "", error);
}

bool match_image_tracepoints(const struct offline_image *image, const struct target *target,
			     struct sites *sites, struct error *error)
{
	if (target->file || target->offset_at)
		return fail_at(error, target->file_at ?: target->offset_at,
			       "a tracepoint has no file, line or offset");
	for (size_t i = 0; i < image->nr_symbols; i++) {
		const char *name = name_after(&image->symbols[i], TRACEPOINT_PREFIX);
		struct site site;

		if (!name || !target_names(target, name))
			continue;
		site = site_of(image, &image->symbols[i]);
		site.kind = SITE_TRACEPOINT;
		site.name = site.title = name;
		site.is_point = true;
		sites_add(sites, site);
	}
	return sites->count || fail_missing(image, target, TRACEPOINT_PREFIX, error);
}
