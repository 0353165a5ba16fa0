// SPDX-License-Identifier: GPL-2.0
/* Takes apart the instructions that emulate.c performs. None of them writes to memory. */
#include <linux/ptrace.h>
#include <linux/string.h>

#include "arch/emulate.h"

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

#define REG(name) offsetof(struct pt_regs, name)

struct reader {
	const u8 *at;
	u8 rex;
	bool is_unfit;
	struct kw_emulation *plan;
};

static s64 take_signed(struct reader *reader, unsigned int size)
{
	u64 value = 0;

	memcpy(&value, reader->at, size);
	reader->at += size;
	return sign_extend64(value, size * BITS_PER_BYTE - 1);
}

/* @extension is the bit of the REX prefix that adds to the three low bits of @field. */
static u8 register_in(struct reader *reader, u8 field, u8 extension, unsigned int size)
{
	static const u8 offsets[] = {
		REG(ax), REG(cx), REG(dx), REG(bx), REG(sp), REG(bp), REG(si), REG(di),
		REG(r8), REG(r9), REG(r10), REG(r11), REG(r12), REG(r13), REG(r14), REG(r15),
	};

	/* %ah, %ch, %dh or %bh */
	reader->is_unfit |= size == 1 && !reader->rex && field & 4;
	return offsets[(field & 7) + (reader->rex & extension ? 8 : 0)];
}

/* Reads a ModRM byte and what belongs to it. Returns the operand that may be in memory. */
static u8 take_operand(struct reader *reader, unsigned int size)
{
	struct kw_emulation *plan = reader->plan;
	u8 base = *reader->at++, mode = base >> 6;
	bool has_index_byte = (base & 7) == 4;

	if (mode == 3)
		return register_in(reader, base, REX_B, size);
	if (has_index_byte) {
		base = *reader->at++;
		plan->scale = base >> 6;
		plan->index = register_in(reader, base >> 3, REX_X, sizeof(u64));
		if (plan->index == REG(sp))
			plan->index = KW_ABSENT;
	}
	if (!mode && (base & 7) == 5) {
		plan->base = has_index_byte ? KW_ABSENT : REG(ip);
		plan->displacement = take_signed(reader, sizeof(s32));
	} else {
		plan->base = register_in(reader, base, REX_B, sizeof(u64));
		plan->displacement = mode ? take_signed(reader, mode == 1 ? 1 : sizeof(s32)) : 0;
	}
	return KW_MEMORY;
}

static void into_register(struct reader *reader, u8 action, unsigned int source_size)
{
	struct kw_emulation *plan = reader->plan;

	plan->action = action;
	plan->source_size = source_size;
	plan->target = register_in(reader, *reader->at >> 3, REX_R, plan->size);
	plan->source = take_operand(reader, source_size);
}

static void from_register(struct reader *reader, u8 action)
{
	into_register(reader, action, reader->plan->size);
	swap(reader->plan->target, reader->plan->source);
}

static void from_immediate(struct reader *reader, u8 action, u8 target, unsigned int size)
{
	struct kw_emulation *plan = reader->plan;

	plan->action = action;
	plan->target = target;
	plan->source = KW_IMMEDIATE;
	plan->source_size = plan->size;
	plan->immediate = take_signed(reader, size);
}

/* The action that bits 3 to 5 of @byte stand for, in an opcode below 0x40 or in a ModRM byte. */
static u8 arithmetic_in(struct reader *reader, u8 byte)
{
	static const u8 actions[] = { KW_ADD, KW_OR, 0, 0, KW_AND, KW_SUB, KW_XOR, KW_CMP };
	u8 action = actions[byte >> 3 & 7];

	reader->is_unfit |= !action;
	return action;
}

/* In most opcodes, a clear bit 0 makes the operands bytes. Returns the size of an immediate. */
static unsigned int take_width(struct reader *reader, u8 opcode)
{
	if (!(opcode & 1))
		reader->plan->size = 1;
	return min_t(unsigned int, reader->plan->size, sizeof(s32));
}

static void take_arithmetic(struct reader *reader, u8 opcode)
{
	unsigned int immediate_size = take_width(reader, opcode);
	u8 action = arithmetic_in(reader, opcode);

	if ((opcode & 6) == 0)
		from_register(reader, action);
	else if ((opcode & 6) == 2)
		into_register(reader, action, reader->plan->size);
	else if ((opcode & 6) == 4)
		from_immediate(reader, action, REG(ax), immediate_size);
	else
		reader->is_unfit = true;
}

static void take_with_immediate(struct reader *reader, u8 opcode)
{
	unsigned int immediate_size = take_width(reader, opcode);
	u8 action = opcode == 0xc7 ? KW_MOVE : KW_TEST;

	if (opcode <= 0x83)
		action = arithmetic_in(reader, *reader->at);
	else
		reader->is_unfit |= !!(*reader->at & 0x38);
	from_immediate(reader, action, take_operand(reader, reader->plan->size),
		       opcode == 0x83 ? 1 : immediate_size);
}

/* What follows a byte 0x0f. */
static void take_escaped(struct reader *reader)
{
	u8 opcode = *reader->at++;

	if (opcode == 0xb6 || opcode == 0xb7) {
		into_register(reader, KW_MOVE, 1 << (opcode & 1));
	} else if (opcode == 0xbe || opcode == 0xbf) {
		into_register(reader, KW_MOVE_SIGNED, 1 << (opcode & 1));
	} else {
		reader->is_unfit |= opcode != 0x1f || *reader->at & 0x38;
		into_register(reader, KW_NOTHING, reader->plan->size);
	}
}

static void take_instruction(struct reader *reader)
{
	struct kw_emulation *plan = reader->plan;
	u8 opcode = *reader->at++;

	switch (opcode) {
	case 0x00 ... 0x0e: case 0x10 ... 0x3f:
		take_arithmetic(reader, opcode);
		break;
	case 0x0f:
		take_escaped(reader);
		break;
	case 0x63:
		into_register(reader, KW_MOVE_SIGNED, sizeof(s32));
		break;
	case 0x80: case 0x81: case 0x83: case 0xc7: case 0xf6: case 0xf7:
		take_with_immediate(reader, opcode);
		break;
	case 0x84: case 0x85:
		take_width(reader, opcode);
		from_register(reader, KW_TEST);
		break;
	case 0x89:
		from_register(reader, KW_MOVE);
		break;
	case 0x8b:
		into_register(reader, KW_MOVE, plan->size);
		break;
	case 0x8d:
		into_register(reader, KW_LOAD_ADDRESS, plan->size);
		reader->is_unfit |= plan->source != KW_MEMORY;
		break;
	case 0xa8: case 0xa9:
		from_immediate(reader, KW_TEST, REG(ax), take_width(reader, opcode));
		break;
	case 0xb8 ... 0xbf:
		from_immediate(reader, KW_MOVE, register_in(reader, opcode, REX_B, plan->size),
			       plan->size);
		break;
	default:
		reader->is_unfit = true;
	}
}

static bool plan_fixed_form(const struct kw_code *code, struct kw_emulation *plan)
{
	static const struct {
		u8 bytes[4], length, action;
	} forms[] = {
		{ { 0xc3 }, 1, KW_RETURN },
		{ { 0xf3, 0xc3 }, 2, KW_RETURN },
		{ { 0xf3, 0x0f, 0x1e, 0xfa }, 4, KW_NOTHING },	/* endbr64 */
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(forms); i++) {
		if (!memcmp(code->at, forms[i].bytes, forms[i].length)) {
			plan->action = forms[i].action;
			plan->length = forms[i].length;
			return true;
		}
	}
	return false;
}

bool kw_arch_plan_emulation(const struct kw_code *code, struct kw_emulation *plan)
{
	struct reader reader = { .at = code->at, .plan = plan };

	*plan = (struct kw_emulation) { .base = KW_ABSENT, .index = KW_ABSENT };
	if (plan_fixed_form(code, plan))
		return true;
	if ((*reader.at & 0xf0) == 0x40)
		reader.rex = *reader.at++;
	plan->size = reader.rex & REX_W ? sizeof(u64) : sizeof(u32);
	take_instruction(&reader);
	plan->length = reader.at - code->at;
	if (plan->base == REG(ip))
		plan->displacement += plan->length;
	return !reader.is_unfit &&
	       (plan->action >= KW_CMP || (plan->target != KW_MEMORY && plan->size > 1));
}

bool kw_arch_plan_pops(const struct kw_emulation *plan)
{
	if (plan->action == KW_SUB && plan->source == KW_IMMEDIATE && plan->immediate >= 8 &&
	    plan->size == sizeof(u64))
		return false;
	return plan->action == KW_RETURN ||
	       (plan->action > KW_NOTHING && plan->action < KW_CMP && plan->target == REG(sp));
}
