/* SPDX-License-Identifier: GPL-2.0 */
/* Runs single instructions of this program, from registers and memory that the test has chosen. */
#ifndef KW_SAMPLES_H
#define KW_SAMPLES_H

#include <stdint.h>

/* The registers by their numbers in machine code. */
struct cpu {
	uint64_t registers[32], flags;
};

struct sample {
	const void *code;
	const char *text;
};

/* run_sample() starts from @cpu, and leaves the outcome there. */
extern struct cpu cpu;
void run_sample(const void *code);

/* Each list ends with a NULL. The first has what the module performs. */
extern const struct sample performed[], stepped[];
/* These three are among the first: a load through POINTER, a use of the stack, and a move of it. */
extern const char load_sample[], stack_sample[], frame_sample[];
/* Where every sample goes on. A return needs this on top of the stack. */
extern const char sample_end[];
/* Code that never runs. */
extern const char unused_entry[];

/* Samples take addresses only from the stack pointer and two registers, and an index from one. */
#if defined(__x86_64__)
enum { STACK = 4, POINTER = 7, OTHER_POINTER = 13, INDEX = 12, NR_REGISTERS = 16 };
#define ARITHMETIC_FLAGS 0x8d5
#else
enum { STACK = 31, POINTER = 0, OTHER_POINTER = 28, INDEX = 12, NR_REGISTERS = 32 };
#define ARITHMETIC_FLAGS 0xf0000000
#endif

#endif
