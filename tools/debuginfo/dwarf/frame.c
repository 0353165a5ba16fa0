// SPDX-License-Identifier: GPL-2.0
/*
 * DWARF gives a frame slot for all of a scope. But before the prologue has filled it, it
 * holds what an earlier call left there; and in the epilogue its base register moves.
 */
#include <stdlib.h>

#include "code/flow_analysis.h"
#include "debuginfo/dwarf/location.h"

/* The canonical frame address is @reg plus @offset, up to the instruction at @end. */
struct rule {
	u64 reg, offset;
	Dwarf_Addr end;
	bool has_saves;
};

#define RULE_IS_EXPRESSION UINT64_MAX

static bool saves_registers(Dwarf_Frame *frame, int return_address)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	for (int reg = 0; reg < return_address; reg++)
		if (!dwarf_frame_register(frame, reg, room, &ops, &count) && count &&
		    ops[count - 1].atom != DW_OP_stack_value)
			return true;
	return false;
}

static bool find_rule(struct debug_file *file, Dwarf_Addr pc, struct rule *rule)
{
	Dwarf_Frame *frame = debug_file_frame(file, pc);
	Dwarf_Op *ops;
	size_t count;

	if (!frame)
		return false;
	*rule = (struct rule) { .reg = RULE_IS_EXPRESSION };
	rule->has_saves = saves_registers(frame, dwarf_frame_info(frame, NULL, &rule->end, NULL));
	if (!dwarf_frame_cfa(frame, &ops, &count) && count == 1 && ops->atom == DW_OP_bregx) {
		rule->reg = ops->number;
		rule->offset = ops->number2;
	}
	free(frame);
	return true;
}

static bool is_entry_rule(const struct point *point, const struct rule *rule)
{
	return rule->reg == point->arch->stack_pointer &&
	       rule->offset == point->arch->convention->entry_cfa;
}

/* On foreign machines LLVM's prologues vary more, so the line table has to confirm the rule. */
static bool is_confirmed(const struct point *point, const struct rule *body)
{
	Dwarf_Addr pc;
	struct rule rule;

	if (!point->is_by_llvm || !point->arch->is_foreign)
		return true;
	pc = function_body(point->function);
	return pc && find_rule(point->function->file, pc, &rule) && rule.reg == body->reg &&
	       rule.offset == body->offset;
}

/*
 * The rule once the prologue is over; that of the entry if there is no frame. LLVM tells
 * of saved registers last, and moves the stack pointer once if it saves none.
 */
static bool find_body_rule(const struct point *point, struct rule *body)
{
	struct debug_function *function = point->function;
	Dwarf_Addr pc = function->entry;
	struct rule rule;

	if (!find_rule(function->file, pc, body))
		return false;
	for (rule = *body; rule.end > pc && rule.end - function->symbol < function->size;) {
		pc = rule.end;
		if (!find_rule(function->file, pc, &rule))
			break;
		if (is_entry_rule(point, body) || (rule.has_saves && !body->has_saves) ||
		    (rule.reg != body->reg && !is_entry_rule(point, &rule)))
			*body = rule;
	}
	return is_confirmed(point, body);
}

static bool has_frame(const struct point *point)
{
	struct rule body;

	return !find_body_rule(point, &body) || !is_entry_rule(point, &body);
}

static bool is_in_prologue(const struct point *point)
{
	struct debug_function *function = point->function;
	Dwarf_Addr body = function_body(function);

	return !body || point->pc - function->start < body - function->start;
}

/* At the start of a row, unoptimized code has no value that is only partly stored. */
static bool is_between_statements(const struct point *point)
{
	const struct row *row = function_row(point->function, point->pc);

	return !point->is_optimized && row && row->address == point->pc;
}

static bool is_argument_register(const struct frame_facts *facts, u64 dwarf)
{
	return (dwarf < 64 && (facts->general_arguments >> dwarf & 1)) ||
	       dwarf - facts->first_float_argument < facts->nr_float_arguments;
}

static size_t count_fields(struct type *type, unsigned int depth)
{
	size_t count = 0;

	type = type_whole(type);
	if (type->kind != TYPE_STRUCT || depth == TYPE_MAX_DEPTH)
		return type_size(type) != 0;
	for (size_t i = 0; i < type->nr_members; i++)
		count += count_fields(type->members[i].type, depth + 1);
	return count;
}

/* Go's lists leave out the fields that a function never uses, and do not tell which those are. */
static bool lacks_fields(const struct reader *reader)
{
	Dwarf_Attribute attribute = reader->attribute;
	Dwarf_Addr base, low, high;
	size_t most = 1, count;
	ptrdiff_t next = 0;
	Dwarf_Op *ops;

	if (!reader->is_list || debug_function_language(reader->point->function) != LANGUAGE_GO)
		return false;
	while ((next = dwarf_getlocations(&attribute, next, &base, &low, &high, &ops,
					  &count)) > 0) {
		size_t nr_pieces = 0;

		for (size_t i = 0; i < count; i++)
			nr_pieces += ops[i].atom == DW_OP_piece;
		most = max_u64(most, nr_pieces);
	}
	return most < count_fields(reader->type, 0);
}

static bool is_unusable(const struct reader *reader)
{
	return !reader->point || (!reader->point->is_optimized && is_in_prologue(reader->point)) ||
	       lacks_fields(reader);
}

bool register_is_filled(const struct reader *reader, u64 dwarf)
{
	const struct point *point = reader->point;

	if (is_unusable(reader))
		return false;
	if (reader->is_list)
		return true;
	if (!point->is_optimized)
		return reader->is_declared && is_between_statements(point);
	if (point->pc != point->function->entry && function_lacks_tracking(point->function))
		return false;
	/* In the prologue, LLVM may name a register that the parameter is yet to be loaded into. */
	return !point->is_by_llvm || !is_in_prologue(point) ||
	       is_argument_register(&point->arch->frame, dwarf);
}

static struct piece register_plus(const struct point *point, u64 dwarf, u64 offset)
{
	u64 low_halves = point->is_by_llvm ? point->arch->llvm_low_halves : 0;
	u32 reg = arch_register_from_dwarf(point->arch,
					   dwarf - low_halves < 32 ? dwarf - low_halves : dwarf);

	return reg == NO_REGISTER ? PIECE_UNAVAILABLE :
				    (struct piece) { .reg = reg, .offset = offset };
}

/* Whether the stack or frame pointer has the value that it has in the function's body. */
static bool is_base_in_place(const struct point *point, u64 dwarf)
{
	struct debug_function *function = point->function;
	const struct arch *arch = point->arch;
	struct rule rule, body;

	if (!find_body_rule(point, &body) || !find_rule(function->file, point->pc, &rule))
		return is_between_statements(point);
	if (is_entry_rule(point, &body) && dwarf == arch->stack_pointer)
		return true;
	if (point->is_by_llvm && !arch->llvm_cfi_is_exact) {
		const struct code *code = function_code(function);
		bool is_fp = dwarf == arch->frame.frame_pointer;
		enum frame_state state = code ? code_frame_state(code, point->pc, is_fp) :
						FRAME_UNKNOWN;

		return state == FRAME_UNKNOWN ? is_between_statements(point) : state == FRAME_UP;
	}
	if (rule.reg != body.reg || rule.offset != body.offset)
		return false;
	if (rule.reg == dwarf && (point->is_by_llvm || dwarf == arch->frame.frame_pointer))
		return true;
	return is_between_statements(point);
}

static bool find_frame_base(const struct point *point, Dwarf_Op **op)
{
	Dwarf_Attribute attribute;
	size_t count;

	return die_location_attribute(&point->function->code, DW_AT_frame_base, &attribute) &&
	       !dwarf_getlocation(&attribute, op, &count) && count == 1;
}

/* Optimized code stores a parameter whenever it likes. */
static bool may_be_stored(const struct reader *reader)
{
	return reader->is_list ||
	       (reader->is_declared && !(reader->is_parameter && reader->point->is_optimized));
}

/* Only the caller's slots are filled from the start. POWER's may be for the callee to fill. */
static bool is_callers_slot(const struct reader *reader, u64 from_cfa)
{
	u64 first = reader->point->arch->convention->stack_arguments;

	return reader->is_parameter && (s64)from_cfa >= (s64)first &&
	       (!first || reader->is_list || !type_holds(reader->type, type_is_floating));
}

/* Where Rust passes a value's address on the stack, LLVM describes that slot as the value. */
static bool may_hold_address(const struct reader *reader)
{
	struct debug_function *function = reader->point->function;

	return !reader->is_list && type_size(reader->type) > POINTER_SIZE &&
	       debug_function_language(function) == LANGUAGE_RUST &&
	       function_has_rust_symbol(function);
}

static struct piece slot_by_cfa(const struct reader *reader, u64 offset)
{
	const struct point *point = reader->point;
	const struct arch *arch = point->arch;
	s64 red_zone = reader->file->mapping.is_program ? (s64)arch->frame.red_zone : 0;
	struct rule rule = { arch->stack_pointer, arch->convention->entry_cfa, 0, false };

	if (point->pc != point->function->entry && !find_rule(reader->file, point->pc, &rule))
		return PIECE_UNAVAILABLE;
	if (is_callers_slot(reader, offset))
		return may_hold_address(reader) ? PIECE_UNAVAILABLE :
		       register_plus(point, rule.reg, rule.offset + offset);
	if (!may_be_stored(reader) || point->pc == point->function->entry ||
	    (is_entry_rule(point, &rule) && has_frame(point)) ||
	    (rule.reg == arch->stack_pointer && (s64)(rule.offset + offset) < -red_zone))
		return PIECE_UNAVAILABLE;
	return register_plus(point, rule.reg, rule.offset + offset);
}

static struct piece slot_by_register(const struct reader *reader, u64 dwarf, u64 offset)
{
	const struct point *point = reader->point;
	bool is_entry = point->pc == point->function->entry;
	struct rule body;
	bool is_callers = find_body_rule(point, &body) && body.reg == dwarf &&
			  is_callers_slot(reader, offset - body.offset);

	if (is_callers && (is_entry || may_hold_address(reader)))
		return slot_by_cfa(reader, offset - body.offset);
	if (is_entry || (!is_callers && !may_be_stored(reader)) || !is_base_in_place(point, dwarf))
		return PIECE_UNAVAILABLE;
	return register_plus(point, dwarf, offset);
}

struct piece frame_slot_by_cfa(const struct reader *reader, u64 offset)
{
	return is_unusable(reader) ? PIECE_UNAVAILABLE : slot_by_cfa(reader, offset);
}

struct piece frame_slot(const struct reader *reader, u64 offset)
{
	Dwarf_Op *base;
	u64 dwarf;

	if (is_unusable(reader) || !find_frame_base(reader->point, &base))
		return PIECE_UNAVAILABLE;
	if (base->atom == DW_OP_call_frame_cfa)
		return slot_by_cfa(reader, offset);
	return op_is_register(base, &dwarf) ? slot_by_register(reader, dwarf, offset) :
					      PIECE_UNAVAILABLE;
}

static bool is_base(const struct point *point, u64 dwarf)
{
	const struct arch *arch = point->arch;
	struct rule body;

	if (dwarf != arch->frame.frame_pointer)
		return dwarf == arch->stack_pointer;
	return find_body_rule(point, &body) ? body.reg != arch->stack_pointer : arch->is_foreign;
}

struct piece frame_register(const struct reader *reader, u64 dwarf, u64 offset)
{
	const struct point *point = reader->point;

	if (is_unusable(reader))
		return PIECE_UNAVAILABLE;
	/* GCC's lists follow every change of a register; LLVM's leave out the epilogue. */
	if ((!reader->is_list || point->is_by_llvm) && is_base(point, dwarf))
		return slot_by_register(reader, dwarf, offset);
	return register_is_filled(reader, dwarf) ? register_plus(point, dwarf, offset) :
						   PIECE_UNAVAILABLE;
}

static bool is_inside_gcc_code(const struct point *point)
{
	return point && point->is_optimized && !point->is_by_llvm &&
	       debug_function_language(point->function) != LANGUAGE_GO &&
	       point->pc != point->function->entry;
}

bool is_address_stale(const struct reader *reader, const Dwarf_Op *op)
{
	return !reader->is_list && is_inside_gcc_code(reader->point) && op->atom >= DW_OP_breg0 &&
	       op->atom <= DW_OP_breg31 && !is_base(reader->point, op->atom - DW_OP_breg0);
}

bool is_merged_wrongly(const struct reader *reader)
{
	return reader->is_list && reader->is_parameter && type_is_record(reader->type) &&
	       is_inside_gcc_code(reader->point) &&
	       !function_has_one_path(reader->point->function, reader->point->pc);
}
