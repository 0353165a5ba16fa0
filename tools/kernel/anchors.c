// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "kernel/kernel.h"

#define FIRST_FIXED KWITNESS_REG_MODULE_SYMBOL(KWITNESS_MAX_MODULE_SYMBOLS)

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct symbol *)left)->name, ((const struct symbol *)right)->name);
}

/* In order of address. */
static const struct symbols *unique_symbols(struct object *object)
{
	struct symbols *unique = &object->anchors.unique, own = {};

	if (object->anchors.knows_unique)
		return unique;
	object->anchors.knows_unique = true;
	for_each_symbol(symbol, object_symbols(object))
		if (symbol->module && !strcmp(symbol->module, object->module))
			*pool_append(own.all, own.count) = *symbol;
	if (own.count)
		qsort(own.all, own.count, sizeof(*own.all), compare_names);
	for (size_t i = 0; i < own.count; i++)
		if ((!i || compare_names(&own.all[i - 1], &own.all[i])) &&
		    (i + 1 == own.count || compare_names(&own.all[i], &own.all[i + 1])))
			*pool_append(unique->all, unique->count) = own.all[i];
	if (unique->count)
		qsort(unique->all, unique->count, sizeof(*unique->all), symbols_compare);
	return unique;
}

/* The first anchor from @start to below @end, or NULL. */
static const struct symbol *first_within(struct object *object, u64 start, u64 end)
{
	const struct symbols *unique = unique_symbols(object);
	size_t index = start ? symbols_count_up_to(unique->all, unique->count, start - 1) : 0;

	return index < unique->count && unique->all[index].address < end ? &unique->all[index] :
									   NULL;
}

/* A section moves as a whole. A loaded module's are not known, but a page does too. */
static const struct symbol *anchor_of(struct object *object, u64 address)
{
	const struct module_section *section;
	u64 page = address - address % SMALLEST_PAGE;

	if (!object->file)
		return first_within(object, page, page + SMALLEST_PAGE);
	section = module_file_section_at(object->file, address);
	return section ? first_within(object, section->start, section->start + section->size) :
			 NULL;
}

const struct symbol *anchor_of_function(struct object *object, const struct symbol *function)
{
	const struct symbol *own;

	/* The caller has refused namesakes whose addresses are hidden. */
	if (!function->address)
		return function;
	own = first_within(object, function->address, function->address + 1);
	return own ?: anchor_of(object, function->address);
}

struct piece passing_address(struct object *object, u64 address)
{
	struct anchors *anchors = &object->anchors;
	size_t index = 0;

	if (object->file)
		return (struct piece) { .absence = ABSENT_UNAVAILABLE };
	while (index < anchors->nr_fixed && anchors->fixed[index] != address)
		index++;
	if (index == anchors->nr_fixed)
		*pool_append(anchors->fixed, anchors->nr_fixed) = address;
	return (struct piece) { .reg = (u32)(FIRST_FIXED + index) };
}

struct piece anchored_address(struct object *object, u64 address)
{
	const struct symbol *anchor = anchor_of(object, address);
	struct anchors *anchors = &object->anchors;
	size_t index = 0;

	while (index < anchors->nr_named && anchors->named[index] != anchor)
		index++;
	if (!anchor || index == ARRAY_SIZE(anchors->named))
		return passing_address(object, address);
	if (index == anchors->nr_named)
		anchors->named[anchors->nr_named++] = anchor;
	return (struct piece) {
		.reg = (u32)KWITNESS_REG_MODULE_SYMBOL(index), .offset = address - anchor->address
	};
}

bool reads_passing_address(const struct kwitness_op *op)
{
	return op->code == KWITNESS_OP_REG && op->imm >= FIRST_FIXED;
}

bool anchor_read_by(const struct anchors *anchors, const struct kwitness_op *op, u64 *address)
{
	if (op->code != KWITNESS_OP_REG || op->imm < KWITNESS_REG_MODULE_SYMBOL(0))
		return false;
	*address = reads_passing_address(op) ?
		   anchors->fixed[op->imm - FIRST_FIXED] :
		   anchors->named[op->imm - KWITNESS_REG_MODULE_SYMBOL(0)]->address;
	return true;
}
