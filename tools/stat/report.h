/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of stat. Like those of a trace, they see nothing of the machine. */
#ifndef KW_REPORT_H
#define KW_REPORT_H

#include "output/number.h"
#include "output/output.h"
#include "stat/table.h"

struct report {
	const struct table *table;	/* sorted */
	const struct place *places;	/* by id, from 1; their counts are fresh */
	size_t nr_places;
	u64 begin_ns, end_ns;		/* since tracing began */
	bool is_one_of_several;
};

struct report_format {
	/* Writes a key, which has at least one value. The text must hold no NUL. */
	void (*key)(struct renderer *renderer, const struct value_list *keys,
		    const struct kwitness_record *record);
	void (*write)(FILE *out, const struct report *report);
	/* Each report covers all calls since tracing began, and not only the new ones. */
	bool is_cumulative;
};

extern const struct report_format text_report, json_report, prometheus_report;

static inline void write_exactly(FILE *out, __int128 number)
{
	write_wide(out, (u64)((__uint128_t)number >> 64), (u64)number, true);
}

#endif
