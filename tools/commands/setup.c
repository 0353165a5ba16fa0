// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "base/pool.h"
#include "base/quantity.h"
#include "commands/setup.h"
#include "kernel/settings.h"
#include "session/processes.h"

/* Each CPU's ring or tallies by default, unless all together would pass the total. */
#define RING_SIZE	(4ULL << 20)
#define RINGS_TOTAL	(128ULL << 20)
#define SMALL_RING_SIZE	(256ULL << 10)
/* User stacks multiply the three sizes above by the first. A ring holds at least the second. */
#define STACK_FACTOR	4
/* A tally with 128 buckets and its record, roughly. */
#define TALLY_SIZE	1280
/* How much larger the tallies may be for many functions. */
#define PATTERN_FACTOR	4
/* Open spans by default, unless they would take more than the total. */
#define DEFAULT_SPANS	(1 << 18)
#define SPANS_TOTAL	(64ULL << 20)
/* The module's storage for a record is at most this much larger than the record can be. */
#define RECORD_SLACK	40

u64 user_stack_size(const struct options *options)
{
	u64 size = options->stack_size ?: DEFAULT_STACK_SIZE;

	return options->ustack ? round_up(size, sizeof(u64)) : 0;
}

bool check_limits(const struct options *options, const struct kwitness_info *info,
		  struct error *error)
{
	if (options->buffer > info->max_ring_size)
		return fail(error, "--buffer may be %s at most", size_text(info->max_ring_size));
	if (options->max_calls > info->max_calls)
		return fail(error, "--max-calls may be %u at most", info->max_calls);
	if (options->string_size > info->max_record_size)
		return fail(error, "--string-size may be %u at most: that is a whole record",
			    info->max_record_size);
	if (options->stack_size > info->max_user_stack)
		return fail(error, "--stack-size may be %s at most",
			    size_text(info->max_user_stack));
	if (options->buffer && options->buffer < STACK_FACTOR * user_stack_size(options))
		return fail(error, "--buffer must hold %d user stacks of %s", STACK_FACTOR,
			    size_text(user_stack_size(options))) ||
		       hint(error, "raise it, or lower --stack-size");
	return true;
}

static u64 default_size(u64 factor)
{
	u64 share = factor * RINGS_TOTAL / (u64)sysconf(_SC_NPROCESSORS_ONLN);
	u64 size = factor * RING_SIZE;

	while (size > max_u64(share, factor * SMALL_RING_SIZE))
		size /= 2;
	return size;
}

static u64 choose_ring_size(const struct options *options, const struct kwitness_info *info)
{
	u64 wanted = options->buffer ?: default_size(options->ustack ? STACK_FACTOR : 1);
	u64 size = info->min_ring_size;

	while (size < max_u64(wanted, STACK_FACTOR * user_stack_size(options)))
		size *= 2;
	return size;
}

static u64 choose_tally_size(const struct options *options, const struct kwitness_info *info,
			     size_t nr_places)
{
	const struct query *query = &options->query;
	/* A string that a condition has read stays in the record. */
	u64 each = TALLY_SIZE + (query->nr_conditions ? info->max_record_size : 0);
	/* Of a pattern's thousands of functions, only those that are called take room. */
	u64 size = min_u64(nr_places * each, default_size(PATTERN_FACTOR));

	/* A cgroup's processes may bring more places. */
	if (query->nr_keys || options->cgroup)
		size = max_u64(size, default_size(1));
	return min_u64(max_u64(options->buffer ?: size, info->min_ring_size), info->max_ring_size);
}

/* The room for one open span, or held call; or 0 if there will be none. */
static u32 choose_span_size(const struct options *options, const struct kwitness_info *info,
			    const struct plan *plans, size_t nr_plans)
{
	/* A cgroup's processes may bring more places. */
	u64 size = options->cgroup && options->query.only_unfinished ? info->max_record_size : 0;

	for (const struct plan *plan = plans; plan < plans + nr_plans; plan++)
		for (const struct planned *each = plan->items; each < plan->items + plan->count; each++)
			if (each->role.kind == KWITNESS_ROLE_START ||
			    each->role.kind == KWITNESS_ROLE_HELD)
				size = max_u64(size, each->program.record_size + RECORD_SLACK);
	if (!size)
		return 0;
	return (u32)(min_u64(round_up(size, sizeof(u64)), info->max_record_size) +
		     (options->kstack ? KWITNESS_SPAN_STACK_SIZE : 0));
}

static bool choose_max_spans(const struct options *options, struct kwitness_setup *setup,
			     struct error *error)
{
	u64 each = setup->span_size + KWITNESS_SPAN_OVERHEAD;
	u64 budget = min_u64(SPANS_TOTAL, settings_available_memory() / 8);

	if (!setup->span_size)
		return true;
	if (options->max_spans > KWITNESS_MAX_SPAN_BYTES / each)
		return fail(error, "with these values, --max-spans may be %llu at most",
			    (unsigned long long)(KWITNESS_MAX_SPAN_BYTES / each));
	setup->max_spans = (u32)(options->max_spans ?: min_u64(DEFAULT_SPANS, budget / each + 1));
	return true;
}

bool set_up_buffers(struct session *session, const struct options *options,
		    const struct plan *plans, size_t nr_plans, struct error *error)
{
	const struct kwitness_info *info = &session->info;
	struct kwitness_setup setup = {
		.request.flags = KWITNESS_SETUP_SKIP_SELF | (options->within ? KWITNESS_SETUP_WITHIN : 0),
		.span_size = choose_span_size(options, info, plans, nr_plans),
	};
	size_t nr_places = 0;

	for (size_t i = 0; i < nr_plans; i++)
		nr_places += plans[i].count;
	if (options->query.is_aggregated && !options->query.is_streamed)
		setup.tally_size = choose_tally_size(options, info, nr_places);
	setup.ring_size = setup.tally_size ? info->min_ring_size : choose_ring_size(options, info);
	if (!choose_max_spans(options, &setup, error))
		return false;
	return session_setup(session, setup) ||
	       fail_refused(error, session->refusal,
			    pool_printf("cannot make a buffer of %s for each CPU%s",
					size_text(setup.tally_size ?: setup.ring_size),
					setup.max_spans ? ", and the room of --max-spans" : ""));
}

/*
 * The module takes the children that a selected process gets. One that was born to a process just
 * before that was selected is found by the second round; and so on, for a few generations.
 */
static bool select_descendants(struct session *session, const struct options *options,
			       struct error *error)
{
	enum { NR_ROUNDS = 3 };

	for (int round = 0; round < NR_ROUNDS; round++) {
		struct pids all = processes_with_descendants((struct pids) {
			options->pids, options->nr_pids
		});

		for (size_t i = options->nr_pids; i < all.count; i++)
			if (!session_select(session, all.items[i], false) &&
			    session->refusal.reason != KWITNESS_REASON_NO_TASK)
				return fail_refused(error, session->refusal,
						    "cannot trace the children");
	}
	return true;
}

bool select_tasks(struct session *session, const struct options *options, pid_t child, int cgroup,
		  struct error *error)
{
	for (size_t i = 0; i < options->nr_pids; i++)
		if (!session_select(session, options->pids[i], false))
			return fail_refused(error, session->refusal,
					    pool_printf("cannot trace process %d",
							options->pids[i]));
	if (options->children && !select_descendants(session, options, error))
		return false;
	if (options->command && !options->all_tasks && !session_select(session, child, true))
		return fail_refused(error, session->refusal, "cannot trace the command");
	if (options->comm && strlen(options->comm) >= COMM_SIZE)
		notice("the kernel keeps %d bytes of a name, so --comm matches '%.*s'",
		       COMM_SIZE - 1, COMM_SIZE - 1, options->comm);
	return (!options->comm && cgroup < 0) || session_narrow(session, options->comm, cgroup) ||
	       fail_refused(error, session->refusal, "cannot select tasks by name or cgroup");
}
