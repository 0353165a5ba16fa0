/* SPDX-License-Identifier: GPL-2.0 */
/* Puts a fetch program together, for the front ends that are not handed one. */
#ifndef KW_BUILDER_H
#define KW_BUILDER_H

#include "core/limits.h"
#include "core/program.h"

enum kw_phase { KW_AT_ENTRY, KW_AT_RETURN };

/* This is too large for the stack. It must start zeroed. */
struct kw_builder {
	u32 nr_ops[2], nr_slots;
	/* Something did not fit, and was left out. */
	bool is_full;
	struct kwitness_op ops[KW_MAX_OPS];
};

u16 kw_build_slot(struct kw_builder *builder);
void kw_build_op(struct kw_builder *builder, enum kw_phase phase, struct kwitness_op op);
void kw_build_register(struct kw_builder *builder, enum kw_phase phase, u16 slot, u32 number);

/* At entry, the argument @index (from 0) of a function that takes only words. */
void kw_build_argument(struct kw_builder *builder, u16 slot, unsigned int index);

/* Returns the finished program, which points into @builder. */
struct kw_source kw_build_source(const struct kw_builder *builder, bool has_return);

#endif
