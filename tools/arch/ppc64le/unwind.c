// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "arch/unwind.h"
#include "base/pool.h"

#define LINK_SLOT	16
#define FRAME_HEADER	32
#define WORD_SC		0x44000002
#define WORD_SCV	0x44000001

static u64 syscall_length(u32 word)
{
	return word == WORD_SC || word == WORD_SCV ? sizeof(word) : 0;
}

/* Knows only the few instructions that the C library has before its system calls. */
static bool keeps_frame(u32 word)
{
	enum { CMPI = 11, ADDI = 14, BC = 16, SC = 17, B = 18, ANDIS = 29, LD = 58, STD = 62 };
	const u32 mflr_r9 = 0x7d2802a6, mtlr_r9 = 0x7d2803a6;
	u32 opcode = word >> 26;

	if (opcode == ADDI || opcode == LD)
		return (word >> 21 & 31) != 1 && (opcode == ADDI || !(word & 3));
	if (opcode == BC || opcode == B || opcode == STD)
		return !(word & 1);
	return opcode == CMPI || opcode == SC || opcode == ANDIS || word == mflr_r9 ||
	       word == mtlr_r9;
}

/* scv overwrites the link register, so the instruction before it must have saved that. */
static bool pass_syscall(const struct unwind_text *text, u64 address, struct rules *rules)
{
	const u32 store_r9_as_link = 0xf9210010;

	if (text_word(text, address - 4) != WORD_SCV)
		return true;
	rules->return_address = cfi_slot(LINK_SLOT);
	return text_word(text, address - 8) == store_r9_as_link;
}

/* A call into another file goes through a stub that loads r12, and jumps there. */
static bool is_plt_stub(const struct unwind_text *text, u64 address)
{
	const u32 save_toc = 0xf8410018, mtctr_r12 = 0x7d8903a6, bctr = 0x4e800420;
	enum { ADDIS_R12 = 0x3d800000 >> 21, LD_R12 = 0xe9800000 >> 21, LONGEST = 20 };

	for (u64 at = address; at < address + LONGEST; at += 4) {
		u32 word = text_word(text, at);

		if (word == bctr)
			return text_word(text, at - 4) == mtctr_r12;
		if (word != save_toc && word != mtctr_r12 && word >> 21 != ADDIS_R12 &&
		    word >> 21 != LD_R12)
			break;
	}
	return false;
}

/* A function that has made a call has a frame that points to its caller's, except in Go. */
static struct rules *back_chain_rules(const struct unwind_text *text, u64 address, bool is_exact)
{
	struct rules *rules;

	if (is_exact || text->is_go)
		return NULL;
	rules = pool_new(struct rules);
	*rules = unwind_ppc64le.chain.rules;
	return rules;
}

const struct unwind_abi unwind_ppc64le = {
	.nr_registers = 32,
	.syscall_result = 3,
	.link = LINK_REGISTER,
	.dwarf_link = 65,
	.shortest_call = 4,
	.longest_call = 4,
	.syscall_length = syscall_length,
	.chain = {
		.rules = {
			.cfa = CFI_CONSTANT(true, { .atom = DW_OP_breg1 }, { .atom = DW_OP_deref }),
			.return_address = CFI_CONSTANT_SLOT(LINK_SLOT),
			.forgets_registers = true,
		},
		.header = FRAME_HEADER,
	},
	.fallback_rules = back_chain_rules,
	.is_plt_stub = is_plt_stub,
	.keeps_frame = keeps_frame,
	.pass_syscall = pass_syscall,
};
