// SPDX-License-Identifier: GPL-2.0
#include "calls.h"

struct kwd_inner {
	short depth;
	const char *label;
};

struct kwd_object {
	unsigned char tag;
	unsigned int low : 3, middle : 9, high : 18;
	int negative : 5;
	long long wide;
	char name[8];
	unsigned short counts[3];
	struct kwd_inner *inner;
	void (*callback)(void);
};

struct kwd_pair {
	int first, second;
};

struct kwd_big {
	long items[5];
};

#ifdef __i386__
#define on_the_stack __attribute__((regparm(0)))
#else
#define on_the_stack
#endif

int kwd_widths(signed char a, unsigned char b, short c, unsigned short d, int e, unsigned int f);
int kwd_many(long a1, long a2, long a3, long a4, long a5, long a6, long a7, long a8, signed char a9,
	     unsigned short a10, int a11);
long long kwd_wide(int before, long long wide, int after, long long last);
int kwd_read(struct kwd_object *object, const char *text, int *position);
struct kwd_big kwd_by_value(struct kwd_pair pair, int after);
on_the_stack int kwd_linkage(int one, int two);
int kwd_variadic(int count, ...);
int kwd_lines(int seed);
int kwd_hosts(int seed);

int kwd_total = -12;
struct kwd_inner kwd_inner = { -7, "inner" };

probed int kwd_widths(signed char a, unsigned char b, short c, unsigned short d, int e,
		      unsigned int f)
{
	use(a + b + c + d + f);
	return e;
}

probed int kwd_many(long a1, long a2, long a3, long a4, long a5, long a6, long a7, long a8,
		    signed char a9, unsigned short a10, int a11)
{
	use(a1 + a2 + a3 + a4 + a5 + a6 + a7 + a8);
	return a9 + a10 + a11;
}

probed long long kwd_wide(int before, long long wide, int after, long long last)
{
	return before + wide + after + last;
}

probed int kwd_read(struct kwd_object *object, const char *text, int *position)
{
	*position += 6;
	kwd_total++;
	return object->tag + *text;
}

probed struct kwd_big kwd_by_value(struct kwd_pair pair, int after)
{
	return (struct kwd_big) { { pair.first, pair.second, after, 4, 5 } };
}

probed on_the_stack int kwd_linkage(int one, int two)
{
	return one - two;
}

probed int kwd_variadic(int count, ...)
{
	use(count);
	return count;
}

static probed int kwd_opaque(int value)
{
	__asm__ volatile("" : "+r" (value));
	return value;
}

probed int kwd_lines(int seed)
{
	int doubled = kwd_opaque(2 * seed);
	int tripled = kwd_opaque(3 * seed);

	kwd_opaque(seed); /* LOCALS */
	return kwd_opaque(doubled + tripled + seed);
}

static inline __attribute__((__always_inline__)) int kwd_inlined(int amount)
{
	int more = kwd_opaque(amount);

	kwd_opaque(more); /* IN_COPY */
	use(amount);
	return more + amount;
}

probed int kwd_hosts(int seed)
{
	int first = kwd_inlined(kwd_opaque(seed));

	return first + kwd_inlined(kwd_opaque(seed + 1));
}

static probed void kwd_twin(int first)
{
	use(first);
}

void kwd_run(void)
{
	struct kwd_object object = {
		200, 5, 300, 200000, -3, -5000000000LL, "name", { 1, 2, 65535 }, &kwd_inner,
		kwd_run_twin
	};
	int position = 100;

	/* A probe cannot bring a program's pages in. */
	use(*(const volatile char *)kwd_inner.label);
	kwd_total = -12;
	use(kwd_widths(-5, 250, -32768, 65535, -7, 4000000000U));
	use(kwd_many(1, 2, 3, 4, 5, 6, 7, -8, -9, 60000, -11));
	use((int)kwd_wide(1, -0x1fffffffdLL, 2, 0x700000009LL));
	use(kwd_read(&object, "text", &position));
	use(kwd_by_value((struct kwd_pair) { 4, 5 }, -6).items[0]);
	use(kwd_linkage(31, 32));
	use(kwd_variadic(2, 41L, 42L));
	use(kwd_lines(7));
	use(kwd_hosts(50));
	kwd_twin(11);
	kwd_run_twin();
}
