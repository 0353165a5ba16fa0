/* SPDX-License-Identifier: GPL-2.0 */
/* Finds sites by what DWARF says of the source: files and lines. */
#ifndef KW_SITE_SOURCE_H
#define KW_SITE_SOURCE_H

#include "site/site.h"

bool sites_have_dwarf(const struct sites *sites);

/*
 * Keeps the functions that are in the target's file. For a line, it replaces each by the places
 * where that line begins. Fails if none is left.
 */
bool sites_keep_source(struct sites *sites, const struct target *target, struct error *error);

#endif
