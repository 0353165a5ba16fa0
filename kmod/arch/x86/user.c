// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>
#include <linux/string.h>

#include "arch/emulate.h"
#include "arch/memory.h"

#define CALL_SIZE 5

const bool kw_arch_uprobes_take_any_trap = true;

/* What uprobes refuse as a one-byte opcode. */
static bool opcode_refused(u8 opcode)
{
	switch (opcode) {
	case 0x06: case 0x07: case 0x0e: case 0x16: case 0x17: case 0x1e: case 0x1f: case 0x27:
	case 0x2f: case 0x37: case 0x3f: case 0x60 ... 0x62: case 0x6c ... 0x6f: case 0x82:
	case 0x9a: case 0xcc ... 0xcf: case 0xd4 ... 0xd6: case 0xe4 ... 0xe7: case 0xea:
	case 0xec ... 0xef: case 0xf1: case 0xf4: case 0xfa: case 0xfb:
		return true;
	default:
		return false;
	}
}

/* What they emulate or fix up as a branch, a nop or a popf. */
static bool opcode_special(u8 opcode)
{
	switch (opcode) {
	case 0x0f: case 0x70 ... 0x7f: case 0x90: case 0x9d: case 0xc2: case 0xc3: case 0xca:
	case 0xcb: case 0xe8: case 0xe9: case 0xeb: case 0xff:
		return true;
	default:
		return false;
	}
}

/* Uprobes take a VEX opcode for the one-byte one: they would run vpor as a jump. */
static bool vector_probeable(u8 opcode)
{
	return !opcode_refused(opcode) && !opcode_special(opcode);
}

/* Since 6.18 a uprobe on a five-byte nop may become a call, which overwrites the red zone. */
static bool becomes_call(const struct kw_code *code)
{
#ifdef KW_HAVE_UPROBE_OPTIMIZE
	return !memcmp(code->at, "\x0f\x1f\x44\0", CALL_SIZE);
#else
	return false;
#endif
}

/* Past the prefixes that uprobes allow. *@rex is 0 if there is no such prefix. */
static const u8 *opcode_of(const struct kw_code *code, u8 *rex)
{
	const u8 *at = code->at;

	while (at < code->at + 15 && memchr("\x64\x65\x66\x67\xf2\xf3", *at, 6))
		at++;
	*rex = (*at & 0xf0) == 0x40 ? *at++ : 0;
	return at;
}

bool kw_arch_code_probeable(const struct kw_code *code)
{
	u8 rex;
	const u8 *at = opcode_of(code, &rex);

	switch (*at) {
	case 0x26: case 0x2e: case 0x36: case 0x3e: case 0xf0:	/* segments, and lock */
		return false;
	case 0xc5:
		return vector_probeable(at[2]);
	case 0xc4:
		return vector_probeable(at[3]);
	case 0x62:
		return vector_probeable(at[4]);
	case 0x8f:	/* pop, or AMD's XOP */
		return !(at[1] & 0x38);
	case 0x90:	/* with REX.B it exchanges r8, and would be skipped as a nop */
		return !(rex & 1);
	default:
		return !opcode_refused(*at) && !becomes_call(code);
	}
}

/* The length of "call *OPERAND" from its opcode on, or 0 for anything else. */
static unsigned int indirect_call_length(const u8 *opcode)
{
	unsigned int mode = opcode[1] >> 6, base = opcode[1] & 7, length = 2;

	if (opcode[0] != 0xff || (opcode[1] & 0x38) != 0x10)
		return 0;
	if (mode == 3)
		return length;
	if (base == 4)
		base = opcode[length++] & 7;
	if (mode == 1)
		return length + 1;
	return mode == 2 || base == 5 ? length + 4 : length;
}

#ifdef CONFIG_X86_USER_SHADOW_STACK

bool kw_arch_code_breaks_shadow_stack(const struct kw_code *code)
{
	u8 rex;
	const u8 *opcode = opcode_of(code, &rex);

	return cpu_feature_enabled(X86_FEATURE_USER_SHSTK) &&
	       (*opcode == 0xe8 || indirect_call_length(opcode));
}

#endif

bool kw_arch_code_is_emulated(const struct kw_code *code)
{
	/* push */
	return (code->at[code->at[0] == 0x41] & 0xf8) == 0x50;
}

bool kw_arch_code_follows_call(const struct kw_code *code)
{
	const u8 *at = (const u8 *)code + offsetof(struct kw_code, at);
	unsigned int length;

	for (length = 2; length <= 7; length++)
		if (indirect_call_length(at - length) == length)
			return true;
	return at[-CALL_SIZE] == 0xe8;
}

/* Assemblers make their longest nops with a segment prefix. */
unsigned int kw_arch_code_filler(const struct kw_code *code)
{
	static const u8 long_nop[] = { 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0 };
	unsigned int prefixes = 0;

	if (becomes_call(code))
		return CALL_SIZE;
	while (prefixes < 6 && code->at[prefixes] == 0x66)
		prefixes++;
	return memcmp(code->at + prefixes, long_nop, sizeof(long_nop)) ?
		0 : prefixes + sizeof(long_nop);
}

static noinline unsigned long stack_word(unsigned long address)
{
	unsigned long word;

	return kw_read_own_memory(&word, address, sizeof(word)) ? word : 0;
}

unsigned long kw_arch_user_return_address(struct pt_regs *regs)
{
	unsigned long address;

	return kw_read_stack_top(&address, regs->sp) ? address : stack_word(regs->sp);
}

bool kw_arch_user_will_return(const struct kw_instruction *own, const struct pt_regs *regs)
{
	return true;
}

/* It lies in the red zone, where not even a signal overwrites it. */
unsigned long kw_arch_user_returned_to(struct pt_regs *regs)
{
	return stack_word(regs->sp - KW_ARCH_RETURN_POPS);
}

u64 kw_arch_user_preserved(const struct pt_regs *regs)
{
	u64 hash = kw_mix(kw_mix(kw_mix(0, regs->bx), regs->bp), regs->r12);

	return kw_mix(kw_mix(kw_mix(hash, regs->r13), regs->r14), regs->r15);
}

bool kw_arch_user_is_64bit(struct pt_regs *regs)
{
	return user_64bit_mode(regs);
}

unsigned long kw_arch_thread_pointer(const struct pt_regs *regs)
{
	return current->thread.fsbase;
}

unsigned long kw_arch_goroutine(const struct pt_regs *regs)
{
	return regs->r14;
}
