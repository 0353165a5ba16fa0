/* SPDX-License-Identifier: GPL-2.0 */
/* The kinds of target, by the word before the colon. */
#ifndef KW_SCOPES_H
#define KW_SCOPES_H

#include "define/files.h"
#include "kernel/kernel.h"
#include "language/scope.h"
#include "site/site.h"
#include "user/programs.h"

/* Each matcher finds at least one site, or fails with the likely reason. */
struct target_scope {
	const char *prefix;	/* NULL if a target has none, or a name in its place */
	bool names_sites;	/* the prefix is shown with each site */
	bool has_provider;	/* a target may have one more word before its name */

	/* For a live machine: one of the two matchers. */
	bool (*match_in_kernel)(struct kernel *kernel, const struct probe_syntax *probe,
				struct sites *sites, struct error *error);
	bool (*match_in_programs)(struct programs *programs, const struct probe_syntax *probe,
				  struct sites *sites, struct error *error);
	/* With the second: whether a target means a file that comes later, and its sites there. */
	bool (*names_file)(struct programs *programs, const struct binary *file,
			   const struct target *target);
	bool (*match_in_files)(struct programs *programs, struct binaries binaries,
			       const struct target *target, struct sites *sites,
			       struct error *error);
	void (*describe)(const struct site *site, struct scope *scope);

	/* For define. The second is not needed if the first always fails. */
	bool (*find_image)(struct files *files, const struct probe_syntax *probe,
			   struct offline_image **image, struct error *error);
	bool (*match_in_image)(const struct offline_image *image, const struct target *target,
			       struct sites *sites, struct error *error);
	const char *tracefs_cannot;	/* what only --format debugfs can do here, or NULL */
};

/*
 * Where a name stands for the prefix, @programs tells whether it is a program's; define passes
 * NULL. Returns NULL, and sets @error, if the target does not suit its prefix.
 */
const struct target_scope *scope_of_probe(const struct probe_syntax *probe,
					  struct programs *programs, struct error *error);

#endif
