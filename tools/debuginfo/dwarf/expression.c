// SPDX-License-Identifier: GPL-2.0
/* DWARF's stack machine, on numbers that are known only at a hit. It never approximates. */
#include "base/pool.h"
#include "debuginfo/dwarf/location.h"
#include "uapi/kwitness.h"

#define MAX_STACK 8
/* The most fetch steps for one value, of the few hundred that a probe may have. */
#define MAX_STEPS 16

struct entry {
	struct piece piece;
	/* The width of its type, from which it is extended to 64 bits; 0 for the generic type. */
	unsigned int bits;
	bool is_signed;
};

struct stack_machine {
	const struct reader *reader;
	struct entry stack[MAX_STACK];
	size_t depth;
};

static struct piece number(u64 value)
{
	return (struct piece) { .reg = NO_REGISTER, .offset = value };
}

static bool is_constant(struct piece piece)
{
	return !piece.absence && !piece.formula && piece.reg == NO_REGISTER;
}

static unsigned int steps_of(struct piece piece)
{
	return piece.formula ? piece.formula->steps : 0;
}

static struct piece compute(u16 code, bool is_signed, struct piece a, struct piece b)
{
	struct formula *formula;

	if (a.absence || b.absence)
		return a.absence ? a : b;
	if (is_constant(b) && (code == KWITNESS_OP_ADD || code == KWITNESS_OP_SUB)) {
		a.offset += code == KWITNESS_OP_ADD ? b.offset : -b.offset;
		return a;
	}
	if (steps_of(a) + steps_of(b) >= MAX_STEPS)
		return PIECE_UNAVAILABLE;
	formula = pool_new(struct formula);
	*formula = (struct formula) { code, is_signed, a, b, steps_of(a) + steps_of(b) + 1 };
	return (struct piece) { .reg = NO_REGISTER, .formula = formula };
}

static struct piece load(struct piece address, u64 size)
{
	return size && size <= sizeof(u64) ?
		       compute(KWITNESS_OP_LOAD, false, address, number(size)) :
		       PIECE_UNAVAILABLE;
}

static struct piece address_in_memory(struct debug_file *file, Dwarf_Addr linked)
{
	struct piece piece = { .reg = LOAD_BIAS_REGISTER, .offset = linked };
	u64 offset;

	if (!file->mapping.is_program && file->mapping.offline_arch)
		return piece;
	if (!file->mapping.is_program) {
		piece = number(debug_file_address(file, linked));
		if (piece.offset && file->mapping.movable_address)
			return file->mapping.movable_address(file->mapping.context, piece.offset);
		return piece.offset ? piece : PIECE_UNAVAILABLE;
	}
	switch (debug_file_binding(file, linked, &piece.offset, &offset)) {
	case BOUND_HERE:
		return piece;
	case BOUND_BY_SLOT:
		return compute(KWITNESS_OP_ADD, false, load(piece, POINTER_SIZE), number(offset));
	default:
		return PIECE_UNAVAILABLE;
	}
}

static struct piece address_in_thread(const struct reader *reader, struct piece offset)
{
	const struct debug_mapping *mapping = &reader->file->mapping;
	struct thread_local_clues clues = { .name = reader->name, .offset = offset.offset };
	struct piece address;

	return mapping->find_thread_local && reader->name && is_constant(offset) &&
	       mapping->find_thread_local(mapping->context, &clues, &address) ? address :
										PIECE_UNAVAILABLE;
}

enum absence entry_register(const struct reader *reader, const Dwarf_Op *op, u64 *dwarf)
{
	Dwarf_Attribute outer = reader->attribute, inner;
	Dwarf_Op *ops;
	size_t count;

	if (!reader->point || reader->point->pc != reader->point->function->entry)
		return ABSENT_OPTIMIZED_OUT;
	if (dwarf_getlocation_attr(&outer, op, &inner) || dwarf_getlocation(&inner, &ops, &count) ||
	    count != 1)
		return ABSENT_UNAVAILABLE;
	*dwarf = ops->number;
	return ops->atom == DW_OP_regval_type || ops->atom == DW_OP_GNU_regval_type ||
	       op_is_register(ops, dwarf) ? PRESENT : ABSENT_UNAVAILABLE;
}

/* Returns false for an operation that does more than push a number. */
static bool find_operand(const struct reader *reader, const Dwarf_Op *op, struct piece *piece)
{
	Dwarf_Attribute outer = reader->attribute, inner;
	u64 value;

	*piece = PIECE_UNAVAILABLE;
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		*piece = number(op->atom - DW_OP_lit0);
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		*piece = number(op->number);
		return true;
	case DW_OP_addr:
		*piece = address_in_memory(reader->file, op->number);
		return true;
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		if (!dwarf_getlocation_attr(&outer, op, &inner) && !dwarf_formaddr(&inner, &value))
			*piece = address_in_memory(reader->file, value);
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		*piece = frame_register(reader, op->atom - DW_OP_breg0, op->number);
		return true;
	case DW_OP_bregx:
		*piece = frame_register(reader, op->number, op->number2);
		return true;
	case DW_OP_fbreg:
		*piece = frame_slot(reader, op->number);
		return true;
	case DW_OP_call_frame_cfa:
		*piece = frame_slot_by_cfa(reader, 0);
		return true;
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		piece->absence = entry_register(reader, op, &value);
		if (!piece->absence)
			*piece = frame_register(reader, value, 0);
		return true;
	case DW_OP_GNU_parameter_ref:
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
		*piece = PIECE_OPTIMIZED_OUT;
		return true;
	default:
		return false;
	}
}

static bool push(struct stack_machine *machine, struct entry entry)
{
	if (machine->depth == MAX_STACK)
		return false;
	machine->stack[machine->depth++] = entry;
	return true;
}

static bool pick(struct stack_machine *machine, u64 index)
{
	return index < machine->depth && push(machine, machine->stack[machine->depth - 1 - index]);
}

static void narrow(struct entry *entry)
{
	if (entry->bits && entry->bits < 64)
		entry->piece = compute(KWITNESS_OP_BITS, entry->is_signed, entry->piece,
				       number(entry->bits));
}

static bool convert(const struct reader *reader, const Dwarf_Op *op, struct entry *entry)
{
	Dwarf_Attribute attribute = reader->attribute;
	Dwarf_Die type;
	u64 encoding;

	if (!op->number) {
		entry->bits = 0;
		return true;
	}
	if (dwarf_getlocation_die(&attribute, op, &type) ||
	    die_number(&type, DW_AT_byte_size, 0) > sizeof(u64))
		return false;
	encoding = die_number(&type, DW_AT_encoding, 0);
	entry->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	/* clang's type of one bit has no attribute that says so. */
	entry->bits = die_is_named(&type, "DW_ATE_unsigned_1") ? 1 :
		      8 * (unsigned int)die_number(&type, DW_AT_byte_size, 0);
	narrow(entry);
	return entry->bits && (entry->is_signed || encoding == DW_ATE_unsigned ||
			       encoding == DW_ATE_unsigned_char);
}

/* LLVM divides and shifts a narrow value as if the rest of its register were its extension. */
static bool is_width_unknown(const struct reader *reader, u8 atom)
{
	return reader->point && reader->point->is_by_llvm &&
	       type_size(reader->type) < POINTER_SIZE &&
	       (atom == DW_OP_div || atom == DW_OP_mod || atom == DW_OP_shra);
}

static bool apply_binary(struct stack_machine *machine, u8 atom)
{
	static const u16 codes[UINT8_MAX + 1] = {
		[DW_OP_plus] = KWITNESS_OP_ADD, [DW_OP_minus] = KWITNESS_OP_SUB,
		[DW_OP_mul] = KWITNESS_OP_MUL, [DW_OP_div] = KWITNESS_OP_DIV,
		[DW_OP_mod] = KWITNESS_OP_MOD, [DW_OP_and] = KWITNESS_OP_AND,
		[DW_OP_or] = KWITNESS_OP_OR, [DW_OP_xor] = KWITNESS_OP_XOR,
		[DW_OP_shl] = KWITNESS_OP_SHL, [DW_OP_shr] = KWITNESS_OP_SHR,
		[DW_OP_shra] = KWITNESS_OP_SHR,
	};
	bool is_signed = atom == DW_OP_div || atom == DW_OP_shra;
	struct entry *a, *b;

	if (!codes[atom] || machine->depth < 2)
		return false;
	b = &machine->stack[--machine->depth];
	a = b - 1;
	if (a->bits && codes[atom] == KWITNESS_OP_SHR && a->is_signed != is_signed)
		return false;
	if (!a->bits && is_width_unknown(machine->reader, atom))
		return false;
	a->piece = compute(codes[atom], a->bits ? a->is_signed : is_signed, a->piece, b->piece);
	narrow(a);
	return true;
}

static bool apply(struct stack_machine *machine, const Dwarf_Op *op)
{
	struct entry pushed = {}, *top;

	if (find_operand(machine->reader, op, &pushed.piece))
		return push(machine, pushed);
	if (!machine->depth)
		return false;
	top = &machine->stack[machine->depth - 1];
	switch (op->atom) {
	case DW_OP_dup:
	case DW_OP_over:
		return pick(machine, op->atom == DW_OP_over);
	case DW_OP_pick:
		return pick(machine, op->number);
	case DW_OP_drop:
		machine->depth--;
		return true;
	case DW_OP_swap:
		if (machine->depth < 2)
			return false;
		pushed = top[-1];
		top[-1] = *top;
		*top = pushed;
		return true;
	case DW_OP_deref:
	case DW_OP_deref_size:
		*top = (struct entry) { .piece = load(top->piece, op->atom == DW_OP_deref ?
									 POINTER_SIZE :
									 op->number) };
		return true;
	case DW_OP_form_tls_address:
	case DW_OP_GNU_push_tls_address:
		*top = (struct entry) { .piece = address_in_thread(machine->reader, top->piece) };
		return true;
	case DW_OP_convert:
	case DW_OP_GNU_convert:
		return convert(machine->reader, op, top);
	case DW_OP_plus_uconst:
		top->piece.offset += op->number;
		break;
	case DW_OP_neg:
		top->piece = compute(KWITNESS_OP_MUL, false, top->piece, number(UINT64_MAX));
		break;
	case DW_OP_not:
		top->piece = compute(KWITNESS_OP_XOR, false, top->piece, number(UINT64_MAX));
		break;
	default:
		return apply_binary(machine, op->atom);
	}
	narrow(top);
	return true;
}

struct piece evaluate_operations(const struct reader *reader, const Dwarf_Op *ops, size_t count)
{
	struct stack_machine machine = { .reader = reader };

	for (size_t i = 0; i < count; i++) {
		if (!apply(&machine, &ops[i]))
			return PIECE_UNAVAILABLE;
		if (machine.depth && machine.stack[machine.depth - 1].piece.absence)
			break;
	}
	return machine.depth ? machine.stack[machine.depth - 1].piece : PIECE_UNAVAILABLE;
}
