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

/* Detaches those before @end; with NULL, all of them. */
static void detach(const struct kw_event *event, const struct kw_event *end, void *data)
{
	for (; event != end && event->tracepoint; event++)
		tracepoint_probe_unregister(kw_tracepoint_find(event->tracepoint), event->callback,
					    data);
	tracepoint_synchronize_unregister();
}

int kw_events_attach(const struct kw_event *events, void *data)
{
	const struct kw_event *event;

	for (event = events; event->tracepoint; event++) {
		struct tracepoint *found = kw_tracepoint_find(event->tracepoint);
		int err = found ? tracepoint_probe_register(found, event->callback, data) : -ENOENT;

		if (err) {
			detach(events, event, data);
			return err;
		}
	}
	return 0;
}

void kw_events_detach(const struct kw_event *events, void *data)
{
	detach(events, NULL, data);
}
