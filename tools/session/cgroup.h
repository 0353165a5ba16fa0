/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_CGROUP_H
#define KW_CGROUP_H

#include "base/error.h"

/* @name is a folder, or a path as /proc/PID/cgroup has it. Returns a descriptor, or -1. */
int cgroup_open(const char *name, struct error *error);

#endif
