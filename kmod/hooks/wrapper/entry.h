/* SPDX-License-Identifier: GPL-2.0 */
/* What redirect.c, which sets sites up, shares with entry.c, which is called from them. */
#ifndef KW_HOOKS_WRAPPER_ENTRY_H
#define KW_HOOKS_WRAPPER_ENTRY_H

#include <linux/ftrace.h>
#include <linux/xarray.h>

#include "hooks/wrapper/wrapper.h"

/* Functions are at least this far apart. */
#define KW_SITE_SHIFT 4

/* Probes that were armed together. Patching a thousand sites takes little longer than one. */
struct kw_redirection {
	struct ftrace_ops ops;
	unsigned int nr_probes;
	/* Those in the filter. An empty one would mean every function. */
	unsigned int nr_sites;
	unsigned long mask;
	struct kw_probe *table[];	/* open addressing, by site */
};

/* Fills the gaps of a table, which spares the callback a test. */
extern struct kw_probe *const kw_nobody;

/* The live patches whose init has not ended, by their modules' addresses. */
extern struct xarray kw_loading_patches;

static __always_inline unsigned long kw_home_of(const struct kw_redirection *redirection,
						unsigned long site)
{
	return site >> KW_SITE_SHIFT & redirection->mask;
}

/* The callback of a redirection's ops. */
void kw_on_site(unsigned long site, unsigned long caller, struct ftrace_ops *ops,
		struct ftrace_regs *regs);

#endif
