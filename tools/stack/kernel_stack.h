/* SPDX-License-Identifier: GPL-2.0 */
/* Gives names to the words of a kernel stack. */
#ifndef KW_KERNEL_STACK_H
#define KW_KERNEL_STACK_H

#include "base/map.h"
#include "kernel/kernel.h"
#include "kernel/symbolizer.h"
#include "output/output.h"

struct kernel_stacks {
	struct kernel *kernel;
	struct symbolizer *symbolizer;
	struct map sites;
	struct stack stack;
};

/* The start of a probed function, under the name that it was asked for by. */
const struct frame_site *kernel_entry_site(struct kernel *kernel, const struct place *place);

/* @entry stands for the first frame, unless it is NULL. The result lasts until the next call. */
const struct stack *kernel_stack_of(struct kernel_stacks *stacks, const struct frame_site *entry,
				    const struct place *place,
				    const struct kwitness_record *record);

#endif
