/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For kernels that unwind by frame pointers. A function that is stopped in its prologue or its
 * epilogue, or that makes no frame, has its caller's in %rbp, and the chain skips that caller.
 * All of it is for any context, with interrupts off. @scratch has KSYM_SYMBOL_LEN bytes.
 */
#ifndef KW_X86_FRAME_H
#define KW_X86_FRAME_H

#include <linux/types.h>

enum { KW_HAS_FRAME = -1, KW_FRAME_UNKNOWN = -2 };

/* For code that is stopped at @pc: how many words above the SP its return address is. */
int kw_return_slot(unsigned long pc, char *scratch);

bool kw_follows_call(unsigned long address);
/* That call is the only one that a function makes before it has a frame. */
bool kw_follows_ftrace_site(unsigned long address, char *scratch);

#endif
