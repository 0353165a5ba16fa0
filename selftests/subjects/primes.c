// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

static int isprime(int number)
{
	for (int divisor = 2; divisor * divisor <= number; divisor++)
		if (number % divisor == 0)
			return 0;
	return number > 1;
}

int main(void)
{
	printf("%d\n", isprime(97));
	return 0;
}
