/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* The arithmetic of fetch programs, for the module and for the filters that run on recordings. */
#ifndef KW_ARITHMETIC_H
#define KW_ARITHMETIC_H

#include "uapi/kwitness.h"

/* Returns the result of a verified KWITNESS_OP_BITS. */
static inline __u64 kwitness_bits(const struct kwitness_op *op, __u64 a)
{
	unsigned int unused = 64 - op->size;

	a <<= unused - op->imm;
	return op->flags & KWITNESS_OP_F_SIGNED ? (__u64)((__s64)a >> unused) : a >> unused;
}

static inline __u64 kwitness_quotient(__u64 a, __u64 b, _Bool is_signed)
{
	if (!is_signed)
		return a / b;
	/* The lowest number divided by -1 traps on x86. */
	return (__s64)b == -1 ? -a : (__u64)((__s64)a / (__s64)b);
}

static inline _Bool kwitness_is_less(__u64 a, __u64 b, _Bool is_signed)
{
	return is_signed ? (__s64)a < (__s64)b : a < b;
}

static inline __u64 kwitness_result_of(const struct kwitness_op *op, __u64 a, __u64 b)
{
	_Bool is_signed = op->flags & KWITNESS_OP_F_SIGNED;

	switch (op->code) {
	case KWITNESS_OP_BITS:
		return kwitness_bits(op, a);
	case KWITNESS_OP_SWAP:
		return __builtin_bswap64(a) >> (64 - 8 * op->size);
	case KWITNESS_OP_ADD:
		return a + b;
	case KWITNESS_OP_SUB:
		return a - b;
	case KWITNESS_OP_MUL:
		return a * b;
	case KWITNESS_OP_DIV:
		return kwitness_quotient(a, b, is_signed);
	case KWITNESS_OP_MOD:
		return a - b * kwitness_quotient(a, b, is_signed);
	case KWITNESS_OP_AND:
		return a & b;
	case KWITNESS_OP_OR:
		return a | b;
	case KWITNESS_OP_XOR:
		return a ^ b;
	case KWITNESS_OP_SHL:
		return a << b;
	case KWITNESS_OP_SHR:
		return is_signed ? (__u64)((__s64)a >> b) : a >> b;
	case KWITNESS_OP_EQ:
		return a == b;
	case KWITNESS_OP_NE:
		return a != b;
	case KWITNESS_OP_LT:
		return kwitness_is_less(a, b, is_signed);
	case KWITNESS_OP_LE:
		return !kwitness_is_less(b, a, is_signed);
	case KWITNESS_OP_GT:
		return kwitness_is_less(b, a, is_signed);
	default:
		return !kwitness_is_less(a, b, is_signed);
	}
}

/* Runs BITS, SWAP, or ADD to GE. Returns 0, and leaves *@result alone, if it is unavailable. */
static inline _Bool kwitness_calculate(const struct kwitness_op *op, __u64 a, __u64 b,
				       __u64 *result)
{
	if ((op->code == KWITNESS_OP_DIV || op->code == KWITNESS_OP_MOD) && !b)
		return 0;
	if ((op->code == KWITNESS_OP_SHL || op->code == KWITNESS_OP_SHR) && b > 63)
		return 0;
	*result = kwitness_result_of(op, a, b);
	return 1;
}

#endif
