// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "debuginfo/formula.h"
#include "user/c_library.h"
#include "user/relocations.h"
#include "user/thread_blocks.h"

/*
 * A thread's vector has an entry for each module, which begins with the address of its block.
 * Entry 0 has the generation up to which the vector is valid, and entry -1 its length. The linker's
 * table has its length, and then entries of the same size with the generation of each module.
 */
#define ENTRY_SIZE	16
#define TABLE_ENTRIES	16
#define UNALLOCATED	UINT64_MAX
/* A descriptor's function may begin with an instruction for branch protection. */
#define LANDING_SIZE	4

/* Where a variable is: at a fixed distance from the thread pointer, or in a module's block. */
struct route {
	struct piece is_fixed, distance;
	struct piece module, generation, offset;	/* none may fail, even if it is fixed */
};

static struct piece thread_pointer(const struct binary *binary)
{
	return (struct piece) { .reg = binary->arch->threads.pointer };
}

static struct piece thread_vector(const struct binary *binary)
{
	return formula_word_at(thread_pointer(binary), (u64)binary->arch->threads.vector_at);
}

static struct piece entry_at(struct piece entries, struct piece index, struct piece is_inside)
{
	index = formula_of(index, KWITNESS_OP_MUL, is_inside);
	return formula_word_at(formula_of(entries, KWITNESS_OP_ADD,
					  formula_with(index, KWITNESS_OP_MUL, ENTRY_SIZE)), 0);
}

/* A vector that is older than the module still has the block of the last one with its number. */
static struct piece follow(const struct binary *binary, const struct route *route)
{
	struct piece vector = thread_vector(binary), is_valid, block, is_allocated;

	is_valid = formula_of(formula_of(route->generation, KWITNESS_OP_LE,
					 formula_word_at(vector, 0)), KWITNESS_OP_AND,
			      formula_of(formula_plus(route->module, UINT64_MAX), KWITNESS_OP_LT,
					 formula_word_at(vector, (u64)-ENTRY_SIZE)));
	block = entry_at(vector, route->module, is_valid);
	/* It is neither 0 nor UNALLOCATED. */
	is_allocated = formula_with(formula_plus(block, -UNALLOCATED), KWITNESS_OP_GT, 1);
	is_valid = formula_of(is_valid, KWITNESS_OP_AND, is_allocated);
	return formula_only_if(formula_of(is_valid, KWITNESS_OP_OR, route->is_fixed),
			       formula_choose(route->is_fixed,
					      formula_of(thread_pointer(binary), KWITNESS_OP_ADD,
							 route->distance),
					      formula_of(block, KWITNESS_OP_ADD, route->offset)));
}

/* The slots that __tls_get_addr() takes: a module, and with @has_offset an offset in its block. */
static struct route route_of_pair(const struct binary *binary, struct piece table, u64 slot,
				  bool has_offset)
{
	const struct thread_abi *abi = &binary->arch->threads;
	struct piece module = formula_word_at(formula_linked(slot), 0);
	struct piece second = formula_word_at(formula_linked(slot), sizeof(u64));
	struct piece entries = formula_plus(table, TABLE_ENTRIES);
	/* The table goes on in a list, which would take a loop. */
	struct piece is_listed = formula_of(module, KWITNESS_OP_LT, formula_word_at(table, 0));

	return (struct route) {
		.is_fixed = abi->has_module_zero ? formula_with(module, KWITNESS_OP_EQ, 0) :
						   formula_number(0),
		.distance = formula_plus(second, has_offset ? 0 : -(u64)abi->offset_bias),
		.module = module,
		.generation = formula_only_if(is_listed, entry_at(entries, module, is_listed)),
		.offset = has_offset ? formula_plus(second, abi->offset_bias) : formula_number(0),
	};
}

static struct piece is_fixed_resolver(const struct thread_abi *abi, struct piece code)
{
	return formula_with(formula_with(code, KWITNESS_OP_LOAD, abi->fixed_resolver_size),
			    KWITNESS_OP_EQ, abi->fixed_resolver);
}

/* A function and its argument: the distance, or else glibc's module, offset and generation. */
static struct route route_of_descriptor(const struct binary *binary, struct piece library_bias,
					u64 slot)
{
	const struct thread_abi *abi = &binary->arch->threads;
	struct piece function = formula_word_at(formula_linked(slot), 0);
	struct piece argument = formula_word_at(formula_linked(slot), sizeof(u64));
	struct piece is_fixed = formula_of(is_fixed_resolver(abi, function), KWITNESS_OP_OR,
					   is_fixed_resolver(abi,
							     formula_plus(function, LANDING_SIZE)));
	/* The C library's header stands in as something to read. That also proves it is glibc. */
	struct piece words = formula_choose(is_fixed, library_bias, argument);

	return (struct route) {
		.is_fixed = is_fixed,
		.distance = argument,
		.module = formula_word_at(words, 0),
		.offset = formula_word_at(words, sizeof(u64)),
		.generation = formula_word_at(words, 2 * sizeof(u64)),
	};
}

static bool has_relocation(const struct relocations *all, u32 type, u64 slot)
{
	for (size_t i = 0; i < all->count; i++)
		if (all->items[i].type == type && all->items[i].slot == slot)
			return true;
	return false;
}

/* A pair goes by the relocation of its offset, if it has one. A weak import may be nowhere. */
static bool is_usable(struct binary *binary, const struct relocation *own)
{
	const struct thread_abi *abi = &binary->arch->threads;
	const struct relocations *all = binary_relocations(binary);

	if (own->type == abi->offset_type &&
	    !has_relocation(all, abi->module_type, own->slot - sizeof(u64)))
		return false;
	if (own->type == abi->module_type &&
	    (own->symbol || has_relocation(all, abi->offset_type, own->slot + sizeof(u64))))
		return false;
	return relocation_is_thread_local(binary, own) && !(own->is_import && own->is_weak);
}

/* @symbol is NULL for the file's own block. A fixed distance is the cheapest to follow. */
static const struct relocation *find_relocation(struct binary *binary, const char *symbol)
{
	const struct relocations *all = binary_relocations(binary);
	const struct relocation *found = NULL;

	for (size_t i = 0; i < all->count; i++) {
		const struct relocation *own = &all->items[i];

		if (symbol ? !own->symbol || strcmp(own->symbol, symbol) != 0 : !!own->symbol)
			continue;
		if (!is_usable(binary, own))
			continue;
		if (own->type == binary->arch->threads.fixed_type)
			return own;
		found = found ?: own;
	}
	return found;
}

static struct piece fixed_address(const struct binary *binary, struct piece bias,
				  const struct relocation *relocation)
{
	return formula_plus(formula_of(thread_pointer(binary), KWITNESS_OP_ADD,
				       formula_word_at(bias, relocation->slot)),
			    -relocation->addend);
}

const char *thread_symbol_address(struct binary *binary, const char *symbol, struct piece *address)
{
	const struct thread_abi *abi = &binary->arch->threads;
	const struct relocation *own = find_relocation(binary, symbol);
	const struct c_library *library;
	struct route route;

	if (!own)
		return "its own code never looks for it";
	if (own->type == abi->fixed_type) {
		*address = fixed_address(binary, formula_linked(0), own);
		return NULL;
	}
	library = c_library_of(binary);
	if (library->problem)
		return library->problem;
	if (own->type == abi->descriptor_type)
		route = route_of_descriptor(binary, library->bias, own->slot);
	else if (library->generations.absence)
		return "before 2.34, glibc does not tell whether a thread's block is stale";
	else if (own->type == abi->offset_type)
		route = route_of_pair(binary, library->generations, own->slot - sizeof(u64), true);
	else
		route = route_of_pair(binary, library->generations, own->slot, false);
	*address = formula_plus(follow(binary, &route), -own->addend);
	return NULL;
}

bool thread_symbol_is_bound(struct binary *binary, const char *symbol)
{
	return find_relocation(binary, symbol);
}

const char *thread_block_start(struct binary *binary, struct piece *address)
{
	const struct thread_abi *abi = &binary->arch->threads;
	GElf_Phdr block;
	u64 align;

	if (binary->is_library)
		return thread_symbol_address(binary, NULL, address);
	/* Linkers and C libraries disagree on where a misaligned block goes. */
	if (!binary_segment(binary, PT_TLS, 0, &block) || block.p_vaddr % (block.p_align ?: 1))
		return "its thread-local segment is missing or misaligned";
	align = block.p_align ?: 1;
	*address = formula_plus(thread_pointer(binary),
				abi->blocks_are_below ? -round_up(block.p_memsz, align) :
				round_up(abi->control_size, align) - abi->pointer_bias);
	return NULL;
}

const char *thread_block_of_c_library(struct binary *binary, struct piece *address)
{
	const struct c_library *library = c_library_of(binary);
	const struct relocation *own;

	if (library->problem)
		return library->problem;
	own = find_relocation(library->file, NULL);
	if (!own || own->type != binary->arch->threads.fixed_type)
		return pool_printf("%s does not tell where its variables are", library->file->path);
	*address = fixed_address(binary, library->bias, own);
	return NULL;
}
