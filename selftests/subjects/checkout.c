// SPDX-License-Identifier: GPL-2.0
/* The cookbook's program with a helper that has no body of its own. */
#include <stdio.h>

#define HOST __attribute__((noinline, weak))

static inline long charge(long cents)
{
	return printf("%ld cents\n", cents);
}

HOST long buy(long price)
{
	return charge(price) + 1;
}

HOST long ship(long fee)
{
	return charge(fee) + 2;
}

int main(void)
{
	buy(1200);
	buy(350);
	ship(499);
	return 0;
}
