// SPDX-License-Identifier: GPL-2.0
#include <capstone/capstone.h>
#include <string.h>

#include "arch/instruction.h"
#include "uapi/kwitness.h"

#define VEX2 0xc5
#define VEX3 0xc4
#define EVEX 0x62

static const cs_insn *disassemble(const u8 *bytes, size_t size, u64 address)
{
	static cs_insn *decoded;
	static csh handle;

	if (!decoded) {
		if (cs_open(CS_ARCH_X86, CS_MODE_64, &handle) ||
		    cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON))
			return NULL;
		decoded = cs_malloc(handle);
	}
	return decoded && cs_disasm_iter(handle, &bytes, &size, &address, decoded) ? decoded : NULL;
}

static bool is_in_group(const cs_insn *decoded, u8 group)
{
	return memchr(decoded->detail->groups, group, decoded->detail->groups_count);
}

static enum flow flow_of(const cs_insn *decoded, bool has_target)
{
	switch (decoded->id) {
	case X86_INS_RET:
		/* "ret n" leaves the stack pointer where it matches no call's entry. */
		return decoded->detail->x86.op_count ? FLOW_UNKNOWN : FLOW_RETURN;
	case X86_INS_CALL:
		return FLOW_CALL;
	case X86_INS_JMP:
		return has_target ? FLOW_JUMP : FLOW_UNKNOWN;
	case X86_INS_UD2:
	case X86_INS_HLT:
	case X86_INS_INT3:
		return FLOW_TRAP;
	case X86_INS_LOOP:
	case X86_INS_LOOPE:
	case X86_INS_LOOPNE:
	case X86_INS_XBEGIN:
		return FLOW_BRANCH;
	default:
		if (is_in_group(decoded, CS_GRP_JUMP) && has_target && decoded->id != X86_INS_LJMP)
			return FLOW_BRANCH;
		return is_in_group(decoded, CS_GRP_JUMP) || is_in_group(decoded, CS_GRP_RET) ||
		       is_in_group(decoded, CS_GRP_IRET) ? FLOW_UNKNOWN : FLOW_NEXT;
	}
}

static void find_address(const cs_insn *decoded, struct instruction *instruction)
{
	const cs_x86_op *source = &decoded->detail->x86.operands[1];

	if (decoded->detail->x86.op_count != 2)
		return;
	if (source->type == X86_OP_MEM && source->mem.base == X86_REG_RIP)
		instruction_forms(instruction,
				  decoded->id == X86_INS_LEA ? FORMS_ADDRESS : FORMS_SLOT, 0, -1,
				  decoded->address + decoded->size + (u64)source->mem.disp);
	else if (source->type == X86_OP_IMM &&
		 (decoded->id == X86_INS_MOV || decoded->id == X86_INS_MOVABS))
		instruction_forms(instruction, FORMS_ADDRESS, 0, -1, (u64)source->imm);
}

/* The bit of a register in a register_set, or -1. */
static int index_of(unsigned int reg)
{
	/* In the order of their DWARF numbers. */
	static const x86_reg general[][4] = {
		{ X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL },
		{ X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL },
		{ X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL },
		{ X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL },
		{ X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL },
		{ X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL },
		[8] = { X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B },
		[9] = { X86_REG_R9, X86_REG_R9D, X86_REG_R9W, X86_REG_R9B },
	};

	if (reg >= X86_REG_XMM0 && reg <= X86_REG_XMM31)
		return NR_BASE_REGISTERS + (int)(reg - X86_REG_XMM0);
	if (reg >= X86_REG_YMM0 && reg <= X86_REG_YMM31)
		return NR_BASE_REGISTERS + (int)(reg - X86_REG_YMM0);
	for (size_t i = 0; reg != X86_REG_INVALID && i < ARRAY_SIZE(general); i++)
		for (size_t width = 0; width < ARRAY_SIZE(general[i]); width++)
			if (reg == general[i][width])
				return (int)i;
	return -1;
}

static register_set set_of(unsigned int reg)
{
	return index_of(reg) < 0 ? 0 : GENERAL_REGISTER(index_of(reg));
}

/* The module's number for ax, dx, cx, si, di or a vector register, which a callee may change. */
static int scratch_register(x86_reg reg)
{
	if (index_of(reg) >= NR_BASE_REGISTERS)
		return (int)KWITNESS_REG_VECTOR(index_of(reg) - NR_BASE_REGISTERS, 0);
	return set_of(reg) & 0x37 ? index_of(reg) : -1;
}

static int only_register(const cs_insn *decoded)
{
	const cs_x86_op *first = decoded->detail->x86.operands;

	switch (decoded->id) {
	case X86_INS_VCOMISD: case X86_INS_VCOMISS: case X86_INS_VUCOMISD: case X86_INS_VUCOMISS:
		return KWITNESS_REG_FLAGS;
	case X86_INS_VMOVD: case X86_INS_VMOVQ: case X86_INS_VMOVDQA: case X86_INS_VMOVDQU:
	case X86_INS_VPXOR: case X86_INS_VPOR: case X86_INS_VPSHUFD: case X86_INS_VPBROADCASTB:
	case X86_INS_VPBROADCASTW: case X86_INS_VPCMPEQB: case X86_INS_VPCMPEQD:
		return first->type == X86_OP_REG ? scratch_register(first->reg) : -1;
	default:
		return -1;
	}
}

/*
 * Capstone 4 lacks much of AVX-512, and a wrong length would put a breakpoint
 * inside an instruction. Between two registers the length is fixed, so the few
 * that start the C library's string functions are known here.
 */
static bool decode_evex(const u8 *bytes, size_t size, struct instruction *instruction)
{
	enum { MAP_0F = 1, MAP_0F38 = 2 };
	enum { VPXOR = 0xef, BROADCAST_BYTE = 0x7a, BROADCAST_WORD = 0x7c };
	unsigned int map, vector;

	if (size < 6 || bytes[5] >> 6 != 3)
		return false;
	map = bytes[1] & 7;
	instruction->length = 6;
	vector = (bytes[5] >> 3 & 7) | (~bytes[1] >> 4 & 8) | (~bytes[1] & 16);
	instruction->only_register = (int)KWITNESS_REG_VECTOR(vector, 0);
	return (map == MAP_0F && bytes[4] == VPXOR) ||
	       (map == MAP_0F38 && bytes[4] >= BROADCAST_BYTE && bytes[4] <= BROADCAST_WORD);
}

/* Capstone takes these traps for shorter than they are. Version 4 calls ud1 "ud2b". */
static bool lacks_operands(const cs_insn *decoded)
{
	const char *name = decoded->mnemonic;

	return *name == 'u' && (!strcmp(name, "ud0") || !strcmp(name, "ud1") ||
				!strcmp(name, "ud2b"));
}

static bool decode(const u8 *bytes, size_t size, u64 address, struct instruction *instruction)
{
	const cs_insn *decoded;
	const cs_x86 *x86;
	bool has_target;

	if (bytes[0] == EVEX)
		return decode_evex(bytes, size, instruction);
	decoded = disassemble(bytes, size, address);
	if (!decoded || lacks_operands(decoded))
		return false;
	x86 = &decoded->detail->x86;
	has_target = x86->op_count == 1 && x86->operands[0].type == X86_OP_IMM;
	instruction->length = decoded->size;
	instruction->flow = flow_of(decoded, has_target);
	instruction->target = has_target ? (u64)x86->operands[0].imm : 0;
	instruction->is_padding = decoded->id == X86_INS_NOP || decoded->id == X86_INS_INT3;
	instruction->is_repeated = instruction->flow == FLOW_NEXT &&
				   !strncmp(decoded->mnemonic, "rep", strlen("rep"));
	if (bytes[0] == VEX2 || bytes[0] == VEX3)
		instruction->only_register = only_register(decoded);
	find_address(decoded, instruction);
	return true;
}

static void find_transfer(const u8 *bytes, size_t size, struct transfer *transfer)
{
	const cs_insn *decoded = bytes[0] == EVEX ? NULL : disassemble(bytes, size, 0);
	const cs_x86_op *first, *last;
	const char *name;

	if (!decoded) {
		transfer->changed = ALL_REGISTERS;
		return;
	}
	for (u8 i = 0; i < decoded->detail->regs_write_count; i++)
		transfer->changed |= set_of(decoded->detail->regs_write[i]);
	if (!decoded->detail->x86.op_count)
		return;
	first = decoded->detail->x86.operands;
	last = first + decoded->detail->x86.op_count - 1;
	name = decoded->mnemonic + (decoded->mnemonic[0] == 'v');
	if (first->type == X86_OP_REG)
		transfer->changed |= set_of(first->reg);
	transfer->narrows = !strcmp(name, "cvtsd2ss");
	if (last->type == X86_OP_REG && (transfer->narrows || !strncmp(name, "mov", 3)))
		transfer->from = set_of(last->reg);
	if (first->type == X86_OP_REG && !transfer->narrows)
		transfer->to = set_of(first->reg);
}

enum use { IGNORES, READS, OVERWRITES };

static bool is_result(x86_reg reg, bool is_float)
{
	return index_of(reg) == (is_float ? NR_BASE_REGISTERS : 0);
}

/* What an instruction does with its first operand. It reads the others. */
static enum use use_of_first(const cs_insn *decoded)
{
	switch (decoded->id) {
	case X86_INS_ADD: case X86_INS_SUB: case X86_INS_CMP: case X86_INS_TEST:
	case X86_INS_INC: case X86_INS_DEC: case X86_INS_NEG: case X86_INS_XOR:
	case X86_INS_SHL: case X86_INS_SHR: case X86_INS_SAR:
	case X86_INS_ADDSD: case X86_INS_SUBSD: case X86_INS_MULSD: case X86_INS_DIVSD:
	case X86_INS_ADDSS: case X86_INS_SUBSS: case X86_INS_MULSS: case X86_INS_DIVSS:
	case X86_INS_UCOMISD: case X86_INS_UCOMISS:
		return READS;
	case X86_INS_MOV: case X86_INS_MOVZX: case X86_INS_MOVSX: case X86_INS_MOVSXD:
	case X86_INS_LEA: case X86_INS_POP: case X86_INS_AND: case X86_INS_OR:
	case X86_INS_MOVSD: case X86_INS_MOVSS: case X86_INS_MOVAPS: case X86_INS_MOVAPD:
	case X86_INS_CVTSS2SD: case X86_INS_CVTTSD2SI: case X86_INS_MOVABS:
		return OVERWRITES;
	default:
		return IGNORES;
	}
}

static enum use use_of_result(const cs_insn *decoded, bool is_float)
{
	const cs_x86 *x86 = &decoded->detail->x86;
	const cs_x86_op *operands = x86->operands;
	enum use first = use_of_first(decoded), use = IGNORES;

	if (decoded->id == X86_INS_CDQE && !is_float)
		return READS;
	if (decoded->id == X86_INS_IMUL && x86->op_count > 1)
		first = x86->op_count == 2 ? READS : OVERWRITES;
	if (first == IGNORES)
		return OVERWRITES;
	/* xor or sub of a register with itself clears it, and does not depend on its value. */
	if ((decoded->id == X86_INS_XOR || decoded->id == X86_INS_SUB) &&
	    operands[0].type == X86_OP_REG && operands[1].type == X86_OP_REG &&
	    operands[0].reg == operands[1].reg)
		return is_result(operands[0].reg, is_float) ? OVERWRITES : IGNORES;
	for (u8 i = 0; i < x86->op_count && use != READS; i++) {
		if (operands[i].type == X86_OP_REG && is_result(operands[i].reg, is_float))
			use = i ? READS : first;
		if (operands[i].type == X86_OP_MEM &&
		    (is_result(operands[i].mem.base, is_float) ||
		     is_result(operands[i].mem.index, is_float)))
			use = READS;
	}
	return use;
}

static bool reads_result(const u8 *bytes, size_t size, bool is_float)
{
	enum use use = IGNORES;
	const cs_insn *decoded;

	for (size_t at = 0; use == IGNORES && (decoded = disassemble(bytes + at, size - at, at));
	     at += decoded->size)
		use = use_of_result(decoded, is_float);
	return use == READS;
}

const struct decoder decoder_x86_64 = {
	.decode = decode,
	.find_transfer = find_transfer,
	.reads_result = reads_result,
	.has_variable_length = true,
	.arguments = 0x336 | (VECTOR_REGISTER(8) - VECTOR_REGISTER(0)),
	.entry_register = -1,
};
