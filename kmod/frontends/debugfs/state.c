// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "frontends/debugfs/prototype.h"
#include "frontends/debugfs/scan.h"
#include "frontends/debugfs/state.h"
#include "sinks/ring.h"

#define MAX_DEFINITIONS 8192
/* Each user call probe has tables of its own, and a callback in every fork and exit. */
#define MAX_USER_CALLS 256
/*
 * Each wrapped line has an ftrace callback of its own. Removing one waits for every task, and
 * on some machines a call asks each of them in turn.
 */
#define MAX_WRAPPED 16

static unsigned int buffer_kb = 1024;

static int set_buffer_kb(const char *text, const struct kernel_param *parameter)
{
	return param_set_uint_minmax(text, parameter, 0, KW_MAX_RING_SIZE / SZ_1K);
}

static const struct kernel_param_ops buffer_kb_ops = {
	.set = set_buffer_kb, .get = param_get_uint
};
module_param_cb(buffer_kb, &buffer_kb_ops, &buffer_kb, 0644);
MODULE_PARM_DESC(buffer_kb, "Each CPU's buffer for debugfs, from its first use on; up to 1048576");

struct kw_debugfs kw_debugfs = {
	.lock = __MUTEX_INITIALIZER(kw_debugfs.lock),
	.tasks.ns = &init_pid_ns,
	.live = LIST_HEAD_INIT(kw_debugfs.live),
	.probes = LIST_HEAD_INIT(kw_debugfs.probes),
	.by_id = XARRAY_INIT(kw_debugfs.by_id, XA_FLAGS_ALLOC | XA_FLAGS_ACCOUNT),
};

int kw_debugfs_make_rings(struct kw_refusal *why)
{
	u64 size = roundup_pow_of_two(max_t(u64, (u64)READ_ONCE(buffer_kb) * SZ_1K, SZ_64K));
	int err;

	if (kw_debugfs.rings)
		return 0;
	err = kw_charge_set(&kw_debugfs.buffers, kw_rings_footprint(size), why);
	kw_debugfs.rings = err ? NULL : kw_rings_new(size, 1);
	if (kw_debugfs.rings)
		return 0;
	kw_charge_end(&kw_debugfs.buffers);
	return err ?: kw_no_memory(why);
}

static void forget_if_done(struct kw_definition *definition)
{
	if (definition->probe || definition->nr_consumed < definition->nr_delivered)
		return;
	xa_erase(&kw_debugfs.by_id, definition->id);
	kw_definition_free(definition);
}

void kw_debugfs_consumed(struct kw_definition *definition)
{
	definition->nr_consumed++;
	forget_if_done(definition);
}

static bool is_user_call(const struct kw_definition *definition)
{
	return definition->is_user && definition->kind == KW_DEFINES_CALL;
}

/* The module's exit could not wait for a call that is inside a wrapper, so it must not begin. */
static void set_wrapped(struct kw_definition *definition, bool is_wrapped)
{
	if (is_wrapped == definition->is_wrapped)
		return;
	definition->is_wrapped = is_wrapped;
	kw_debugfs.nr_wrapped += is_wrapped ? 1 : -1;
	/* An open file holds the module at both times. */
	if (is_wrapped)
		__module_get(THIS_MODULE);
	else
		module_put(THIS_MODULE);
}

static void end_all(struct list_head *definitions)
{
	struct kw_definition *definition, *next;
	LIST_HEAD(probes);

	list_for_each_entry(definition, definitions, node)
		if (definition->probe)
			list_move_tail(&definition->probe->list, &probes);
	kw_probes_stop(&probes);
	list_for_each_entry_safe(definition, next, definitions, node) {
		struct kwitness_counts counts = {};

		kw_debugfs.nr_user_calls -= is_user_call(definition);
		kw_hook_groups_free(&definition->groups);
		if (definition->probe) {
			kw_probe_read_counts(definition->probe, &counts);
			kw_probe_free(definition->probe);
		}
		set_wrapped(definition, false);
		definition->probe = NULL;
		definition->nr_delivered = counts.delivered;
		kw_debugfs.nr_live--;
		list_del(&definition->node);
		forget_if_done(definition);
		cond_resched();
	}
	if (!kw_debugfs.nr_live)
		kw_hook_groups_free(&kw_debugfs.point_groups);
}

void kw_debugfs_remove_all(void)
{
	end_all(&kw_debugfs.live);
}

/* Compares two places as text, but their offsets as numbers. */
static bool are_same_place(const char *a, const char *b)
{
	const char *rest_a = strchrnul(a, '+'), *rest_b = strchrnul(b, '+');
	u64 offset_a = 0, offset_b = 0;

	if (rest_a - a != rest_b - b || memcmp(a, b, rest_a - a))
		return false;
	kw_take_signed(&rest_a, &offset_a);
	kw_take_signed(&rest_b, &offset_b);
	return offset_a == offset_b && !strcmp(rest_a, rest_b);
}

static bool fits(const char *wanted, const char *actual)
{
	return !*wanted || !strcmp(wanted, actual);
}

static int remove_named(struct kw_line *line)
{
	struct kw_definition *definition, *next;
	LIST_HEAD(chosen);

	list_for_each_entry_safe(definition, next, &kw_debugfs.live, node)
		if (fits(line->group, definition->group) && fits(line->name, definition->name) &&
		    (!*line->place || are_same_place(line->place, definition->place)))
			list_move_tail(&definition->node, &chosen);
	if (list_empty(&chosen))
		return kw_fail(&line->mistake, line->name_at, -ENOENT, "there is no such probe");
	end_all(&chosen);
	return 0;
}

static bool have_same_fields(const struct kw_definition *a, const struct kw_definition *b)
{
	unsigned int i;

	if (a->kind != b->kind || a->nr_fields != b->nr_fields)
		return false;
	for (i = 0; i < a->nr_fields; i++)
		if (strcmp(a->fields[i].name, b->fields[i].name) ||
		    a->fields[i].style != b->fields[i].style ||
		    a->fields[i].size != b->fields[i].size ||
		    a->fields[i].count != b->fields[i].count)
			return false;
	return true;
}

/* As in tracefs, one name may stand for several places, if their records look alike. */
static int check_name(struct kw_line *line)
{
	const struct kw_definition *own = line->definition, *other;

	list_for_each_entry(other, &kw_debugfs.live, node) {
		if (strcmp(own->name, other->name) || strcmp(own->group, other->group) ||
		    (have_same_fields(own, other) && !are_same_place(own->place, other->place)))
			continue;
		return kw_fail(&line->mistake, line->name_at, -EEXIST,
			       "a probe has that name already; remove it first, with -:NAME");
	}
	return 0;
}

static int start(struct kw_definition *definition, const struct kw_description *description,
		 struct kw_refusal *why)
{
	struct kw_owner owner = { .tasks = &kw_debugfs.tasks, .rings = kw_debugfs.rings };
	struct kw_probe *probe;
	int err;

	/* A group's calls in progress refer to their probes, and this one may be removed alone. */
	owner.groups = definition->kind == KW_DEFINES_CALL ? &definition->groups :
							     &kw_debugfs.point_groups;
	probe = kw_probe_new(description, definition->id, &owner, why);
	if (IS_ERR(probe))
		return PTR_ERR(probe);
	definition->probe = probe;
	list_add_tail(&probe->list, &kw_debugfs.probes);
	err = kw_probe_arm(probe, why);
	if (err)
		return err;
	set_wrapped(definition, probe->hook_id == KWITNESS_HOOK_WRAPPER);
	kw_probe_go_live(probe);
	return 0;
}

/* Wrappers share their room for calls, so a line that says how many it wants gets a kretprobe. */
static bool may_wrap(const struct kw_line *line)
{
	const struct kw_definition *definition = line->definition;

	return definition->kind == KW_DEFINES_CALL && !definition->is_user &&
	       !definition->max_calls && kw_debugfs.nr_wrapped < MAX_WRAPPED &&
	       kw_takes_only_registers(&line->description.place);
}

static int add(struct kw_line *line)
{
	struct kw_definition *definition = line->definition;
	const char *place = definition->place;
	struct kw_refusal why = {};
	LIST_HEAD(alone);
	int err;

	if (kw_debugfs.nr_live == MAX_DEFINITIONS)
		return kw_fail(&line->mistake, line->name_at, -ENOSPC,
			       "there may be 8192 probes at most");
	if (is_user_call(definition) && kw_debugfs.nr_user_calls == MAX_USER_CALLS)
		return kw_fail(&line->mistake, line->name_at, -ENOSPC,
			       "there may be 256 r lines in programs at most");
	err = kw_debugfs_make_rings(&why);
	if (err)
		return kw_refused(&line->mistake, place, err, &why);
	if (xa_alloc_cyclic(&kw_debugfs.by_id, &definition->id, definition, xa_limit_32b,
			    &kw_debugfs.next_id, GFP_KERNEL) < 0)
		return kw_refused(&line->mistake, place, kw_no_memory(&why), &why);
	line->description.takes_only_registers = may_wrap(line);
	line->definition = NULL;
	kw_debugfs.nr_live++;
	kw_debugfs.nr_user_calls += is_user_call(definition);
	err = start(definition, &line->description, &why);
	if (err) {
		list_add(&definition->node, &alone);
		end_all(&alone);
		return kw_refused(&line->mistake, place, err, &why);
	}
	list_add_tail(&definition->node, &kw_debugfs.live);
	swap(definition->words, line->words);
	return 0;
}

int kw_debugfs_apply(struct kw_line *line)
{
	if (line->is_removal)
		return remove_named(line);
	return line->definition ? check_name(line) ?: add(line) : 0;
}

void kw_debugfs_free(void)
{
	struct kw_definition *definition;
	unsigned long id;

	kw_debugfs_remove_all();
	xa_for_each(&kw_debugfs.by_id, id, definition)
		kw_definition_free(definition);
	xa_destroy(&kw_debugfs.by_id);
	kw_rings_free(kw_debugfs.rings);
	kw_charge_end(&kw_debugfs.buffers);
	kw_tasks_destroy(&kw_debugfs.tasks);
}
