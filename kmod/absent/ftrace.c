// SPDX-License-Identifier: GPL-2.0
/* Stands in for redirection and the relay on a kernel without ftrace: kprobes do all the work. */
#include <linux/module.h>

#include "hooks/fallback.h"
#include "hooks/redirect.h"
#include "hooks/relay.h"
#include "hooks/site.h"

static bool trust_blacklist;
module_param_unsafe(trust_blacklist, bool, 0600);
MODULE_PARM_DESC(trust_blacklist, "Probe whatever kprobes allow, even what may crash the kernel");

int kw_ftrace_lookup(unsigned long ip)
{
	return -EINVAL;
}

int kw_guess_traceable(unsigned long function)
{
	if (!READ_ONCE(trust_blacklist))
		return -EOPNOTSUPP;
	return within_module(function, THIS_MODULE) ? -EINVAL : 0;
}

bool kw_redirect_reserve(struct kw_probe *probe)
{
	return false;
}

void kw_redirect_release(struct kw_probe *probe)
{
}

void kw_redirect(struct kw_probe **probes, unsigned int count)
{
}

void kw_redirect_all(struct list_head *probes)
{
}

void kw_redirect_quicken(struct kw_probe *probe)
{
}

void kw_redirect_slow_down(struct kw_probe *probe)
{
}

void kw_redirect_end_all(struct list_head *probes)
{
}

int kw_redirect_init(void)
{
	return 0;
}

void kw_redirect_exit(void)
{
}

void kw_fallback_put(struct kw_probe *probe)
{
}

struct kw_cell *kw_fallback_cell(struct llist_node *node)
{
	return NULL;
}

void kw_relay_all(struct list_head *probes)
{
}

void kw_relay_end_all(struct list_head *probes)
{
}
