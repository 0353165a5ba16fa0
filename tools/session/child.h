/* SPDX-License-Identifier: GPL-2.0 */
/* The traced COMMAND. It is forked first, and execs only once the probes are live. */
#ifndef KW_CHILD_H
#define KW_CHILD_H

#include <sys/types.h>

#include "base/error.h"

struct child {
	pid_t pid;
	int gate, exec_failure;
	bool has_ended;
	int status;	/* as a shell would report it */
};

bool child_prepare(struct child *child, char **command, bool output_to_stderr,
		   struct error *error);
void child_release(struct child *child);
/* After child_release(), waits until it has exec'd or failed to. Returns whether it has. */
bool child_has_started(struct child *child);

/* Returns whether it has ended. */
bool child_check(struct child *child, bool wait);

#endif
