// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"

/* Separate allocations, so that sanitizers see overruns; chained, so that they see no leak. */
struct block {
	struct block *next;
	max_align_t data[];
};

static struct block *blocks;
int pool_failure_status = EXIT_FAILURE;

void exit_out_of_memory(void)
{
	fputs("kwitness: out of memory\n", stderr);
	exit(pool_failure_status);
}

void *must_realloc(void *memory, size_t size)
{
	memory = realloc(memory, size ?: 1);
	if (!memory)
		exit_out_of_memory();
	return memory;
}

void *pool_reserve(size_t size)
{
	struct block *block = must_realloc(NULL, sizeof(*block) + size);

	block->next = blocks;
	blocks = block;
	return block->data;
}

void *pool_alloc(size_t size)
{
	return memset(pool_reserve(size), 0, size);
}

/* The capacity is the next power of two, so it need not be stored. */
void *pool_grow(void *array, size_t count, size_t element_size)
{
	void *larger;

	if (count & (count - 1))
		return array;
	larger = pool_alloc((count ? 2 * count : 1) * element_size);
	return count ? memcpy(larger, array, count * element_size) : larger;
}

char *pool_strndup(const char *text, size_t length)
{
	return memcpy(pool_alloc(length + 1), text, length);
}

char *pool_strdup(const char *text)
{
	return pool_strndup(text, strlen(text));
}

char *pool_vprintf(const char *format, va_list arguments)
{
	va_list again;
	size_t size;
	char *text;

	va_copy(again, arguments);
	size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
	va_end(again);
	text = pool_alloc(size);
	vsnprintf(text, size, format, arguments);
	return text;
}

char *pool_printf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = pool_vprintf(format, arguments);
	va_end(arguments);
	return text;
}
