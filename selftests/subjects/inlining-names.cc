// SPDX-License-Identifier: GPL-2.0
/* Inlined functions with the kinds of name that C++ has. */
#define INLINED inline __attribute__((always_inline))

volatile long sink;

namespace shop {

struct basket {
	INLINED void add(long amount) { sink = amount; }
};

template <class T> INLINED void twice(T amount) { sink = 2 * amount; }
template <class T> static INLINED void half(T amount) { sink = amount / 2; }
INLINED void price(long amount) { sink = amount; }
INLINED void price(int amount, int tax) { sink = amount + tax; }

}

INLINED void add(long amount) { sink = -amount; }

int main()
{
	static volatile long given[] = { 1, 2, 3, 4, 5, 6, 7 };

	shop::basket().add(given[0]);
	add(given[1]);
	shop::twice((int)given[2]);
	shop::twice(given[3]);
	shop::half(given[4]);
	shop::price(given[5]);
	shop::price((int)given[6], 0);
	return 0;
}
