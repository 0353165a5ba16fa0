/* SPDX-License-Identifier: GPL-2.0 */
/* A kernel stack as it is being unwound, in the form of KWITNESS_OP_KERNEL_STACK. */
#ifndef KW_STACK_TRACE_H
#define KW_STACK_TRACE_H

#include "arch/hit.h"
#include "arch/wrapper.h"

#define KW_MAX_STACK_WORDS 256

struct kw_stack_trace {
	unsigned int count;
	bool is_cut;
	u64 words[KW_MAX_STACK_WORDS];
	/* For an unwinder's own use; it has room for the tracer's frames too. */
	unsigned long scratch[KW_MAX_STACK_WORDS + 32];
};

/* The last word is kept for the mark that ends the stack. */
static inline void kw_stack_trace_add_word(struct kw_stack_trace *trace, u64 word)
{
	trace->is_cut |= trace->count == KW_MAX_STACK_WORDS - 1;
	if (!trace->is_cut)
		trace->words[trace->count++] = word;
}

/* Adds a return address or a mark. The wrapper's own frame is left out. */
static inline void kw_stack_trace_add(struct kw_stack_trace *trace, u64 word)
{
	if (!IS_ENABLED(CONFIG_DYNAMIC_FTRACE) || word != (unsigned long)kw_wrapper_return)
		kw_stack_trace_add_word(trace, word);
}

/* Adds the address of an interrupted instruction, which is not a return address. */
static inline void kw_stack_trace_add_exact(struct kw_stack_trace *trace, unsigned long pc)
{
	trace->is_cut |= trace->count >= KW_MAX_STACK_WORDS - 2;
	kw_stack_trace_add_word(trace, KWITNESS_FRAME_EXACT);
	kw_stack_trace_add_word(trace, pc);
}

/* Any context, with interrupts off. */
void kw_stack_trace_take(struct kw_stack_trace *trace, const struct kw_hit *hit);

/*
 * In each architecture's unwind.c: adds the callers of the hit's function. After a
 * return or in a tracepoint, the first is the hit's PC. False if it misses the end.
 */
bool kw_arch_unwind(struct kw_stack_trace *trace, const struct kw_hit *hit);

#endif
