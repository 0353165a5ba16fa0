/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the places where a function was inlined. */
#ifndef KW_SITE_INLINED_H
#define KW_SITE_INLINED_H

#include "site/site.h"

/*
 * Gives the entry of the function that has @address in it, with its DWARF; or fails. It gives no
 * cause for code that can no longer run.
 */
typedef bool site_finder(void *object, u64 address, struct site *site, struct error *error);

/* A zeroed one, with its target set, has found nothing yet. */
struct copy_search {
	const struct target *target;
	struct sites sites;
	bool refuses_cold_parts;
	size_t nr_left_out;
	struct error problem;	/* why the first was left out */
};

/* Whether the target means inlined copies, given how many functions of its name have a body. */
bool target_means_copies(const struct target *target, size_t nr_bodies);

/* Adds the copies of the target's function that are in @file, which belongs to @object. */
void copy_search_add(struct copy_search *search, struct debug_file *file, site_finder *find,
		     void *object);

/*
 * Adds the sites to @sites, and tells the user of what makes their count inexact. With none it
 * fails, and gives a cause only if there were copies.
 */
bool copy_search_end(struct copy_search *search, struct sites *sites, struct error *error);

/* For FUNC%inlined, if that function has a body and no copy. */
bool fail_never_inlined(const struct target *target, struct error *error);

/* For a function with no body, if the target has an offset or no copy was found. */
bool fail_only_inlined(const struct target *target, struct error *error);

/* Why its hits may not be one for each call; or NULL. */
const char *site_copy_doubt(const struct site *site);

#endif
