/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Memory that lasts as long as its pool, which by default is as long as the process. It is zeroed,
 * and running out of it ends the process. Never allocate from it for each record.
 */
#ifndef KW_POOL_H
#define KW_POOL_H

#include <stdarg.h>

#include "base/base.h"

void *pool_alloc(size_t size) __attribute__((returns_nonnull));
/* As pool_alloc(), but not zeroed, so that pages which are never written cost nothing. */
void *pool_reserve(size_t size) __attribute__((returns_nonnull));
char *pool_strndup(const char *text, size_t length);
char *pool_strdup(const char *text);
char *pool_printf(const char *format, ...) PRINTF_LIKE(1, 2);
char *pool_vprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

#define pool_new(type) ((type *)pool_alloc(sizeof(type)))

/* Adds a zeroed element to an array that began as NULL, and points to it. The array may move. */
#define pool_append(array, count) \
	((array) = pool_grow(array, count, sizeof(*(array))), &(array)[(count)++])
void *pool_grow(void *array, size_t count, size_t element_size) __attribute__((returns_nonnull));

/* Points to the element at @index of such an array, which first grows so far if need be. */
#define pool_element(array, count, index) ({ \
	while ((count) <= (index)) \
		(void)pool_append(array, count); \
	&(array)[index]; \
})

/* A zeroed pool is empty. */
struct pool {
	struct block *blocks;
};

/* Later allocations go into @pool, so keep none in a static. Returns the previous pool. */
struct pool *pool_enter(struct pool *pool);
/* Releases everything in @pool, the latest first. */
void pool_clear(struct pool *pool);

/* Has the current pool release an object or a descriptor, unless it is NULL or -1. Returns it. */
void *pool_adopt(void *object, void (*release)(void *object));
int pool_adopt_descriptor(int descriptor);
/* Has the current pool free the nodes of a tsearch() tree, including any added later. */
void pool_adopt_tree(void **root);

/* A realloc() that exits if it fails. The memory is in no pool: the caller frees it. */
void *must_realloc(void *memory, size_t size) __attribute__((returns_nonnull));

__attribute__((noreturn)) void exit_out_of_memory(void);

/* The exit status for running out of memory. */
extern int pool_failure_status;

#endif
