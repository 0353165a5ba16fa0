/* SPDX-License-Identifier: GPL-2.0 */
/* syscall:NAME, through the function that the architecture's table of system calls points to. */
#ifndef KW_SYSCALLS_H
#define KW_SYSCALLS_H

#include "kernel/match.h"
#include "language/scope.h"

bool match_syscalls(struct kernel *kernel, const struct probe_syntax *probe,
		    struct sites *sites, struct error *error);
void describe_syscall(const struct site *syscall, struct scope *scope);

/* For a target such as syscalls:sys_enter_read. */
bool fail_syscall_event(const struct target *target, const char *at, struct error *error);

#endif
