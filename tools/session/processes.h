/* SPDX-License-Identifier: GPL-2.0 */
/* The processes that are there now, as /proc has them. */
#ifndef KW_PROCESSES_H
#define KW_PROCESSES_H

#include <sys/types.h>

#include "base/base.h"

struct process {
	pid_t pid, parent;
	const char *name;
	u64 start_ns;		/* on CLOCK_BOOTTIME, rounded down to a tick */
	bool is_in_cgroup;
};

/* In the order of their ids. */
struct processes {
	struct process *items;
	size_t count;
};

/* Sets @is_in_cgroup for the processes in or below @cgroup, a descriptor or -1. */
struct processes processes_read(int cgroup);
/* Returns NULL if there is no such process. */
struct process *processes_find(struct processes processes, pid_t pid);
bool process_has_thread_called(const struct process *process, const char *name);

struct pids {
	pid_t *items;
	size_t count;
};

/* Both leave out the tool itself. The second starts with @ancestors. */
struct pids processes_in(int cgroup);
struct pids processes_with_descendants(struct pids ancestors);

#endif
