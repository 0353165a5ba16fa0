// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "commands/subjects.h"
#include "kernel/describe.h"
#include "kernel/syscalls.h"
#include "kernel/tracepoints.h"
#include "output/output.h"
#include "user/describe.h"
#include "user/missing.h"

bool subjects_open_kernel(struct subjects *subjects, struct error *error)
{
	subjects->has_kernel =
		subjects->has_kernel ||
		(kernel_open(&subjects->kernel, error) &&
		 kernel_use_debug_search(&subjects->kernel, &subjects->search, error));
	return subjects->has_kernel;
}

bool subjects_init(struct subjects *subjects, const struct options *options, struct error *error)
{
	*subjects = (struct subjects) {
		.search = options->search,
		.programs = {
			.arch = arch_running(),
			.debug_folders = options->search.folders,
			.pids = options->pids,
			.nr_pids = options->nr_pids,
			.command = options->command ? options->command[0] : NULL,
		},
	};
	if (!subjects->programs.arch)
		return fail(error, "this machine is not x86_64, arm64 or ppc64le");
	return debug_search_check(&options->search, error) &&
	       (!options->search.vmlinux || subjects_open_kernel(subjects, error));
}

static bool match_in_kernel(struct subjects *subjects, const struct probe_syntax *probe,
			    struct matches *matches, struct error *error)
{
	if (!subjects_open_kernel(subjects, error))
		return false;
	if (match_target(&subjects->kernel, probe, matches, error))
		return true;
	if (!probe->target.nr_scopes && !matches->count)
		suggest_program(&subjects->programs, &probe->target, error);
	return false;
}

bool find_candidates(struct subjects *subjects, const struct probe_syntax *probe,
		     struct candidates *candidates, struct error *error)
{
	struct user_matches in_user = {};
	struct matches in_kernel = {};

	*candidates = (struct candidates) {};
	if (target_is_user(&subjects->programs, &probe->target) ?
	    !match_user_target(&subjects->programs, probe, &in_user, error) :
	    !match_in_kernel(subjects, probe, &in_kernel, error))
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
