/* SPDX-License-Identifier: GPL-2.0 */
/* What the registers hold for each seed. Shared by the subject, its assembly and the test. */
#ifndef KW_PATTERNS_H
#define KW_PATTERNS_H

/* The job lies here, so a probe can read the seed of the moment without symbols. */
#define JOB_ADDRESS	0x20000000

#define STATE_CONTROL	1024
#define STATE_X87	1056
#define STATE_SIZE	1104

#define JOB_LOADED	0
#define JOB_SEED	8
#define JOB_SYSCALL	16
#define JOB_ARGUMENTS	24
#define JOB_WAIT	48
#define JOB_VARIANT	56
#define JOB_SAVED	64
#define JOB_BEFORE	(JOB_SAVED + STATE_SIZE)
#define JOB_AFTER	(JOB_BEFORE + STATE_SIZE)
#define JOB_SEEN_BEFORE	(JOB_AFTER + STATE_SIZE)
#define JOB_SEEN_AFTER	(JOB_SEEN_BEFORE + STATE_SIZE)

/* On arm64, what the task does first. The kernel then saves its state in another form. */
#define VARIANT_SVE		1
#define VARIANT_STREAMING	2

#ifndef __ASSEMBLER__

#include <stdint.h>
#include <string.h>

#define NO_SYSCALL (-1)
#define ROUNDS 6
/* patterns_turn() returns with the pattern of its seed plus this. */
#define SEED_STEP 1000

#if defined(__x86_64__)
enum { NR_VECTORS = 16, VECTOR_WORDS = 4, NR_X87 = 3, SCALAR_WORD = 0 };
#elif defined(__aarch64__)
enum { NR_VECTORS = 32, VECTOR_WORDS = 2, NR_X87 = 0, SCALAR_WORD = 0 };
#else
enum { NR_VECTORS = 64, VECTOR_WORDS = 2, NR_X87 = 0, SCALAR_WORD = 1 };
#endif

struct state {
	uint64_t vectors[128 / VECTOR_WORDS][VECTOR_WORDS];
	/* mxcsr, fcw and fsw; fpsr and fpcr; or fpscr, a gap, and vscr. */
	uint64_t control[4];
	uint64_t x87[3][2];
};

struct job {
	/* The seed while the registers hold all of its pattern, and else 0. */
	uint64_t loaded;
	uint64_t seed;
	/* What to do meanwhile: this, or else to spin until *wait, or else patterns_turn(). */
	int64_t syscall;
	uint64_t arguments[3];
	const uint64_t *wait;
	uint64_t variant;
	struct state saved, before, after, seen_before, seen_after;
};

_Static_assert(sizeof(struct job) == JOB_SEEN_AFTER + STATE_SIZE, "the assembly's offsets");

void patterns_run(struct job *job);

static inline uint64_t next_bits(uint64_t *bits)
{
	*bits = *bits * 6364136223846793005ULL + 1442695040888963407ULL;
	return *bits ^ *bits >> 32;
}

/* Rounding modes and flags, but nothing that makes an exception trap. */
static inline void fill_control(uint64_t *control, uint64_t bits)
{
#if defined(__x86_64__)
	control[0] = 0x1f80 | (bits & 0x603f);
	control[1] = 0x37f | (bits & 0xc00);
	control[2] = (8 - NR_X87) << 11;
#elif defined(__aarch64__)
	control[0] = bits & 0x0800009f;
	control[1] = bits & 0x03c00000;
#else
	control[0] = bits & 0x1f003;
	control[2] = bits >> 20 & 0x10001;
#endif
}

/* Register 1 has the double seed + 0.5, and register 2 the float seed + 0.25. */
static inline struct state pattern_of(uint64_t seed)
{
	double wide = (double)seed + 0.5;
#ifdef __powerpc64__
	double narrow = (double)seed + 0.25;
#else
	float narrow = (float)seed + 0.25F;
#endif
	struct state state = {};
	uint64_t bits = seed;

	for (int n = 0; n < NR_VECTORS; n++)
		for (int word = 0; word < VECTOR_WORDS; word++)
			state.vectors[n][word] = next_bits(&bits);
	memcpy(&state.vectors[1][SCALAR_WORD], &wide, sizeof(wide));
	memcpy(&state.vectors[2][SCALAR_WORD], &narrow, sizeof(narrow));
	for (int n = 0; n < NR_X87; n++) {
		state.x87[n][0] = next_bits(&bits) | 1ULL << 63;
		state.x87[n][1] = 0x3000 | (next_bits(&bits) & 0x8fff);
	}
	fill_control(state.control, next_bits(&bits));
	return state;
}

#endif /* __ASSEMBLER__ */
#endif
