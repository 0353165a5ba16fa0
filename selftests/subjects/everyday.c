// SPDX-License-Identifier: GPL-2.0
/* A program as people have them: it uses the maths library, and opens a plug-in later. */
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define TRACED __attribute__((noipa))

static long calls = 7;

TRACED double scale(double x, long n)
{
	return x * (double)n;
}

/* Nothing reads this text, so its page is not in memory. */
static const char far_text[3 << 16] = { [2 << 16] = 'f', 'a', 'r' };

TRACED long label(const char *text, double (*how)(double, long))
{
	return -++calls;
}

/* One call is inlined, and one goes through a pointer. */
static inline __attribute__((always_inline)) long half(long n)
{
	return n / 2;
}

int main(int argc, char **argv)
{
	long (*volatile halve)(long) = half;
	size_t (*volatile measure)(const char *) = strlen;
	char *(*volatile search)(const char *, int) = strchr;
	void *plugin = dlopen("libplugin.so.1", RTLD_NOW);
	long (*old_rate)(long n) = dlvsym(plugin, "rate", "PLUGIN_1");
	long (*rate)(long n) = dlsym(plugin, "rate");
	long (*mix)(long n) = dlsym(plugin, "mix");

	printf("%g %g\n", scale(1.5, 3), pow(argc + 1, 10));
	printf("%ld\n", label(far_text + (2 << 16), scale));
	printf("%ld %ld\n", half(argc), halve(18));
	printf("%ld %ld %ld\n", old_rate(100), rate(200), mix(300));
	printf("%zu %s\n", measure("a measured text"), search("a searched text", 'h'));
	return 0;
}
