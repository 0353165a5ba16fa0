// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/campaign.h"

static unsigned short state[3];

bool is_long_form(void)
{
	return getenv("KWITNESS_CAMPAIGN");
}

void branch(unsigned int number)
{
	state[0] = strtoul(getenv("KWITNESS_SEED") ?: "1", NULL, 0);
	state[1] = number;
	state[2] = number >> 16;
}

static void __attribute__((constructor)) seed(void)
{
	branch(0);
}

size_t draw(size_t limit)
{
	return nrand48(state) % limit;
}

void shuffle(const char **words, size_t count)
{
	for (; count > 1; count--) {
		size_t other = draw(count);
		const char *word = words[other];

		words[other] = words[count - 1];
		words[count - 1] = word;
	}
}

void remark(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fputs("# ", stdout);
	vprintf(format, arguments);
	putchar('\n');
	fflush(stdout);
	va_end(arguments);
}
