/* SPDX-License-Identifier: GPL-2.0 */
/* Names addresses while modules come and go. */
#ifndef KW_SYMBOLIZER_H
#define KW_SYMBOLIZER_H

#include "kernel/symbols.h"

struct symbolizer {
	struct symbols symbols;
	bool owns_symbols;
	u64 modules;		/* modules_fingerprint() when the symbols were read */
	bool checked;
};

/* @symbols is borrowed. @modules was taken before they were read. */
void symbolizer_init(struct symbolizer *symbolizer, const struct symbols *symbols, u64 modules);

/* Call before each batch of records: the modules are looked at again when next needed. */
void symbolizer_expire(struct symbolizer *symbolizer);

/* As symbols_find(), for a struct symbolizer. The name lasts until the next call. */
const char *symbolizer_name(void *symbolizer, u64 address, u64 *offset);

#endif
