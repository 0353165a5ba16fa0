// SPDX-License-Identifier: GPL-2.0
/* Finds what an image's debug information says about a site. */
#include "define/sites.h"
#include "kernel/btf_entry.h"
#include "site/usdt.h"

static struct lookup find_type(const struct scope *scope, enum type_kind kind, const char *name)
{
	const struct site *site = scope->context;
	struct lookup lookup = {};

	if (site->debug)
		lookup = debug_function_type(site->debug, kind, name);
	return lookup.type ? lookup : image_find_type(site->image, kind, name);
}

static bool find_global(const struct scope *scope, const char *name, struct variable *global)
{
	const struct site *site = scope->context;
	const struct offline_image *image = site->image;
	const struct image_symbol *symbol;

	if (image->debug && debug_file_global(image->debug, site->debug, name, global))
		return true;
	symbol = image_symbol_named(image, name);
	/*
	 * A static variable may be any file's, and a library's may have been copied into the
	 * program.
	 */
	if (!symbol || symbol->is_function || (!symbol->is_external && !image->module) ||
	    image->is_program)
		return false;
	*global = (struct variable) { .name = name, .type = type_void() };
	location_add_memory(&global->location, LOAD_BIAS_REGISTER, symbol->address, 0);
	return true;
}

const char *site_return_problem(const struct site *site)
{
	if (site->usdt)
		return "a USDT probe is one point, and has no return";
	if (site->kind == SITE_INLINED)
		return pool_printf("%s is inlined in %s, and has no return there", site->name,
				   site->symbol);
	if (site->image->is_go)
		return "a return probe crashes a Go program when its stack moves";
	if (site->image_symbol->is_windowed)
		return "a return probe belongs on the first instruction, where xtensa's register "
		       "window has not yet turned";
	return NULL;
}

static const char *why_untyped(const struct site *site)
{
	const struct offline_image *image = site->image;

	if (image->debug || image->btf)
		return pool_printf("the debug information of %s leaves out %s", image->path,
				   site->name);
	return pool_printf("%s, and no BTF that can be read%s", image->debug_problem,
			   image->module && !image->kernel ? " without --vmlinux" : "");
}

static void describe_by_btf(const struct site *site, struct scope *scope)
{
	const struct offline_image *image = site->image;
	const struct symbol *listed = &image->listing.all[site->image_symbol - image->symbols];
	const char *name = site->kind == SITE_TRACEPOINT ? site->symbol : site->name;
	struct lookup prototype = btf_prototype_of(image->btf, &image->listing, listed, name);

	site_describe_without_dwarf(site, prototype, scope);
	/* A definition cannot carry a caveat, so nothing is assumed. */
	scope_doubt_alignment(scope, false);
	if (!scope->caveat && !prototype.type)
		scope->caveat = why_untyped(site);
}

static void place_tracepoint_argument(const struct scope *scope, size_t index,
				      struct variable *argument)
{
	u64 size = type_size(argument->type);

	argument->location = (struct location) {};
	if (index < MAX_TRACEPOINT_ARGUMENTS && size <= POINTER_SIZE)
		location_add_register(&argument->location, TRACEPOINT_REGISTER((u32)index), size);
	else
		variable_set_absent(argument, ABSENT_UNAVAILABLE);
}

/* The instruction that turned the window also moved the stack pointer. */
static void forget_stack(struct scope *scope)
{
	scope->trust = TRUST_LOCATIONS;
	for (size_t i = 0; i < scope->nr_variables; i++)
		if (scope->variables[i].location.pieces->in_memory)
			variable_set_absent(&scope->variables[i], ABSENT_UNAVAILABLE);
}

void describe_image_site(const struct site *site, struct scope *scope)
{
	*scope = site_scope(site, site->image->machine.arch);
	scope->has_return &= !site_return_problem(site);
	scope->find_type = find_type;
	scope->find_global = find_global;
	if (site->usdt) {
		usdt_describe(site->usdt, (struct assembly) {
			.find_symbol = find_image_operand_symbol, .context = (void *)site->image
		}, scope);
		return;
	}
	if (!site_describe_by_dwarf(site, scope))
		describe_by_btf(site, scope);
	if (site->kind == SITE_TRACEPOINT) {
		scope_make_tracepoint(scope, site->name, place_tracepoint_argument);
		for (size_t i = 0; scope->prototype && i < scope->nr_parameters; i++)
			place_tracepoint_argument(scope, i, &scope->variables[i]);
		return;
	}
	if (scope->arch->is_foreign && scope->trust != TRUST_LOCATIONS)
		check_foreign_entry(site, scope);
	if (site->image_symbol->is_windowed && site_pc(site) == site->address + site->entry)
		forget_stack(scope);
}
