// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "define/fetch.h"

static bool fail_computed(struct error *error)
{
	return fail(error, "it has to be computed, and a definition can only read") ||
	       hint(error, "fetch its parts, or use kwitness trace");
}

/* Bits of memory are numbered here in the order of their bytes, as DWARF does it. */
static u64 bit_position(const struct fetch *fetch)
{
	return data_model.is_big_endian ? 8 * fetch->size - fetch->first - fetch->count :
					  fetch->first;
}

static void move_window(struct fetch *fetch, s64 start, u64 size)
{
	u64 position = bit_position(fetch) - 8 * (u64)start;
	struct fetch *address = pool_new(struct fetch);

	*address = *fetch->address;
	address->addend += (u64)start;
	fetch->address = address;
	fetch->size = size;
	fetch->first = (unsigned int)(data_model.is_big_endian ?
				      8 * size - position - fetch->count : position);
}

bool fetch_fit_container(struct fetch *fetch, struct error *error)
{
	u64 position = bit_position(fetch), byte = position / 8;

	/* An aligned load is tried first, since it cannot cross into another page. */
	for (int must_align = 1; must_align >= 0; must_align--) {
		for (u64 size = 1; size <= sizeof(u64); size *= 2) {
			u64 before = must_align ? (fetch->address->addend + byte) % size : 0;

			if (8 * before + position % 8 + fetch->count > 8 * size)
				continue;
			move_window(fetch, (s64)(byte - before), size);
			return true;
		}
	}
	return fail_computed(error);
}

bool fetch_take_bits(struct fetch *fetch, unsigned int first, unsigned int count, bool is_signed,
		     struct error *error)
{
	if (fetch->kind == FETCH_NUMBER) {
		fetch->addend = take_bits(fetch->addend, first, count, is_signed);
		return true;
	}
	/* A sum can only be written as an address, which wraps around at the same width. */
	if (fetch->kind == FETCH_LINKED || fetch->addend)
		return (!first && count == 8 * POINTER_SIZE) || fail_computed(error);
	if (first >= fetch->count)
		return fail_computed(error);
	if (first + count <= fetch->count) {
		fetch->is_signed = is_signed;
	} else if (fetch->is_signed && !is_signed) {
		return fail(error, "a definition cannot extend a sign into an unsigned type") ||
		       hint(error, "ask for a type that is signed, or no wider than the value");
	}
	fetch->count = (unsigned int)min_u64(count, fetch->count - first);
	fetch->first += first;
	if (fetch->kind == FETCH_MEMORY && !(fetch->first % 8) && is_integer_width(fetch->count))
		move_window(fetch, (s64)bit_position(fetch) / 8, fetch->count / 8);
	return true;
}

bool fetch_of_memory(const struct program *program, struct word address, u64 size,
		     enum moment moment, struct fetch *fetch, struct error *error)
{
	struct fetch *base = pool_new(struct fetch);

	if (!fetch_of_word(program, address, base, error))
		return false;
	if ((base->kind == FETCH_REGISTER || base->kind == FETCH_MEMORY) &&
	    (base->first || base->count != 8 * POINTER_SIZE))
		return fail(error, "a definition can only follow an address that is a whole word");
	*fetch = (struct fetch) {
		.kind = FETCH_MEMORY, .moment = base->moment == AT_RETURN ? AT_RETURN : moment,
		.address = base, .size = size, .count = 8 * (unsigned int)min_u64(size, 8),
	};
	return true;
}

/* A mask of low bits and a shift to the right both choose bits. */
static bool apply_constant(const struct kwitness_op *op, struct fetch *fetch, struct error *error)
{
	bool is_signed = op->flags & KWITNESS_OP_F_SIGNED;

	if (op->code == KWITNESS_OP_ADD) {
		fetch->addend += op->imm;
		return true;
	}
	if (op->code == KWITNESS_OP_AND && op->imm && !(op->imm & (op->imm + 1)))
		return fetch_take_bits(fetch, 0, (unsigned int)__builtin_popcountll(op->imm), false,
				       error);
	/* DWARF may shift a word arithmetically without having said that it is signed. */
	if (op->code == KWITNESS_OP_SHR && op->imm < 64 &&
	    (!is_signed || fetch->is_signed || fetch->count < 8 * POINTER_SIZE))
		return fetch_take_bits(fetch, (unsigned int)op->imm, 64 - (unsigned int)op->imm,
				       is_signed, error);
	return fail_computed(error);
}

static bool fetch_of_step(const struct program *program, const struct step *step,
			  struct fetch *fetch, struct error *error)
{
	const struct kwitness_op *op = &step->op;
	struct word input = { .has_slot = true, .slot = step->a };

	switch (op->code) {
	case KWITNESS_OP_CONST:
		*fetch = (struct fetch) { .kind = FETCH_NUMBER, .addend = op->imm };
		return true;
	case KWITNESS_OP_REG:
		*fetch = (struct fetch) {
			.kind = FETCH_REGISTER, .moment = step->moment, .reg = (u32)op->imm,
			.count = 8 * POINTER_SIZE,
		};
		if (op->imm == LOAD_BIAS_REGISTER)
			*fetch = (struct fetch) { .kind = FETCH_LINKED };
		return true;
	case KWITNESS_OP_PID:
		return fail(error, "a definition cannot fetch it") ||
		       hint(error, "every line of the trace begins with the thread's id");
	case KWITNESS_OP_LOAD:
		return fetch_of_memory(program, word_plus(input, op->imm), op->size, step->moment,
				       fetch, error);
	case KWITNESS_OP_BITS:
		return fetch_of_word(program, input, fetch, error) &&
		       fetch_take_bits(fetch, (unsigned int)op->imm, op->size,
				       op->flags & KWITNESS_OP_F_SIGNED, error);
	default:
		if (!(op->flags & KWITNESS_OP_F_IMM))
			return fail_computed(error);
		return fetch_of_word(program, input, fetch, error) &&
		       apply_constant(op, fetch, error);
	}
}

bool fetch_of_word(const struct program *program, struct word word, struct fetch *fetch,
		   struct error *error)
{
	*fetch = (struct fetch) { .kind = FETCH_NUMBER };
	if (word.absence)
		return fail(error, word.absence == ABSENT_OPTIMIZED_OUT ?
				   "it is optimized out here" : "its place here is not known");
	if (word.has_slot && !fetch_of_step(program, &program->steps[word.slot], fetch, error))
		return false;
	fetch->addend += word.constant;
	return true;
}
