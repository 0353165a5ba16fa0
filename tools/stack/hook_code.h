/* SPDX-License-Identifier: GPL-2.0 */
/* Knows the code that tracers put between a function and their handlers. */
#ifndef KW_HOOK_CODE_H
#define KW_HOOK_CODE_H

#include "kernel/symbols.h"

enum hook_code {
	NO_HOOK,
	HOOK,
	/* A kprobe's copy of an instruction. It hides which function it is from. */
	HOOK_DETOUR,
	/* POWER replays soft-masked interrupts from an ordinary call. */
	INTERRUPT_REPLAY,
};

enum hook_code hook_code_of(const struct symbol *symbol);

/* Classifies an address that had no symbol, which may be in code made at run time. */
enum hook_code hook_code_at(u64 address);

#endif
