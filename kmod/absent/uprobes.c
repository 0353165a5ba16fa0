// SPDX-License-Identifier: GPL-2.0
/* Stands in for the user hooks on a kernel without uprobes: every such probe is refused. */
#include "hooks/guards.h"
#include "hooks/uprobe.h"

struct kw_uprobes {};

struct kw_uprobes *kw_uprobes_new(const struct kw_tasks *tasks)
{
	static struct kw_uprobes nothing;

	return &nothing;
}

int kw_uprobes_reselect(struct kw_uprobes *shared)
{
	return 0;
}

void kw_uprobes_free(struct kw_uprobes *shared)
{
}

int kw_uprobe_hook(struct kw_probe *probe, const struct kw_description *description,
		   struct kw_uprobes *shared, struct kw_refusal *why)
{
	return kw_refuse(why, -EOPNOTSUPP, KWITNESS_REASON_NO_UPROBES);
}

int kw_uprobe_spread_all(struct list_head *probes)
{
	return 0;
}

bool kw_uprobe_is_stale(const struct kw_probe *probe)
{
	return false;
}

void kw_uprobe_unhook_all(struct list_head *probes)
{
}

void kw_uprobe_free(struct kw_probe *probe)
{
}

void kw_guards_exit(void)
{
}
