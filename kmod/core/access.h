/* SPDX-License-Identifier: GPL-2.0 */
/* Who may trace; see docs/security.md. */
#ifndef KW_ACCESS_H
#define KW_ACCESS_H

#include <linux/capability.h>
#include <linux/security.h>

#include "core/refusal.h"

/* Checked at every use of a file, as a descriptor can be passed on. Namespaces do not count. */
static inline int kw_check_privilege(struct kw_refusal *why)
{
	return capable(CAP_SYS_ADMIN) ? 0 : kw_refuse(why, -EACCES, KWITNESS_REASON_PRIVILEGE);
}

/* register_kprobe() and uprobe_register() leave this to their callers. */
static inline int kw_check_lockdown(struct kw_refusal *why)
{
	if (security_locked_down(LOCKDOWN_KPROBES))
		return kw_refuse(why, -EPERM, KWITNESS_REASON_LOCKDOWN);
	return 0;
}

static inline int kw_check_access(void)
{
	struct kw_refusal ignored;

	return kw_check_privilege(&ignored) ?: kw_check_lockdown(&ignored);
}

#endif
