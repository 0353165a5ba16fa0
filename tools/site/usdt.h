/* SPDX-License-Identifier: GPL-2.0 */
/* A program's static probes as sites: which of them a target names, and their arguments. */
#ifndef KW_SITE_USDT_H
#define KW_SITE_USDT_H

#include "arch/assembly.h"
#include "language/scope.h"
#include "site/site.h"
#include "site/usdt_notes.h"

/* The FILE of usdt:[FILE:]PROVIDER:NAME, or NULL. */
const char *usdt_file_of(const struct target *target);
bool usdt_check_target(const struct target *target, struct error *error);

/* The places that the target names, each once. */
struct usdt_notes usdt_notes_named(struct usdt_notes notes, const struct target *target);

/* @notes are those that there are in @where. */
bool fail_missing_usdt(const struct target *target, struct usdt_notes notes, const char *where,
		       struct error *error);

/* The caller adds the file, and the function that has the place. */
struct site usdt_site(const struct usdt_note *note);

/* Gives @scope the probe's arguments. Of @finder, only the way to find symbols is used. */
void usdt_describe(const struct usdt_note *note, struct assembly finder, struct scope *scope);

#endif
