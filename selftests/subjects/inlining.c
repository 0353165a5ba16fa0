// SPDX-License-Identifier: GPL-2.0
/* Helpers that are inlined in awkward ways. It prints each call: the helper, and its value. */
#include <stdio.h>

#ifdef __clang__
#define HOST __attribute__((noinline, weak))
#else
#define HOST __attribute__((noipa))
#endif
#define INLINED static inline __attribute__((always_inline))

static struct {
	const char *name;
	long value;
} volatile calls[1024];
static volatile int nr_calls;
volatile long sink;

#define NOTE(helper, number) do { \
	int index = nr_calls++; \
	calls[index].name = #helper; \
	calls[index].value = number; \
} while (0)

HOST long opaque(long value)
{
	return value;
}

INLINED long plain(long value, const char *word)
{
	NOTE(plain, value);
	return opaque(value) + opaque((long)word);
}

HOST long first_host(long value, const char *word)
{
	return plain(value, word) + 1;
}

HOST long second_host(long value, const char *word)
{
	long sum = 0;

	for (long i = 0; i < value; i++)
		sum += plain(opaque(i + 100), word);
	return sum;
}

INLINED void unrolled(long value)
{
	NOTE(unrolled, value);
	sink = opaque(value);
}

HOST void unrolling(const long *values)
{
#pragma GCC unroll 3
	for (int i = 0; i < 3; i++) {
		unrolled(values[i]);
		unrolled(values[i] + 50);
	}
}

INLINED void threaded(long value)
{
	sink = value;
}

/* The second test is known after the first, so the call between them is duplicated. */
HOST void threading(long value, int is_odd)
{
	if (is_odd)
		opaque(1);
	threaded(value);
	if (is_odd)
		opaque(2);
	NOTE(threaded, value);
}

INLINED void looping(long value)
{
	do {
		sink = value;
	} while (--value > 0);
}

HOST void loop_at_entry(long value)
{
	looping(value);
}

HOST void loop_further_in(long value)
{
	sink = 0;
	looping(value);
}

INLINED long hoisted(long value)
{
	return value * 3 + 1;
}

/* It becomes a conditional move, so the helper's instruction always runs. */
HOST long hoisting(long value, int is_wanted)
{
	long result = 7;

	if (is_wanted)
		result = hoisted(value);
	return result;
}

INLINED long scaled(long value)
{
	return value * 1001;
}

/* On some machines both begin at one address, and their instructions come later. */
HOST long side_by_side(long one, long other)
{
	return opaque(scaled(one) ^ scaled(other));
}

INLINED void locking(long value)
{
#ifdef __x86_64__
	__atomic_add_fetch(&sink, value, __ATOMIC_RELAXED);
#else
	sink = value;
#endif
}

/* On x86 it begins with a lock prefix, which uprobes refuse. */
HOST void refused_instruction(long value)
{
	locking(value);
}

INLINED void repeating(long value, void *to)
{
#ifdef __x86_64__
	asm volatile("rep stosb" : "+D" (to), "+c" (value) : : "memory");
#else
	*(volatile char *)to = (char)value;
#endif
}

/* A single step performs only one turn of a repeated instruction. */
HOST void repeated_instruction(void *to, long unused, long also_unused, long value)
{
	repeating(value, to);
}

INLINED long inner(long value)
{
	NOTE(inner, value);
	return opaque(value);
}

INLINED long outer(long value)
{
	long result = inner(value);

	NOTE(outer, value);
	return result + inner(opaque(value + 1));
}

HOST long nesting(long value)
{
	return outer(value) + outer(opaque(value + 10));
}

__attribute__((cold)) HOST void complain(void)
{
	sink++;
}

INLINED void rare(long value)
{
	NOTE(rare, value);
}

HOST long with_cold_part(long value)
{
	if (value < 0) {
		complain();
		rare(value);
		complain();
	}
	return opaque(value) + 1;
}

INLINED long stepping(long value)
{
	value += 8;
	return *(volatile long *)((char *)calls + value);
}

/* The addition needs no instruction, so the value has changed by the copy's first one. */
HOST long changing_a_parameter(long value)
{
	return stepping(value) + 1;
}

#define DEFINE_HELPER(name) \
	INLINED void name(long value) \
	{ \
		NOTE(name, value); \
		sink = opaque(value); \
	}
DEFINE_HELPER(by_macro)

HOST void using_a_macro(const long *values)
{
#pragma GCC unroll 2
	for (int i = 0; i < 2; i++)
		by_macro(values[i]);
}

INLINED long choosing(long value)
{
	NOTE(choosing, value);
	switch (value) {
	case 0: return opaque(5);
	case 1: return opaque(6) + 1;
	case 2: return opaque(7) * 3;
	case 3: return opaque(8) - sink;
	case 4: return opaque(9) ^ 5;
	default: return 0;
	}
}

HOST long switching(long value)
{
	return choosing(value) + opaque(0);
}

INLINED long both(long value)
{
	sink = value;
	return opaque(value);
}

HOST long with_and_without_a_body(long value)
{
	long (*volatile pointer)(long) = both;

	NOTE(both, value);
	return both(value) + pointer(-1);
}

int main(void)
{
	static const long values[] = { 11, 22, 33 };

	first_host(42, "first");
	second_host(3, "second");
	unrolling(values);
	for (int i = 0; i < 4; i++) {
		threading(60 + i, i & 1);
		if (hoisting(70 + i, i & 1) != 7)
			NOTE(hoisted, 70 + i);
	}
	NOTE(looping, 3);
	loop_at_entry(3);
	NOTE(looping, 4);
	loop_further_in(4);
	NOTE(scaled, 81);
	NOTE(scaled, 82);
	side_by_side(81, 82);
	NOTE(locking, 83);
	refused_instruction(83);
	NOTE(repeating, 9);
	repeated_instruction((char[9]) {}, 0, 0, 9);
	nesting(200);
	with_cold_part(5);
	with_cold_part(-5);
	NOTE(stepping, 16);
	changing_a_parameter(16);
	using_a_macro(values);
	for (int i = 0; i < 6; i++)
		switching(i);
	with_and_without_a_body(90);
	for (int i = 0; i < nr_calls; i++)
		printf("%s %ld\n", calls[i].name, calls[i].value);
	return 0;
}
