/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's tracepoints by name: few of them are exported. */
#ifndef KW_TRACEPOINT_H
#define KW_TRACEPOINT_H

int kw_tracepoint_attach(const char *name, void *callback, void *data);

/* The callback may still be running until tracepoint_synchronize_unregister(). */
void kw_tracepoint_detach(const char *name, void *callback, void *data);

/* One of the kernel's own, or NULL. */
struct tracepoint *kw_tracepoint_find(const char *name);

#endif
