// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "debuginfo/formula.h"
#include "user/c_library.h"
#include "user/symbols.h"
#include "user/thread_blocks.h"
#include "user/thread_locals.h"

/* A pattern compiles the same value for each of its functions, which must not repeat the notice. */
static void mark(struct binary *binary, const char *name, const char *problem,
		 struct piece *address)
{
	const char *text;

	if (!problem)
		return;
	*address = (struct piece) { .absence = ABSENT_UNAVAILABLE };
	text = pool_printf("%s is unavailable in %s: %s", name, binary->path, problem);
	if (strcmp(text, binary->told_problem ?: "") != 0)
		notice("%s", text);
	binary->told_problem = text;
}

/* Another file may define an exported variable too, and the library's code then uses that one. */
static const char *address_at(struct binary *binary, u64 offset, struct piece *address)
{
	const struct binary_symbols *symbols = binary_thread_locals(binary);
	const char *problem;

	for (size_t i = 0; i < symbols->count; i++) {
		const struct binary_symbol *symbol = &symbols->items[i];

		if (symbol->binding == STB_LOCAL || offset - symbol->address >= symbol->size ||
		    !thread_symbol_is_bound(binary, symbol->name))
			continue;
		problem = thread_symbol_address(binary, symbol->name, address);
		address->offset += offset - symbol->address;
		return problem;
	}
	problem = thread_block_start(binary, address);
	address->offset += offset;
	return problem;
}

/* Compilers mangle a variable's name, or add its function or a number with a dot. */
static bool is_symbol_of(const char *symbol, const char *name)
{
	if (!strncmp(symbol, "_Z", 2) || !strncmp(symbol, "_R", 2))
		return strstr(symbol, pool_printf("%zu%s", strlen(name), name));
	return strstr(pool_printf(".%s.", symbol), pool_printf(".%s.", name));
}

/* The linker gives the offset 0 to a variable that it has dropped. */
static bool is_in_block(struct binary *binary, const struct thread_local_clues *clues)
{
	const struct binary_symbols *symbols = binary_thread_locals(binary);
	GElf_Phdr block;

	if (clues->offset)
		return binary_segment(binary, PT_TLS, 0, &block) && clues->offset < block.p_memsz;
	for (size_t i = 0; i < symbols->count; i++)
		if (!symbols->items[i].address && is_symbol_of(symbols->items[i].name, clues->name))
			return true;
	return false;
}

/* In no namespace, or in any. GCC's DWARF does not have the mangled name of such a variable. */
static bool is_mangled_static(const char *symbol, const char *name)
{
	const char *last = pool_printf("%zu%sE", strlen(name), name);

	return !strcmp(symbol, pool_printf("_ZL%zu%s", strlen(name), name)) ||
	       (!strncmp(symbol, "_ZN", 3) && strlen(symbol) > strlen(last) &&
		!strcmp(symbol + strlen(symbol) - strlen(last), last));
}

/* The linker makes a hidden variable local, but GNU's does not list it under a file then. */
static bool fits(const struct binary_symbol *symbol, const struct thread_local_clues *clues)
{
	if (!clues->unit)
		return !symbol->unit && !strcmp(symbol->name, clues->symbol);
	if (!symbol->unit || strcmp(basename(symbol->unit), basename(clues->unit)) != 0)
		return false;
	return !strcmp(symbol->name, clues->symbol) || is_mangled_static(symbol->name, clues->name);
}

/* With no @clues, any symbol of that name fits. Returns NULL if several variables do. */
static const struct binary_symbol *find_symbol(struct binary *binary, const char *name,
					       const struct thread_local_clues *clues)
{
	const struct binary_symbols *symbols = binary_thread_locals(binary);
	const struct binary_symbol *found = NULL;

	for (size_t i = 0; i < symbols->count; i++) {
		const struct binary_symbol *symbol = &symbols->items[i];

		if (clues ? !fits(symbol, clues) : strcmp(symbol->name, name) != 0)
			continue;
		if (found && found->address != symbol->address)
			return NULL;
		found = symbol;
	}
	return found;
}

static bool find_by_symbol(struct binary *binary, const char *name,
			   const struct thread_local_clues *clues, struct piece *address)
{
	const struct binary_symbol *symbol = find_symbol(binary, name, clues);

	*address = formula_number(0);
	if (symbol)
		mark(binary, name, address_at(binary, symbol->address, address), address);
	else if (!(clues && clues->unit) && thread_symbol_is_bound(binary, name))
		mark(binary, name, thread_symbol_address(binary, name, address), address);
	else
		return false;
	return true;
}

bool thread_local_described(struct binary *binary, const struct thread_local_clues *clues,
			    struct piece *address)
{
	if (clues->symbol)
		return find_by_symbol(binary, clues->symbol, clues, address);
	if (!is_in_block(binary, clues))
		return false;
	*address = formula_number(0);
	mark(binary, clues->name, address_at(binary, clues->offset, address), address);
	return true;
}

static void place(struct variable *variable, const char *name, struct type *type,
		  struct piece address)
{
	address.size = type_size(type);
	address.in_memory = !address.absence;
	*variable = (struct variable) { name, type, { .nr_pieces = 1, .pieces = { address } } };
}

bool find_untyped_thread_local(struct binary *binary, const char *name, struct variable *variable)
{
	struct piece address;

	if (!find_by_symbol(binary, name, NULL, &address))
		return false;
	place(variable, name, type_void(), address);
	return true;
}

static const char *find_imported_errno(struct binary *binary, struct piece *address)
{
	const struct binary_symbol *symbol;
	const char *problem;

	if (binary->is_static)
		return "it is linked statically, and has no symbol for glibc's";
	problem = thread_block_of_c_library(binary, address);
	if (problem)
		return problem;
	symbol = find_symbol(c_library_of(binary)->file, "errno", NULL);
	if (!symbol)
		return "its C library has no such variable";
	address->offset += symbol->address;
	return NULL;
}

void find_errno(struct binary *binary, struct variable *variable)
{
	struct piece address;

	if (!find_by_symbol(binary, "errno", NULL, &address))
		mark(binary, "errno", find_imported_errno(binary, &address), &address);
	place(variable, "errno", type_builtin("int"), address);
}
