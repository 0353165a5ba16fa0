/* SPDX-License-Identifier: GPL-2.0 */
/* Names addresses while modules come and go. */
#ifndef KW_SYMBOLIZER_H
#define KW_SYMBOLIZER_H

#include "kernel/load_history.h"

/* The symbols as they were at one time. */
struct symbol_edition {
	struct symbols symbols;
	bool is_owned;
	u64 modules;		/* modules_fingerprint() before they were read */
	u64 loaded_ns;		/* the last load of a module, asked for after they were */
};

struct symbolizer {
	struct symbol_edition current, previous;
	unsigned int nr_editions;
	u64 (*last_module_load)(void *context);
	void *context;
	struct load_history history;
	bool is_checked;
	/* The previous edition serves only the records that were on their way. */
	unsigned int batches_since_change;
};

/* The caller has set @last_module_load, its context, and how to read the history. */
void symbolizer_init(struct symbolizer *symbolizer, const struct kernel *kernel);

/* Call before each batch of records: the modules are looked at again when next needed. */
void symbolizer_expire(struct symbolizer *symbolizer);

/*
 * Returns the current edition's number if that edition alone names @address at that time, or else
 * 0.
 */
unsigned int symbolizer_edition(struct symbolizer *symbolizer, u64 address, u64 time_ns);

/* The symbol that certainly held @address at that time, or NULL. It lasts until the next call. */
const struct symbol *symbolizer_find(struct symbolizer *symbolizer, u64 address, u64 time_ns);

#endif
