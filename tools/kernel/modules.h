/* SPDX-License-Identifier: GPL-2.0 */
/* Which modules are loaded, built in and installed. In their names '-' and '_' are the same. */
#ifndef KW_MODULES_H
#define KW_MODULES_H

#include "base/base.h"

const char *kernel_release(void);

/* With '_' for each '-', as the kernel has it. */
char *module_normal_name(const char *name);

/* Whether @path is NAME.ko, perhaps with a further suffix such as .xz or .debug. */
bool module_is_file_of(const char *name, const char *path);

bool module_is_loaded(const char *name);
/* 0 if it has no such section, or the kernel hides it. */
u64 module_section_address(const char *name, const char *section);
bool module_is_built_in(const char *name);

/* The file that modprobe would load, or NULL. */
const char *module_installed_path(const char *name);

/* The installed module that exports @symbol, or NULL. */
const char *module_exporting(const char *symbol);

/* Changes when a module is loaded or unloaded. */
u64 modules_fingerprint(void);

#endif
