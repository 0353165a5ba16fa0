/* SPDX-License-Identifier: GPL-2.0 */
/* A kernel stack as it is being unwound, in the form of KWITNESS_OP_KERNEL_STACK. */
#ifndef KW_TRAIL_H
#define KW_TRAIL_H

#include "arch/hit.h"
#include "arch/wrapper.h"

#define KW_MAX_STACK_WORDS 256

struct kw_trail {
	unsigned int count;
	bool is_cut;
	u64 words[KW_MAX_STACK_WORDS];
	/* For an unwinder's own use; it has room for the tracer's frames too. */
	unsigned long scratch[KW_MAX_STACK_WORDS + 32];
};

/* The last word is kept for the mark that ends the stack. */
static inline void kw_trail_add_word(struct kw_trail *trail, u64 word)
{
	trail->is_cut |= trail->count == KW_MAX_STACK_WORDS - 1;
	if (!trail->is_cut)
		trail->words[trail->count++] = word;
}

/* A return address or a mark. */
static inline void kw_trail_add(struct kw_trail *trail, u64 word)
{
	if (!IS_ENABLED(CONFIG_DYNAMIC_FTRACE) || word != (unsigned long)kw_wrapper_return)
		kw_trail_add_word(trail, word);
}

/* The address of an instruction that was stopped at. */
static inline void kw_trail_add_exact(struct kw_trail *trail, unsigned long pc)
{
	trail->is_cut |= trail->count >= KW_MAX_STACK_WORDS - 2;
	kw_trail_add_word(trail, KWITNESS_FRAME_EXACT);
	kw_trail_add_word(trail, pc);
}

/* Any context, with interrupts off. */
void kw_trail_take(struct kw_trail *trail, const struct kw_hit *hit);

/*
 * In each architecture's unwind.c: adds the callers of the hit's function. After a
 * return or in a tracepoint, the first is the hit's PC. False if it misses the end.
 */
bool kw_arch_unwind(struct kw_trail *trail, const struct kw_hit *hit);

#endif
