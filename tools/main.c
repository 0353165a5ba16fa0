// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/pool.h"
#include "commands/commands.h"
#include "uapi/kwitness.h"

/* With one of these closed, the device or the output would take its number. */
static void fill_standard_descriptors(void)
{
	for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
		if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
			return;
}

static bool has_command(char **argv)
{
	while (*argv && strcmp(*argv, "--") != 0)
		argv++;
	return *argv && argv[1];
}

int main(int argc, char **argv)
{
	static struct options options;
	struct error error = {};

	fill_standard_descriptors();
	/* A message is written in pieces, and must not mix with the command's output. */
	setvbuf(stderr, NULL, _IOLBF, 0);
	if (argc < 2) {
		print_help(stderr, VERB_NONE);
		return STATUS_USAGE;
	}
	if (!expand_recipe(&argc, &argv, &error)) {
		if (!error.cause)
			return fflush(stdout) ? STATUS_FAILED : STATUS_OK;
		error_print(&error);
		return has_command(argv) ? STATUS_BEFORE_COMMAND : STATUS_USAGE;
	}
	if (!parse_options(argc, argv, &options, &error)) {
		error_print(&error);
		return options.command ? STATUS_BEFORE_COMMAND : STATUS_USAGE;
	}
	pool_failure_status = options.command ? STATUS_BEFORE_COMMAND : STATUS_FAILED;

	if (options.wants_help)
		print_help(stdout, options.verb);
	else if (options.wants_version)
		printf("kwitness " KW_RELEASE " (ABI %d)\n", KWITNESS_ABI_VERSION);
	else if (options.verb == VERB_RUN)
		list_recipes();
	else if (verb_traces(options.verb))
		return run_trace(&options);
	else if (options.verb == VERB_REPORT)
		return run_report(&options);
	else if (options.verb == VERB_LIST)
		return run_list(&options);
	else if (options.verb == VERB_DEFINE)
		return run_define(&options);
	else
		return run_check(&options);
	return fflush(stdout) ? STATUS_FAILED : STATUS_OK;
}
