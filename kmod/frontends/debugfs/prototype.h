/* SPDX-License-Identifier: GPL-2.0 */
/* A line has no types, so the kernel's own BTF is asked whether a wrapper is safe. */
#ifndef KW_PROTOTYPE_H
#define KW_PROTOTYPE_H

#include "hooks/site.h"

/* True only if that is certain: see KWITNESS_PROBE_ONLY_REGISTERS. Sleeps. */
bool kw_takes_only_registers(const struct kw_place *place);

#endif
