// SPDX-License-Identifier: GPL-2.0
/*
 * The program that the tests trace: workload ACTION [NUMBER | TEXT]
 * An action that is not listed here is a scenario of the fixture's.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/base.h"
#include "lib/machine.h"

static const char *argument = "0";
static long number;

static void count_once(uintptr_t sequence)
{
	if (run_scenario("count", 1, sequence))
		give_up("kwf_count() gave a wrong result");
}

static void *count_in_thread(void *sequence)
{
	count_once((uintptr_t)sequence);
	return NULL;
}

/* Counts 1 itself, 2 in a thread, 3 in a child, and 0 in a grandchild that execs. */
static int family(void)
{
	pthread_t thread;

	count_once(1);
	pthread_create(&thread, NULL, count_in_thread, (void *)2);
	pthread_join(thread, NULL);
	if (!fork()) {
		count_once(3);
		if (!fork())
			execl(test_file("workload"), "workload", "count", "1", NULL);
	}
	wait(NULL);
	return 0;
}

static void *sleep_in_thread(void *token)
{
	if (run_scenario("sleep", (uintptr_t)token, 0) != 3 * (long)token)
		give_up("kwf_sleep() gave a wrong result");
	return NULL;
}

/* NUMBER threads are in kwf_sleep() at once, with the tokens 1 to NUMBER. */
static int crowd(void)
{
	struct rlimit files = { number + 64, number + 64 };
	pthread_t threads[number];
	pthread_attr_t small;

	setrlimit(RLIMIT_NOFILE, &files);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	for (long i = 0; i < number; i++)
		if (pthread_create(&threads[i], &small, sleep_in_thread, (void *)(i + 1)))
			give_up("cannot start thread %ld", i);
	await_sleepers(number);
	run_scenario("wake", 0, 0);
	for (long i = 0; i < number; i++)
		pthread_join(threads[i], NULL);
	return 0;
}

/* Counts from 0 up to NUMBER, and changes CPU after every call. */
static int hop(void)
{
	for (long i = 0; i < number; i++) {
		move_to_cpu((int)(i % 2));
		count_once(i);
	}
	return 0;
}

/* Passes a string that is in memory, one that is not yet, one at a page's end, and a bad one. */
static int user_strings(void)
{
	size_t page = getpagesize();
	char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			   0);
	char present[] = "present";
	void *untouched;

	write_text("untouched", "from a file");
	untouched = mmap(NULL, page, PROT_READ, MAP_PRIVATE, open("untouched", O_RDONLY), 0);
	munmap(pages + page, page);
	memcpy(pages + page - 5, "edge", 5);
	run_scenario("user", 0, (uintptr_t)present);
	run_scenario("user", 0, (uintptr_t)untouched);
	run_scenario("user", 0, (uintptr_t)(pages + page - 5));
	run_scenario("user", 0, (uintptr_t)(pages + page));
	return 0;
}

/* Reads the file TEXT twice, 7 bytes at a time. */
static int read_twice(void)
{
	int file = open(argument, O_RDONLY);
	char buffer[7];

	for (int i = 0; i < 2; i++)
		if (read(file, buffer, sizeof(buffer)) < 0)
			return 1;
	return 0;
}

/* Copies the file "numbers" to its output, NUMBER times. */
static int copy_out(void)
{
	int file = open("numbers", O_RDONLY);

	for (long i = 0; i < number; i++)
		if (copy_file_range(file, &(off_t) { 0 }, STDOUT_FILENO, NULL, 1 << 20, 0) <= 0)
			give_up("cannot copy: %m");
	return 0;
}

static int rename_self(void)
{
	prctl(PR_SET_NAME, argument);
	count_once(0);
	return 0;
}

static int print_and_exit(void)
{
	puts("printed by the command");
	return (int)number;
}

static int raise_signal(void)
{
	return raise((int)number);
}

static int hang(void)
{
	fputs("hanging\n", stderr);
	return pause();
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(void);
	} actions[] = {
		{ "family", family }, { "crowd", crowd }, { "hop", hop },
		{ "user_strings", user_strings }, { "read", read_twice }, { "rename", rename_self },
		{ "exit", print_and_exit }, { "raise", raise_signal }, { "hang", hang },
		{ "copy", copy_out },
	};

	if (argc < 2)
		give_up("usage: workload ACTION [NUMBER | TEXT]");
	if (argc > 2)
		argument = argv[2];
	number = strtol(argument, NULL, 0);
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		if (!strcmp(argv[1], actions[i].name))
			return actions[i].run();
	return run_scenario(argv[1], number, 0) < 0;
}
