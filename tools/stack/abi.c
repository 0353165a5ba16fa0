// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>

#include "arch/instruction.h"
#include "base/pool.h"
#include "base/section.h"
#include "stack/abi.h"
#include "stack/arm64_epilogue.h"
#include "user/symbols.h"

#define LONGEST_X86_CALL 9
#define PPC_LINK_SLOT 16
/* The entry point of a program or of the dynamic linker is no longer than this. */
#define ENTRY_POINT_SIZE 64

const struct stack_abi *stack_abi_of(const struct binary *binary)
{
	static const struct stack_abi x86_64 = { 7, 0, NR_UNWOUND, 8 }, arm64 = { 31, 0, 30, 0 },
				      ppc64le = { 1, 3, LINK_REGISTER, 0 };
	u16 machine = binary->header.e_machine;

	return machine == EM_X86_64 ? &x86_64 : machine == EM_AARCH64 ? &arm64 : &ppc64le;
}

static bool is_call_of_length(const struct binary *binary, u64 end, u64 length)
{
	struct instruction instruction = {};
	u8 bytes[LONGEST_X86_CALL];

	return binary_copy(binary, end - length, bytes, length) &&
	       binary->arch->decoder->decode(bytes, length, end - length,
							    &instruction) &&
	       instruction.flow == FLOW_CALL && instruction.length == length;
}

bool follows_call(const struct binary *binary, u64 address)
{
	if (binary->header.e_machine != EM_X86_64)
		return is_call_of_length(binary, address, sizeof(u32));
	for (u64 length = 2; length <= LONGEST_X86_CALL; length++)
		if (is_call_of_length(binary, address, length))
			return true;
	return false;
}

static u32 word_at(const struct binary *binary, u64 address)
{
	u32 word;

	return binary_copy(binary, address, &word, sizeof(word)) ? word : 0;
}

#define X86_SYSCALL	0x050f
#define ARM64_SVC	0xd4000001
#define PPC_SC		0x44000002
#define PPC_SCV		0x44000001

u64 syscall_before(const struct binary *binary, u64 address)
{
	u32 word = word_at(binary, address - sizeof(word));

	if (binary->header.e_machine == EM_X86_64)
		return word >> 16 == X86_SYSCALL ? 2 : 0;
	if (binary->header.e_machine == EM_AARCH64)
		return word == ARM64_SVC ? 4 : 0;
	return word == PPC_SC || word == PPC_SCV ? 4 : 0;
}

/* Only POWER's C library needs it, for the few kinds that come before its system calls. */
bool surely_keeps_frame(const struct binary *binary, u64 address)
{
	enum { CMPI = 11, ADDI = 14, BC = 16, SC = 17, B = 18, ANDIS = 29, LD = 58, STD = 62 };
	const u32 mflr_r9 = 0x7d2802a6, mtlr_r9 = 0x7d2803a6;
	u32 word = word_at(binary, address), opcode = word >> 26;

	if (binary->header.e_machine != EM_PPC64)
		return false;
	if (opcode == ADDI || opcode == LD)
		return (word >> 21 & 31) != 1 && (opcode == ADDI || !(word & 3));
	if (opcode == BC || opcode == B || opcode == STD)
		return !(word & 1);
	return opcode == CMPI || opcode == SC || opcode == ANDIS || word == mflr_r9 ||
	       word == mtlr_r9;
}

/* scv overwrites the link register, so that is put away just before. */
bool rules_pass_syscall(const struct binary *binary, u64 address, struct rules *rules)
{
	const u32 store_r9_as_link = 0xf9210010;

	if (binary->header.e_machine != EM_PPC64 || word_at(binary, address - 4) != PPC_SCV)
		return true;
	rules->return_address = recipe_of_slot(PPC_LINK_SLOT);
	return word_at(binary, address - 8) == store_r9_as_link;
}

/* arm64 has no tables for its way back from a handler: unwinders know the two instructions. */
struct rules *rules_of_signal_return(const struct binary *binary, u64 address, bool is_exact)
{
	/* In struct rt_sigframe, x0 to x30 are followed by sp and the PC. */
	enum { FIRST_REGISTER = 128 + 176 + 8, SP = 31, PC = 32 };
	const u32 load_its_number = 0xd2801168;
	struct rules *rules;
	u64 start = address;

	while (is_exact && address - start < 8 && word_at(binary, start) != load_its_number)
		start -= 4;
	if (binary->header.e_machine != EM_AARCH64 || word_at(binary, start) != load_its_number ||
	    word_at(binary, start + 4) != ARM64_SVC)
		return NULL;
	rules = pool_new(struct rules);
	rules->is_signal_frame = true;
	rules->frame_address = recipe_of_register(SP, 0);
	rules->return_address = recipe_of_slot(FIRST_REGISTER + 8 * PC);
	for (unsigned int number = 0; number <= SP; number++)
		rules_save(rules, number, recipe_of_slot(FIRST_REGISTER + 8 * number));
	return rules;
}

static struct rules *rules_at_entry(const struct stack_abi *abi)
{
	struct rules *rules = pool_new(struct rules);

	rules->frame_address = recipe_of_register(abi->stack_pointer, (s64)abi->call_size);
	rules->return_address = abi->call_size ? recipe_of_slot(-(s64)abi->call_size) :
						 recipe_of_register(abi->link, 0);
	return rules;
}

/* POWER's way into another file loads r12, and jumps there. */
static bool is_ppc_stub(const struct binary *binary, u64 address)
{
	const u32 save_toc = 0xf8410018, mtctr_r12 = 0x7d8903a6, bctr = 0x4e800420;
	enum { ADDIS_R12 = 0x3d800000 >> 21, LD_R12 = 0xe9800000 >> 21, LONGEST = 20 };

	for (u64 at = address; at < address + LONGEST; at += 4) {
		u32 word = word_at(binary, at);

		if (word == bctr)
			return word_at(binary, at - 4) == mtctr_r12;
		if (word != save_toc && word != mtctr_r12 && word >> 21 != ADDIS_R12 &&
		    word >> 21 != LD_R12)
			break;
	}
	return false;
}

static bool is_entry(struct binary *binary, u64 address)
{
	enum { LAZY_BINDER_SIZE = 32 };
	const struct binary_symbol *symbol = binary_symbol_at(binary, address);
	GElf_Shdr stubs;

	if (symbol && binary_symbol_is_code(symbol) && !strstr(symbol->name, ".cold"))
		return address - symbol->address <= symbol->entry;
	if (binary->header.e_machine == EM_PPC64)
		return is_ppc_stub(binary, address);
	/* arm64's stubs only jump, but for the first. */
	return binary->header.e_machine == EM_AARCH64 &&
	       gelf_getshdr(elf_stored_section(binary->elf, ".plt"), &stubs) &&
	       address >= stubs.sh_addr + LAZY_BINDER_SIZE &&
	       address < stubs.sh_addr + stubs.sh_size;
}

/* On POWER, a function that has made a call has a frame that points to its caller's. */
static struct rules *rules_of_back_chain(void)
{
	const Dwarf_Op chain[] = { { .atom = DW_OP_breg1 }, { .atom = DW_OP_deref } };
	struct rules *rules = pool_new(struct rules);

	rules->frame_address = recipe_of(chain, ARRAY_SIZE(chain), true);
	rules->return_address = recipe_of_slot(PPC_LINK_SLOT);
	rules->forgets_registers = true;
	return rules;
}

static bool is_in_entry_point(struct binary *binary, u64 address)
{
	const struct binary_symbol *symbol = binary_symbol_at(binary, address);

	return symbol ? symbol->address == binary->header.e_entry :
			address - binary->header.e_entry < ENTRY_POINT_SIZE;
}

struct rules *rules_without_tables(struct binary *binary, u64 address, bool is_exact, bool is_vdso)
{
	static struct rules outermost = { .is_outermost = true };

	if (!is_vdso && is_in_entry_point(binary, address - !is_exact))
		return &outermost;
	if (is_exact && is_entry(binary, address))
		return rules_at_entry(stack_abi_of(binary));
	if (binary->header.e_machine == EM_AARCH64 && is_vdso)
		return rules_from_epilogue(binary, address);
	if (binary->header.e_machine == EM_PPC64 && !is_exact && !binary_is_go(binary))
		return rules_of_back_chain();
	return NULL;
}
