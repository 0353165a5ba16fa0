/* SPDX-License-Identifier: GPL-2.0 */
/* The loaded modules' symbols, from the tables that /proc/kallsyms is printed from. */
#ifndef KW_MODULE_TABLES_H
#define KW_MODULE_TABLES_H

#include "debuginfo/btf.h"
#include "kernel/kcore.h"
#include "kernel/symbols.h"

/*
 * Adds them to @symbols. @btf is the kernel's. False if anything is not as expected. The
 * result counts only if no module came or went meanwhile.
 */
bool module_tables_read(const struct kcore *kcore, struct btf_file *btf, struct symbols *symbols);

#endif
