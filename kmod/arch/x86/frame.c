// SPDX-License-Identifier: GPL-2.0
#include <linux/kallsyms.h>
#include <linux/uaccess.h>
#include <asm/text-patching.h>

#include "arch/arch.h"
#include "arch/lookahead.h"
#include "arch/user.h"
#include "decode.h"
#include "frame.h"

enum { RSP = 4, RBP = 5 };

/* A path's findings. The low byte is the number of words that it has pushed, which has a sign. */
enum {
	PUSHED = 0xff,
	LOST_SP = BIT(8),	/* it has moved the SP in some other way */
	SAVED_RBP = BIT(9),
	IN_BODY = BIT(10),	/* the last instruction was none that an ftrace site follows */
	HAS_FRAME = BIT(11),
};

/* Reads code as it is without this module's kprobes. */
static bool read_code(u8 *to, unsigned long address, size_t size)
{
	size_t i;

	if (copy_from_kernel_nofault(to, (void *)address, size))
		return false;
	for (i = 0; i < size; i++)
		if (to[i] == INT3_INSN_OPCODE)
			kw_replaced_opcode(address + i, &to[i]);
	return true;
}

bool kw_follows_call(unsigned long address)
{
	enum { LONGEST_CALL = 7 };
	struct kw_code code;

	return read_code(code.before + KW_CODE_BEFORE - LONGEST_CALL, address - LONGEST_CALL,
			 LONGEST_CALL) && kw_arch_code_follows_call(&code);
}

bool kw_follows_ftrace_site(unsigned long address, char *scratch)
{
	unsigned long site = address - CALL_INSN_SIZE, offset, size;
	const char *plus;

	sprint_symbol(scratch, site);
	plus = strchr(scratch, '+');
	/* A cold part is jumped to, by a function that has its frame. */
	return plus && !strstr(scratch, ".cold") && sscanf(plus, "+%lx/%lx", &offset, &size) == 2 &&
	       kw_arch_is_still_entry(site - offset, size, site);
}

static enum kw_step push(struct kw_lookahead *look, int words)
{
	look->findings = (look->findings & ~PUSHED) | ((look->findings + words) & PUSHED);
	return KW_STEP_ON;
}

/* The return address is @words above the SP that the path has reached. */
static enum kw_step found_return_address(struct kw_lookahead *look, int words)
{
	push(look, -words);
	return look->findings & LOST_SP || (s8)look->findings > 0 ? KW_STEP_DEAD_END :
								    KW_STEP_DECIDED;
}

static enum kw_step found_frame(struct kw_lookahead *look)
{
	look->findings |= HAS_FRAME;
	return KW_STEP_DECIDED;
}

/* objtool checks that a function has its frame wherever it makes a call. */
static enum kw_step examine_call(struct kw_lookahead *look, const u8 *next, bool may_be_site)
{
	/* The calls of retpolines and return thunks lead to int3, pause or ud2. */
	if (next[0] == INT3_INSN_OPCODE || !memcmp(next, "\xf3\x90", 2) ||
	    !memcmp(next, "\x0f\x0b", 2))
		return KW_STEP_DEAD_END;
	if (may_be_site && kw_follows_ftrace_site(look->pc + look->length, (char *)look->context))
		return found_return_address(look, 0);
	return found_frame(look);
}

/* Whether it may change that register. This errs on the side of yes. */
static bool may_write(const struct kw_decoded *decoded, u8 reg)
{
	bool is_load = decoded->opcode == 0x8b || decoded->opcode == 0x8d;

	return decoded->has_operand &&
	       (is_load ? decoded->reg == reg : decoded->is_register && decoded->operand == reg);
}

static enum kw_step examine_data_move(struct kw_lookahead *look, const struct kw_decoded *decoded)
{
	bool is_store = decoded->opcode == 0x89;

	if (is_store && decoded->is_register && decoded->reg == RSP && decoded->operand == RBP)
		return found_return_address(look, 1);
	if (may_write(decoded, RBP))
		return KW_STEP_DEAD_END;
	/* A retpoline replaces its return address. */
	if (may_write(decoded, RSP) || (is_store && decoded->is_top_of_stack))
		look->findings |= LOST_SP;
	return KW_STEP_ON;
}

static enum kw_step examine_push_or_pop(struct kw_lookahead *look, bool is_pop, u8 reg)
{
	/* So begin the kernel's return hooks and optimised kprobes, which make no frame. */
	if (reg == RSP)
		return KW_STEP_DEAD_END;
	if (reg == RBP && is_pop && !(look->findings & SAVED_RBP))
		return found_frame(look);
	if (reg == RBP)
		look->findings |= SAVED_RBP;
	return push(look, is_pop ? -1 : 1);
}

static enum kw_step examine(struct kw_lookahead *look)
{
	bool may_be_site = !(look->findings & IN_BODY);
	u8 bytes[KW_DECODED_BYTES + 2];
	struct kw_decoded decoded;

	if (!read_code(bytes, look->pc, sizeof(bytes)) || !kw_decode(bytes, &decoded))
		return KW_STEP_DEAD_END;
	look->length = decoded.length;
	look->distance = (long)decoded.length + decoded.immediate;
	look->findings |= IN_BODY;

	switch (decoded.opcode) {
	case 0x50 ... 0x5f:
		return examine_push_or_pop(look, decoded.opcode & 8, decoded.in_opcode);
	case 0x68: case 0x6a: case 0x9c:	/* push of a number, or of the flags */
		return push(look, 1);
	case 0x8f: case 0x9d:			/* pop to memory, or to the flags */
		return push(look, -1);
	case 0xc3:
		return found_return_address(look, 0);
	case 0xc9:				/* leave */
		return found_frame(look);
	case 0xe8:
		return examine_call(look, bytes + decoded.length, may_be_site);
	case 0xe9: case 0xeb:
		look->findings &= ~IN_BODY;
		return KW_STEP_JUMP;
	case 0x70 ... 0x7f: case KW_ESCAPED | 0x80 ... KW_ESCAPED | 0x8f:
		return KW_STEP_BRANCH;
	case KW_ESCAPED | 0x1e: case KW_ESCAPED | 0x1f:		/* endbr, and nops */
		look->findings &= ~IN_BODY;
		return KW_STEP_ON;
	case KW_ESCAPED | 0x07: case KW_ESCAPED | 0x0b: case KW_ESCAPED | 0x35:
	case KW_ESCAPED | 0xb9: case KW_ESCAPED | 0xff:		/* to user mode, or a trap */
		return KW_STEP_DEAD_END;
	case 0xff:				/* inc, dec, two calls, two jumps, and push */
		if ((decoded.reg & 7) == 2)
			return examine_call(look, bytes + decoded.length, false);
		if ((decoded.reg & 7) == 6)
			return push(look, 1);
		if ((decoded.reg & 7) > 2)
			return KW_STEP_DEAD_END;
		fallthrough;
	default:
		return examine_data_move(look, &decoded);
	}
}

int kw_return_slot(unsigned long pc, char *scratch)
{
	struct kw_lookahead look = { .pc = pc, .context = scratch };

	if (!kw_look_ahead(&look, examine))
		return KW_FRAME_UNKNOWN;
	return look.findings & HAS_FRAME ? KW_HAS_FRAME : -(s8)look.findings;
}
