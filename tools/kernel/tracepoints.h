/* SPDX-License-Identifier: GPL-2.0 */
/* tracepoint:[GROUP:]NAME. A module's name will do as the group. */
#ifndef KW_TRACEPOINTS_H
#define KW_TRACEPOINTS_H

#include "kernel/match.h"
#include "language/scope.h"

bool match_tracepoints(struct kernel *kernel, const struct probe_syntax *probe,
		       struct sites *sites, struct error *error);
void describe_tracepoint(const struct site *tracepoint, struct scope *scope);

#endif
