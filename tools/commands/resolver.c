// SPDX-License-Identifier: GPL-2.0
#include "commands/resolver.h"
#include "output/output.h"
#include "session/processes.h"
#include "user/missing.h"

bool resolver_open_kernel(struct resolver *resolver, struct error *error)
{
	resolver->has_kernel =
		resolver->has_kernel ||
		(kernel_open(&resolver->kernel, error) &&
		 kernel_use_debug_search(&resolver->kernel, &resolver->search, error));
	return resolver->has_kernel;
}

struct type *resolver_find_kernel_struct(void *resolver, const char *name)
{
	struct lookup lookup = {};

	if (resolver_open_kernel(resolver, &(struct error) {}))
		lookup = object_find_type(&((struct resolver *)resolver)->kernel.core, TYPE_STRUCT,
					  name);
	return lookup.ambiguous ? NULL : lookup.type;
}

/* The processes whose files the probes mean. */
static struct pids find_owners(const struct options *options, int cgroup)
{
	struct pids given = { options->pids, options->nr_pids };

	if (options->children)
		return processes_with_descendants(given);
	return cgroup >= 0 && !given.count && (!options->command || options->all_tasks) ?
	       processes_in(cgroup) : given;
}

bool resolver_init(struct resolver *resolver, const struct options *options, int cgroup,
		   struct error *error)
{
	struct pids owners = find_owners(options, cgroup);

	*resolver = (struct resolver) {
		.search = options->search,
		.programs = {
			.arch = arch_running(),
			.debug_folders = options->search.folders,
			.pids = owners.items,
			.nr_pids = owners.count,
			.are_members = owners.count && !options->nr_pids,
			.command = options->command ? options->command[0] : NULL,
		},
	};
	if (!resolver->programs.arch)
		return fail(error, "this machine is not x86_64, arm64 or ppc64le");
	return debug_search_check(&options->search, error) &&
	       (!options->search.vmlinux || resolver_open_kernel(resolver, error));
}

static bool match(struct resolver *resolver, const struct target_scope *scope,
		  const struct probe_syntax *probe, struct binary *only_in, struct sites *sites,
		  struct error *error)
{
	if (only_in)
		return scope->match_in_files(&resolver->programs, (struct binaries) { &only_in, 1 },
					     &probe->target, sites, error);
	if (scope->match_in_programs)
		return scope->match_in_programs(&resolver->programs, probe, sites, error);
	if (!resolver_open_kernel(resolver, error))
		return false;
	if (scope->match_in_kernel(&resolver->kernel, probe, sites, error))
		return true;
	if (!probe->target.nr_scopes && !sites->count)
		suggest_program(&resolver->programs, &probe->target, error);
	return false;
}

bool resolver_find_sites(struct resolver *resolver, const struct probe_syntax *probe,
			 struct binary *only_in, struct sites *sites, struct error *error)
{
	const struct target_scope *scope = scope_of_probe(probe, &resolver->programs, error);

	*sites = (struct sites) {};
	error->source = probe->text;
	if (!scope || !match(resolver, scope, probe, only_in, sites, error))
		return false;
	for (struct site *site = sites->items; site < sites->items + sites->count; site++) {
		site->scope = scope;
		if (site->copy.spare)
			site->copy.spare->scope = scope;
		site->line = probe->target.line;
		site->is_point |= probe->target.is_point;
	}
	return true;
}

void place_from_site(struct place *place, const struct site *site)
{
	bool is_tracepoint = site->kind == SITE_TRACEPOINT;

	place->name = site->name;
	place->title = site->title;
	place->symbol = is_tracepoint ? site->name : site->symbol;
	place->module = site->module;
	place->scope = site->scope->names_sites ? site->scope->prefix : NULL;
	place->group = site->group;
	place->binary = site->binary;
	place->address = is_tracepoint || (site->object && site->object->file) ? 0 : site->address;
	place->offset = site->kind == SITE_INSIDE || site->copy.host || site->usdt ?
			site->offset : 0;
	place->host = site->copy.host;
	place->is_inexact = site->copy.doubt;
	place->line = site->line;
	place->is_point = site->is_point;
}
