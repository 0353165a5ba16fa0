/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_ARCH_HIT_H
#define KW_ARCH_HIT_H

#include "uapi/kwitness.h"

struct pt_regs;

/* The machine at the moment of a hit, as the hook saw it. */
struct kw_hit {
	struct pt_regs *regs;
	unsigned long pc;
	enum kwitness_context context;	/* not set at a return */
	bool at_entry;
	bool at_return;
	bool via_ftrace;
	bool may_sleep;			/* only a user probe's may */
	bool in_tracepoint;
	bool in_wrapper;

	/* For unwinding: a kprobe's function; a tracepoint's loop. */
	unsigned long function;
	unsigned long iterator, iterator_size;
};

#endif
