// SPDX-License-Identifier: GPL-2.0
/*
 * Fires static probes with each kind of operand. Built as a program, and with LIBRARY as the
 * library that it links. "usdt serve" is a server of lib/server.h, which answers "?" with the value
 * of a semaphore.
 */
#define _SDT_HAS_SEMAPHORES 1 /* NOLINT(bugprone-reserved-identifier): sys/sdt.h asks for it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sdt.h>

#define SEMAPHORE(provider, name) volatile unsigned short provider##_##name##_semaphore \
	__attribute__((section(".probes"), visibility("hidden")))
/* The compiler must not learn the arguments from the caller. */
#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

void in_library(int number);

#ifdef LIBRARY

#ifdef PADDED
char data_before[8192] = { 1 };
__asm__(".text; .fill 8192");
#endif

SEMAPHORE(depot, guarded);

void in_library(int number)
{
	if (depot_guarded_semaphore)
		STAP_PROBE1(depot, guarded, number);
}

#else

SEMAPHORE(shop, none);
SEMAPHORE(shop, sizes);
SEMAPHORE(shop, constants);
SEMAPHORE(shop, floats);
SEMAPHORE(shop, memory);
SEMAPHORE(shop, globals);
SEMAPHORE(shop, twelve);
SEMAPHORE(shop, twice);
SEMAPHORE(shop, order__placed);

struct item {
	char tag;
	short low;
	int high;
	float ratio;
	double weight;
	long list[4];
};

struct item stock = { 'k', -300, -70000, 0.25F, -2.5, { 10, 11, 12, 13 } };
int totals[4] = { 100, 101, 102, 103 };
__thread int per_thread = 77;

static APART void sizes(signed char a, unsigned char b, short c, unsigned short d, int e,
			unsigned int f, long g, unsigned long h)
{
	STAP_PROBE8(shop, sizes, a, b, c, d, e, f, g, h);
}

static APART void floats(float a, double b)
{
	STAP_PROBE3(shop, floats, a, b, a + b);
}

static APART void memory(struct item *item, long index, int narrow)
{
	STAP_PROBE8(shop, memory, item->tag, item->low, item->high, item->ratio, item->weight,
		    item->list[index], item->list[narrow], item);
}

static APART void globals(long index)
{
	STAP_PROBE5(shop, globals, stock.high, stock.list[2], totals[index], totals, per_thread);
}

static APART void fire_guarded(int number)
{
	if (shop_order__placed_semaphore)
		STAP_PROBE2(shop, order__placed, number, "tea");
}

static int serve(void)
{
	char line[16] = "?";

	do {
		if (*line != '?') {
			fire_guarded(atoi(line));
			in_library(atoi(line));
		}
		printf("%d\n", *line == '?' ? shop_order__placed_semaphore : 3 * (atoi(line) + 1));
		fflush(stdout);
	} while (fgets(line, sizeof(line), stdin));
	return 0;
}

int main(int argc, char **argv)
{
	/* The compiler must not know this number. */
	int one = argc;

	if (argc > 1 && !strcmp(argv[1], "serve"))
		return serve();
	STAP_PROBE(shop, none);
	sizes((signed char)-one, (unsigned char)-one, (short)(-2 * one), (unsigned short)(-2 * one),
	      -3 * one, -3U * one, -4L * one, -4UL * one);
	STAP_PROBE5(shop, constants, -5, 4000000000U, (unsigned char)200, -6000000000L, 0);
	floats(1.5F * (float)one, -0.125 * one);
	memory(&stock, one, 3 * one);
	globals(one);
	STAP_PROBE12(shop, twelve, one, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 * one);
	for (int i = 0; i < 3 * one; i++)
		STAP_PROBE1(shop, twice, i);
	STAP_PROBE1(shop, twice, 9);
	fire_guarded(7);
	in_library(8);
	return 0;
}

#endif
