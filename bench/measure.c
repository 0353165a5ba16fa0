// SPDX-License-Identifier: GPL-2.0
/*
 * measure LOAD held|alongside RECORD COMMAND...: what a tracer adds to this process's calls.
 * The command finds the process in $LOAD, says that it is live, and then prints a line with
 * RECORD for each call; or with an empty RECORD, none. It is held up during the calls, or runs
 * alongside. Prints what a call gained, that with the tracer's own time, its time to start,
 * and the number of calls.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define OUTPUT "/tmp/kwitness-bench.out"
#define DEEP_FILE "/tmp/kwitness-bench/folder/file"
#define POLL_US 50000
/* A tracer that took less than this during a poll has nothing to do. */
#define RESTING_NS 500000
#define MAX_RESTS 6000

struct pace {
	size_t nr_rounds, nr_calls;
	useconds_t pause_us;
};

static const struct pace flat_out = { 3, 10000, 0 };
/* The pauses let a reader keep up on one CPU, and are not counted. */
static const struct pace in_bursts = { 200, 500, 10000 };
static const struct pace *pace;

static int zero, deep, output;
static pid_t tracer;
static clockid_t tracers_clock;

__attribute__((noipa)) long bench_step(long number);
__attribute__((noipa)) long bench_truncate(long number, double real);

long bench_step(long number)
{
	return 3 * number;
}

/* Its first instruction is a floating-point one, as that of few functions is. */
long bench_truncate(long number, double real)
{
	return (long)real;
}

static bool read_byte(long number)
{
	char byte;

	return read(zero, &byte, 1) == 1;
}

static bool read_deep_file(long number)
{
	char byte;

	return read(deep, &byte, 1) == 0;
}

static bool open_missing_file(long number)
{
	return openat(AT_FDCWD, "/dev/kwitness-bench-missing", O_RDONLY) < 0;
}

static bool call_step(long number)
{
	return bench_step(number) == 3 * number;
}

static bool call_truncate(long number)
{
	return bench_truncate(number, 2.5) == 2;
}

static const struct load {
	const char *name;
	bool (*call)(long number);
} loads[] = {
	{ "read", read_byte },
	{ "deep", read_deep_file },
	{ "open", open_missing_file },
	{ "step", call_step },
	{ "truncate", call_truncate },
	{}
};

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

static size_t total_calls(void)
{
	return pace->nr_rounds * pace->nr_calls;
}

/* With the reader held up the best round counts, since other work only ever adds. */
static double time_one_call(const struct load *load)
{
	double best = 1e18, sum = 0;

	for (size_t round = 0; round < pace->nr_rounds; round++) {
		double start = nanoseconds(CLOCK_PROCESS_CPUTIME_ID), took;

		for (long i = 0; i < (long)pace->nr_calls; i++)
			if (!load->call(i))
				fail("a call went wrong");
		took = (nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - start) / (double)pace->nr_calls;
		best = took < best ? took : best;
		sum += took;
		usleep(pace->pause_us);
	}
	return pace == &flat_out ? best : sum / (double)pace->nr_rounds;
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

static bool is_live(const char *unused)
{
	return count_in_output("tracing") || count_in_output("\"header\"");
}

static bool has_written_all(const char *record)
{
	return !*record || count_in_output(record) >= total_calls();
}

/* The output is searched only while the tracer rests, which is also when its work is done. */
static void await(bool (*is_done)(const char *record), const char *record)
{
	for (int rests = 0; rests < MAX_RESTS;) {
		double before = nanoseconds(tracers_clock);

		usleep(POLL_US);
		if (waitpid(tracer, NULL, WNOHANG))
			fail("the tracer has ended");
		if (nanoseconds(tracers_clock) - before > RESTING_NS)
			continue;
		if (is_done(record))
			return;
		rests++;
	}
	fail("the tracer did not start, or not every call was delivered");
}

static void start_tracer(char **command)
{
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
	if (tracer < 0 || clock_getcpuclockid(tracer, &tracers_clock))
		fail("cannot start the tracer");
	await(is_live, "");
}

int main(int argc, char **argv)
{
	const struct load *load = loads;
	double bare, added, to_start, to_write;

	unlink(OUTPUT);
	output = open(OUTPUT, O_RDWR | O_CREAT | O_EXCL | O_APPEND, 0600);
	zero = open("/dev/zero", O_RDONLY);
	deep = open(DEEP_FILE, O_RDONLY | O_CLOEXEC);
	while (argc > 4 && load->name && strcmp(load->name, argv[1]) != 0)
		load++;
	if (argc <= 4 || !load->name || output < 0)
		fail("usage: measure LOAD held|alongside RECORD COMMAND...");
	pace = strcmp(argv[2], "held") ? &in_bursts : &flat_out;
	bare = time_one_call(load);
	start_tracer(argv + 4);
	to_start = nanoseconds(tracers_clock);
	if (pace == &flat_out && !kill(tracer, SIGSTOP))
		waitpid(tracer, NULL, WUNTRACED);
	added = time_one_call(load) - bare;
	kill(tracer, SIGCONT);
	await(has_written_all, argv[3]);
	to_write = (nanoseconds(tracers_clock) - to_start) / (double)total_calls();
	if (*argv[3] && count_in_output(argv[3]) != total_calls())
		fail("there are more records than calls");
	kill(tracer, SIGTERM);
	waitpid(tracer, NULL, 0);
	printf("%.0f %.0f %.0f %zu\n", added, added + to_write, to_start / 1e6, total_calls());
	return 0;
}
