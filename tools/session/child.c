// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "session/child.h"
#include "session/signals.h"

/* The exit statuses of env(1). */
enum { NEVER_RELEASED = 125, CANNOT_RUN = 126, NOT_FOUND = 127, SIGNALLED = 128 };

static int run_command(int gate, int failure, char **command, bool output_to_stderr)
{
	char go;
	int err;

	signals_restore();
	/* If the tool gives up, it closes the pipe without writing to it. */
	if (read(gate, &go, 1) != 1)
		return NEVER_RELEASED;
	if (output_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(command[0], command);
	err = errno;
	if (write(failure, "", 1) != 1)
		return CANNOT_RUN;
	notice("cannot run %s: %s", command[0], strerror(err));
	if (err == ENOENT && strchr(command[0], ' '))
		notice("give the command and its arguments as separate words, or use sh -c '...'");
	return err == ENOENT ? NOT_FOUND : CANNOT_RUN;
}

bool child_prepare(struct child *child, char **command, bool output_to_stderr, struct error *error)
{
	int gate[2] = {}, failure[2] = {};

	*child = (struct child) {
		.pid = pipe2(gate, O_CLOEXEC) || pipe2(failure, O_CLOEXEC) ? -1 : fork()
	};
	if (child->pid < 0)
		return fail(error, "cannot start %s: %s", command[0], strerror(errno));
	if (!child->pid) {
		close(gate[1]);
		_exit(run_command(gate[0], failure[1], command, output_to_stderr));
	}
	close(gate[0]);
	close(failure[1]);
	child->gate = gate[1];
	child->exec_failure = failure[0];
	return true;
}

void child_release(struct child *child)
{
	signals_forward_to(child->pid);
	/* If it is already dead, child_check() tells how. */
	if (write(child->gate, "", 1) != 1)
		notice("the command ended before it could start");
	close(child->gate);
}

bool child_has_started(struct child *child)
{
	char failed;

	return !read(child->exec_failure, &failed, 1);
}

bool child_check(struct child *child, bool wait)
{
	siginfo_t info = {};

	if (child->has_ended)
		return true;
	/* Reap it only after forwarding has stopped, or a signal could go to a reused id. */
	if (waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOWAIT | (wait ? 0 : WNOHANG)) ||
	    !info.si_pid)
		return false;
	signals_forward_to(0);
	waitpid(child->pid, NULL, 0);
	child->status = info.si_status + (info.si_code == CLD_EXITED ? 0 : SIGNALLED);
	child->has_ended = true;
	return true;
}
