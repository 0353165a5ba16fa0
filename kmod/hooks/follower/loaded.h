/* SPDX-License-Identifier: GPL-2.0 */
/* Looks into a loaded module. The caller holds up its notifiers, so that it stays as it is. */
#ifndef KW_LOADED_H
#define KW_LOADED_H

#include <linux/module.h>

/* The module of that name, unless it is leaving, or has come too lately to be in sysfs. */
struct module *kw_loaded_module(const char *name);

bool kw_loaded_has_build_id(const struct module *module, const u8 *id, u32 size);

/*
 * The address of the only symbol of that name, or 0. With @has_init the module is not live yet,
 * and a name that its lasting part lacks may be in its init sections.
 */
unsigned long kw_loaded_symbol(const struct module *module, const char *name, bool has_init);

/* Whether it bars kprobes from any of its functions. */
bool kw_loaded_has_blacklist(const struct module *module);

/* Whether that is the function that runs when it is unloaded. */
bool kw_loaded_is_exit(const struct module *module, unsigned long function);

#endif
