// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/describe.h"
#include "kernel/samples.h"

#define MAX_RATE (NS_PER_SECOND / KWITNESS_MIN_PERIOD_NS)

bool match_samples(struct kernel *kernel, const struct probe_syntax *probe, struct sites *sites,
		   struct error *error)
{
	const struct target *target = &probe->target;
	char *unit;
	u64 rate = strtoull(target->function, &unit, 10);
	const char *name = pool_printf("%lluhz", (unsigned long long)rate);

	if (target->nr_scopes > 1 || target->file || target->offset_at ||
	    !isdigit((u8)*target->function) || strcasecmp(unit, "hz") != 0)
		return fail_at(error, target->scopes[1] ? target->at : target->function_at,
			       "profile: takes a rate, as in profile:99hz");
	if (!rate || rate > MAX_RATE)
		return fail_at(error, target->function_at, "the rate may be from 1hz to %lluhz",
			       (unsigned long long)MAX_RATE);
	sites_add(sites, (struct site) {
		.kind = SITE_SAMPLE, .name = name, .title = name, .symbol = name, .is_point = true,
		.object = &kernel->core, .period_ns = (u32)(NS_PER_SECOND / rate),
	});
	return true;
}

void describe_samples(const struct site *site, struct scope *scope)
{
	*scope = kernel_scope(site);
	scope_declare(scope, type_new(TYPE_FUNCTION, NULL, 0, type_void()));
}
