/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_ARCH_HIT_H
#define KW_ARCH_HIT_H

#include "uapi/kwitness.h"

struct pt_regs;

/* The machine at the moment of a hit, as the hook saw it. A larger one is slow to clear. */
struct kw_hit {
	struct pt_regs *regs;
	unsigned long pc;
	union {
		unsigned long function;	/* for unwinding: the probed one, or a tracepoint's loop */
		const struct kwitness_record *start;	/* for the return's steps of a span's end */
	};
	u32 loop_size;
	u8 context;			/* enum kwitness_context; not set at a return */
	bool at_entry:1;
	bool at_return:1;
	bool via_ftrace:1;
	bool may_sleep:1;		/* only a user probe's may */
	bool in_tracepoint:1;
	bool in_wrapper:1;
	bool is_sample:1;		/* the context is the one that its timer has interrupted */
};

#endif
