/* SPDX-License-Identifier: GPL-2.0 */
/* Functions with known values, for a module or a program on any machine. No header is needed. */
#ifndef KW_DEFINE_CALLS_H
#define KW_DEFINE_CALLS_H

/* Keeps a function whole, and called as its prototype says. */
#ifdef __clang__
#define probed __attribute__((__noinline__, __used__))
#else
#define probed __attribute__((__noipa__))
#endif

/* Makes the compiler produce a value. */
#define use(value) __asm__ volatile("" : : "r" (value) : "memory")

void kwd_run(void);
void kwd_run_twin(void);

#endif
