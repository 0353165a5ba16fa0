// SPDX-License-Identifier: GPL-2.0
/* rustc turns each value into scalars, and LLVM passes those as it does C's. */
#include "arch/placement.h"
#include "arch/rust.h"
#include "base/pool.h"

/* What LLVM is given for a value. */
struct lowered {
	bool is_known, is_indirect;
	struct rust_class class;
};

static struct lowered lower(struct type *type, bool is_native)
{
	const struct producer *producer = type->role.producer;
	struct rust_class class = rust_classify(type, producer ? producer->rustc_version : 0);
	bool is_one_integer = class.count == 1 && !class.scalars->is_float;
	bool is_indirect = class.mode == RUST_MEMORY && type_size(type) > POINTER_SIZE;

	/* A lone integer is in one register, whichever way it is classified. */
	if (class.mode == RUST_UNKNOWN || (class.may_be_memory && !is_one_integer))
		return (struct lowered) {};
	if (!is_native && (class.mode == RUST_MEMORY || class.count != 1 ||
			   (type_is_record(type) && !is_one_integer)))
		return (struct lowered) {};
	if (class.mode == RUST_MEMORY) {
		class.count = 1;
		class.scalars->size = is_indirect ? POINTER_SIZE : type_size(type);
	}
	return (struct lowered) { true, is_indirect, class };
}

/* Smaller integers take a whole register or slot too. */
static struct type *scalar_type(const struct rust_scalar *scalar, const struct type *whole)
{
	struct type *type = scalar->is_float ? type_new(TYPE_FLOAT, NULL, scalar->size, NULL) :
					       type_integer(POINTER_SIZE, false);

	type->role = whole->role;
	return type;
}

static void add_scalar(struct location *location, const struct rust_scalar *scalar,
		       struct piece piece)
{
	u64 end = location->nr_pieces ? location->pieces->size : 0;

	if (scalar->offset > end)
		place_nowhere(location, scalar->offset - end);
	piece.size = scalar->size;
	location->pieces[location->nr_pieces++] = piece;
}

static void place_value(struct variable *value, const struct lowered *lowered,
			const struct variable *scalars)
{
	value->location = (struct location) { .indirect = lowered->is_indirect };
	for (size_t i = 0; i < lowered->class.count; i++)
		add_scalar(&value->location, &lowered->class.scalars[i],
			   *scalars[i].location.pieces);
	if (!lowered->class.count)
		place_nowhere(&value->location, 0);
}

void rust_place_parameters(const struct arch *arch, struct type *result, bool is_native,
			   struct variable *parameters, size_t count)
{
	struct variable *scalars = pool_alloc((2 * count + 1) * sizeof(*scalars));
	struct lowered *all = pool_alloc(count * sizeof(*all));
	size_t nr_known = 0, nr_scalars = 0, next;

	if (type_size(result) > POINTER_SIZE && arch->convention->result_moves_arguments) {
		struct lowered lowered = lower(result, is_native);

		if (!lowered.is_known)
			return;
		if (lowered.is_indirect)
			scalars[nr_scalars++].type = scalar_type(lowered.class.scalars, result);
	}
	for (next = nr_scalars; nr_known < count; nr_known++) {
		const struct rust_class *class = &all[nr_known].class;
		struct type *type = parameters[nr_known].type;

		all[nr_known] = lower(type, is_native);
		if (!all[nr_known].is_known)
			break;
		for (size_t i = 0; i < class->count; i++)
			scalars[nr_scalars++].type = scalar_type(&class->scalars[i], type);
	}
	arch_place_call(arch, &(struct variable) { .type = type_void() }, scalars, nr_scalars);
	for (size_t i = 0; i < nr_known; next += all[i++].class.count)
		place_value(&parameters[i], &all[i], scalars + next);
}

/* Two scalars of one kind are returned where C returns a struct of two words of that kind. */
static struct piece result_register(const struct arch *arch, struct type *type, bool is_second)
{
	struct type *word = type->kind == TYPE_FLOAT ? type_builtin("double") : type;
	struct type *pair = type_new(TYPE_STRUCT, NULL, 2 * word->size, NULL);
	struct placement used = { .arch = arch, .producer = type->role.producer };
	struct location alone = {}, both = {};

	for (u64 i = 0; i < 2; i++)
		*pool_append(pair->members, pair->nr_members) = (struct member) {
			.type = word, .bit_offset = 8 * i * word->size
		};
	arch->convention->place_result(&used, type, &alone);
	arch->convention->place_result(&used, pair, &both);
	alone.pieces->reg = both.pieces[is_second].reg;
	return *alone.pieces;
}

static struct piece lowest_bit(struct piece piece)
{
	struct formula *formula = pool_new(struct formula);

	*formula = (struct formula) {
		.code = KWITNESS_OP_BITS, .a = piece, .b = { .reg = NO_REGISTER, .offset = 1 },
		.steps = 1
	};
	return (struct piece) { .reg = NO_REGISTER, .formula = formula };
}

void rust_place_result(const struct arch *arch, bool is_native, struct variable *result)
{
	struct lowered lowered = lower(result->type, is_native);
	const struct rust_scalar *all = lowered.class.scalars;
	struct variable scalars[ARRAY_SIZE(lowered.class.scalars)] = {};

	if (!lowered.is_known)
		return;
	if (lowered.is_indirect) {
		result->location = (struct location) {};
		arch->convention->place_result_address(&(struct placement) { .arch = arch },
						       &result->location);
		return;
	}
	for (size_t i = 0; i < lowered.class.count; i++) {
		struct piece piece = result_register(arch, scalar_type(&all[i], result->type),
						     i && all[0].is_float == all[1].is_float);

		*scalars[i].location.pieces = all[i].is_bit ? lowest_bit(piece) : piece;
	}
	place_value(result, &lowered, scalars);
}
