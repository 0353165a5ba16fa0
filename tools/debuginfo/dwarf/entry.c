// SPDX-License-Identifier: GPL-2.0
/*
 * A prototype does not show all that decides where its arguments are: not GCC's ms_abi, nor an
 * old-style definition behind it. So the function's own DWARF and code get to contradict it.
 */
#include <string.h>

#include "base/pool.h"
#include "code/flow_analysis.h"
#include "debuginfo/dwarf/location.h"
#include "uapi/kwitness.h"

/* Compilers convert an argument early, if at all. */
#define MAX_FOLLOWED 256

static register_set register_of(const struct piece *piece)
{
	u32 first = KWITNESS_REG_VECTOR(0, 0), stride = KWITNESS_REG_VECTOR(1, 0) - first;

	if (piece->absence || piece->formula)
		return 0;
	if (piece->reg >= first && piece->reg < KWITNESS_REG_VECTOR(64, 0))
		return VECTOR_REGISTER((piece->reg - first) / stride);
	return piece->reg < NR_BASE_REGISTERS ? GENERAL_REGISTER(piece->reg) : 0;
}

static struct transfer transfer_at(const struct code *code, u64 address)
{
	struct transfer transfer = {};

	code->arch->decoder->find_transfer(code->bytes + (address - code->address),
					   code->address + code->size - address, &transfer);
	return transfer;
}

/* Whether a path from @address converts the value in the registers @holders to a float. */
static bool is_narrowed(const struct code *code, u64 address, register_set holders,
			unsigned int *budget)
{
	struct instruction instruction;

	while (holders && *budget && code_decode(code, address, &instruction)) {
		struct transfer transfer = transfer_at(code, address);
		bool is_read = transfer.from & holders;

		--*budget;
		if (is_read && transfer.narrows)
			return true;
		holders = (holders & ~transfer.changed) | (is_read ? transfer.to : 0);
		address += instruction.length;
		if (instruction.flow == FLOW_BRANCH && instruction.target > address &&
		    is_narrowed(code, instruction.target, holders, budget))
			return true;
		if (instruction.flow == FLOW_JUMP)
			address = instruction.target;
		else if (instruction.flow != FLOW_NEXT && instruction.flow != FLOW_BRANCH)
			break;
	}
	return false;
}

static bool is_float(struct type *type)
{
	return type_bare(type)->kind == TYPE_FLOAT && !strcmp(type_bare(type)->name ?: "", "float");
}

/* An old-style definition takes its floats as the doubles that its prototype has. */
static bool promote_floats(const struct code *code, struct variable *parameters, size_t count)
{
	bool takes_doubles = false;

	for (size_t i = 0; i < count && !takes_doubles; i++) {
		const struct piece *piece = parameters[i].location.pieces;
		unsigned int budget = MAX_FOLLOWED;

		takes_doubles = is_float(parameters[i].type) && !piece->in_memory &&
				!piece->is_widened &&
				is_narrowed(code, code->entry, register_of(piece), &budget);
	}
	for (size_t i = 0; i < count && takes_doubles; i++)
		parameters[i].type->role.is_promoted |= is_float(parameters[i].type);
	return takes_doubles;
}

/* To copy a struct of two words, GCC may move junk into a register and at once overwrite it. */
static bool is_overwritten(const struct code *code, const struct transfer *move, u64 next)
{
	struct transfer later = next < code->address + code->size ? transfer_at(code, next) :
								    (struct transfer) {};

	return move->to && later.to == move->to && later.from && !(later.from & move->to);
}

/* Code that is not optimized begins by storing the registers that have its arguments. */
static register_set registers_taken(struct debug_function *function, const struct code *code)
{
	register_set taken = 0, changed = 0;
	u64 body = function_body(function);
	struct instruction instruction;

	for (u64 at = code->entry; at < body && code_decode(code, at, &instruction) &&
	     instruction.flow == FLOW_NEXT; at += instruction.length) {
		struct transfer transfer = transfer_at(code, at);

		if (!is_overwritten(code, &transfer, at + instruction.length))
			taken |= transfer.from & ~changed;
		changed |= transfer.changed;
	}
	return taken & code->arch->decoder->arguments;
}

static bool has_padding(struct type *type)
{
	u64 size = 0;

	for (size_t i = 0; type->kind == TYPE_STRUCT && i < type->nr_members; i++)
		size += type_size(type->members[i].type);
	return type_is_record(type) && (type_is_empty(type) || type->size >= size + POINTER_SIZE);
}

/* The registers that may hold arguments; all, if padding or an unplaced value may be in some. */
static register_set registers_expected(const struct variable *result,
				       const struct variable *parameters, size_t count)
{
	register_set expected = result->location.indirect ? register_of(result->location.pieces) :
							    0;

	if (result->location.nr_pieces && result->location.pieces->absence)
		return ALL_REGISTERS;
	for (const struct variable *parameter = parameters; parameter < parameters + count;
	     parameter++) {
		const struct location *location = &parameter->location;

		if (!location->nr_pieces || type_holds(parameter->type, has_padding))
			return ALL_REGISTERS;
		for (size_t i = 0; i < location->nr_pieces; i++) {
			if (location->pieces[i].absence)
				return ALL_REGISTERS;
			expected |= register_of(&location->pieces[i]);
		}
	}
	return expected;
}

/* On x86, only Microsoft's convention has room in the caller's frame for a register. */
static bool has_shadow_slot(Dwarf_Die *die, const struct variable *parameter)
{
	Dwarf_Op *ops;

	return parameter->location.nr_pieces && register_of(parameter->location.pieces) &&
	       !parameter->location.pieces->in_memory &&
	       die_expression(die, DW_AT_location, &ops) == 1 &&
	       ops->atom == DW_OP_fbreg && (s64)ops->number >= 0;
}

static const struct piece *piece_at(const struct location *location, u64 *offset)
{
	for (size_t i = 0; i < location->nr_pieces; *offset -= location->pieces[i++].size)
		if (*offset < location->pieces[i].size)
			return &location->pieces[i];
	return NULL;
}

static bool is_in_register(const struct piece *piece)
{
	return register_of(piece) && !piece->in_memory && !piece->offset;
}

/* Only argument registers count, as DWARF may name another that the value is about to move to. */
static bool is_in_other_register(const struct location *placed, const struct location *described,
				 register_set arguments)
{
	u64 start = 0;

	for (size_t i = 0; i < described->nr_pieces && placed->indirect == described->indirect;
	     start += described->pieces[i++].size) {
		u64 offset = start;
		const struct piece *own = &described->pieces[i], *other = piece_at(placed, &offset);

		/* clang names only the first of the two registers of POWER's long double. */
		if (i && register_of(own) == register_of(own - 1))
			continue;
		if (is_in_register(own) && register_of(own) & arguments && other &&
		    !other->absence && (other->in_memory || register_of(other) != register_of(own)))
			return true;
	}
	return false;
}

/* LLVM marks other conventions itself, and may place a scalar one instruction too early. */
static bool can_contradict(struct debug_function *function, struct type *type)
{
	return !function_is_by_llvm(function) || type_is_record(type) ||
	       type_size(type) > sizeof(u64);
}

static bool is_contradicted(struct debug_function *function, const struct variable *result,
			    const struct variable *placed, const struct variable *described,
			    bool is_variadic)
{
	bool may_be_ms_abi = function->file->arch->has_ms_abi && !function_is_by_llvm(function);
	const struct code *code = function_code(function);
	Dwarf_Die *dies;
	size_t count = function_parameters(function, &dies);

	for (size_t i = 0; i < count; i++)
		if ((may_be_ms_abi && has_shadow_slot(&dies[i], &placed[i])) ||
		    (can_contradict(function, placed[i].type) &&
		     is_in_other_register(&placed[i].location, &described[i].location,
					  function->file->arch->decoder->arguments)))
			return true;
	return code && !is_variadic && !function_is_optimized(function) &&
	       registers_taken(function, code) & ~registers_expected(result, placed, count);
}

/* Only scalars in registers count: a slot may be unfilled, or a long double of another format. */
static bool can_be_believed(const struct variable *described)
{
	struct type *type = type_bare(described->type);

	return is_in_register(described->location.pieces) && !described->location.indirect &&
	       !type_is_record(type) && type_size(type) <= sizeof(u64) &&
	       !described->type->role.is_promoted;
}

bool debug_function_check_entry(struct debug_function *function, const struct arch *arch,
				struct type *prototype, struct variable *result,
				struct variable *parameters)
{
	size_t count = prototype->nr_members, size = count * sizeof(*parameters);
	struct variable *described;

	if (!count || arch->is_foreign || function->is_folded)
		return true;
	if (function_code(function) && promote_floats(function_code(function), parameters, count))
		arch_place_call(arch, result, parameters, count);
	described = memcpy(pool_alloc(size), parameters, size);
	debug_function_described(function, arch, 0, described);
	if (!is_contradicted(function, result, parameters, described, prototype->is_variadic))
		return true;

	for (size_t i = 0; i < count; i++) {
		parameters[i] = described[i];
		if (function_is_by_llvm(function) || !can_be_believed(&described[i]))
			variable_set_absent(&parameters[i], ABSENT_UNAVAILABLE);
	}
	if (type_is_record(result->type) || type_size(result->type) > sizeof(u64))
		variable_set_absent(result, ABSENT_UNAVAILABLE);
	return false;
}
