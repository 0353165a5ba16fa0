// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/error.h"
#include "base/pool.h"
#include "commands/skips.h"

void skips_add(struct skips *skips, const char *label)
{
	size_t i = 0;

	while (i < skips->nr_causes && strcmp(skips->causes[i].label, label) != 0)
		i++;
	if (i == skips->nr_causes)
		pool_append(skips->causes, skips->nr_causes)->label = label;
	skips->causes[i].count++;
	skips->total++;
}

const char *skips_text(const struct skips *skips)
{
	const char *text = "";

	for (size_t i = 0; i < skips->nr_causes; i++)
		text = pool_printf("%s%s%zu %s", text, i ? ", " : "", skips->causes[i].count,
				   skips->causes[i].label);
	return text;
}

void skips_report(const struct skips *skips, const char *pattern, size_t nr_matches,
		  const char *noun)
{
	if (skips->total)
		notice("%s: skipped %zu of %zu %s (%s)", pattern, skips->total, nr_matches, noun,
		       skips_text(skips));
}
