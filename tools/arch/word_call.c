// SPDX-License-Identifier: GPL-2.0
#include "arch/placement.h"
#include "arch/word_call.h"

static const struct word_convention *rules_of(const struct placement *used)
{
	return (const struct word_convention *)used->arch->convention;
}

static bool is_plain(struct type *type)
{
	if (type_holds(type, type_is_floating) || type_is_empty(type) || type_align(type) > 8)
		return false;
	/* Compilers differ on whether an alignment that a struct asks for counts. */
	return !type_is_record(type) || type_align(type) == type_member_align(type);
}

static bool has_integer_size(u64 size)
{
	return size <= sizeof(u64) && !(size & (size - 1));
}

/* Big-endian machines differ on which end of its last word such a struct is at. */
static bool has_partial_word(const struct word_convention *rules, struct type *type)
{
	return data_model.is_big_endian && type_is_record(type) && !rules->records_are_integers &&
	       type_size(type) % POINTER_SIZE;
}

static void place_on_stack(struct placement *used, u64 size, struct location *location)
{
	const struct word_convention *rules = rules_of(used);
	u64 padding = data_model.is_big_endian && size < POINTER_SIZE ? POINTER_SIZE - size : 0;

	location_add_memory(location, used->arch->stack_pointer,
			    rules->stack_offset + used->stack + padding, size);
	used->stack += round_up(size, POINTER_SIZE);
}

static void place_words(struct placement *used, u64 size, bool is_aligned,
			struct location *location)
{
	const struct word_convention *rules = rules_of(used);
	u64 in_registers;

	if (is_aligned && rules->aligns_registers)
		used->registers = (unsigned int)round_up(used->registers, 2);
	in_registers = min_u64(size, (u64)(rules->nr_registers - used->registers) * POINTER_SIZE);
	if (in_registers && in_registers < size) {
		used->is_lost |= rules->overflow == OVERFLOW_UNKNOWN;
		if (rules->overflow == OVERFLOW_TO_STACK)
			in_registers = 0;
	}
	place_in_registers(location, rules->registers + used->registers, in_registers);
	used->registers += (unsigned int)(round_up(in_registers, POINTER_SIZE) / POINTER_SIZE);
	if (in_registers == size)
		return;
	used->registers = rules->nr_registers;
	if (is_aligned && rules->aligns_stack)
		used->stack = round_up(used->stack, 8);
	place_on_stack(used, size - in_registers, location);
}

void word_place_argument(struct placement *used, struct type *type, struct location *location)
{
	const struct word_convention *rules = rules_of(used);
	u64 size = type_size(type);

	if (!is_plain(type)) {
		used->is_lost = true;
	} else if (type_is_record(type) && (size > rules->largest_record ||
		   (rules->records_are_integers && !has_integer_size(size)))) {
		place_words(used, POINTER_SIZE, false, location);
		location->indirect = true;
	} else {
		place_words(used, size, type_align(type) > POINTER_SIZE, location);
	}
	if (!location->indirect && has_partial_word(rules, type)) {
		*location = (struct location) {};
		place_nowhere(location, size);
	}
}

void word_place_result_address(struct placement *used, struct location *location)
{
	if (rules_of(used)->result_address)
		location_add_register(location, rules_of(used)->result_address, POINTER_SIZE);
	else
		place_words(used, POINTER_SIZE, false, location);
	location->indirect = true;
}

void word_place_result(struct placement *used, struct type *type, struct location *location)
{
	const struct word_convention *rules = rules_of(used);
	u64 size = type_size(type);
	bool is_record = type_is_record(type);
	bool is_large = is_record && size > rules->largest_record_result;

	if ((type_bare(type)->kind == TYPE_FLOAT && size <= sizeof(double)) ||
	    (is_record && rules->doubts_record_results)) {
		place_nowhere(location, size);
		return;
	}
	if (!is_plain(type) ||
	    (is_record && !is_large && rules->doubts_odd_results && !has_integer_size(size)))
		used->is_lost = true;
	else if (is_large)
		word_place_result_address(used, location);
	else if (has_partial_word(rules, type))
		place_nowhere(location, size);
	else
		place_in_registers(location, rules->result_registers, size);
}
