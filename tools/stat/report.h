/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of stat. Like those of a trace, they see nothing of the machine. */
#ifndef KW_REPORT_H
#define KW_REPORT_H

#include "output/number.h"
#include "output/output.h"
#include "stat/table.h"

struct report {
	const struct table *table;	/* sorted */
	size_t nr_left_out;		/* of its last rows */
	struct output *output;
	const struct place *places;	/* by id, from 1; their counts are fresh */
	size_t nr_places;
	u64 begin_ns, end_ns;		/* since tracing began */
	bool is_one_of_several;
};

struct report_format {
	/* Writes a key, which has at least one value. The text must hold no NUL. */
	void (*key)(struct output *output, const struct value_list *keys,
		    const struct kwitness_record *record);
	/* In the place of that, for a format that counts each record by itself, and has no table. */
	void (*count)(struct output *output, const struct place *place,
		      const struct kwitness_record *record);
	void (*write)(FILE *out, const struct report *report);
	/* Each report covers all calls since tracing began, and not only the new ones. */
	bool is_cumulative;
};

extern const struct report_format text_report, table_report, json_report, prometheus_report;
extern const struct report_format folded_report, flame_graph_report;

static inline size_t nr_rows_shown(const struct report *report)
{
	return report->table->nr_rows - report->nr_left_out;
}

static inline void write_exactly(FILE *out, __int128 number)
{
	write_wide(out, (u64)((__uint128_t)number >> 64), (u64)number, true);
}

#endif
