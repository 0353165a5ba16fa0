// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "commands/resolver.h"
#include "kernel/describe.h"
#include "kernel/syscalls.h"
#include "kernel/tracepoints.h"
#include "output/output.h"
#include "user/describe.h"
#include "user/missing.h"

bool resolver_open_kernel(struct resolver *resolver, struct error *error)
{
	resolver->has_kernel =
		resolver->has_kernel ||
		(kernel_open(&resolver->kernel, error) &&
		 kernel_use_debug_search(&resolver->kernel, &resolver->search, error));
	return resolver->has_kernel;
}

bool resolver_init(struct resolver *resolver, const struct options *options, struct error *error)
{
	*resolver = (struct resolver) {
		.search = options->search,
		.programs = {
			.arch = arch_running(),
			.debug_folders = options->search.folders,
			.pids = options->pids,
			.nr_pids = options->nr_pids,
			.command = options->command ? options->command[0] : NULL,
		},
	};
	if (!resolver->programs.arch)
		return fail(error, "this machine is not x86_64, arm64 or ppc64le");
	return debug_search_check(&options->search, error) &&
	       (!options->search.vmlinux || resolver_open_kernel(resolver, error));
}

static bool match_in_kernel(struct resolver *resolver, const struct probe_syntax *probe,
			    struct matches *matches, struct error *error)
{
	if (!resolver_open_kernel(resolver, error))
		return false;
	if (match_target(&resolver->kernel, probe, matches, error))
		return true;
	if (!probe->target.nr_scopes && !matches->count)
		suggest_program(&resolver->programs, &probe->target, error);
	return false;
}

bool find_candidates(struct resolver *resolver, const struct probe_syntax *probe,
		     struct candidates *candidates, struct error *error)
{
	struct user_matches in_user = {};
	struct matches in_kernel = {};

	*candidates = (struct candidates) {};
	if (target_is_user(&resolver->programs, &probe->target) ?
	    !match_user_target(&resolver->programs, probe, &in_user, error) :
	    !match_in_kernel(resolver, probe, &in_kernel, error))
		return false;
	for (size_t i = 0; i < in_kernel.count; i++)
		pool_append(candidates->items, candidates->count)->in_kernel = &in_kernel.items[i];
	for (size_t i = 0; i < in_user.count; i++)
		pool_append(candidates->items, candidates->count)->in_user = &in_user.items[i];
	return true;
}

void describe_candidate(struct candidate candidate, const struct target *target,
			struct scope *scope)
{
	if (candidate.in_user)
		describe_user_function(candidate.in_user, target, scope);
	else if (candidate.in_kernel->kind == FUNCTION_TRACEPOINT)
		describe_tracepoint(candidate.in_kernel, target, scope);
	else if (candidate.in_kernel->kind == FUNCTION_SYSCALL)
		describe_syscall(candidate.in_kernel, target, scope);
	else
		describe_function(candidate.in_kernel, target, scope);
}

void name_candidate(struct candidate candidate, struct place *place)
{
	const struct user_function *user = candidate.in_user;
	const struct function *function = candidate.in_kernel;

	if (!user) {
		place->name = function->name;
		place->title = place->symbol = function->symbol->name;
		place->module = function->symbol->module;
		place->address = function->symbol->address;
		place->offset = function->offset;
		if (function->kind == FUNCTION_SYSCALL) {
			place->title = function->name;
			place->scope = "syscall";
		} else if (function->kind == FUNCTION_TRACEPOINT) {
			place->title = place->symbol = function->name;
			place->scope = "tracepoint";
			place->group = function->group;
			place->address = 0;
		}
		return;
	}
	place->name = user->name.plain;
	place->title = pool_printf("%s%s", user->name.plain, user->name.suffix);
	place->symbol = symbol_text(&user->symbol);
	place->module = user->binary->path;
	place->address = user->symbol.address;
	place->offset = user->is_entry ? 0 : user->offset;
	place->binary = user->binary;
}
