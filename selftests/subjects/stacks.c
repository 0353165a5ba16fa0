// SPDX-License-Identifier: GPL-2.0
/* Comes to witness() in many ways. That prints its callers, as the C library finds them. */
#include <alloca.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define probed __attribute__((noipa))
#define NO_TAIL_CALL asm volatile("" : : : "memory")
#define MAX_FRAMES 64

static probed void witness(void)
{
	void *frames[MAX_FRAMES];
	int count = backtrace(frames, MAX_FRAMES);
	struct timespec now;

	fputs("callers:", stderr);
	for (int i = 1; i < count; i++)
		fprintf(stderr, " %p", frames[i]);
	fputs("\n", stderr);
	getppid();
	/* The vDSO passes this clock on to the kernel. */
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	NO_TAIL_CALL;
}

static inline __attribute__((always_inline)) void inlined_twice(void)
{
	witness();
	NO_TAIL_CALL;
}

static inline __attribute__((always_inline)) void inlined_once(void)
{
	inlined_twice();
	NO_TAIL_CALL;
}

static probed int compare(const void *a, const void *b)
{
	inlined_once();
	return *(const int *)a - *(const int *)b;
}

/* Its frame has no fixed size. */
static probed void sort(size_t spare)
{
	int *numbers = alloca(2 * sizeof(int) + spare);

	numbers[0] = 2;
	numbers[1] = 1;
	qsort(numbers, 2, sizeof(int), compare);
	NO_TAIL_CALL;
}

static void *in_thread(void *unused)
{
	sort(100);
	return NULL;
}

static void on_signal(int signal)
{
	sort(100);
	NO_TAIL_CALL;
}

static void on_fault(int signal)
{
	witness();
	_exit(0);
}

static probed int read_from(const int *pointer)
{
	return *pointer;
}

static probed void signal_self(int flags)
{
	static char other_stack[1 << 17];

	sigaltstack(&(stack_t) { .ss_sp = other_stack, .ss_size = sizeof(other_stack) }, NULL);
	sigaction(SIGUSR1, &(struct sigaction) { .sa_handler = on_signal, .sa_flags = flags },
		  NULL);
	raise(SIGUSR1);
	NO_TAIL_CALL;
}

static probed void descend(int depth)
{
	char room[4000];

	memset(room, depth, sizeof(room));
	asm volatile("" : : "r" (room) : "memory");
	if (depth)
		descend(depth - 1);
	else
		witness();
	NO_TAIL_CALL;
}

static probed void ask_for_parent(void)
{
	getppid();
	NO_TAIL_CALL;
}

static probed __attribute__((no_stack_protector)) void relay(void (*function)(void))
{
	function();
	NO_TAIL_CALL;
}

static void run_copied_code(void)
{
	enum { SIZE = 128 };
	char *copy = mmap(NULL, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(copy, (void *)relay, SIZE);
	__builtin___clear_cache(copy, copy + SIZE);
	((void (*)(void (*)(void)))copy)(ask_for_parent);
}

/* Each library takes the addresses of the one before it. */
static void use_libraries(char **paths)
{
	for (; *paths; paths++) {
		void *library = dlopen(*paths, RTLD_NOW);

		((void (*)(void (*)(void)))dlsym(library, "call_back"))(ask_for_parent);
		dlclose(library);
	}
}

static probed pid_t split(void)
{
	pid_t child = fork();

	NO_TAIL_CALL;
	return child;
}

static int compare_quietly(const void *a, const void *b)
{
	return strcmp(a, b);
}

static probed void keep_busy(void)
{
	struct timespec start, now;

	clock_gettime(CLOCK_MONOTONIC, &start);
	getppid();
	do {
		char words[4][32];

		clock_gettime(CLOCK_MONOTONIC, &now);
		for (int i = 0; i < 4; i++)
			snprintf(words[i], sizeof(words[i]), "%g", sin((double)now.tv_nsec + i));
		qsort(words, 4, sizeof(words[0]), compare_quietly);
	} while (now.tv_sec < start.tv_sec + 2);
	getppid();
	NO_TAIL_CALL;
}

/* A line of input says when to go on. */
static void serve(void)
{
	char line[32];

	puts("0");
	fflush(stdout);
	while (fgets(line, sizeof(line), stdin)) {
		ask_for_parent();
		printf("%ld\n", 3 * (strtol(line, NULL, 10) + 1));
		fflush(stdout);
	}
}

#define IS(name) (!strcmp(argv[1], name))

int main(int argc, char **argv)
{
	pthread_t thread;

	if (IS("sort"))
		sort(5000);
	else if (IS("thread"))
		return pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL);
	else if (IS("signal") || IS("altstack"))
		signal_self(IS("altstack") ? SA_ONSTACK : 0);
	else if (IS("fault"))
		return sigaction(SIGSEGV, &(struct sigaction) { .sa_handler = on_fault }, NULL) ||
		       read_from(NULL);
	else if (IS("deep"))
		descend(40);
	else if (IS("copied"))
		run_copied_code();
	else if (IS("libraries"))
		use_libraries(argv + 2);
	else if (IS("fork") && split())
		wait(NULL);
	else if (IS("busy"))
		keep_busy();
	else if (IS("serve"))
		serve();
	for (int i = 0; IS("often") && i < 10000; i++)
		ask_for_parent();
	if (IS("exec") || IS("fork"))
		ask_for_parent();
	if (IS("exec"))
		execv(argv[2], argv + 2);
	return 0;
}
