/* SPDX-License-Identifier: GPL-2.0 */
/* Addresses by name. The kernel exports no look-up, so this reads its list of symbols. */
#ifndef KW_SYMBOLS_H
#define KW_SYMBOLS_H

#include <linux/types.h>

/*
 * Takes NAME or MODULE:NAME, of @length bytes. The address is 0 if the kernel hides
 * it. Fails with -ENOENT, or with -EADDRNOTAVAIL if several have that name. Sleeps.
 */
int kw_symbol_address(const char *name, size_t length, unsigned long *address);
const char *kw_symbol_error(int err);

/* Whether the kernel itself has an external function of that name, and nothing else has it. */
bool kw_is_sole_external_function(const char *name);

/* Whether that is where the first copy of the per-CPU variables was. */
bool kw_is_per_cpu_template(unsigned long address);

void kw_symbols_exit(void);

#endif
