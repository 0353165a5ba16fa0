// SPDX-License-Identifier: GPL-2.0
#include "commands/silence.h"

#include <string.h>
#include <unistd.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "session/processes.h"
#include "user/libraries.h"

#define MAX_IDS_SHOWN 32

static bool is_given(const struct options *options, pid_t pid)
{
	for (size_t i = 0; i < options->nr_pids; i++)
		if (options->pids[i] == pid)
			return true;
	return false;
}

static bool descends_from_given(const struct options *options, struct processes all,
				const struct process *process)
{
	/* The list is not of one moment, so it could lead in a circle. */
	for (size_t steps = 0; process && steps < all.count; steps++) {
		if (is_given(options, process->parent))
			return true;
		process = processes_find(all, process->parent);
	}
	return false;
}

static void explain_children(const struct silence *silence, struct processes all)
{
	const struct options *options = silence->options;
	const char *ids = "";
	size_t count = 0;

	for (const struct process *process = all.items; process < all.items + all.count; process++)
		if (process->start_ns <= silence->selected_ns && process->pid != getpid() &&
		    !is_given(options, process->pid) &&
		    descends_from_given(options, all, process) && count++ < MAX_IDS_SHOWN)
			ids = pool_printf("%s,%d", ids, process->pid);
	if (count)
		notice("no hits: -p takes only later children, and %zu %s there already; add -p %s%s",
		       count, count == 1 ? "child was" : "children were", ids + 1,
		       count > MAX_IDS_SHOWN ? ",..." : "");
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
		    (!options->nr_pids || is_given(options, process->pid)) &&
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
	bool is_mapped = false;

	for (size_t i = 0; i < selected.count; i++) {
		const struct process *process = &selected.items[i];
		const char *path;

		switch (process_maps(process->pid, binary, &path)) {
		case MAPS_NAMESAKE:
			notice("no hits in %s: process %d (%s) has another copy of that file, as a "
			       "container does; probe it with -p %d, or as /proc/%d/root%s:%s",
			       binary->path, process->pid, process->name, process->pid,
			       process->pid, path, place->name);
			return;
		case MAPS_IT:
			is_mapped = true;
			break;
		case MAPS_NEITHER:
			break;
		}
	}
	if (!is_mapped && selected.count)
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
	if (has_hits && !has_silent_file)
		return;

	all = processes_read(silence->cgroup);
	if (options->command && !options->all_tasks) {
		if (!has_hits)
			explain_daemon(silence, all);
		return;
	}
	selected = selected_among(silence, all);
	if (!has_hits && options->nr_pids)
		explain_children(silence, all);
	if (!has_hits && !selected.count && all.count)
		explain_empty_selection(options);
	for (const struct place *place = output->places; place < end; place++)
		if (place->binary && stands_for_silent_file(output, place))
			explain_file(silence, selected, place);
}
