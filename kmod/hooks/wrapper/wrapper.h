/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The cheap hook for kernel calls: see arch/wrapper.h. This is a wrapped probe's life,
 * which lasts beyond its stop for as long as a call is still inside the wrapper.
 */
#ifndef KW_HOOKS_WRAPPER_H
#define KW_HOOKS_WRAPPER_H

#include "arch/wrapper.h"
#include "hooks/wrapper/wrapping.h"

extern struct kw_probe *kw_probe_of_stub[KW_NR_STUBS];

static inline unsigned long kw_stub_number(const struct kw_probe *probe)
{
	return (kw_wrapping(probe)->stub - (unsigned long)kw_stubs) / KW_STUB_SIZE;
}

/* Counts the end of a call whose probe has stopped. For the holder of the CPU's writer. */
void kw_wrapper_ended_late(struct kw_probe *probe);

#endif
