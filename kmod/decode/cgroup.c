// SPDX-License-Identifier: GPL-2.0
/* The path of the current task's cgroup of version 2, which cannot be renamed. */
#include <linux/cgroup.h>

#include "decode/decode.h"

#ifdef CONFIG_CGROUPS
/* Whoever owns a subtree chooses its depth and its names, so this ends with the room. */
u8 kw_add_cgroup(struct kw_text *text)
{
	struct cgroup *own = rcu_dereference_raw(current->cgroups)->dfl_cgrp;
	const char *name;
	int level;

	if (!own->level)
		kw_add_char(text, '/');
	for (level = 1; level <= own->level && !text->is_cut; level++) {
		kw_add_char(text, '/');
		name = (const char __force *)READ_ONCE(cgroup_ancestor(own, level)->kn->name);
		while (*name && !text->is_cut)
			kw_add_char(text, *name++);
	}
	return KWITNESS_STATUS_OK;
}
#else
u8 kw_add_cgroup(struct kw_text *text)
{
	return KWITNESS_STATUS_UNAVAILABLE;
}
#endif
