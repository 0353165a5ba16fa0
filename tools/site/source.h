/* SPDX-License-Identifier: GPL-2.0 */
/* Finds sites by what DWARF says of the source: files, lines and inlined copies. */
#ifndef KW_SITE_SOURCE_H
#define KW_SITE_SOURCE_H

#include "site/site.h"

bool sites_have_dwarf(const struct sites *sites);

/*
 * Keeps the functions that are in the target's file. For a line, it replaces each by the places
 * where that line begins. Fails if none is left.
 */
bool sites_keep_source(struct sites *sites, const struct target *target, struct error *error);

/* Gives the entry of the function that has @address in it, with its DWARF; or fails. */
typedef bool site_finder(const void *object, u64 address, struct site *site, struct error *error);

/*
 * Adds the copies of the target's function that were inlined somewhere in @file, which belongs
 * to @object. If one is left out, @problem gets the reason, unless it has one.
 */
void sites_add_inlined(struct sites *sites, const struct target *target, struct debug_file *file,
		       site_finder *find, const void *object, struct error *problem);

#endif
