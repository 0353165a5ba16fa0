// SPDX-License-Identifier: GPL-2.0
/* Folded stacks and flame graphs, as formats of stat. */
#include "output/documents.h"
#include "output/profile.h"
#include "stat/report.h"

static void write_folded(FILE *out, const struct report *report)
{
	finish_folded(report->output);
}

static void write_flame_graph(FILE *out, const struct report *report)
{
	finish_flame_graph(report->output);
}

const struct report_format folded_report = { .count = profile_add_by_keys, .write = write_folded };
const struct report_format flame_graph_report = {
	.count = profile_add_by_keys, .write = write_flame_graph
};
