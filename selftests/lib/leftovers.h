/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel still has of a module that was unloaded. */
#ifndef KW_LEFTOVERS_H
#define KW_LEFTOVERS_H

/* The kprobes, and the functions that ftrace has hooked. */
const char *hooked_functions(void);

/*
 * The memory that was allocated by code that has since gone. Slabs tell only after
 * "slub_debug=U" on the kernel's command line; vmalloc always does.
 */
const char *orphaned_memory(void);

#endif
