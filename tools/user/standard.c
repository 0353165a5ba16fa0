// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/word_list.h"
#include "debuginfo/producer.h"
#include "user/standard.h"
#include "user/standard_floats.h"
#include "user/standard_table.h"
#include "user/symbols.h"

/* glibc keeps old versions of these, which take other parameters. */
#define CHANGED "|pthread_getaffinity_np|pthread_setaffinity_np|" \
		"sched_getaffinity|sched_setaffinity|"

struct entry {
	const char *name;	/* in the declaration, so it ends with | or ( */
	const char *declaration;
	const struct failure *failure;
};

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	size_t a_length = strcspn(a->name, "|("), b_length = strcspn(b->name, "|(");

	return (int)a_length - (int)b_length ?: memcmp(a->name, b->name, a_length);
}

/* A pattern looks up thousands of names. The index outlives every pool. */
static const struct entry *find_entry(const char *name)
{
	static struct entry *entries;
	static size_t count;

	if (entries)
		return bsearch(&(struct entry) { .name = name }, entries, count, sizeof(*entries),
			       compare_entries);
	for (const struct standard_group *group = standard_groups; group->declarations; group++) {
		for (const char *const *text = group->declarations; *text; text++) {
			for (const char *at = declaration_names(*text); at[-1] != '(';
			     at += strcspn(at, "|(") + 1) {
				entries = must_realloc(entries, (count + 1) * sizeof(*entries));
				entries[count++] = (struct entry) { at, *text, &group->failure };
			}
		}
	}
	if (!entries)
		return NULL;
	qsort(entries, count, sizeof(*entries), compare_entries);
	return find_entry(name);
}

const struct standard_function *standard_function_named(const char *name)
{
	static const struct producer any_compiler = { .is_c = true, .uses_fp_registers = true };
	const struct entry *entry = name[strcspn(name, "|(")] ? NULL : find_entry(name);
	struct type *prototype = entry ? declaration_prototype(entry->declaration) :
					 standard_float_prototype(name);
	struct standard_function *function;

	if (!prototype)
		return NULL;
	prototype->target->role.producer = &any_compiler;
	function = pool_new(struct standard_function);
	*function = (struct standard_function) { .name = name, .prototype = prototype };
	if (entry) {
		name = declaration_names(entry->declaration);
		function->name = pool_strndup(name, strcspn(name, "|("));
		function->failure = *entry->failure;
	}
	return function;
}

static bool is_c_library(const struct binary *binary)
{
	const char *soname = binary->soname ?: "";

	return is_listed(soname, "|libc.so.6|libm.so.6|libpthread.so.0|libdl.so.2|librt.so.1|") ||
	       !strncmp(soname, "libc.musl-", 10);
}

static bool has_glibc_inside(struct binary *binary)
{
	const struct binary_symbols *variables = binary_thread_locals(binary);

	for (size_t i = 0; binary->is_static && i < variables->count; i++)
		if (!strcmp(variables->items[i].name, "__libc_errno"))
			return true;
	return false;
}

/* ISO C keeps these for its library, though some only as external names. */
static bool is_reserved(const struct binary_symbol *symbol)
{
	const char *name = symbol->name;

	if (!strncmp(name, "__", 2) || !strncmp(name, "_IO_", 4))
		return true;
	return symbol->binding != STB_LOCAL &&
	       (is_listed(pool_printf("%.3s", name), "|mem|str|wcs|") ||
		is_listed(name, "|atoi|atol|atoll|bsearch|getenv|qsort|"));
}

/* A static program may have a read() of its own, but not one that is also called __read. */
static bool has_reserved_name(struct binary_symbols aliases)
{
	for (size_t i = 0; i < aliases.count; i++)
		if (is_reserved(&aliases.items[i]))
			return true;
	return false;
}

static struct binary_symbols aliases_at(struct binary *binary, u64 address)
{
	const struct binary_symbols *all = binary_symbols(binary);
	struct binary_symbols aliases = {
		.items = (struct binary_symbol *)binary_symbol_at(binary, address)
	};

	while (aliases.items && aliases.items + aliases.count < all->items + all->count &&
	       aliases.items[aliases.count].address == address)
		aliases.count++;
	return aliases;
}

const struct standard_function *standard_function_at(const struct site *site)
{
	const struct standard_function *found = NULL;
	struct binary *binary = site->binary;
	struct binary_symbols aliases;

	if (site->kind != SITE_ENTRY || (!is_c_library(binary) && !has_glibc_inside(binary)))
		return NULL;
	aliases = aliases_at(binary, site->ifunc ? site->ifunc->address : site->address);
	if (!is_c_library(binary) && !site->ifunc && !has_reserved_name(aliases))
		return NULL;
	for (size_t i = 0; i < aliases.count; i++) {
		const struct binary_symbol *alias = &aliases.items[i];

		/* The linker makes a static program's hidden symbols local. */
		if ((alias->binding == STB_LOCAL && is_c_library(binary)) ||
		    (!alias->is_default && is_listed(alias->name, CHANGED)))
			continue;
		if (!found || !strcmp(alias->name, site->name))
			found = standard_function_named(alias->name) ?: found;
	}
	return found;
}
