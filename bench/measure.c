// SPDX-License-Identifier: GPL-2.0
/*
 * measure read|call READY RECORD COMMAND...: what a tracer adds to this process's calls.
 * The command finds the process in $LOAD, prints READY once it is live, and then a line
 * with RECORD for each call; or with an empty RECORD, none. Prints three numbers.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define OUTPUT "/tmp/kwitness-bench.out"
#define NR_CALLS 10000
#define NR_ROUNDS 3
#define POLL_US 50000
#define MAX_POLLS 6000

static int zero = -1, output;
static pid_t tracer;

__attribute__((noipa)) long bench_step(long number);

long bench_step(long number)
{
	return 3 * number;
}

static __attribute__((noreturn)) void fail(const char *why)
{
	fprintf(stderr, "%s; see " OUTPUT "\n", why);
	if (tracer > 0)
		kill(tracer, SIGKILL);
	exit(1);
}

static double nanoseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The best round counts, since other work only ever adds. */
static double time_one_call(void)
{
	double best = 1e18;
	char byte;

	for (int round = 0; round < NR_ROUNDS; round++) {
		double start = nanoseconds(CLOCK_MONOTONIC), took;

		for (long i = 0; i < NR_CALLS; i++)
			if (zero < 0 ? bench_step(i) != 3 * i : read(zero, &byte, 1) != 1)
				fail("a call went wrong");
		took = (nanoseconds(CLOCK_MONOTONIC) - start) / NR_CALLS;
		best = took < best ? took : best;
	}
	return best;
}

/* It is mapped, because a read would be traced. */
static size_t count_in_output(const char *text)
{
	size_t size = (size_t)lseek(output, 0, SEEK_END), count = 0;
	char *all = mmap(NULL, size, PROT_READ, MAP_SHARED, output, 0);

	if (all == MAP_FAILED)
		return 0;
	for (char *at = all; (at = memmem(at, size - (size_t)(at - all), text, strlen(text))); at++)
		count++;
	munmap(all, size);
	return count;
}

static void await(const char *text, size_t count)
{
	for (int polls = 0; count_in_output(text) < count; polls++) {
		if (waitpid(tracer, NULL, WNOHANG))
			fail("the tracer has ended");
		if (polls == MAX_POLLS)
			fail("not every call was delivered");
		usleep(POLL_US);
	}
}

static clockid_t start_tracer(char **command)
{
	clockid_t clock;
	char own[16];

	snprintf(own, sizeof(own), "%d", getpid());
	setenv("LOAD", own, 1);
	tracer = fork();
	if (!tracer) {
		dup2(output, STDOUT_FILENO);
		dup2(output, STDERR_FILENO);
		execvp(*command, command);
		_exit(127);
	}
	if (tracer < 0 || clock_getcpuclockid(tracer, &clock))
		fail("cannot start the tracer");
	return clock;
}

int main(int argc, char **argv)
{
	const size_t total = (size_t)NR_ROUNDS * NR_CALLS;
	double bare, added, to_start, to_write;
	clockid_t tracers_clock;

	unlink(OUTPUT);
	output = open(OUTPUT, O_RDWR | O_CREAT | O_EXCL | O_APPEND, 0600);
	if (argc < 5 || output < 0)
		fail("usage: measure read|call READY RECORD COMMAND...");
	zero = strcmp(argv[1], "read") ? -1 : open("/dev/zero", O_RDONLY);
	bare = time_one_call();
	tracers_clock = start_tracer(argv + 4);
	await(argv[2], 1);
	usleep(4 * POLL_US);

	/* The reader is held up, so that its work is counted apart. */
	kill(tracer, SIGSTOP);
	waitpid(tracer, NULL, WUNTRACED);
	to_start = nanoseconds(tracers_clock);
	added = time_one_call() - bare;
	kill(tracer, SIGCONT);
	if (*argv[3])
		await(argv[3], total);
	to_write = (nanoseconds(tracers_clock) - to_start) / (double)total;
	if (*argv[3] && count_in_output(argv[3]) != total)
		fail("there are more records than calls");
	kill(tracer, SIGTERM);
	waitpid(tracer, NULL, 0);
	printf("%.0f %.0f %.0f\n", added, added + to_write, to_start / 1e6);
	return 0;
}
