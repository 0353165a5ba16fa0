/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function that is stopped at some instruction may or may not have a frame. The instructions
 * that it is about to run show which. All paths agree on that, so any one will do.
 */
#ifndef KW_LOOKAHEAD_H
#define KW_LOOKAHEAD_H

#include "arch/replaced.h"

enum kw_step {
	KW_STEP_ON,
	KW_STEP_JUMP,		/* by the distance */
	KW_STEP_BRANCH,		/* by the distance, or on */
	KW_STEP_DEAD_END,	/* a trap, or a jump to nobody knows where */
	KW_STEP_DECIDED,
};

struct kw_lookahead {
	unsigned long pc;
	/* Where all have four bytes, the instruction. On x86 the examiner reads it, and says this. */
	u32 word;
	unsigned int length;
	long distance;
	/* What the path has shown so far. */
	unsigned int findings;
	const void *context;
};

/* The caller sets the PC. False if no path comes to a decision soon. */
static __always_inline bool kw_look_ahead(struct kw_lookahead *look,
					  enum kw_step (*examine)(struct kw_lookahead *look))
{
	enum { MAX_STEPS = 512, MAX_PATH = 128, MAX_FORKS = 4 };
	struct { unsigned long pc; unsigned int findings; } forks[MAX_FORKS];
	unsigned int steps, length = 0, nr_forks = 0;

	for (steps = 0; steps < MAX_STEPS; steps++) {
		enum kw_step step;

		look->length = sizeof(u32);
		look->word = IS_ENABLED(CONFIG_X86) ?: kw_instruction_at(look->pc);
		step = look->word && length++ < MAX_PATH ? examine(look) : KW_STEP_DEAD_END;
		if (step == KW_STEP_DECIDED)
			return true;
		if (step == KW_STEP_BRANCH && look->distance > 0 && nr_forks < MAX_FORKS) {
			forks[nr_forks].pc = look->pc + look->distance;
			forks[nr_forks++].findings = look->findings;
		}
		if (step != KW_STEP_DEAD_END) {
			look->pc += step == KW_STEP_JUMP ? look->distance : look->length;
		} else if (nr_forks) {
			look->pc = forks[--nr_forks].pc;
			look->findings = forks[nr_forks].findings;
			length = 0;
		} else {
			break;
		}
	}
	return false;
}

#endif
