// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/machine.h"
#include "lib/tool.h"

static void redirect(int descriptor, const char *path)
{
	if (dup2(open(path, O_WRONLY | O_APPEND | O_CLOEXEC), descriptor) < 0)
		give_up("cannot open %s: %m", path);
}

static char *const *arguments_for(const char *const *words)
{
	const char **arguments;
	size_t count = 0, at = 0;

	while (words[count])
		count++;
	arguments = calloc(count + 3, sizeof(*arguments));
	if (!arguments)
		give_up("out of memory");
	arguments[at++] = "kwitness";
	if (count && prefers_kprobes() && (!strcmp(*words, "trace") || !strcmp(*words, "stat"))) {
		arguments[at++] = *words++;
		arguments[at++] = "--hook=kprobe";
	}
	while (*words)
		arguments[at++] = *words++;
	return (char *const *)arguments;
}

struct run *start_tool(const char *const *words, void (*in_child)(void))
{
	static unsigned int serial;
	struct run *run = calloc(1, sizeof(*run));
	/* Opened now, since the child may lose the right to look it up. */
	int program = open(test_file("kwitness"), O_RDONLY | O_CLOEXEC);

	if (!run || program < 0)
		give_up("cannot start the tool: %m");
	run->out_path = text("out-%d-%u", getpid(), ++serial);
	run->err_path = text("err-%d-%u", getpid(), serial);
	write_text(run->out_path, "");
	write_text(run->err_path, "");

	run->pid = fork();
	if (run->pid < 0)
		give_up("cannot fork: %m");
	if (run->pid) {
		close(program);
		return run;
	}
	/* A failed test must leave no tracer behind. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	redirect(STDOUT_FILENO, run->out_path);
	redirect(STDERR_FILENO, run->err_path);
	if (in_child)
		in_child();
	fexecve(program, arguments_for(words), environ);
	give_up("cannot run the tool: %m");
}

struct run *finish_tool(struct run *run)
{
	int status;

	if (waitpid(run->pid, &status, 0) != run->pid)
		give_up("cannot wait for the tool: %m");
	run->status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
	run->out = slurp(run->out_path);
	run->err = slurp(run->err_path);
	return run;
}

/* In one read: if the reading is traced, the file can grow faster than it is read. */
static bool file_has(const char *path, const char *wanted)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);
	off_t size = lseek(file, 0, SEEK_END);
	char *contents = size < 0 ? NULL : calloc(size + 1, 1);
	bool found;

	if (!contents || pread(file, contents, size, 0) < 0)
		give_up("cannot read %s: %m", path);
	found = strstr(contents, wanted);
	close(file);
	free(contents);
	return found;
}

void await_output(struct run *run, const char *wanted)
{
	for (;;) {
		siginfo_t ended = {};

		waitid(P_PID, run->pid, &ended, WEXITED | WNOHANG | WNOWAIT);
		if (file_has(run->out_path, wanted) || file_has(run->err_path, wanted))
			return;
		if (ended.si_pid)
			give_up("the tool ended without printing %s: %s", wanted,
				slurp(run->err_path));
		usleep(20000);
	}
}

char *shell(const char *format, ...)
{
	const char *output = text("shell-%d", getpid());
	va_list arguments;
	char *command;

	va_start(arguments, format);
	if (vasprintf(&command, format, arguments) < 0)
		give_up("out of memory");
	va_end(arguments);
	/* NOLINTNEXTLINE(cert-env33-c): the commands are the tests' own. */
	if (system(text("(set -e; %s) >%s 2>&1", command, output)))
		give_up("%s failed: %s", command, slurp(output));
	return slurp(output);
}

bool contains(const char *haystack, const char *const *needles)
{
	for (; *needles; needles++) {
		if (!strstr(haystack, *needles)) {
			fprintf(stderr, "# expected to find: %s\n# in: %.4000s\n", *needles,
				haystack);
			return false;
		}
	}
	return true;
}

bool ended_with(const struct run *run, int status, const char *const *messages)
{
	if (run->status != status || strstr(run->err, "Invalid argument")) {
		fprintf(stderr, "# expected status %d, got %d with: %s\n", status, run->status,
			run->err);
		return false;
	}
	return contains(run->err, messages);
}
