/* SPDX-License-Identifier: GPL-2.0 */
/* What only tracefs knows: the groups of tracepoints, and the parameters of system calls. */
#ifndef KW_TRACEFS_H
#define KW_TRACEFS_H

#include "base/base.h"

/* The group of the event called @name, or NULL. */
const char *tracefs_group_of(const char *name);
bool is_tracepoint_event(const char *group, const char *name);

bool tracefs_is_readable(void);
bool tracefs_has_syscalls(void);
bool tracefs_has_syscall(const char *name);
/* Returns the format file of sys_enter_@name, in pool memory, or NULL. */
char *tracefs_syscall_format(const char *name);

#endif
