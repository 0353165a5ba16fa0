// SPDX-License-Identifier: GPL-2.0
/*
 * Holds a new pattern in the registers during each call, system call or spin,
 * and fails unless every bit of it is still there afterwards.
 *
 *   fp-patterns calls            calls patterns_turn()
 *   fp-patterns switches NEXT    takes turns with a child on one CPU, then runs NEXT
 */
#include <err.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "patterns.h"

static uint64_t last_seed;
static bool has_failed;

static void *map(void *address, size_t size, int flags)
{
	void *memory = mmap(address, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

/* A system call ends streaming mode, and that clears the registers. */
static uint64_t variant_of(const struct job *job)
{
#ifdef __aarch64__
	const unsigned long has_sme = 1UL << 23;

	if (job->seed % 3 == 1 && (getauxval(AT_HWCAP) & HWCAP_SVE))
		return VARIANT_SVE;
	if (job->seed % 3 == 2 && (getauxval(AT_HWCAP2) & has_sme) && job->syscall == NO_SYSCALL)
		return VARIANT_STREAMING;
#endif
	return 0;
}

/* The other task would wait for ever if this one stopped here. */
static void note_change(uint64_t seed)
{
	warnx("the registers changed under seed %d", (int)seed);
	has_failed = true;
}

static void run(struct job wanted)
{
	struct job *job = (struct job *)JOB_ADDRESS;
	bool is_call = wanted.syscall == NO_SYSCALL && !wanted.wait;

	*job = wanted;
	job->seed = ++last_seed;
	job->variant = variant_of(job);
	job->before = pattern_of(job->seed);
	job->after = pattern_of(job->seed + (is_call ? SEED_STEP : 0));
	/* The pattern does not outlive this call, so no probe may count on it. */
	if (job->syscall == SYS_execve)
		job->seed = 0;
	patterns_run(job);
	if ((is_call && memcmp(&job->before, &job->seen_before, sizeof(job->before)) != 0) ||
	    memcmp(&job->after, &job->seen_after, sizeof(job->after)) != 0)
		note_change(job->seed);
}

static void move_byte(int number, int fd)
{
	char byte = 0;

	run((struct job) { .syscall = number, .arguments = { fd, (uintptr_t)&byte, 1 } });
}

static void stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "sched_setaffinity");
}

/* A read sleeps until the other has run, and a spin ends only if the other preempts it. */
static void take_turns(int me, int from, int to, uint64_t *turns)
{
	for (int round = 0; round < ROUNDS; round++) {
		move_byte(me ? SYS_read : SYS_write, me ? from : to);
		move_byte(me ? SYS_write : SYS_read, me ? to : from);
	}
	for (int turn = me; turn < 2 * ROUNDS; turn += 2) {
		run((struct job) { .syscall = NO_SYSCALL, .wait = &turns[turn] });
		turns[turn + 1] = 1;
	}
}

static void switch_with_child(void)
{
	uint64_t *turns = map(NULL, (2 * ROUNDS + 1) * sizeof(*turns), MAP_SHARED);
	int down[2], up[2], status;
	pid_t child;

	stay_on_this_cpu();
	turns[0] = 1;
	child = pipe(down) || pipe(up) ? -1 : fork();
	if (child < 0)
		err(1, "cannot start a child");
	if (!child) {
		last_seed = SEED_STEP / 2;
		take_turns(1, down[0], up[1], turns);
		_exit(has_failed);
	}
	take_turns(0, up[0], down[1], turns);
	if (waitpid(child, &status, 0) < 0 || status || has_failed)
		errx(1, "one of the two tasks failed");
}

int main(int argc, char **argv)
{
	map((void *)JOB_ADDRESS, sizeof(struct job), MAP_PRIVATE | MAP_FIXED_NOREPLACE);
	if (argc == 2 && !strcmp(argv[1], "calls")) {
		for (int round = 0; round < ROUNDS; round++)
			run((struct job) { .syscall = NO_SYSCALL });
		return has_failed;
	}
	if (argc != 3 || strcmp(argv[1], "switches") != 0)
		errx(2, "expected 'calls' or 'switches NEXT'");
	switch_with_child();
	run((struct job) {
		.syscall = SYS_execve,
		.arguments = { (uintptr_t)argv[2], (uintptr_t)&argv[2], (uintptr_t)environ },
	});
	errx(1, "cannot run %s", argv[2]);
}
