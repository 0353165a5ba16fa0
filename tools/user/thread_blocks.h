/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each thread has a block of thread-local variables for each file. This finds an address in one
 * as the file's own code would, but where that code would allocate the block, it is unavailable.
 * The functions return NULL, or why they cannot.
 */
#ifndef KW_USER_THREAD_BLOCKS_H
#define KW_USER_THREAD_BLOCKS_H

#include "user/binary.h"

/* The start of the file's own block. */
const char *thread_block_start(struct binary *binary, struct piece *address);

/* Whether the dynamic linker chooses the variable that the file means by @symbol. */
bool thread_symbol_is_bound(struct binary *binary, const char *symbol);
const char *thread_symbol_address(struct binary *binary, const char *symbol, struct piece *address);

/* The start of the block of the C library that the file uses. */
const char *thread_block_of_c_library(struct binary *binary, struct piece *address);

#endif
