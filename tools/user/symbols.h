/* SPDX-License-Identifier: GPL-2.0 */
/* The symbols that a program or library defines. */
#ifndef KW_USER_SYMBOLS_H
#define KW_USER_SYMBOLS_H

#include "debuginfo/go_table.h"
#include "user/binary.h"

/* The symbols in the file itself, in no order. This is cheap, as it looks for no debug file. */
struct binary_symbols binary_own_symbols(const struct binary *binary);

/*
 * All symbols, with those of the debug file, .gnu_debugdata or Go's table; by address, and among
 * aliases with the best name first.
 */
const struct binary_symbols *binary_symbols(struct binary *binary);

/* Its thread-local variables, which those leave out. An address is an offset in its block. */
const struct binary_symbols *binary_thread_locals(struct binary *binary);

/* The symbol that @address is in or at, or NULL. */
const struct binary_symbol *binary_symbol_at(struct binary *binary, u64 address);

/* The source name of the function at @address, and the offset in it. The name is cached. */
const char *binary_name_at(struct binary *binary, u64 address, u64 *offset);

/* NULL unless it has Go code, with a table that can be read. */
const struct go_table *binary_go_table(struct binary *binary);

bool binary_symbol_is_code(const struct binary_symbol *symbol);
bool binary_imports(const struct binary *binary, const char *name);
/* Whether its static functions have no symbols, in it or in a debug file. Go's may have names. */
bool binary_is_stripped(struct binary *binary);

#endif
