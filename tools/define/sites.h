/* SPDX-License-Identifier: GPL-2.0 */
/* The sites of an image: how they are found, what names mean at them, and how they are spelt. */
#ifndef KW_DEFINE_SITES_H
#define KW_DEFINE_SITES_H

#include "define/image.h"
#include "site/trust.h"

/* match.c. Each finds at least one, or fails with the reason. */

bool match_image_functions(const struct offline_image *image, const struct target *target,
			   struct sites *sites, struct error *error);
bool match_image_tracepoints(const struct offline_image *image, const struct target *target,
			     struct sites *sites, struct error *error);

/* usdt.c */

bool match_image_usdt(const struct offline_image *image, const struct target *target,
		      struct sites *sites, struct error *error);
/* For struct assembly. */
bool find_image_operand_symbol(void *image, const char *name, bool is_thread_local,
			       struct piece *address);

/* describe.c */

void describe_image_site(const struct site *site, struct scope *scope);
/* Why no probe can wait for its return, or NULL. */
const char *site_return_problem(const struct site *site);

/* A tracepoint's arguments are in these registers, which are written $argN. */
#define TRACEPOINT_REGISTER(index) (0x4000 + (index))
#define MAX_TRACEPOINT_ARGUMENTS 12

/* entry.c */

/* Corrects @scope, whose values a foreign architecture's usual convention has placed. */
void check_foreign_entry(const struct site *site, struct scope *scope);

/* address.c */

/* As a definition spells it: [MODULE:]SYMBOL+OFFSET, PATH:OFFSET or a tracepoint's name. */
bool site_text(const struct site *site, const char **text, struct error *error);
/* Spells the memory at an address of a kernel or module, as @SYMBOL+OFFSET. */
bool variable_text(const struct offline_image *image, u64 address, const char **text,
		   struct error *error);

#endif
