// SPDX-License-Identifier: GPL-2.0
#include "session/processes.h"

#include <fts.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pool.h"

/* Fields of /proc/PID/stat, counted from the first after the name. */
enum { STATE_FIELD, PARENT_FIELD, START_FIELD = 19 };

/* The kernel keeps this many bytes of a task's name. */
#define NAME_LENGTH 15

/* Parses /proc/PID/stat. The name may hold brackets and spaces, so it ends at the last ')'. */
static void add_process(struct processes *processes, char *line)
{
	char *name = strchr(line, '('), *rest = strrchr(line, ')');
	struct process process = { .pid = (pid_t)strtol(line, NULL, 10) };

	if (!name || !rest || !rest[1] || rest[2] == 'Z')
		return;
	process.name = pool_strndup(name + 1, (size_t)(rest - name - 1));
	rest += 2;
	for (int field = STATE_FIELD; rest && field <= START_FIELD; field++) {
		u64 number = strtoull(strsep(&rest, " "), NULL, 10);

		if (field == PARENT_FIELD)
			process.parent = (pid_t)number;
		process.start_ns = number * (NS_PER_SECOND / (u64)sysconf(_SC_CLK_TCK));
	}
	*pool_append(processes->items, processes->count) = process;
}

static int compare_ids(const void *a, const void *b)
{
	return ((const struct process *)a)->pid - ((const struct process *)b)->pid;
}

struct process *processes_find(struct processes processes, pid_t pid)
{
	return processes.count ? bsearch(&(struct process) { .pid = pid }, processes.items,
					 processes.count, sizeof(*processes.items), compare_ids) :
				 NULL;
}

static void mark_members(struct processes processes, int cgroup)
{
	char *top[] = { pool_printf("/proc/self/fd/%d/.", cgroup), NULL };
	FTS *walk = fts_open(top, FTS_PHYSICAL | FTS_NOCHDIR, NULL);

	for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
		char *ids = entry->fts_info == FTS_D ?
			    read_file(pool_printf("%s/cgroup.procs", entry->fts_path), NULL) : NULL;

		for (char *rest = ids; rest;) {
			pid_t pid = (pid_t)strtol(strsep(&rest, "\n"), NULL, 10);
			struct process *process = processes_find(processes, pid);

			if (process)
				process->is_in_cgroup = true;
		}
		free(ids);
	}
	if (walk)
		fts_close(walk);
}

struct processes processes_read(int cgroup)
{
	struct processes processes = {};
	glob_t paths;

	if (glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &paths))
		return processes;
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		char *line = read_file(paths.gl_pathv[i], NULL);

		if (line)
			add_process(&processes, line);
		free(line);
	}
	globfree(&paths);
	if (processes.count)
		qsort(processes.items, processes.count, sizeof(*processes.items), compare_ids);
	if (cgroup >= 0)
		mark_members(processes, cgroup);
	return processes;
}

bool process_has_thread_called(const struct process *process, const char *name)
{
	const char *wanted = pool_printf("%.*s\n", NAME_LENGTH, name);
	bool has = false;
	glob_t paths;

	if (glob(pool_printf("/proc/%d/task/*/comm", process->pid), GLOB_NOSORT, NULL, &paths))
		return false;
	for (size_t i = 0; i < paths.gl_pathc && !has; i++) {
		char *own = read_file(paths.gl_pathv[i], NULL);

		has = own && !strcmp(own, wanted);
		free(own);
	}
	globfree(&paths);
	return has;
}

struct pids processes_in(int cgroup)
{
	struct processes all = processes_read(cgroup);
	struct pids members = {};

	for (size_t i = 0; i < all.count; i++)
		if (all.items[i].is_in_cgroup && all.items[i].pid != getpid())
			*pool_append(members.items, members.count) = all.items[i].pid;
	return members;
}

/* An id may be a thread's, whose children /proc gives to its process. */
static pid_t process_of(pid_t thread)
{
	char *status = read_file(pool_printf("/proc/%d/status", thread), NULL);
	const char *line = status ? strstr(status, "\nTgid:") : NULL;
	pid_t process = line ? (pid_t)strtol(line + strlen("\nTgid:"), NULL, 10) : thread;

	free(status);
	return process;
}

struct pids processes_with_descendants(struct pids ancestors)
{
	struct processes all = processes_read(-1);
	bool *is_taken = pool_alloc(all.count + 1), has_grown = true;
	struct pids found = {};

	for (size_t i = 0; i < ancestors.count; i++) {
		const struct process *process = processes_find(all, process_of(ancestors.items[i]));

		*pool_append(found.items, found.count) = ancestors.items[i];
		if (process)
			is_taken[process - all.items] = true;
	}
	/* A child has a higher id than its parent, unless the ids have wrapped around. */
	while (has_grown) {
		has_grown = false;
		for (size_t i = 0; i < all.count; i++) {
			const struct process *parent = processes_find(all, all.items[i].parent);

			if (is_taken[i] || !parent || !is_taken[parent - all.items] ||
			    all.items[i].pid == getpid())
				continue;
			is_taken[i] = has_grown = true;
			*pool_append(found.items, found.count) = all.items[i].pid;
		}
	}
	return found;
}
