// SPDX-License-Identifier: GPL-2.0
#include "commands/scopes.h"

#include <string.h>

#include "define/sites.h"
#include "kernel/describe.h"
#include "kernel/match.h"
#include "kernel/syscalls.h"
#include "kernel/tracepoints.h"
#include "user/describe.h"
#include "user/match.h"

#define KERNEL_FUNCTIONS(word, match, find) { \
	.prefix = (word), .match_in_kernel = (match), .describe = describe_kernel_function, \
	.find_image = (find), .match_in_image = match_image_functions \
}

#define USER_FUNCTIONS(word, match, find) { \
	.prefix = (word), .match_in_programs = (match), .describe = describe_user_function, \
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
	},
	{ .prefix = "usdt" },
};

const struct target_scope *scope_of_probe(const struct probe_syntax *probe,
					  struct programs *programs, struct error *error)
{
	const char *word = probe->target.scopes[0];

	if (!probe->target.nr_scopes)
		return &scopes[NO_PREFIX];
	for (const struct target_scope *scope = scopes; scope < scopes + ARRAY_SIZE(scopes);
	     scope++) {
		if (!scope->prefix || strcmp(scope->prefix, word) != 0)
			continue;
		if (scope->names_sites && probe->target.is_inlined) {
			error_set(error, probe->target.at,
				  "%%inlined is for functions, not for %s:", word);
			return NULL;
		}
		if (scope->describe)
			return scope;
		error_set(error, probe->target.at, "this version has no %s: probes", word);
		return NULL;
	}
	return &scopes[programs && names_a_program(programs, word) ? PROGRAM_NAME : MODULE_NAME];
}
