/* SPDX-License-Identifier: GPL-2.0 */
/* With --cgroup: puts the probes into the copies of their files that its processes map later. */
#ifndef KW_NEW_FILES_H
#define KW_NEW_FILES_H

#include "commands/attach.h"

struct new_files {
	const struct options *options;
	const struct compile_options *compile;
	struct resolver *resolver;
	struct session *session;
	struct output *output;
	struct routes *routes;

	struct followed_probe *probes;
	size_t nr_probes;
	bool has_calls, is_live;
	u64 nr_unheld;
	int last_errno;
};

/* Whether the probe is one that is followed so. */
bool new_files_follow(const struct options *options, struct programs *programs,
		      const struct probe_syntax *syntax);

/* The caller has set the first members. Call it before any probe is attached. */
bool new_files_begin(struct new_files *files, const struct plan *plans, size_t nr_plans,
		     struct error *error);

/* Attaches to the files that have come, and lets their tasks go on. A problem is only a notice. */
void new_files_pump(struct new_files *files);

#endif
