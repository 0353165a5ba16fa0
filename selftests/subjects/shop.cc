// SPDX-License-Identifier: GPL-2.0
// C++ names, and exceptions through traced functions. It prints what it caught and computed.
#include <stdio.h>
#include <stdlib.h>

#define TRACED __attribute__((noipa))

namespace shop {

struct sold_out {
	long item;
};

struct guard {
	TRACED ~guard()
	{
		printf("cleaned up\n");
	}
};

TRACED long price(long item)
{
	if (item % 2)
		throw sold_out { item };
	return 100 * item;
}

TRACED double price(double weight)
{
	return 2.5 * weight;
}

TRACED long guarded(long item)
{
	guard own;

	return price(item) + 1;
}

TRACED long forwarded(long item)
{
	return price(item);
}

TRACED long lenient(long item)
{
	try {
		return price(item) + 2;
	} catch (const sold_out &missing) {
		return -missing.item;
	}
}

template <typename number> TRACED number twice(number n)
{
	return 2 * n;
}

struct basket {
	long count;

	TRACED long add(long more)
	{
		return count += more;
	}
};

}

static TRACED long unrelated(long item)
{
	return 7;
}

static int compare(const void *a, const void *b)
{
	throw shop::sold_out { 99 };
}

int main(int argc, char **argv)
{
	long (*volatile functions[])(long) = { shop::forwarded, unrelated, shop::forwarded };
	shop::basket basket = { 5 };
	long total = 0, pair[] = { 2, 1 };

	for (long item = 0; item < 4; item++) {
		try {
			total += shop::guarded(item);
		} catch (const shop::sold_out &missing) {
			printf("caught %ld\n", missing.item);
		}
		total += shop::lenient(item);
	}
	// One call instruction: first left by an exception, then returned to by another function.
	for (volatile long i = 0; i < 3; i++) {
		try {
			functions[i](i + 1 + (i == 2));
		} catch (...) {
		}
	}
	// Through a C library, which knows nothing of exceptions.
	try {
		qsort(pair, 2, sizeof(*pair), compare);
	} catch (const shop::sold_out &missing) {
		printf("caught %ld\n", missing.item);
	}
	total += shop::twice(4) + (long)shop::twice(1.5) + basket.add(3) + (long)shop::price(4.0);
	printf("total %ld\n", total);
	return 0;
}
