/* SPDX-License-Identifier: GPL-2.0 */
/* Tells files apart where their numbers do not: overlayfs gives one file several. */
#ifndef KW_IDENTITY_H
#define KW_IDENTITY_H

#include <linux/fs.h>

/* The inode that programs map. On overlayfs that is the one underneath. */
static inline struct inode *kw_mapped_inode(struct file *file)
{
	return file_inode(file) == d_inode(file->f_path.dentry) ?
		d_real_inode(file->f_path.dentry) : file_inode(file);
}

int kw_identity_init(void);

/* Stands for that inode while the file is open, and tells nothing of its address. */
u64 kw_file_identity(struct file *file);

/* Stands for one version of a mapped file under one name, also after it has been closed. */
u64 kw_mapping_identity(struct file *file);

#endif
