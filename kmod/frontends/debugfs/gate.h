/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_GATE_H
#define KW_GATE_H

#include <linux/fs.h>

/* As debugfs_create_file(), but whatever its mode, each use of the file needs kw_check_access(). */
void kw_create_gated_file(const char *name, umode_t mode, struct dentry *folder,
			  const struct file_operations *operations);

#endif
