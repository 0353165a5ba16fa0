/* SPDX-License-Identifier: GPL-2.0 */
/* Why there were no hits, as far as the machine shows it when tracing has ended. */
#ifndef KW_SILENCE_H
#define KW_SILENCE_H

#include "commands/options.h"
#include "output/output.h"
#include "user/programs.h"

struct silence {
	const struct options *options;
	const struct output *output;	/* with the final counts */
	struct programs *programs;
	int cgroup;			/* that of --cgroup, opened; or -1 */
	pid_t child;			/* of the command */
	u64 selected_ns;		/* when the tasks were selected, on CLOCK_BOOTTIME */
};

/* On standard error. It says nothing of probes that had hits. */
void explain_silence(const struct silence *silence);

#endif
