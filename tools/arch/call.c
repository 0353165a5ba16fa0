// SPDX-License-Identifier: GPL-2.0
#include "arch/call.h"
#include "base/pool.h"

void place_in_registers(struct location *location, const u32 *numbers, u64 size)
{
	for (u64 done = 0; done < size; done += POINTER_SIZE)
		location_add_register(location, *numbers++, min_u64(size - done, POINTER_SIZE));
}

void arch_place_call(const struct arch *arch, struct variable *result, struct variable *parameters,
		     size_t nr_parameters)
{
	struct placement used = {};
	/* After a value that goes by other rules, nothing is certain. */
	bool certain = true;

	result->location = (struct location) {};
	if (type_is_integer_data(result->type)) {
		arch->convention->place_result(&used, result->type, &result->location);
	} else if (type_bare(result->type)->kind != TYPE_VOID) {
		variable_set_absent(result, ABSENT_UNAVAILABLE);
		certain = false;
	}
	for (struct variable *parameter = parameters; nr_parameters--; parameter++) {
		parameter->location = (struct location) {};
		certain = certain && type_is_integer_data(parameter->type);
		if (!certain)
			variable_set_absent(parameter, ABSENT_UNAVAILABLE);
		else if (type_size(parameter->type))
			arch->convention->place_argument(&used, parameter->type, &parameter->location);
	}
}

static struct type *aligned_twin(struct type *type)
{
	struct type *twin;

	if (!type_is_record(type) || type_size(type) % 16)
		return type;
	twin = type_new(TYPE_STRUCT, NULL, type_size(type), NULL);
	*pool_append(twin->members, twin->nr_members) = (struct member){ .type = type,
									 .align = 16 };
	return twin;
}

bool arch_alignment_matters(const struct arch *arch, struct type *prototype)
{
	struct variable result = { .type = prototype->target }, *plain, *aligned;
	size_t count = prototype->nr_members, nr_records = 0;

	for (size_t i = 0; i < count; i++)
		nr_records += type_is_record(prototype->members[i].type);
	if (!nr_records)
		return false;
	plain = pool_alloc(count * sizeof(*plain));
	aligned = pool_alloc(count * sizeof(*aligned));
	for (size_t i = 0; i < count; i++) {
		plain[i].type = prototype->members[i].type;
		aligned[i].type = aligned_twin(plain[i].type);
	}
	arch_place_call(arch, &result, plain, count);
	arch_place_call(arch, &result, aligned, count);
	for (size_t i = 0; i < count; i++) {
		const struct piece *a = plain[i].location.pieces, *b = aligned[i].location.pieces;

		if (a->reg != b->reg || a->offset != b->offset)
			return true;
	}
	return false;
}
