/* SPDX-License-Identifier: GPL-2.0 */
/* Runs kwitness report in a child, so that a crash or a hang is a result like any other. */
#ifndef KW_REPORTING_H
#define KW_REPORTING_H

#include <sys/mman.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/pool.h"
#include "commands/commands.h"
#include "kselftest_harness.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 600

#define SAMPLE "selftests/unit/recordings/v1.data"
#define SAMPLE_JSON "selftests/unit/recordings/v1.json"
/* The sanitizers end a process with 1. */
#define STATUS_BASE 100

static struct outcome {
	int status;	/* -1 for a crash or a hang */
	char *out, *err;
} told;

static inline const char *path_of(int descriptor)
{
	return pool_printf("/proc/self/fd/%d", descriptor);
}

static inline int report_here(const char *const *words)
{
	struct error error = {};
	struct options options;
	int count = 0;

	while (words[count])
		count++;
	if (parse_options(count, (char **)words, &options, &error))
		return run_report(&options);
	error_print(&error);
	return STATUS_USAGE;
}

/* @in_child may be NULL. Fills in @told, and returns the status. */
static inline int report_with(const char *const *words, void (*in_child)(void))
{
	int out = memfd_create("out", 0), err = memfd_create("err", 0), status = 0;
	pid_t child;

	fflush(NULL);
	child = fork();
	if (!child) {
		dup2(out, STDOUT_FILENO);
		dup2(err, STDERR_FILENO);
		signal(SIGALRM, SIG_DFL);
		alarm(60);
		if (in_child)
			in_child();
		status = report_here(words);
		fflush(NULL);
		_exit(STATUS_BASE + status);
	}
	waitpid(child, &status, 0);
	free(told.out);
	free(told.err);
	told.status = WIFEXITED(status) && WEXITSTATUS(status) >= STATUS_BASE ?
		      WEXITSTATUS(status) - STATUS_BASE : -1;
	told.out = read_file(path_of(out), NULL);
	told.err = read_file(path_of(err), NULL);
	close(out);
	close(err);
	return told.status;
}

#define REPORT_WORDS(...) ((const char *const[]) { "kwitness", "report", __VA_ARGS__, NULL })
#define REPORT(...) report_with(REPORT_WORDS(__VA_ARGS__), NULL)

static inline bool has(const char *text, const char *wanted)
{
	if (!strstr(text, wanted))
		fprintf(stderr, "# expected '%s' in: %.3000s\n", wanted, text);
	return strstr(text, wanted);
}

static inline size_t count_of(const char *text, const char *wanted)
{
	size_t count = 0;

	for (; (text = strstr(text, wanted)); text++)
		count++;
	return count;
}

#endif
