// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "core/tracepoint.h"

struct search {
	const char *name;
	struct tracepoint *found;
};

static void compare(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

struct tracepoint *kw_tracepoint_find(const char *name)
{
	struct search search = { .name = name };

	for_each_kernel_tracepoint(compare, &search);
	return search.found;
}

int kw_tracepoint_attach(const char *name, void *callback, void *data)
{
	struct tracepoint *tracepoint = kw_tracepoint_find(name);

	return tracepoint ? tracepoint_probe_register(tracepoint, callback, data) : -ENOENT;
}

void kw_tracepoint_detach(const char *name, void *callback, void *data)
{
	tracepoint_probe_unregister(kw_tracepoint_find(name), callback, data);
}
