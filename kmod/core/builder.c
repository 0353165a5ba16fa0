// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>

#include "arch/arch.h"
#include "core/builder.h"

u16 kw_build_slot(struct kw_builder *builder)
{
	builder->is_full |= builder->nr_slots == KW_MAX_SLOTS;
	return builder->is_full ? 0 : builder->nr_slots++;
}

void kw_build_op(struct kw_builder *builder, enum kw_phase phase, struct kwitness_op op)
{
	u32 total = builder->nr_ops[KW_AT_ENTRY] + builder->nr_ops[KW_AT_RETURN];
	u32 at = phase == KW_AT_ENTRY ? builder->nr_ops[KW_AT_ENTRY] : total;

	builder->is_full |= total == KW_MAX_OPS;
	if (builder->is_full)
		return;
	memmove(builder->ops + at + 1, builder->ops + at, (total - at) * sizeof(op));
	builder->ops[at] = op;
	builder->nr_ops[phase]++;
}

void kw_build_register(struct kw_builder *builder, enum kw_phase phase, u16 slot, u32 number)
{
	kw_build_op(builder, phase, (struct kwitness_op) {
		.code = KWITNESS_OP_REG, .dst = slot, .imm = number
	});
}

void kw_build_argument(struct kw_builder *builder, u16 slot, unsigned int index)
{
	if (index < KW_ARCH_ARGUMENT_REGISTERS) {
		kw_build_register(builder, KW_AT_ENTRY, slot, kw_arch_argument_number(index));
		return;
	}
	kw_build_register(builder, KW_AT_ENTRY, slot, KW_ARCH_SP_NUMBER);
	kw_build_op(builder, KW_AT_ENTRY, (struct kwitness_op) {
		.code = KWITNESS_OP_LOAD, .dst = slot, .a = slot, .size = sizeof(u64),
		.imm = KW_ARCH_STACK_ARGUMENTS + (index - KW_ARCH_ARGUMENT_REGISTERS) * sizeof(u64),
	});
}

struct kw_source kw_build_source(const struct kw_builder *builder, bool has_return)
{
	return (struct kw_source) {
		.ops = builder->ops,
		.nr_entry_ops = builder->nr_ops[KW_AT_ENTRY],
		.nr_return_ops = builder->nr_ops[KW_AT_RETURN],
		.nr_slots = builder->nr_slots,
		.has_return = has_return,
	};
}
