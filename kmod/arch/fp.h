/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A task's FP state is either in the CPU, and then its copy in memory is stale,
 * or in memory, and then the CPU has someone else's. Each architecture's fp.c
 * finds out which, and reads it there. It changes neither.
 *
 * A thread pointer that pt_regs lacks is read here too. Only at KW_FP_IN_USER is
 * the CPU's certain to be the current task's: a task switch loads it early.
 */
#ifndef KW_ARCH_FP_H
#define KW_ARCH_FP_H

#include <linux/types.h>

#include "uapi/kwitness.h"

enum kw_fp_moment {
	/* The task stopped at a user instruction, so its state is at rest. */
	KW_FP_IN_USER,
	/* In the task's own kernel code, but in no kw_arch_fp_functions. */
	KW_FP_IN_KERNEL,
	/* On top of any code at all. Not an NMI. */
	KW_FP_IN_INTERRUPT,
};

/* Functions in which nothing else tells that the state is on the move. Ends with NULL. */
extern const char *const kw_arch_fp_functions[];

/* Whether this CPU has the register with that number of the ABI. */
bool kw_arch_has_fp_reg(u64 number);

/* For a task that has user-mode state, with interrupts off. */
bool kw_arch_read_fp(u32 number, enum kw_fp_moment moment, u64 *value);

/* These two undo KWITNESS_REG_VECTOR() and KWITNESS_REG_X87(). */
static inline unsigned int kw_fp_index(u32 number)
{
	return (number >> 8) & 0xff;
}

static inline unsigned int kw_fp_word(u32 number)
{
	return number & 0xff;
}

/* Whether @number is a word of one of the @count registers that begin with @first. */
static inline bool kw_fp_in_bank(u64 number, u32 first, unsigned int count, unsigned int words)
{
	return number >> 16 == first >> 16 && kw_fp_index(number) < count &&
	       kw_fp_word(number) < words;
}

/* An instruction names its register, so each needs a store of its own. This picks @index's. */
#define KW_FP_STORE_1(index, n, store, to) do {		\
	if ((index) == (n))				\
		store(n, to);				\
} while (0)

#define KW_FP_STORE_4(index, first, ...) do {		\
	KW_FP_STORE_1(index, first, __VA_ARGS__);	\
	KW_FP_STORE_1(index, (first) + 1, __VA_ARGS__);	\
	KW_FP_STORE_1(index, (first) + 2, __VA_ARGS__);	\
	KW_FP_STORE_1(index, (first) + 3, __VA_ARGS__);	\
} while (0)

#define KW_FP_STORE_16(index, first, ...) do {		\
	KW_FP_STORE_4(index, first, __VA_ARGS__);	\
	KW_FP_STORE_4(index, (first) + 4, __VA_ARGS__);	\
	KW_FP_STORE_4(index, (first) + 8, __VA_ARGS__);	\
	KW_FP_STORE_4(index, (first) + 12, __VA_ARGS__);	\
} while (0)

#endif
