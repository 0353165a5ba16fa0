/* SPDX-License-Identifier: GPL-2.0 */
/* What the ABIs, the kernel and the instructions tell where unwind tables do not. */
#ifndef KW_ABI_H
#define KW_ABI_H

#include "stack/rules.h"
#include "user/binary.h"

struct stack_abi {
	unsigned int stack_pointer, result;
	unsigned int link;	/* or NR_UNWOUND */
	/* What a call pushes. */
	u64 call_size;
};

const struct stack_abi *stack_abi_of(const struct binary *binary);

/* All of these take an address as linked. */
bool follows_call(const struct binary *binary, u64 address);
/* The length of the system call instruction that ends there, or 0. */
u64 syscall_before(const struct binary *binary, u64 address);
/* Whether the instruction there leaves the stack pointer and the way back as they are. */
bool surely_keeps_frame(const struct binary *binary, u64 address);
/* Makes rules from before that system call hold after it. False if they cannot. */
bool rules_pass_syscall(const struct binary *binary, u64 address, struct rules *rules);

/* These return NULL where they do not apply. */
struct rules *rules_of_signal_return(const struct binary *binary, u64 address, bool is_exact);
struct rules *rules_without_tables(struct binary *binary, u64 address, bool is_exact, bool is_vdso);

#endif
