/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_X86_EMULATION_H
#define KW_X86_EMULATION_H

#include <linux/types.h>
#include <linux/uaccess.h>

enum kw_action {
	KW_RETURN,
	KW_NOTHING,
	KW_LOAD_ADDRESS,
	KW_MOVE,
	KW_MOVE_SIGNED,
	/* These set the flags, and the last two nothing else. */
	KW_ADD,
	KW_OR,
	KW_AND,
	KW_SUB,
	KW_XOR,
	KW_CMP,
	KW_TEST,
};

/* An operand is one of these, or else a register's offset in struct pt_regs. */
enum { KW_ABSENT = 0xfd, KW_IMMEDIATE, KW_MEMORY };

struct kw_emulation {
	u8 action, length;
	u8 target, source;
	u8 size, source_size;
	/* Of the operand in memory. With the PC as its base, @displacement includes @length. */
	u8 base, index, scale;
	s64 displacement, immediate;
};

/* Reads the word that a call has just pushed, or a return is about to pop. False if that faults. */
static __always_inline bool kw_read_stack_top(unsigned long *word, unsigned long sp)
{
	int err;

	pagefault_disable();
	err = get_user(*word, (const unsigned long __user *)sp);
	pagefault_enable();
	return !err;
}

#endif
