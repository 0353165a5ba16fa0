// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "commands/selection.h"
#include "recording/record_filter.h"

struct place_selection {
	struct record_filter *filter;	/* or NULL */
	bool is_left_out;
	u64 of_other_tasks, filtered, unreadable;
};

static bool has_filters(const struct query *query)
{
	return query->nr_conditions || query->only_errors || query->only_slow;
}

static const struct place_selection *select_next_place(struct selection *selection,
						       struct error *refusal)
{
	const struct output *output = selection->output;
	const struct place *place = &output->places[selection->nr_places];
	struct place_selection *own = pool_append(selection->places, selection->nr_places);
	bool is_foreign = !arch_running() || strcmp(arch_running()->name, output->arch) != 0;

	if (!has_filters(&selection->options->query))
		return own;
	own->filter = pool_new(struct record_filter);
	own->is_left_out = !record_filter_compile(own->filter, place, &selection->options->query,
						  is_foreign, refusal);
	return own;
}

void selection_add_place(struct selection *selection)
{
	const char *title = selection->output->places[selection->nr_places].title;
	struct error refusal = {};

	if (select_next_place(selection, &refusal)->is_left_out)
		notice("all calls of %s count as filtered: %s", title, refusal.cause);
}

/* As with a pattern, a probe that the filters do not fit is left out, and is no error. */
static bool compile_filters(struct selection *selection, struct error *error)
{
	const struct output *output = selection->output;
	const struct place *left_out = NULL, *infallible = NULL;
	size_t nr_left_out = 0;

	for (size_t i = 0; i < output->nr_places; i++) {
		const struct place *place = &output->places[i];
		struct error refusal = {};
		const struct place_selection *own = select_next_place(selection, &refusal);

		if (own->is_left_out && !nr_left_out++) {
			*error = refusal;
			left_out = place;
		}
		if (own->filter && own->filter->cannot_fail)
			infallible = place;
	}
	if (left_out && nr_left_out == output->nr_places)
		return nr_left_out > 1 &&
		       hint(error, "and the filters fit none of the other %zu probe%s",
			    nr_left_out - 1, plural(nr_left_out - 1));
	if (left_out)
		notice("all calls of %s%s count as filtered: %s", left_out->title,
		       nr_left_out > 1 ? pool_printf(" and %zu more", nr_left_out - 1) : "",
		       error->cause);
	if (infallible)
		notice("--errors: the result of %s never tells of an error", infallible->title);
	return true;
}

bool selection_prepare(struct selection *selection, const struct options *options,
		       struct output *output, struct error *error)
{
	*selection = (struct selection) { .options = options, .output = output };
	if (options->comm && strlen(options->comm) >= COMM_SIZE)
		notice("the kernel keeps %d bytes of a name, so --comm matches '%.*s'",
		       COMM_SIZE - 1, COMM_SIZE - 1, options->comm);
	return compile_filters(selection, error);
}

static bool is_of_selected_task(struct selection *selection, const struct kwitness_record *record)
{
	const struct options *options = selection->options;

	if (options->comm && strncmp(options->comm, record->comm, COMM_SIZE - 1) != 0)
		return false;
	for (size_t i = 0; i < options->nr_pids; i++)
		if ((u32)options->pids[i] == record->pid)
			return true;
	for (size_t i = 0; i < options->nr_pids; i++) {
		if ((u32)options->pids[i] == record->tid) {
			selection->thread = record->tid;
			selection->its_process = record->pid;
		}
	}
	selection->has_other_processes = options->nr_pids;
	return !options->nr_pids;
}

bool selection_takes(struct selection *selection, const struct place *place,
		     const struct kwitness_record *record)
{
	struct place_selection *own = &selection->places[place->id - 1];
	enum verdict verdict = own->is_left_out ? VERDICT_FILTERED : VERDICT_WANTED;
	u64 limit = selection->options->count;

	selection->nr_read++;
	if (!is_of_selected_task(selection, record)) {
		own->of_other_tasks++;
		return false;
	}
	if (own->filter && !own->is_left_out)
		verdict = record_filter_judge(own->filter, record);
	if (verdict == VERDICT_WANTED && limit && selection->nr_taken == limit)
		verdict = VERDICT_FILTERED;
	own->filtered += verdict == VERDICT_FILTERED;
	own->unreadable += verdict == VERDICT_UNREADABLE;
	selection->nr_taken += verdict == VERDICT_WANTED;
	return verdict == VERDICT_WANTED;
}

void selection_settle(const struct selection *selection, bool has_counts)
{
	struct output *output = selection->output;
	unsigned long long unreadable = 0;

	for (size_t i = 0; i < selection->nr_places; i++) {
		const struct place_selection *own = &selection->places[i];
		struct kwitness_counts *counts = &output->places[i].counts;

		if (own->unreadable)
			output->format->lost(output, &output->places[i], KWITNESS_LOSS_UNREADABLE,
					     own->unreadable);
		unreadable += own->unreadable;
		if (!has_counts)
			continue;
		counts->hits -= own->of_other_tasks;
		counts->delivered -= own->of_other_tasks + own->filtered + own->unreadable;
		counts->filtered += own->filtered;
		counts->lost[KWITNESS_LOSS_UNREADABLE] += own->unreadable;
	}
	fflush(output->renderer.out);
	if (unreadable && !has_counts)
		notice("%llu lost, unreadable (a value that --if needs could not be read)",
		       unreadable);
	if (selection->thread)
		notice("-p needs the process here, and %u is a thread of %u", selection->thread,
		       selection->its_process);
	if (selection->has_other_processes)
		notice("a recording does not tell which processes are children, so -p took none");
}
