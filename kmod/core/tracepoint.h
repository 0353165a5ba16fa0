/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's tracepoints by name: few of them are exported. */
#ifndef KW_TRACEPOINT_H
#define KW_TRACEPOINT_H

/* An array of these ends with an empty one. */
struct kw_event {
	const char *tracepoint;
	void *callback;
};

/* Attaches all of the callbacks, or none. Each gets @data as its first argument. */
int kw_events_attach(const struct kw_event *events, void *data);
/* Returns once none of the callbacks runs. */
void kw_events_detach(const struct kw_event *events, void *data);

/* Returns the tracepoint of that name outside any module, or NULL. */
struct tracepoint *kw_tracepoint_find(const char *name);

#endif
