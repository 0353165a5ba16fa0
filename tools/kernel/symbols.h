/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's symbols, as /proc/kallsyms lists them. */
#ifndef KW_SYMBOLS_H
#define KW_SYMBOLS_H

#include "base/error.h"

#define MAX_SYMBOL_LENGTH 512
/* No kernel has smaller pages, and a module shares none with other code. */
#define SMALLEST_PAGE 4096

struct symbol {
	u64 address;		/* 0 if the kernel hides it */
	const char *name;
	const char *module;	/* NULL in the kernel itself */
	char kind;		/* as nm has it */
};

struct range {
	u64 start, end;
};

struct symbols {
	/* The kernel's own, then the modules'; each part is in order of address. */
	struct symbol *all;
	size_t nr_core, count;
	/* Empty if addresses are hidden. Init memory is freed after boot. */
	struct range text, init_text, init, per_cpu;
	char *file;
};

bool symbols_read(struct symbols *symbols, struct error *error);
/* Takes over @file, which is text as in /proc/kallsyms, from malloc(). */
void symbols_parse(struct symbols *symbols, char *file);
void symbols_free(struct symbols *symbols);

/* For qsort(): by address. */
int symbols_compare(const void *left, const void *right);
/* How many of those, which are in that order, are at or below @address. */
size_t symbols_count_up_to(const struct symbol *first, size_t count, u64 address);

/* The symbol that @address is certainly part of, or NULL. */
const struct symbol *symbols_find(const struct symbols *symbols, u64 address);
/* The boot CPU's idle task keeps the functions that started the kernel on its stack. */
const struct symbol *symbols_find_boot_code(const struct symbols *symbols, u64 address);

/* Not padding, a label of the assembler's, or code made at run time. */
bool symbol_is_function(const struct symbol *symbol);
bool symbol_is_variable(const struct symbol *symbol);
bool symbol_is_external(const struct symbol *symbol);

/* Most names differ within a few bytes, which is sooner than a call of strncmp() begins. */
static inline bool symbol_starts_with(const struct symbol *symbol, const char *prefix)
{
	for (const char *name = symbol->name; *prefix; prefix++, name++)
		if (*name != *prefix)
			return false;
	return true;
}

static inline bool range_has(struct range range, u64 address)
{
	return address >= range.start && address < range.end;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares @each. */
#define for_each_symbol(each, symbols) \
	for (const struct symbol *each = (symbols)->all, *each##_end = each + (symbols)->count; \
	     (each) < each##_end; (each)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
