/* SPDX-License-Identifier: GPL-2.0 */
/* A probe's life as the front ends see it, and what a hook does for it. All of it sleeps. */
#ifndef KW_HOOKS_HOOK_H
#define KW_HOOKS_HOOK_H

#include "core/probe.h"
#include "hooks/site.h"

/* An instruction in a program or library. The fields are those of struct kwitness_probe. */
struct kw_user_place {
	struct file *file;		/* NULL for a probe in the kernel */
	enum kwitness_probe_kind kind;
	u32 flags;
	u64 offset;
	const u64 *returns;
	u32 nr_returns;
	u64 semaphore;
};

/* The build of a module that a probe follows. The fields are those of struct kwitness_probe. */
struct kw_build {
	u8 id[KWITNESS_MAX_BUILD_ID];
	u32 id_size, symbols_size;
	const char *symbols;		/* as many as the source has addresses */
};

/* What every front end builds. It has checked the counts against core/limits.h. */
struct kw_description {
	bool is_tracepoint;		/* which the place's symbol names */
	struct kw_place place;
	struct kw_user_place user;
	struct kw_source source;
	u32 max_calls;
	bool takes_only_registers;	/* see KWITNESS_PROBE_ONLY_REGISTERS */
	const struct kw_build *build;	/* or NULL. The place's symbol is then "MODULE:NAME" */
	s64 distance;			/* with that: from the symbol to the function */
	u32 span, start;		/* see struct kwitness_probe */
	u32 period_ns;			/* of samples, which have no place; or 0 */
};

/* What a probe belongs to. All of it outlives the probe's handlers. */
struct kw_owner {
	struct kw_tasks *tasks;
	struct kw_rings *rings;
	struct kw_aggregation *aggregation;		/* needed only by programs that aggregate */
	struct hlist_head *groups;		/* starts empty; needed for user probes only */
	const struct kw_consumer *consumer;	/* for kernel probes only; or NULL */
	u64 known_since_ns;			/* its descriptions may predate any later module */
	/* These are needed only by the roles that use them. */
	struct kw_spans *spans;
	u8 *within;
};

/* Heads the state that one hook shares between the probes of one owner. The hook adds it. */
struct kw_hook_group {
	struct hlist_node node;
	const struct kw_hook_ops *hook;
};

/*
 * Set-up and teardown, in the order of a probe's life. Hits do not come this way: a hook's handlers
 * call core/call.h directly. An operation on a list skips the probes of other hooks. Those marked
 * "needed" must be set.
 */
struct kw_hook_ops {
	/* Needed: the size of the hook's own struct, which starts with a struct kw_probe. */
	size_t probe_size;
	int (*init)(void);
	void (*exit)(void);
	/* Its KWITNESS_FEATURE_* bits. fill_info() adds what is known only at run time. */
	u64 features;
	void (*fill_info)(struct kwitness_info *info);

	/* Needed. The first hook of the table that returns true gets the probe. */
	bool (*accepts)(const struct kw_description *description);
	/* Needed: fits the program to the place. It must leave nothing to undo. */
	int (*prepare)(struct kw_probe *probe, const struct kw_description *description,
		       struct kw_refusal *why);
	/* Needed: returns what attach() would, and is called in its place. */
	int (*dry_run)(struct kw_probe *probe, const struct kw_description *description,
		       struct kw_refusal *why);
	/* Needed: hooks the place, and sets @probe->hook_id. A failure undoes its own work. */
	int (*attach)(struct kw_probe *probe, const struct kw_description *description,
		      const struct kw_owner *owner, struct kw_refusal *why);
	/* Arms those that it can arm together, and sets their @armed. arm() gets the rest. */
	void (*arm_all)(struct list_head *probes);
	int (*arm)(struct kw_probe *probe, struct kw_refusal *why);
	/* The last chance to refuse a probe, however it was armed. */
	int (*check_armed)(struct kw_probe *probe, struct kw_refusal *why);
	/* Called just after @probe->live is set, and just before it is cleared. */
	void (*go_live)(struct kw_probe *probe);
	void (*stop)(struct kw_probe *probe);
	/* Needed: returns once no handler of these probes runs. */
	void (*detach_all)(struct list_head *probes);
	/* Takes over a stopped probe, and calls kw_probe_destroy() now or later. */
	void (*free)(struct kw_probe *probe);

	/* The hits that the kernel has kept from the handlers, since attach(). */
	u64 (*count_missed)(struct kw_probe *probe);
	/* Whether the probed code has gone, for a hook that is not told so. */
	bool (*is_gone)(struct kw_probe *probe);
	/* For a hook whose hits are counted by other probes, which it makes as a module loads. */
	void (*read_counts)(struct kw_probe *probe, struct kwitness_counts *counts);
	void (*read_loads)(struct kw_probe *probe, struct kwitness_loads *loads);

	/* See kw_probes_apply(), kw_hook_groups_reselect() and kw_hook_groups_free(). */
	int (*apply_all)(struct list_head *probes);
	int (*reselect_group)(struct kw_hook_group *group);
	void (*free_group)(struct kw_hook_group *group);
};

extern const struct kw_hook_ops kw_kprobe_hook, kw_tracepoint_hook, kw_uprobe_hook, kw_wrapper_hook;
extern const struct kw_hook_ops kw_follower_hook, kw_sampler_hook;

int kw_hooks_init(void);
void kw_hooks_exit(void);
void kw_hooks_fill_info(struct kwitness_info *info);

/* Whether kw_probe_new() would accept this. Sets *function to the function's start. */
int kw_probe_dry_run(const struct kw_description *description, unsigned long *function,
		     struct kw_refusal *why);

/* Returns a probe that has no effect yet, or an ERR_PTR. */
struct kw_probe *kw_probe_new(const struct kw_description *description, u32 id,
			      const struct kw_owner *owner, struct kw_refusal *why);

/* Arming patches code and is slow; going live is instant. */
int kw_probe_arm(struct kw_probe *probe, struct kw_refusal *why);
/* Arms those in the list that can be armed together. Each still needs kw_probe_arm(). */
void kw_probes_arm_together(struct list_head *probes);
void kw_probe_go_live(struct kw_probe *probe);

/* Puts the probes into the running processes that have been selected since they were made. */
int kw_probes_apply(struct list_head *probes);
/* Tells the groups that tasks may have been deselected. kw_probes_apply() must follow. */
int kw_hook_groups_reselect(struct hlist_head *groups);

/* Stops all in the list together. Afterwards no handler runs, and the counts are final. */
void kw_probes_stop(struct list_head *probes);
/* Once the groups' probes have stopped, and before they are freed. It counts unreturned calls. */
void kw_hook_groups_free(struct hlist_head *groups);
void kw_probe_free(struct kw_probe *probe);
/* Stops and frees one that is in no list. */
void kw_probe_discard(struct kw_probe *probe);

void kw_probe_read_counts(struct kw_probe *probe, struct kwitness_counts *counts);
/* Leaves @loads alone unless the probe follows a module. */
void kw_probe_read_loads(struct kw_probe *probe, struct kwitness_loads *loads);
u64 kw_total_lost(const struct kwitness_counts *counts);

/* For hooks. Frees all of a probe that is not the hook's own. */
void kw_probe_destroy(struct kw_probe *probe);
/* For a hook that cannot be removed: the probe and the module stay for good. */
void kw_probe_is_stuck(struct kw_probe *probe, int err);

#endif
