/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Go's pclntab: the names, frame sizes and lines that its runtime needs, and that stripping
 * therefore leaves. This is the form of Go 1.18 and later, on a little-endian 64-bit machine.
 */
#ifndef KW_GO_TABLE_H
#define KW_GO_TABLE_H

#include <gelf.h>

#include "debuginfo/source.h"

struct go_table;

struct go_function {
	u64 address, size;	/* as linked */
	const char *name;
	bool is_outermost;
	bool switches_stacks;	/* so its frame sizes do not lead to its caller */
	const u8 *record;
};

/* NULL, with *@problem, if the file has none that can be read. It is in the current pool. */
struct go_table *go_table_open(Elf *elf, const char **problem);

/* In order of address. */
const struct go_function *go_table_functions(const struct go_table *table, size_t *count);
/* NULL if there is none, or @table is NULL. */
const struct go_function *go_function_at(const struct go_table *table, u64 address);

/* How far the function has lowered the stack pointer when it reaches @address. */
bool go_frame_size(const struct go_table *table, const struct go_function *function, u64 address,
		   u64 *size);

/* As debug_file_sources(): the inlined calls from the innermost out, and last a nameless one. */
size_t go_sources(const struct go_table *table, const struct go_function *function, u64 address,
		  struct source **sources);

#endif
