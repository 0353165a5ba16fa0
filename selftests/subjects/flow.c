// SPDX-License-Identifier: GPL-2.0
/* flow SCENARIO [NUMBER]: the ways in which a C program enters and leaves its functions. */
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))
#define STACK_SIZE (256 << 10)

static jmp_buf escape;
static volatile long zero;
long total = 41;

/* As files are embedded. Some linkers put this into the segment of the code. */
asm(".pushsection .rodata; .balign 16; .globl untyped_constants; untyped_constants: .quad 1, 2;"
	".size untyped_constants, 16; .popsection");

TRACED long triple(long n)
{
	return 3 * n;
}

TRACED void nothing(long n)
{
}

TRACED long recurse(long depth)
{
	return depth ? recurse(depth - 1) + depth + zero : 0;
}

/* On POWER the first return is a conditional one. */
TRACED long early_out(long n)
{
	if (n < 0)
		return n;
	return triple(n) + zero;
}

TRACED long choose(long n)
{
	switch (n) {
	case 0: return triple(n) + 1;
	case 1: return zero + 11;
	case 2: return zero * 7 + 22;
	case 3: return triple(n) - 1;
	case 4: return (zero ^ 44) + zero;
	case 5: return zero - 55;
	default: return -1;
	}
}

struct step {
	unsigned int kind;
	const struct step *left, *right;
};

/* Some compilers make the first two cases jump to the entry. */
TRACED long walk(const struct step *step)
{
	for (;;) {
		switch (step->kind) {
		case 0:
			step = step->left;
			break;
		case 1:
			step = step->right;
			break;
		case 2: return zero + 2;
		case 3: return zero * 3;
		case 4: return zero - 4;
		case 5: return zero ^ 5;
		default: return -1;
		}
	}
}

/* Its first instruction is the head of the loop. */
TRACED const char *skip_blanks(const char *text)
{
	while (*(const volatile char *)text == ' ')
		text++;
	return text;
}

TRACED long tail(long n)
{
	return triple(n + 1);
}

TRACED long tail_indirect(long (*function)(long), long n)
{
	return function(n);
}

TRACED long tail_to_library(const char *text)
{
	return strtol(text, NULL, 10);
}

long is_odd(long n);

TRACED long is_even(long n)
{
	return n ? is_odd(n - 1) : 1;
}

TRACED long is_odd(long n)
{
	return n ? is_even(n - 1) : 0;
}

/* The instruction after its first call writes a register that calls preserve. */
TRACED long keep_result(long n)
{
	long first = tail(n), second = tail(n + 1);

	return 1000 * first + second + zero;
}

static void shapes(long unused)
{
	static const struct step steps[] = { { 0, &steps[1] }, { 1, NULL, &steps[2] }, { 5 } };

	total += walk(steps);
	nothing(1);
	zero = early_out(-5) + early_out(5) - 10;
	for (long n = 0; n < 7; n++)
		total += choose(n);
	total += *skip_blanks("    x");
	total += keep_result(4);
	total += tail_indirect(triple, 6);
	total += tail_to_library("77");
	total += is_even(5);
}

#ifdef __x86_64__
#define WITH_AVX __attribute__((target("avx")))
#else
#define WITH_AVX
#endif

/* These start with instructions that the kernel cannot probe. */
TRACED WITH_AVX long bits_of(double x)
{
	long bits;

	memcpy(&bits, &x, sizeof(bits));
	return bits;
}

TRACED WITH_AVX long is_above(double x, double y)
{
	return x > y ? zero + 1 : triple(0);
}

static void vectors(long unused)
{
	total += bits_of(2.0) + is_above(2.5, 1.5);
}

static void *work(void *first)
{
	for (long n = 0; n < 50; n++)
		__atomic_add_fetch(&total, tail((long)first + n) + recurse(2), __ATOMIC_RELAXED);
	return NULL;
}

TRACED long end_thread(long n)
{
	if (n)
		pthread_exit(NULL);
	return n;
}

static void *leave_thread(void *unused)
{
	return (void *)end_thread(1);
}

static void threads(long count)
{
	pthread_t all[count + 1];

	for (long i = 0; i <= count; i++)
		pthread_create(&all[i], NULL, i < count ? work : leave_thread, (void *)(1000 * i));
	for (long i = 0; i <= count; i++)
		pthread_join(all[i], NULL);
}

TRACED long interrupted(long n)
{
	raise(SIGUSR1);
	return n + 1;
}

static void on_signal(int number)
{
	static int depth;

	if (!depth++)
		total += interrupted(200);
}

/* The handler's stack lies above the frames that it interrupts. */
static void signals(long unused)
{
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_ONSTACK | SA_NODEFER };
	char room[STACK_SIZE];

	sigaltstack(&(stack_t) { .ss_sp = room, .ss_size = sizeof(room) }, NULL);
	sigaction(SIGUSR1, &action, NULL);
	total += interrupted(100);
}

TRACED long forking(long n)
{
	return fork() ? n + 1 : n + 2;
}

TRACED long replaced(long n)
{
	execl("/proc/self/exe", "flow", "recurse", "0", NULL);
	return n + zero;
}

static void processes(long unused)
{
	if (forking(10) == 12)
		exit((int)replaced(20));
	wait(NULL);
}

TRACED long jumper(long n)
{
	if (n & 1)
		longjmp(escape, 1);
	return n;
}

TRACED long tail_jumper(long n)
{
	return jumper(n);
}

TRACED long sink(long depth)
{
	return (depth ? sink(depth - 1) : jumper(1)) + zero;
}

/* Both ways lead to the instruction after the call. */
static void jumps(long depth)
{
	if (!setjmp(escape))
		sink(depth);
	for (volatile long n = 0; n < 4; n++)
		if (!setjmp(escape))
			tail_jumper(n);
	total += recurse(1);
}

static ucontext_t contexts[3];

TRACED long yield_to(long own, long other)
{
	swapcontext(&contexts[own], &contexts[other]);
	return 10 * own + other;
}

static void coroutine(int own)
{
	total += yield_to(own, 3 - own);
}

static void coroutines(long unused)
{
	for (int i = 1; i <= 2; i++) {
		getcontext(&contexts[i]);
		contexts[i].uc_stack = (stack_t) { .ss_sp = malloc(STACK_SIZE),
						  .ss_size = STACK_SIZE };
		contexts[i].uc_link = &contexts[i == 1 ? 2 : 0];
		makecontext(&contexts[i], (void (*)(void))coroutine, 1, i);
	}
	total += yield_to(0, 1);
}

static char shared_stack[STACK_SIZE];

TRACED long pause_with(long n)
{
	swapcontext(&contexts[n], &contexts[0]);
	return 10 * n;
}

/* It keeps its number in a register that calls preserve. */
static void lodger(int own)
{
	total += pause_with(own) * own;
}

/* Its registers are the same in all of them. */
static void twin(int own)
{
	volatile int kept = own;

	total += pause_with(kept);
}

/* As greenlets do: both run at the same addresses, and are copied away while they pause. */
static void lodgers(long are_twins)
{
	static char saved[3][STACK_SIZE];
	static ucontext_t blank;

	getcontext(&blank);
	for (volatile int i = 1; i <= 2; i++) {
		contexts[i] = blank;
		contexts[i].uc_stack = (stack_t) { .ss_sp = shared_stack, .ss_size = STACK_SIZE };
		contexts[i].uc_link = &contexts[0];
		makecontext(&contexts[i], (void (*)(void))(are_twins ? twin : lodger), 1, i);
		swapcontext(&contexts[0], &contexts[i]);
		memcpy(saved[i], shared_stack, STACK_SIZE);
	}
	for (volatile int i = 1; i <= 2; i++) {
		memcpy(shared_stack, saved[i], STACK_SIZE);
		swapcontext(&contexts[0], &contexts[i]);
	}
}

TRACED long count_frames(long n)
{
	void *frames[32];

	return backtrace(frames, 32) + zero;
}

TRACED long tail_frames(long n)
{
	return count_frames(n);
}

static void backtraces(long unused)
{
	total += tail_frames(0);
}

/* For a tracer that comes later: calls once for each line that it is given. */
static void serve(long unused)
{
	char line[32];

	puts("ready");
	while (!fflush(stdout) && fgets(line, sizeof(line), stdin))
		printf("%ld\n", tail(tail_to_library(line)));
}

static void descend(long depth)
{
	total += recurse(depth);
}

#ifdef __x86_64__
/* The first instruction is a call, and so is the one that it returns to. */
asm(".pushsection .text; .type calls_twice, @function; .type jumps_away, @function;"
	"calls_twice: call jumps_away; call jumps_away; ret; .size calls_twice, . - calls_twice;"
	"jumps_away: lea triple(%rip), %rax; jmp *%rax; .size jumps_away, . - jumps_away;"
	".popsection");
long calls_twice(long n);

static void calls(long n)
{
	total += calls_twice(n);
}
#endif

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(long number);
	} scenarios[] = {
		{ "shapes", shapes }, { "recurse", descend }, { "threads", threads },
		{ "signals", signals }, { "processes", processes }, { "jumps", jumps },
		{ "coroutines", coroutines }, { "backtraces", backtraces }, { "serve", serve },
		{ "lodgers", lodgers }, { "vectors", vectors },
#ifdef __x86_64__
		{ "calls", calls },
#endif
	};

	for (size_t i = 0; argc > 1 && i < sizeof(scenarios) / sizeof(*scenarios); i++) {
		if (strcmp(argv[1], scenarios[i].name) != 0)
			continue;
		scenarios[i].run(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
		printf("total %ld\n", total);
		return 0;
	}
	return 2;
}
