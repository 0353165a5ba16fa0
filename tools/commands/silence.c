// SPDX-License-Identifier: GPL-2.0
#include "commands/silence.h"

#include <string.h>
#include <unistd.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "session/processes.h"
#include "user/libraries.h"

/* With --children, the programs have the descendants too. */
static bool is_given(const struct silence *silence, pid_t pid)
{
	for (size_t i = 0; i < silence->programs->nr_pids; i++)
		if (silence->programs->pids[i] == pid)
			return true;
	return false;
}

static void explain_children(const struct silence *silence, struct processes all)
{
	const struct options *options = silence->options;
	struct pids family = processes_with_descendants((struct pids) {
		options->pids, options->nr_pids
	});
	size_t count = 0;

	for (size_t i = options->nr_pids; i < family.count; i++) {
		const struct process *process = processes_find(all, family.items[i]);

		count += process && process->start_ns <= silence->selected_ns;
	}
	if (count)
		notice("no hits: -p takes only later children, and %zu %s there already; "
		       "add --children", count, count == 1 ? "child was" : "children were");
}

static void explain_daemon(const struct silence *silence, struct processes all)
{
	const char *name = basename(*silence->options->command);

	for (const struct process *process = all.items; process < all.items + all.count;
	     process++) {
		if (process->pid <= silence->child ||
		    strncmp(process->name, name, COMM_SIZE - 1) != 0 ||
		    process->start_ns + NS_PER_SECOND < silence->selected_ns)
			continue;
		notice("no hits: tracing ended with the command, and %s goes on as process %d; "
		       "keep it in the foreground, or trace it with -p", name, process->pid);
		return;
	}
}

static struct processes selected_among(const struct silence *silence, struct processes all)
{
	const struct options *options = silence->options;
	struct processes selected = {};

	for (const struct process *process = all.items; process < all.items + all.count; process++)
		if (process->pid != getpid() && (!options->cgroup || process->is_in_cgroup) &&
		    (!options->nr_pids || is_given(silence, process->pid)) &&
		    (!options->comm || process_has_thread_called(process, options->comm)))
			*pool_append(selected.items, selected.count) = *process;
	return selected;
}

static void explain_empty_selection(const struct options *options)
{
	notice("no hits: there is now no process%s%s%s", options->nr_pids ? " of those of -p" : "",
	       options->cgroup ? pool_printf(" in the cgroup %s", options->cgroup) : "",
	       options->comm ? pool_printf(" with a task called '%s'", options->comm) : "");
}

/* A probe belongs to one file, and a container has its own; so has a process after an upgrade. */
static void explain_file(const struct silence *silence, struct processes selected,
			 const struct place *place)
{
	const struct options *options = silence->options;
	const struct binary *binary = place->binary;
	const struct process *other = NULL;
	const char *path = NULL;
	bool is_mapped = false;

	for (size_t i = 0; i < selected.count; i++) {
		const char *own;
		enum mapped mapped = process_maps(selected.items[i].pid, binary, &own);

		is_mapped |= mapped == MAPS_IT;
		if (mapped == MAPS_NAMESAKE && !other) {
			other = &selected.items[i];
			path = own;
		}
	}
	/* With these two options, each process's copy has a probe of its own. */
	if (is_mapped && (options->nr_pids || options->cgroup))
		return;
	if (other)
		notice("no hits in %s: process %d (%s) has another copy of that file, as a "
		       "container does; probe it with -p %d, or as /proc/%d/root%s:%s",
		       binary->path, other->pid, other->name, other->pid, other->pid, path,
		       place->name);
	else if (!is_mapped && selected.count)
		notice("no hits in %s: no %sprocess has its code mapped", binary->path,
		       options->nr_pids || options->cgroup || options->comm ? "selected " : "");
}

static void explain_system_call(const struct silence *silence, const struct place *place)
{
	if (is_listed(place->name, "|clock_gettime|clock_getres|gettimeofday|time|getcpu|"))
		notice("no hits in %s: the vDSO answers it, without a system call", place->name);
	if (is_listed(place->name, "|socket|socketpair|bind|connect|listen|accept|accept4|sendto|"
				   "recvfrom|sendmsg|recvmsg|shutdown|setsockopt|getsockopt|"
				   "getsockname|getpeername|") &&
	    programs_have_32_bit(silence->programs))
		notice("no hits in %s: a 32-bit program may make it as syscall:socketcall",
		       place->name);
}

/*
 * Whether it is the first place in a file where no place had a hit, so that each file is explained
 * once.
 */
static bool stands_for_silent_file(const struct output *output, const struct place *place)
{
	for (const struct place *other = output->places; other < output->places + output->nr_places;
	     other++)
		if (other->binary == place->binary &&
		    (other < place || other->counts.hits || other->counts.state))
			return false;
	return true;
}

void explain_silence(const struct silence *silence)
{
	const struct options *options = silence->options;
	const struct output *output = silence->output;
	const struct place *end = output->places + output->nr_places;
	bool has_hits = false, has_silent_file = false;
	struct processes all, selected;

	for (const struct place *place = output->places; place < end; place++) {
		has_hits |= place->counts.hits;
		has_silent_file |= place->binary && stands_for_silent_file(output, place);
	}
	for (const struct place *place = output->places; !has_hits && place < end; place++)
		if (place_is_system_call(place))
			explain_system_call(silence, place);
	if (!has_hits && options->query.only_unfinished && !options->command)
		notice("no hits: --unfinished knows only what began while tracing; for a task that "
		       "was waiting already, read /proc/PID/stack");
	if (has_hits && !has_silent_file)
		return;

	all = processes_read(silence->cgroup);
	if (options->command && !options->all_tasks) {
		if (!has_hits)
			explain_daemon(silence, all);
		return;
	}
	selected = selected_among(silence, all);
	if (!has_hits && options->nr_pids && !options->children)
		explain_children(silence, all);
	if (!has_hits && !selected.count && all.count)
		explain_empty_selection(options);
	/* Of the copies that a cgroup's processes bring, some are bound to be silent. */
	if (has_hits && options->cgroup)
		return;
	for (const struct place *place = output->places; place < end; place++)
		if (place->binary && stands_for_silent_file(output, place))
			explain_file(silence, selected, place);
}
