// SPDX-License-Identifier: GPL-2.0
#include "commands/new_files.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/pool.h"
#include "commands/overlaps.h"
#include "user/unwinders.h"

/* However many files come, the rings and the signals get their turn. */
#define LONGEST_TURN (NS_PER_SECOND / 10)

struct followed_probe {
	const struct probe_syntax *syntax;
	const struct target_scope *scope;
	struct binaries tried;
	bool names_file;	/* the one that is being looked at */
};

bool new_files_follow(const struct options *options, struct programs *programs,
		      const struct probe_syntax *syntax)
{
	const struct target_scope *scope = scope_of_probe(syntax, programs, &(struct error) {});

	return options->cgroup && scope && scope->names_file;
}

bool new_files_begin(struct new_files *files, const struct plan *plans, size_t nr_plans,
		     struct error *error)
{
	struct programs *programs = &files->resolver->programs;
	struct kwitness_new_file none;

	for (const struct plan *plan = plans; plan < plans + nr_plans; plan++) {
		struct followed_probe *probe;

		if (!new_files_follow(files->options, programs, &plan->syntax))
			continue;
		probe = pool_append(files->probes, files->nr_probes);
		probe->syntax = &plan->syntax;
		probe->scope = scope_of_probe(&plan->syntax, programs, error);
		for (size_t i = 0; i < plan->count; i++)
			binaries_add(&probe->tried, plan->items[i].site->binary);
		files->has_calls |= !plan->syntax.target.is_point && !probe->scope->names_sites;
	}
	return !files->nr_probes || session_next_new_file(files->session, &none) ||
	       fail_refused(error, files->session->refusal, "cannot follow the cgroup's files");
}

/* Most files are of no interest, and nothing is kept of those. */
static bool is_wanted(struct new_files *files, const struct kwitness_new_file *next)
{
	struct programs *programs = &files->resolver->programs;
	struct pool scratch = {}, *outer = pool_enter(&scratch);
	struct binary *file = programs_peek(programs, (pid_t)next->pid, next->file);
	struct user_request *unwinders;
	bool is_of_use = file && files->has_calls && file->is_library &&
			 find_unwinders(file, &unwinders);

	for (size_t i = 0; i < files->nr_probes; i++) {
		struct followed_probe *probe = &files->probes[i];

		probe->names_file = file &&
				    probe->scope->names_file(programs, file, &probe->syntax->target);
		is_of_use |= probe->names_file;
	}
	pool_enter(outer);
	pool_clear(&scratch);
	return is_of_use;
}

static void tell_untraced(const struct binary *binary, u32 pid, const struct error *error)
{
	notice("%s of process %u is not traced: %s", binary->path, pid, error->cause);
}

static size_t plan_probes(struct new_files *files, struct binary *binary, u32 pid,
			  struct plan **plans)
{
	size_t count = 0;

	for (size_t i = 0; i < files->nr_probes; i++) {
		struct followed_probe *probe = &files->probes[i];
		struct plan plan = { .syntax = *probe->syntax, .only_in = binary };
		struct error error = {};

		if (!probe->names_file || !binaries_add(&probe->tried, binary))
			continue;
		if (plan_probe(&plan, files->resolver, files->compile, &error))
			*pool_append(*plans, count) = plan;
		else
			tell_untraced(binary, pid, &error);
	}
	merge_overlaps(*plans, count, files->compile);
	return count;
}

static void attach_file(struct new_files *files, const struct kwitness_new_file *next)
{
	struct programs *programs = &files->resolver->programs;
	size_t before = files->output->nr_places, count;
	struct plan *plans = NULL;
	struct error error = {};
	struct binary *binary;

	binary = programs_adopt_mapped(programs, (pid_t)next->pid, next->file, &error);
	if (!binary) {
		error_print(&error);
		return;
	}
	if (files->has_calls && !attach_unwinders_in(files->session, binary, &error))
		error_print(&error);
	count = plan_probes(files, binary, next->pid, &plans);
	for (size_t i = 0; i < count; i++)
		if (attach_plans(files->session, &plans[i], 1, files->options, files->output,
				 files->routes, &error))
			tell_untraced(binary, next->pid, &error);
	count = files->output->nr_places - before;
	if (!count || !files->is_live)
		return;
	output_announce_places(files->output);
	notice("tracing %zu more, in %s of process %u%s", count, binary->path, next->pid,
	       next->nr_unheld == files->nr_unheld ? "" :
	       "; it did not wait for that, so its first calls may be missing");
}

void new_files_pump(struct new_files *files)
{
	u64 deadline = monotonic_ns() + LONGEST_TURN;
	struct session *session = files->session;
	struct kwitness_new_file next;
	struct error error = {};

	while (files->nr_probes && (!files->is_live || monotonic_ns() < deadline)) {
		if (!session_next_new_file(session, &next)) {
			fail_refused(&error, session->refusal,
				     "a file or a process that is new in the cgroup is not traced");
			if (files->last_errno != session->refusal.err)
				error_print(&error);
			files->last_errno = session->refusal.err;
			return;
		}
		if (next.file < 0) {
			files->nr_unheld = next.nr_unheld;
			return;
		}
		if (is_wanted(files, &next))
			attach_file(files, &next);
		else
			close(next.file);
	}
}
