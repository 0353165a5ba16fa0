/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel and the programs: all that a probe can name. Each is read when first needed. */
#ifndef KW_RESOLVER_H
#define KW_RESOLVER_H

#include "commands/options.h"
#include "commands/scopes.h"

struct resolver {
	struct debug_search search;
	bool has_kernel;
	struct kernel kernel;
	struct programs programs;
};

/*
 * Fails if the options name debug information that is of no use. @cgroup is that of the
 * options, or -1.
 */
bool resolver_init(struct resolver *resolver, const struct options *options, int cgroup,
		   struct error *error);
bool resolver_open_kernel(struct resolver *resolver, struct error *error);
/* For struct kernel_types. */
struct type *resolver_find_kernel_struct(void *resolver, const char *name);

/* Finds at least one, or fails with the likely reason. With @only_in, it looks nowhere else. */
bool resolver_find_sites(struct resolver *resolver, const struct probe_syntax *probe,
			 struct binary *only_in, struct sites *sites, struct error *error);

/* Fills in what the output says about where a site is. */
struct place;
void place_from_site(struct place *place, const struct site *site);

#endif
