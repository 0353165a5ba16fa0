/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the tool as a user would. */
#ifndef KW_TOOL_H
#define KW_TOOL_H

#include <stdbool.h>
#include <sys/types.h>

struct run {
	pid_t pid;
	const char *out_path, *err_path;
	/* Once it has finished. The status is negative for a signal. */
	int status;
	char *out, *err;
};

#define WORDS(...) ((const char *const[]) { __VA_ARGS__, NULL })

/* @in_child may be NULL; it runs just before the exec. */
struct run *start_tool(const char *const *words, void (*in_child)(void));
struct run *finish_tool(struct run *run);
#define TOOL(...) finish_tool(start_tool(WORDS(__VA_ARGS__), NULL))

/* Waits until the running tool has printed @wanted on either stream. */
void await_output(struct run *run, const char *wanted);

/* The end of a command line that traces the workload program. */
#define WORKLOAD(...) "--", test_file("workload"), __VA_ARGS__
/* Where the fixture has no BTF, its types come from its DWARF. */
#define FIXTURE_TYPES text("--debug-dir=%s", exists(FIXTURE_BTF) ? "." : test_folder())
#define FIXTURE_DWARF text("--debug-dir=%s", test_folder())

/* Runs a shell command, and returns what it printed. Gives up if it fails. */
char *shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The end of a command line that traces one of the programs beside the tests; a probe in it. */
#define SUBJECT(name, ...) "--", test_file(name), ##__VA_ARGS__
#define IN(name, probe) text("%s:%s", test_file(name), probe)

/* These say what is wrong, and are meant for EXPECT_TRUE(). */
bool contains(const char *haystack, const char *const *needles);
bool ended_with(const struct run *run, int status, const char *const *messages);

#define EXPECT_CONTAINS(haystack, ...) EXPECT_TRUE(contains(haystack, WORDS(__VA_ARGS__)))
/* The exit status, and what standard error must hold. */
#define EXPECT_END(run, status, ...) EXPECT_TRUE(ended_with(run, status, WORDS(__VA_ARGS__)))

#endif
