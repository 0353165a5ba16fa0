// SPDX-License-Identifier: GPL-2.0
#include "commands/scopes.h"

#include <string.h>

#include "define/sites.h"
#include "kernel/describe.h"
#include "kernel/match.h"
#include "kernel/samples.h"
#include "kernel/syscalls.h"
#include "kernel/tracepoints.h"
#include "user/describe.h"
#include "user/match.h"
#include "user/usdt.h"

#define KERNEL_FUNCTIONS(word, match, find) { \
	.prefix = (word), .match_in_kernel = (match), .describe = describe_kernel_function, \
	.find_image = (find), .match_in_image = match_image_functions \
}

#define USER_FUNCTIONS(word, match, find) { \
	.prefix = (word), .match_in_programs = (match), .describe = describe_user_function, \
	.names_file = target_names_file, .match_in_files = match_in_files, \
	.find_image = (find), .match_in_image = match_image_functions \
}

enum { NO_PREFIX, MODULE_NAME, PROGRAM_NAME };

static const struct target_scope scopes[] = {
	[NO_PREFIX] = KERNEL_FUNCTIONS(NULL, match_in_all_objects, files_find_kernel),
	[MODULE_NAME] = KERNEL_FUNCTIONS(NULL, match_in_named_module, files_find_named),
	[PROGRAM_NAME] = USER_FUNCTIONS(NULL, match_in_named_program, NULL),
	KERNEL_FUNCTIONS("kernel", match_in_core, files_find_kernel),
	KERNEL_FUNCTIONS("vmlinux", match_in_core, files_find_kernel),
	KERNEL_FUNCTIONS("module", match_in_modules, files_find_module),
	USER_FUNCTIONS("user", match_in_programs, files_find_program),
	{
		.prefix = "tracepoint", .names_sites = true,
		.match_in_kernel = match_tracepoints, .describe = describe_tracepoint,
		.find_image = files_find_vmlinux, .match_in_image = match_image_tracepoints,
		.tracefs_cannot = "fetch a tracepoint's arguments",
	}, {
		.prefix = "syscall", .names_sites = true,
		.match_in_kernel = match_syscalls, .describe = describe_syscall,
		.find_image = files_refuse_syscall,
	}, {
		.prefix = "usdt", .names_sites = true, .has_provider = true,
		.match_in_programs = match_usdt, .describe = describe_usdt,
		.names_file = usdt_names_file, .match_in_files = match_usdt_in_files,
		.find_image = files_find_usdt, .match_in_image = match_image_usdt,
	}, {
		.prefix = "profile", .names_sites = true,
		.match_in_kernel = match_samples, .describe = describe_samples,
		.find_image = files_refuse_samples,
	},
};

static const struct target_scope *scope_of_word(const char *word, struct programs *programs)
{
	for (const struct target_scope *scope = scopes; scope < scopes + ARRAY_SIZE(scopes);
	     scope++)
		if (scope->prefix && !strcmp(scope->prefix, word))
			return scope;
	return &scopes[programs && names_a_program(programs, word) ? PROGRAM_NAME : MODULE_NAME];
}

const struct target_scope *scope_of_probe(const struct probe_syntax *probe,
					  struct programs *programs, struct error *error)
{
	const struct target *target = &probe->target;
	const struct target_scope *scope;

	if (!target->nr_scopes)
		return &scopes[NO_PREFIX];
	scope = scope_of_word(target->scopes[0], programs);
	if (scope->names_sites && target->is_inlined) {
		error_set(error, target->at, "%%inlined is for functions, not for %s:",
			  scope->prefix);
		return NULL;
	}
	if (target->nr_scopes == MAX_SCOPES && !scope->has_provider) {
		error_set(error, target->function_at - 1, "this is one colon too many");
		error_add_hint(error, "a name that holds a colon goes in double quotes");
		return NULL;
	}
	return scope;
}
