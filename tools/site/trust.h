/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides where a site's values are, and how far that can be trusted. Everything starts out
 * unavailable, and gets a location only from the calling convention, where that is certain to
 * hold, or from DWARF.
 */
#ifndef KW_SITE_TRUST_H
#define KW_SITE_TRUST_H

#include "language/scope.h"
#include "site/site.h"

/* A scope with no values yet. The caller adds its ways to find types and globals. */
struct scope site_scope(const struct site *site, const struct arch *arch);

/* Why only DWARF can say where its values are; or NULL if the convention may do. */
const char *site_convention_doubt(const struct site *site);

/* Returns false, and does nothing, if the site has no DWARF or that has no types for it. */
bool site_describe_by_dwarf(const struct site *site, struct scope *scope);

/*
 * @prototype is from elsewhere, such as BTF. If there is none and nothing else is in doubt, the
 * scope is left without a caveat, for the caller to say why.
 */
void site_describe_without_dwarf(const struct site *site, struct lookup prototype,
				 struct scope *scope);

/*
 * BTF leaves out __aligned(), which can move a struct that is passed by value, and all after it.
 * With @may_assume, such a struct is taken not to have it unless its padding shows otherwise.
 */
void scope_doubt_alignment(struct scope *scope, bool may_assume);

/* Makes the scope of the function that calls a tracepoint's callbacks the tracepoint's own. */
void scope_make_tracepoint(struct scope *scope, const char *name, argument_placer *place);

#endif
