// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/pool.h"

/* Each block is malloc()ed so that sanitizers see overruns, and chained so they see no leak. */
struct block {
	struct block *next;
	void (*release)(void *object);	/* or NULL; @data points to the object */
	max_align_t data[];
};

static struct pool of_process, *current = &of_process;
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

	block->next = current->blocks;
	block->release = NULL;
	current->blocks = block;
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
	if (!count)
		return pool_alloc(element_size);
	larger = pool_reserve(2 * count * element_size);
	memset(mempcpy(larger, array, count * element_size), 0, count * element_size);
	return larger;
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

struct pool *pool_enter(struct pool *pool)
{
	struct pool *before = current;

	current = pool;
	return before;
}

void pool_clear(struct pool *pool)
{
	while (pool->blocks) {
		struct block *block = pool->blocks;
		void **object = (void **)block->data;

		pool->blocks = block->next;
		if (block->release)
			block->release(*object);
		free(block);
	}
}

void *pool_adopt(void *object, void (*release)(void *object))
{
	if (object) {
		*pool_new(void *) = object;
		current->blocks->release = release;
	}
	return object;
}

static void close_descriptor(void *descriptor)
{
	close(*(int *)descriptor);
}

int pool_adopt_descriptor(int descriptor)
{
	if (descriptor >= 0)
		*(int *)pool_adopt(pool_new(int), close_descriptor) = descriptor;
	return descriptor;
}

static void keep_key(void *key)
{
}

static void destroy_tree(void *root)
{
	tdestroy(*(void **)root, keep_key);
	*(void **)root = NULL;
}

void pool_adopt_tree(void **root)
{
	pool_adopt(root, destroy_tree);
}
