// SPDX-License-Identifier: GPL-2.0
#include "arch/placement.h"
#include "base/pool.h"

struct call {
	const struct convention *convention;
	struct variable *result, *parameters;
	size_t nr_parameters;
};

static bool is_atomic(struct type *part)
{
	return part->is_atomic;
}

static bool goes_by_reference(struct type *type)
{
	return type_passing(type) == PASS_BY_REFERENCE;
}

static bool follows_known_rules(struct placement *used, struct type *type)
{
	const struct producer *producer = used->producer;

	if (producer && producer->has_other_convention)
		return false;
	if (goes_by_reference(type))
		return true;
	if (type_passing(type) == PASS_UNKNOWN || !type_is_understood(type))
		return false;
	/* C passes no array. */
	if (type_bare(type)->kind == TYPE_ARRAY && !type_bare(type)->is_vector)
		return false;
	if (!producer || !producer->uses_fp_registers)
		if (type_holds(type, type_is_floating))
			return false;
	/* Other languages pass aggregates in their own ways, and clang those with atomics. */
	if (type_is_record(type) || type_bare(type)->kind == TYPE_ARRAY)
		return !producer || ((producer->is_c || producer->is_cxx) &&
				     !(type_holds(type, is_atomic) && by_clang(used)));
	return true;
}

static void place_result(const struct call *call, struct placement *used, struct location *location)
{
	struct type *type = call->result->type;

	if (type_bare(type)->kind == TYPE_VOID)
		return;
	if (!follows_known_rules(used, type))
		used->is_lost = true;
	else if (goes_by_reference(type))
		call->convention->place_result_address(used, location);
	else
		call->convention->place_result(used, type, location);
}

static void place_parameter(const struct call *call, struct placement *used, struct type *type,
			    struct location *location)
{
	if (used->is_lost || type->role.may_follow_omitted || !follows_known_rules(used, type)) {
		used->is_lost = true;
	} else if (goes_by_reference(type)) {
		call->convention->place_argument(used, type_word(), location);
		location->indirect = true;
	} else if (type->role.is_promoted) {
		call->convention->place_argument(used, type_builtin("double"), location);
		location->pieces[0].size = sizeof(float);
		location->pieces[0].is_widened = true;
	} else {
		call->convention->place_argument(used, type, location);
	}
}

static bool same_location(const struct location *a, const struct location *b)
{
	if (a->indirect != b->indirect || a->nr_pieces != b->nr_pieces)
		return false;
	for (const struct piece *x = a->pieces, *y = b->pieces; x < a->pieces + a->nr_pieces;
	     x++, y++)
		if (x->size != y->size || x->absence != y->absence || x->reg != y->reg ||
		    x->in_memory != y->in_memory || x->offset != y->offset || x->skip != y->skip)
			return false;
	return true;
}

static void merge_location(const struct placement *used, struct variable *variable,
			   const struct location *location)
{
	if (used->is_lost || (used->assumed && !same_location(&variable->location, location)))
		variable_set_absent(variable, ABSENT_UNAVAILABLE);
	else
		variable->location = *location;
}

/* Places the call under one set of assumptions. Returns the mask of those that it consulted. */
static unsigned int place_once(const struct call *call, struct placement used)
{
	struct location location = {};

	place_result(call, &used, &location);
	merge_location(&used, call->result, &location);
	if (!call->convention->result_moves_arguments)
		used.is_lost = false;
	for (size_t i = 0; i < call->nr_parameters; i++) {
		location = (struct location) {};
		place_parameter(call, &used, call->parameters[i].type, &location);
		merge_location(&used, &call->parameters[i], &location);
	}
	return used.consulted;
}

void arch_place_call(const struct arch *arch, struct variable *result, struct variable *parameters,
		     size_t nr_parameters)
{
	const struct call call = { arch->convention, result, parameters, nr_parameters };
	struct placement start = { .arch = arch, .producer = result->type->role.producer };
	unsigned int consulted = 0;

	if (!start.producer && nr_parameters)
		start.producer = parameters->type->role.producer;
	for (; start.assumed <= consulted; start.assumed++)
		if (!(start.assumed & ~consulted))
			consulted |= place_once(&call, start);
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
