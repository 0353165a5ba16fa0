// SPDX-License-Identifier: GPL-2.0
#include <linux/dma-buf.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/ns_common.h>
#include <linux/proc_ns.h>

#include "decode/peek.h"
#include "decode/pseudo_files.h"

/* Neither is in every kernel's magic.h. */
#define AIO_RING_FS	0xa10a10a1
#define PID_FS		0x50494446

bool kw_is_pseudo_file(unsigned long dentry)
{
	bool has_failed = false;
	unsigned long operations = KW_PEEK(struct dentry, dentry, d_op, &has_failed);

	return operations && KW_PEEK(struct dentry, dentry, d_parent, &has_failed) == dentry &&
	       KW_PEEK(const struct dentry_operations, operations, d_dname, &has_failed);
}

u8 kw_add_inode(struct kw_text *text, unsigned long inode)
{
	bool has_failed = false;

	kw_add_word(text, ":[");
	kw_add_number(text, KW_PEEK(struct inode, inode, i_ino, &has_failed), 10);
	kw_add_char(text, ']');
	return has_failed ? KWITNESS_STATUS_FAULT : KWITNESS_STATUS_OK;
}

static u8 add_named(struct kw_text *text, const char *before, unsigned long name, const char *after)
{
	kw_add_word(text, before);
	if (!kw_add_string(text, name, KWITNESS_OP_F_KERNEL))
		return KWITNESS_STATUS_FAULT;
	kw_add_word(text, after);
	return KWITNESS_STATUS_OK;
}

static u8 add_namespace(struct kw_text *text, unsigned long inode)
{
	bool failed = false;
	unsigned long at = KW_PEEK(struct inode, inode, i_private, &failed);

	at = KW_PEEK(struct ns_common, at, ops, &failed);
	at = KW_PEEK(struct proc_ns_operations, at, name, &failed);
	return add_named(text, "", at, "") ?: kw_add_inode(text, inode);
}

static u8 add_label(struct kw_text *text, unsigned long dentry)
{
	bool failed = false;
	unsigned long buffer = KW_PEEK(struct dentry, dentry, d_fsdata, &failed);
	unsigned long label = KW_PEEK(struct dma_buf, buffer, name, &failed);

	return label || failed ? add_named(text, "", label, "") : KWITNESS_STATUS_OK;
}

u8 kw_add_pseudo_file(struct kw_text *text, unsigned long dentry)
{
	bool failed = false;
	unsigned long inode = KW_PEEK(struct dentry, dentry, d_inode, &failed);
	unsigned long name = KW_PEEK(struct dentry, dentry, d_name.name, &failed);
	unsigned long super = KW_PEEK(struct dentry, dentry, d_sb, &failed);
	unsigned long magic = KW_PEEK(struct super_block, super, s_magic, &failed);

	switch (magic) {
	case PIPEFS_MAGIC:
	case SOCKFS_MAGIC:
		kw_add_word(text, magic == PIPEFS_MAGIC ? "pipe" : "socket");
		return kw_add_inode(text, inode);
	case NSFS_MAGIC:
		return add_namespace(text, inode);
	case ANON_INODE_FS_MAGIC:
		return add_named(text, "anon_inode:", name, "");
	case PID_FS:
		kw_add_word(text, "anon_inode:[pidfd]");
		return KWITNESS_STATUS_OK;
	case DMA_BUF_MAGIC:
		return add_named(text, "/", name, ":") ?: add_label(text, dentry);
	case TMPFS_MAGIC:
	case RAMFS_MAGIC:
	case HUGETLBFS_MAGIC:
	case SECRETMEM_MAGIC:
	case AIO_RING_FS:
		return add_named(text, "/", name, " (deleted)");
	default:
		return failed ? KWITNESS_STATUS_FAULT : KWITNESS_STATUS_UNAVAILABLE;
	}
}
