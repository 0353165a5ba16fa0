/* SPDX-License-Identifier: GPL-2.0 */
/* How many bytes a probe takes, with what the kernel keeps for it. These are estimates. */
#ifndef KW_FOOTPRINT_H
#define KW_FOOTPRINT_H

#include "core/probe.h"

u64 kw_probe_footprint(const struct kw_description *description);
/* The instances of its kretprobe, if it gets one. */
u64 kw_kretprobe_footprint(const struct kw_probe *probe);

#endif
