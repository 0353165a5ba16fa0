/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The cheap hook for kernel calls: see arch/wrapper.h. This is a wrapped probe's life,
 * which lasts beyond its stop for as long as a call is still inside the wrapper.
 */
#ifndef KW_HOOKS_WRAPPER_H
#define KW_HOOKS_WRAPPER_H

#include "arch/wrapper.h"
#include "core/probe.h"

extern struct kw_probe *kw_probe_of_stub[KW_NR_STUBS];

static inline unsigned long kw_stub_number(const struct kw_probe *probe)
{
	return (probe->wrapping.stub - (unsigned long)kw_stubs) / KW_STUB_SIZE;
}

/* Makes it a wrapped probe, if that is safe. If not, it is left as it was. */
void kw_wrapper_offer(struct kw_probe *probe, u64 known_since_ns);
/* For one that was never armed. */
void kw_wrapper_withdraw(struct kw_probe *probe);

/* Takes over a stopped probe, and frees it once its last call has returned. */
void kw_wrapper_retire(struct kw_probe *probe);
/* Counts the end of a call whose probe has stopped. For the holder of the CPU's writer. */
void kw_wrapper_ended_late(struct kw_probe *probe);
void kw_wrappers_tell_lingering(struct kwitness_info *info);

int kw_wrappers_init(void);
void kw_wrappers_exit(void);

#endif
