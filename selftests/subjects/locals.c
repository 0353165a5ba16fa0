// SPDX-License-Identifier: GPL-2.0
/* Each time it passes a marked line, it prints the function, the line and the values there. */
#include <stdio.h>

#define OPAQUE __attribute__((noinline, weak))
#define INLINED static inline __attribute__((always_inline))

#define IN(function, values, ...) printf(#function " %d {" values "}\n", __LINE__, __VA_ARGS__)

struct pair {
	long first, second;
};

struct large {
	long words[5];
};

/* What the call that is under way was given. */
volatile long given;
volatile long sink;

OPAQUE void touch(void *pointer)
{
	sink++;
}

OPAQUE long scalars(int count, double scale, const char *word, struct pair pair)
{
	static int calls = 40;
	float half = (float)scale / 2;
	long total = pair.second;

	for (int i = 0; i < count; i++) {
		IN(scalars, "'total':%ld,'count':%d,'word':'%s'", total, count, word);
		total += sink + i;
	}
	calls++;
	touch(&calls);
	IN(scalars, "'scale':%.2f,'half':%.3f,'calls':%d", scale, half, calls);
	return total + (long)half;
}

OPAQUE long in_pieces(struct pair pair)
{
	IN(in_pieces, "'pair':{'first':%ld,'second':%ld}", pair.first, pair.second);
	return pair.first - pair.second;
}

OPAQUE long in_memory(struct large large, int length)
{
	struct pair box = { large.words[1], length };
	const double ratio = 2.5;
	const long negative = -7;

	touch(&box);
	IN(in_memory, "'box':{'first':%ld,'second':%ld}", box.first, box.second);
	IN(in_memory, "'ratio':%.1f,'negative':%ld", ratio, negative);
	return box.first;
}

OPAQUE long varying(int length)
{
	char text[length];

	text[0] = 0;
	touch(text);
	IN(varying, "'length':%d,'text':%s", length, "{'$error':'unavailable'}");
	return text[0];
}

/* Optimized, these have no register: DWARF computes them. */
OPAQUE long computed(long base)
{
	long tripled = base * 3 + 1;
	long masked = base & 6;

	IN(computed, "'tripled':%ld,'masked':%ld", given * 3 + 1, given & 6);
	touch(NULL);
	(void)(tripled + masked);
	return base;
}

INLINED long helper(long value)
{
	long doubled = value * 2;

	IN(inlining, "'value':%ld,'doubled':%ld", value, doubled);
	return doubled + value;
}

INLINED long quiet(long value)
{
	sink = value;
	return sink;
}

/* The line that calls quiet() begins with its code, but has the caller's "value". */
OPAQUE long inlining(long value)
{
	long sum = helper(value + 100);

	sum += helper(value + 200);
	sum += quiet(value + 300) + IN(inlining, "'value':%ld", value);
	return sum + value;
}

OPAQUE long shadows(long name)
{
	IN(shadows, "'name':%ld", name);
	if (sink) {
		long name = sink + 1000;

		IN(shadows, "'name':%ld", name);
		sink = name;
	}
	return name;
}

/* The tests probe each instruction of these two. */
OPAQUE int is_prime(long number)
{
	for (long divisor = 2; divisor < number; divisor++)
		if (number % divisor == 0)
			return 0;
	return 1;
}

OPAQUE long framed(long number)
{
	long kept[3] = { number, number, number };

	touch(kept);
	return kept[2] + sink;
}

/* Only main() calls these, and clang changes all but the first. */
static __attribute__((noinline)) long unchanged(long left, int right)
{
	sink = left;
	return sink + right;
}

static __attribute__((noinline)) long dead_parameter(long unused, long used)
{
	sink = used;
	return sink + 1;
}

static __attribute__((noinline)) long dead_result(long used)
{
	sink = used;
	return used * 3;
}

static __attribute__((noinline)) long promoted(const struct pair *pair, long used)
{
	sink = pair->second;
	return sink + used;
}

__attribute__((noinline)) long never_passed(long unused, long used)
{
	sink = used;
	return sink + 2;
}

static void call_private(void)
{
	struct pair pair = { sink, given + 1 };

	sink = unchanged(given, (int)given + 1);
	sink = dead_parameter(given + 1, given);
	dead_result(given);
	sink = promoted(&pair, given);
	sink = never_passed(given + 1, given);
}

int main(void)
{
	for (given = 3; given < 6; given++) {
		struct large large = { { 1, given * 11, 3, 4, 5 } };

		scalars((int)given - 2, (double)given + 0.25, given & 1 ? "odd" : "even",
			(struct pair) { given * 5, -given });
		in_pieces((struct pair) { given * 7, -given });
		in_memory(large, (int)given);
		varying((int)given);
		computed(given);
		inlining(given);
		shadows(given);
		is_prime(given);
		framed(given);
	}
	call_private();
	return 0;
}
