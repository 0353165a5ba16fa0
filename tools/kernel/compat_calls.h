/* SPDX-License-Identifier: GPL-2.0 */
/* The entries by which 32-bit programs make system calls, and where those have the arguments. */
#ifndef KW_COMPAT_CALLS_H
#define KW_COMPAT_CALLS_H

#include "kernel/kernel.h"

struct compat_call {
	const struct symbol *symbol;
	/* A name of the 64-bit call that it stands for; or its own, if @is_alone. */
	const char *name;
	bool is_alone;
	/*
	 * For each parameter of the 64-bit call, a word: the register that has it, or those of its
	 * low and high half; "-" if none has; with "p", one that counts in pages of 4K.
	 */
	const char *registers;
	bool has_short_ids;
};

struct compat_calls {
	struct compat_call *items;
	size_t count;
};

/* Where 32-bit programs share the entries of 64-bit ones, those are among them. */
struct compat_calls find_compat_calls(struct kernel *kernel);

#endif
