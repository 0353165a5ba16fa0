// SPDX-License-Identifier: GPL-2.0
#include "recording/calculate.h"

static u64 quotient(u64 a, u64 b, bool is_signed)
{
	if (!is_signed)
		return a / b;
	/* The lowest number divided by -1 traps on x86. */
	return (s64)b == -1 ? -a : (u64)((s64)a / (s64)b);
}

static bool is_below(u64 a, u64 b, bool is_signed)
{
	return is_signed ? (s64)a < (s64)b : a < b;
}

static u64 result_of(u16 code, u64 a, u64 b, bool is_signed)
{
	switch (code) {
	case KWITNESS_OP_ADD:
		return a + b;
	case KWITNESS_OP_SUB:
		return a - b;
	case KWITNESS_OP_MUL:
		return a * b;
	case KWITNESS_OP_DIV:
		return quotient(a, b, is_signed);
	case KWITNESS_OP_MOD:
		return a - b * quotient(a, b, is_signed);
	case KWITNESS_OP_AND:
		return a & b;
	case KWITNESS_OP_OR:
		return a | b;
	case KWITNESS_OP_XOR:
		return a ^ b;
	case KWITNESS_OP_SHL:
		return a << b;
	case KWITNESS_OP_SHR:
		return is_signed ? (u64)((s64)a >> b) : a >> b;
	case KWITNESS_OP_EQ:
		return a == b;
	case KWITNESS_OP_NE:
		return a != b;
	case KWITNESS_OP_LT:
		return is_below(a, b, is_signed);
	case KWITNESS_OP_LE:
		return !is_below(b, a, is_signed);
	case KWITNESS_OP_GT:
		return is_below(b, a, is_signed);
	default:
		return !is_below(a, b, is_signed);
	}
}

bool calculate(const struct kwitness_op *op, u64 a, u64 b, u64 *result)
{
	bool is_signed = op->flags & KWITNESS_OP_F_SIGNED;

	if ((op->code == KWITNESS_OP_DIV || op->code == KWITNESS_OP_MOD) && !b)
		return false;
	if ((op->code == KWITNESS_OP_SHL || op->code == KWITNESS_OP_SHR) && b > 63)
		return false;
	*result = op->code == KWITNESS_OP_BITS ? take_bits(a, (u32)op->imm, op->size, is_signed) :
						 result_of(op->code, a, b, is_signed);
	return true;
}
