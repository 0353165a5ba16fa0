/* SPDX-License-Identifier: GPL-2.0 */
/* Builds numbers that are known only at a hit. They have no branches: all parts are computed. */
#ifndef KW_FORMULA_H
#define KW_FORMULA_H

#include "base/pool.h"
#include "debuginfo/location.h"
#include "uapi/kwitness.h"

static inline struct piece formula_number(u64 value)
{
	return (struct piece) { .reg = NO_REGISTER, .offset = value };
}

/* Where an address of the probed file is in memory. */
static inline struct piece formula_linked(u64 address)
{
	return (struct piece) { .reg = LOAD_BIAS_REGISTER, .offset = address };
}

static inline struct piece formula_plus(struct piece piece, u64 amount)
{
	piece.offset += amount;
	return piece;
}

static inline struct piece formula_of(struct piece a, u16 code, struct piece b)
{
	struct formula *formula = pool_new(struct formula);

	*formula = (struct formula) {
		code, false, a, b,
		(a.formula ? a.formula->steps : 0) + (b.formula ? b.formula->steps : 0) + 1
	};
	return (struct piece) { .reg = NO_REGISTER, .formula = formula };
}

static inline struct piece formula_with(struct piece a, u16 code, u64 b)
{
	return formula_of(a, code, formula_number(b));
}

static inline struct piece formula_low_bits(struct piece a, unsigned int count, bool is_signed)
{
	u64 sign = is_signed ? 1ULL << (count - 1) : 0;

	a = formula_with(a, KWITNESS_OP_AND, (1ULL << count) - 1);
	return formula_plus(formula_with(a, KWITNESS_OP_XOR, sign), -sign);
}

static inline struct piece formula_word_at(struct piece address, u64 offset)
{
	return formula_with(formula_plus(address, offset), KWITNESS_OP_LOAD, sizeof(u64));
}

/* In these two, @truth is 1 or 0. The module makes a division by zero unavailable. */
static inline struct piece formula_only_if(struct piece truth, struct piece value)
{
	return formula_of(value, KWITNESS_OP_DIV, truth);
}

static inline struct piece formula_choose(struct piece truth, struct piece yes, struct piece no)
{
	return formula_of(formula_of(formula_of(yes, KWITNESS_OP_SUB, no), KWITNESS_OP_MUL, truth),
			  KWITNESS_OP_ADD, no);
}

#endif
