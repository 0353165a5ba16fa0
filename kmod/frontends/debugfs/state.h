/* SPDX-License-Identifier: GPL-2.0 */
/* The one set of probes that all of the files share. */
#ifndef KW_STATE_H
#define KW_STATE_H

#include <linux/mutex.h>
#include <linux/xarray.h>

#include "core/tasks.h"
#include "frontends/debugfs/line.h"

struct kw_debugfs {
	/* Guards all of this, and the reading of the rings. Handlers never take it. */
	struct mutex lock;
	struct kw_tasks tasks;
	struct kw_rings *rings;		/* from their first use until the module goes */
	struct kw_charge buffers;
	struct list_head live;		/* definitions */
	struct list_head probes;	/* theirs */
	unsigned int nr_live, nr_user_calls, nr_wrapped;
	struct hlist_head point_groups;	/* the hooks' shared state for all probes with no return */
	/* All definitions, including removed ones that still have records. */
	struct xarray by_id;
	u32 next_id;
	/* How many of the rings' losses a reader that consumes has been told of. */
	u64 nr_told_lost;
};

extern struct kw_debugfs kw_debugfs;

/* The caller holds the lock for all of these. */
int kw_debugfs_make_rings(struct kw_refusal *why);
/* Adds or removes what the line says. If it fails, nothing has changed. */
int kw_debugfs_apply(struct kw_line *line);
void kw_debugfs_remove_all(void);
/* One of its records has left the rings. It may be freed. */
void kw_debugfs_consumed(struct kw_definition *definition);

void kw_debugfs_free(void);

#endif
