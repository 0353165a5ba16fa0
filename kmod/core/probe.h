/* SPDX-License-Identifier: GPL-2.0 */
/* A probe ties a hook, a program, a set of tasks and a sink together. */
#ifndef KW_PROBE_H
#define KW_PROBE_H

#include <linux/kprobes.h>

#include "core/charge.h"
#include "core/program.h"
#include "hooks/site.h"
#include "hooks/wrapping.h"

struct kw_rings;
struct kw_tallies;
struct kw_tasks;
struct kw_uprobes;

/* An instruction in a program or library. The fields are those of struct kwitness_probe. */
struct kw_user_place {
	struct file *file;		/* NULL for a probe in the kernel */
	enum kwitness_probe_kind kind;
	u32 flags;
	u64 offset;
	const u64 *returns;
	u32 nr_returns;
};

struct kw_probe;

/* Takes records in the place of rings. It is told of a call's entry too, with interrupts off. */
struct kw_listener {
	void (*tell)(const struct kw_probe *probe, struct kwitness_record *record,
		     const struct kw_hit *hit);
	u32 storage_size;	/* see kw_storage_of() */
};

/* What a probe belongs to. All of it outlives the probe's handlers. */
struct kw_owner {
	struct kw_tasks *tasks;
	struct kw_rings *rings;
	struct kw_tallies *tallies;	/* needed for programs that tally only */
	struct kw_uprobes *uprobes;	/* needed for user probes only */
	const struct kw_listener *listener;	/* for kernel probes only; or NULL */
	u64 known_since_ns;		/* its descriptions may predate any later module */
};

/* What every front builds. It has checked the counts against core/limits.h. */
struct kw_description {
	bool is_tracepoint;		/* which the place's symbol names */
	struct kw_place place;
	struct kw_user_place user;
	struct kw_source source;
	u32 max_calls;
	bool takes_only_registers;	/* see KWITNESS_PROBE_ONLY_REGISTERS */
};

struct kw_counters {
	u64 hits;
	u64 delivered;
	u64 filtered;
	u64 lost[KWITNESS_LOSS_CPU_OFFLINE + 1];
	u64 missed;		/* by a wrapper or a relay */
	u64 ended_late;		/* wrapped calls, after the stop */
};

/*
 * Made, armed, live, stopped, freed: in this order, and serialised by its
 * owner. Handlers read it under RCU, and write only to @counters.
 */
struct kw_probe {
	bool live;
	u32 id;
	struct kw_program *program;
	struct kw_tasks *tasks;
	struct kw_rings *rings;
	struct kw_tallies *tallies;
	const struct kw_listener *listener;
	struct kw_counters __percpu *counters;
	struct kw_wrapping wrapping;

	struct list_head list;		/* the owner's */
	unsigned long function;
	struct kw_site site;
	struct kw_charge charge;
	u32 max_calls;
	bool armed;
	bool stopped;
	bool is_gone;			/* its file was written to, or its module unloaded */
	atomic_t stepped_aside;		/* why, as KWITNESS_STATE_* */
	/* The hook's count of misses when the probe went live, and since, once stopped. */
	u64 missed_before;
	u64 missed;

	/* The hook's own. */
	u64 pool_misses;
	struct hlist_node replaced, in_relay;
	struct kw_relay *relay;
	bool stuck;			/* it could not be removed, so this is never freed */

	bool has_return;
	bool is_user;
	struct kw_user_hook *user;
	struct kw_tracepoint_hook *tracepoint;
	struct kretprobe hook;		/* a point uses only hook.kp */
};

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

/* Stops all in the list together. Afterwards no handler runs, and the counts are final. */
void kw_probes_stop(struct list_head *probes);
void kw_probe_free(struct kw_probe *probe);
/* For a hook that cannot be removed: the probe and the module stay for good. */
void kw_probe_is_stuck(struct kw_probe *probe, int err);
/* Stops and frees one that is in no list. */
void kw_probe_discard(struct kw_probe *probe);

void kw_probe_read_counts(struct kw_probe *probe, struct kwitness_counts *counts);
u64 kw_total_lost(const struct kwitness_counts *counts);

#endif
