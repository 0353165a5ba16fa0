// SPDX-License-Identifier: GPL-2.0
/* A thousand functions, called member_1000 to member_1999. Each returns its number, plus n. */
#include <stdio.h>

#define TEN(each, first) \
	each(first##0) each(first##1) each(first##2) each(first##3) each(first##4) \
	each(first##5) each(first##6) each(first##7) each(first##8) each(first##9)
#define HUNDRED(each, first) \
	TEN(each, first##0) TEN(each, first##1) TEN(each, first##2) TEN(each, first##3) \
	TEN(each, first##4) TEN(each, first##5) TEN(each, first##6) TEN(each, first##7) \
	TEN(each, first##8) TEN(each, first##9)
#define THOUSAND(each) \
	HUNDRED(each, 10) HUNDRED(each, 11) HUNDRED(each, 12) HUNDRED(each, 13) HUNDRED(each, 14) \
	HUNDRED(each, 15) HUNDRED(each, 16) HUNDRED(each, 17) HUNDRED(each, 18) HUNDRED(each, 19)

#define DEFINE(number) long member_##number(long n) { return n + (number); }
#define CALL(number) + member_##number(1)

THOUSAND(DEFINE)

int main(int argc, char **argv)
{
	/* As a server it only waits for its input to end. */
	if (argc > 1 && puts("ready") && !fflush(stdout))
		getchar();
	return THOUSAND(CALL) != 1500500;
}
