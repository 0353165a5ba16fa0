/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The storage of wrapped calls. It is not on the stack, where a record with a string in each
 * of a hundred nested calls would not fit. A CPU keeps a few free cells, and shares the rest.
 */
#ifndef KW_HOOKS_CELLS_H
#define KW_HOOKS_CELLS_H

#include <linux/llist.h>

#include "arch/arch.h"
#include "core/call.h"
#include "hooks/wrapper/wrapper.h"

struct kw_cell {
	/* Written by the wrapper itself, once the entry has been handled. */
	unsigned long arguments[KW_ARCH_ARGUMENT_REGISTERS];
	struct task_struct *task;	/* NULL while it is free */
	union {
		struct kw_probe *probe;
		struct llist_node node;
	};
	struct kw_call call;
};

struct kw_cell_cache {
	struct kw_cell *spare;
	unsigned int count;
	struct kw_cell *more[14];
};

/* Gives a share in the pool of @owner's cells of that size, grown for @nr_calls more. */
bool kw_cells_get(struct kw_cells *cells, u64 owner, size_t call_size, u32 nr_calls);
void kw_cells_put(struct kw_cells *cells);

/* How many of its pool's cells hold a call of that wrapped probe. It sleeps, and is slow. */
u64 kw_cells_count(const struct kw_probe *probe);

/* Under RCU: the cell that a word points to, or NULL. */
struct kw_cell *kw_cell_at(unsigned long word);

/* Any context in which the writer is free. NULL if only kw_cell_take() can tell. */
static __always_inline struct kw_cell *kw_cell_take_spare(const struct kw_cells *cells)
{
	return this_cpu_xchg(cells->caches->spare, NULL);
}

/* The rest are for the holder of the CPU's writer. */

void kw_cell_put_away(const struct kw_cells *cells, struct kw_cell *cell);

static __always_inline bool kw_cell_become_spare(const struct kw_cells *cells, struct kw_cell *cell)
{
	cell->task = NULL;
	if (unlikely(raw_cpu_read(cells->caches->spare)))
		return false;
	raw_cpu_write(cells->caches->spare, cell);
	return true;
}

static __always_inline void kw_cell_give(const struct kw_cells *cells, struct kw_cell *cell)
{
	if (!kw_cell_become_spare(cells, cell))
		kw_cell_put_away(cells, cell);
}

/* NULL if there is none left. */
struct kw_cell *kw_cell_take(const struct kw_cells *cells);

#endif
