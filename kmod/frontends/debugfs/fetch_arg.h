/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles a FETCHARG, all but the last step: what that reads depends on the type. */
#ifndef KW_FETCH_ARG_H
#define KW_FETCH_ARG_H

#include "frontends/debugfs/field.h"

struct kw_operand {
	u16 slot;
	enum kw_phase phase;
	/* The value is in memory, at the slot plus the offset. */
	bool is_in_memory, is_user;
	u64 offset;
	bool is_immediate;
	bool is_word;		/* an argument or a result, as integers are passed */
	/* If the slot holds a register's lowest word, and nothing more was done; else no size. */
	struct kw_register reg;
};

/* The caller sets the slot and the phase. Leaves *@at after it. */
int kw_compile_fetch_arg(struct kw_compiler *compiler, const char **at, struct kw_operand *operand);

/* Reads that many bytes into its slot, if it is in memory. */
void kw_load_operand(struct kw_compiler *compiler, struct kw_operand *operand, u32 size);

#endif
