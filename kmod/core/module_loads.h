/* SPDX-License-Identifier: GPL-2.0 */
/* A module may take the addresses of an earlier one. Whoever names them must know since when. */
#ifndef KW_MODULE_LOADS_H
#define KW_MODULE_LOADS_H

#include <linux/types.h>

/* When a module was last loaded, on the clock of the records; 0 if none was since this one. */
u64 kw_last_module_load(void);
/* Returns a count that grows whenever a module comes, goes live or goes. */
u64 kw_module_changes(void);

int kw_module_loads_init(void);
void kw_module_loads_exit(void);

#endif
