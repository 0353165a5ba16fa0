// SPDX-License-Identifier: GPL-2.0
/* A library with two versions of one function, and an IFUNC. */
#define TRACED __attribute__((noipa))

TRACED __attribute__((symver("rate@PLUGIN_1"))) long old_rate(long n)
{
	return n + 1;
}

TRACED __attribute__((symver("rate@@PLUGIN_2"))) long new_rate(long n)
{
	return n + 2;
}

static TRACED long plain_mix(long n)
{
	return n + 10;
}

static TRACED long fancy_mix(long n)
{
	return n + 20;
}

static volatile int wants_plain;

static long (*choose_mix(void))(long)
{
	return wants_plain ? plain_mix : fancy_mix;
}

long mix(long n) __attribute__((ifunc("choose_mix")));
