// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/ktime.h>
#include <linux/vmalloc.h>
#include <linux/xarray.h>

#include "core/limits.h"
#include "core/tasks.h"
#include "core/within.h"
#include "frontends/device/session.h"
#include "sinks/aggregation.h"
#include "sinks/mappings.h"
#include "sinks/new_files.h"
#include "sinks/ring.h"
#include "sinks/spans.h"

enum stage { STAGE_NEW, STAGE_SET_UP, STAGE_LIVE, STAGE_STOPPED };

struct kw_session {
	/* Guards all below. Handlers never take it; they reach tasks and rings by their probe. */
	struct mutex lock;
	enum stage stage;
	struct kw_tasks tasks;
	struct kw_rings *rings;
	struct kw_aggregation *aggregation;	/* or NULL */
	struct kw_spans *spans;		/* or NULL */
	u8 *within;			/* or NULL */
	struct kw_charge buffers;	/* for those four */
	struct hlist_head groups;	/* the hooks' shared state, until the stop */
	struct kw_mappings *mappings;	/* from the first probe with a user stack */
	struct kw_new_files *new_files;	/* from the first request for one */
	struct list_head probes;
	struct xarray probes_by_id;
	u32 nr_probes;
	u64 opened_ns, stopped_ns;
};

static int out_of_order(struct kw_refusal *why)
{
	return kw_refuse(why, -EBADFD, KWITNESS_REASON_ORDER);
}

struct kw_session *kw_session_new(void)
{
	struct kw_session *session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);

	if (!session)
		return NULL;
	session->opened_ns = ktime_get_mono_fast_ns();
	mutex_init(&session->lock);
	kw_tasks_init(&session->tasks);
	INIT_LIST_HEAD(&session->probes);
	xa_init_flags(&session->probes_by_id, XA_FLAGS_ACCOUNT);
	return session;
}

static void free_tables(struct kw_session *session)
{
	kw_aggregation_free(session->aggregation);
	session->aggregation = NULL;
	kw_spans_free(session->spans);
	session->spans = NULL;
	vfree(session->within);
	session->within = NULL;
}

void kw_session_free(struct kw_session *session)
{
	struct kw_probe *probe, *next;

	kw_session_stop(session);
	list_for_each_entry_safe(probe, next, &session->probes, list) {
		kw_probe_free(probe);
		cond_resched();
	}
	xa_destroy(&session->probes_by_id);
	kw_new_files_free(session->new_files);
	kw_mappings_free(session->mappings);
	free_tables(session);
	kw_rings_free(session->rings);
	kw_charge_end(&session->buffers);
	kw_tasks_destroy(&session->tasks);
	mutex_destroy(&session->lock);
	kfree(session);
}

static size_t within_size(const struct kwitness_setup *asked)
{
	return asked->request.flags & KWITNESS_SETUP_WITHIN ? kw_within_size() : 0;
}

static bool make_tables(struct kw_session *session, const struct kwitness_setup *asked)
{
	if (asked->tally_size)
		session->aggregation = kw_aggregation_new(asked->tally_size);
	if (asked->max_spans)
		session->spans = kw_spans_new(asked->max_spans, asked->span_size);
	if (within_size(asked))
		session->within = __vmalloc(within_size(asked), KW_GFP_TABLE | __GFP_ZERO);
	return (session->aggregation || !asked->tally_size) && (session->spans || !asked->max_spans) &&
	       (session->within || !within_size(asked));
}

static int make_buffers(struct kw_session *session, const struct kwitness_setup *asked,
			struct kw_refusal *why)
{
	u64 bytes = kw_rings_footprint(asked->ring_size) +
		    kw_aggregation_footprint(asked->tally_size) +
		    kw_spans_footprint(asked->max_spans, asked->span_size) + within_size(asked);
	int err = kw_charge_set(&session->buffers, bytes, why);
	struct kw_rings *rings;

	if (err)
		return err;
	rings = kw_rings_new(asked->ring_size, asked->wakeup_size ?: asked->ring_size / 4);
	if (!rings)
		return kw_no_memory(why);
	if (!make_tables(session, asked)) {
		free_tables(session);
		kw_rings_free(rings);
		return kw_no_memory(why);
	}
	/* Pairs with kw_session_rings(). */
	smp_store_release(&session->rings, rings);
	return 0;
}

static int setup(struct kw_session *session, const struct kwitness_setup *asked,
		 struct kw_refusal *why)
{
	int err;

	if (session->stage != STAGE_NEW)
		return out_of_order(why);
	err = make_buffers(session, asked, why);
	if (err) {
		kw_charge_end(&session->buffers);
		return err;
	}
	if (asked->request.flags & KWITNESS_SETUP_SKIP_SELF)
		kw_tasks_skip_current(&session->tasks);
	session->stage = STAGE_SET_UP;
	return 0;
}

int kw_session_setup(struct kw_session *session, const struct kwitness_setup *asked,
		     struct kw_refusal *why)
{
	int err;

	mutex_lock(&session->lock);
	err = setup(session, asked, why);
	mutex_unlock(&session->lock);
	return err;
}

struct kw_rings *kw_session_rings(struct kw_session *session)
{
	/* Pairs with make_buffers(). */
	return smp_load_acquire(&session->rings);
}

int kw_session_select(struct kw_session *session, pid_t pid, bool from_exec,
		      struct kw_refusal *why)
{
	int err;

	mutex_lock(&session->lock);
	if (session->stage == STAGE_STOPPED)
		err = out_of_order(why);
	else
		err = kw_tasks_select(&session->tasks, pid, from_exec, why);
	if (!err && session->mappings)
		kw_mappings_rescan(session->mappings);
	if (!err && !from_exec) {
		err = kw_probes_apply(&session->probes);
		err = err ? kw_pass_on(why, err) : 0;
	}
	mutex_unlock(&session->lock);
	return err;
}

int kw_session_narrow(struct kw_session *session, const struct kwitness_narrow *narrow,
		      struct kw_refusal *why)
{
	int err;

	mutex_lock(&session->lock);
	err = session->stage < STAGE_LIVE && !session->new_files ?
	      kw_tasks_narrow(&session->tasks, narrow, why) : out_of_order(why);
	mutex_unlock(&session->lock);
	return err;
}

static int prepare_mappings(struct kw_session *session, struct kw_refusal *why)
{
	struct kw_mappings *mappings = session->mappings ?: kw_mappings_new(&session->tasks);

	if (IS_ERR(mappings))
		return kw_pass_on(why, PTR_ERR(mappings));
	session->mappings = mappings;
	return 0;
}

static struct kw_probe *add(struct kw_session *session, const struct kw_description *description,
			    struct kw_refusal *why)
{
	bool live = session->stage == STAGE_LIVE;
	struct kw_owner owner;
	struct kw_probe *probe;
	int err;

	if (!live && session->stage != STAGE_SET_UP)
		return ERR_PTR(out_of_order(why));
	if (session->nr_probes == KW_MAX_PROBES)
		return ERR_PTR(kw_refuse(why, -ENOSPC, KWITNESS_REASON_TOO_MANY_PROBES));
	owner = (struct kw_owner) {
		&session->tasks, session->rings, session->aggregation, &session->groups,
		.known_since_ns = session->opened_ns, .spans = session->spans,
		.within = session->within,
	};
	probe = kw_probe_new(description, session->nr_probes + 1, &owner, why);
	if (IS_ERR(probe))
		return probe;

	err = probe->program->user_stack_slot == KW_NO_SLOT ? 0 : prepare_mappings(session, why);
	if (!err && live)
		err = kw_probe_arm(probe, why);
	if (!err && xa_insert(&session->probes_by_id, probe->id, probe, GFP_KERNEL_ACCOUNT))
		err = kw_no_memory(why);
	if (err) {
		kw_probe_discard(probe);
		return ERR_PTR(err);
	}
	list_add_tail(&probe->list, &session->probes);
	session->nr_probes++;
	if (live)
		kw_probe_go_live(probe);
	return probe;
}

int kw_session_add(struct kw_session *session, const struct kw_description *description, u32 *id,
		   unsigned long *function, struct kw_refusal *why)
{
	struct kw_probe *probe;

	mutex_lock(&session->lock);
	probe = add(session, description, why);
	if (!IS_ERR(probe)) {
		*id = probe->id;
		*function = probe->function;
	}
	mutex_unlock(&session->lock);
	return PTR_ERR_OR_ZERO(probe);
}

static int start(struct kw_session *session, u64 *start_ns, struct kw_refusal *why)
{
	struct kw_probe *probe;

	if (session->stage != STAGE_SET_UP)
		return out_of_order(why);
	kw_probes_arm_together(&session->probes);
	list_for_each_entry(probe, &session->probes, list) {
		int err;

		if (!probe->armed && signal_pending(current))
			return kw_refuse(why, -EINTR, KWITNESS_REASON_INTERRUPTED);
		err = kw_probe_arm(probe, why);
		if (err)
			return kw_refuse_at(why, err, why->reason, probe->id);
		cond_resched();
	}

	*start_ns = ktime_get_mono_fast_ns();
	list_for_each_entry(probe, &session->probes, list)
		kw_probe_go_live(probe);
	session->stage = STAGE_LIVE;
	return 0;
}

int kw_session_start(struct kw_session *session, u64 *start_ns, struct kw_refusal *why)
{
	int err;

	mutex_lock(&session->lock);
	err = start(session, start_ns, why);
	mutex_unlock(&session->lock);
	return err;
}

void kw_session_stop(struct kw_session *session)
{
	mutex_lock(&session->lock);
	if (session->stage != STAGE_STOPPED) {
		kw_new_files_stop(session->new_files);
		session->stopped_ns = ktime_get_mono_fast_ns();
		kw_probes_stop(&session->probes);
		kw_hook_groups_free(&session->groups);
		kw_mappings_stop(session->mappings);
		if (session->rings)
			kw_rings_finish(session->rings);
		session->stage = STAGE_STOPPED;
	}
	mutex_unlock(&session->lock);
}

bool kw_session_read_counts(struct kw_session *session, struct kwitness_counts *counts,
			    struct kwitness_loads *loads)
{
	struct kw_probe *probe;

	mutex_lock(&session->lock);
	probe = xa_load(&session->probes_by_id, counts->id);
	if (probe)
		kw_probe_read_counts(probe, counts);
	if (probe && loads)
		kw_probe_read_loads(probe, loads);
	mutex_unlock(&session->lock);
	return probe;
}

int kw_session_take_tallies(struct kw_session *session, struct kwitness_tallies *taken,
			    struct kw_refusal *why)
{
	struct kw_aggregation *aggregation;

	mutex_lock(&session->lock);
	aggregation = session->aggregation;
	mutex_unlock(&session->lock);
	/* A fault on the buffer can last for ever, and must not hold up a stop. */
	return aggregation ? kw_aggregation_take(aggregation, taken, why) : out_of_order(why);
}

int kw_session_read_unfinished(struct kw_session *session, struct kwitness_unfinished *read,
			       struct kw_refusal *why)
{
	struct kw_spans *spans;

	mutex_lock(&session->lock);
	spans = session->stage == STAGE_STOPPED ? session->spans : NULL;
	mutex_unlock(&session->lock);
	return spans ? kw_spans_read(spans, session->stopped_ns, read, why) : out_of_order(why);
}

int kw_session_next_mapping(struct kw_session *session, struct kwitness_mapping *next,
			    struct kw_refusal *why)
{
	int err = 0;

	mutex_lock(&session->lock);
	if (session->mappings)
		kw_mappings_next(session->mappings, next);
	else
		err = out_of_order(why);
	mutex_unlock(&session->lock);
	return err;
}

struct file *kw_session_open_mapped(struct kw_session *session, struct kw_refusal *why)
{
	struct file *file;
	struct path path;
	bool has_path;

	mutex_lock(&session->lock);
	has_path = session->mappings && kw_mappings_last_path(session->mappings, &path);
	mutex_unlock(&session->lock);
	if (!has_path)
		return ERR_PTR(out_of_order(why));
	file = kw_mappings_open(&path);
	return IS_ERR(file) ? ERR_PTR(kw_pass_on(why, PTR_ERR(file))) : file;
}

static int follow_new_files(struct kw_session *session, struct kw_refusal *why)
{
	struct kw_new_files *files = kw_new_files_new(&session->tasks);

	if (IS_ERR(files))
		return kw_pass_on(why, PTR_ERR(files));
	/* Pairs with kw_session_poll(). */
	smp_store_release(&session->new_files, files);
	return 0;
}

static int take_new_file(struct kw_session *session, struct kw_new_file *taken,
			 struct kw_refusal *why)
{
	struct kw_new_files *files = session->new_files;
	int err;

	*taken = (struct kw_new_file) {};
	if (session->stage != STAGE_SET_UP && session->stage != STAGE_LIVE)
		return out_of_order(why);
	if (!files)
		return follow_new_files(session, why);
	kw_new_files_take(files, taken);
	if (taken->path.dentry)
		return 0;
	err = taken->has_newcomers ? kw_probes_apply(&session->probes) : 0;
	kw_new_files_release(files, taken);
	return err ? kw_pass_on(why, err) : 0;
}

struct file *kw_session_next_new_file(struct kw_session *session, struct kwitness_new_file *next,
				      struct kw_refusal *why)
{
	struct kw_new_file taken;
	struct file *file;
	int err;

	/* No probe could be put into a file that the caller may not read. */
	do {
		mutex_lock(&session->lock);
		err = take_new_file(session, &taken, why);
		mutex_unlock(&session->lock);
		if (err)
			return ERR_PTR(err);
		file = taken.path.dentry ? kw_mappings_open(&taken.path) : NULL;
	} while (file == ERR_PTR(-EACCES));
	next->pid = taken.pid;
	next->nr_unheld = taken.nr_unheld;
	return IS_ERR(file) ? ERR_PTR(kw_pass_on(why, PTR_ERR(file))) : file;
}

__poll_t kw_session_poll(struct kw_session *session, struct file *file, poll_table *table)
{
	/* Pairs with follow_new_files(). */
	struct kw_new_files *files = smp_load_acquire(&session->new_files);
	struct kw_rings *rings = kw_session_rings(session);

	if (!rings)
		return EPOLLERR;
	return kw_rings_poll(rings, file, table) |
	       (files ? kw_new_files_poll(files, file, table) : 0);
}
