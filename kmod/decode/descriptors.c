// SPDX-License-Identifier: GPL-2.0
/* What the current task's descriptors are open for. */
#include <linux/fs_struct.h>
#include <linux/magic.h>
#include <linux/sched.h>
#include <net/sock.h>

#include "decode/decode.h"
#include "decode/descriptors.h"
#include "decode/peek.h"

/* 0 unless it is a socket's. The name that a unix socket has in a folder is not. */
static unsigned long sock_of(unsigned long dentry)
{
	bool failed = false;
	unsigned long at = KW_PEEK(struct dentry, dentry, d_sb, &failed);

	if (KW_PEEK(struct super_block, at, s_magic, &failed) != SOCKFS_MAGIC)
		return 0;
	at = KW_PEEK(struct dentry, dentry, d_inode, &failed);
	at -= offsetof(struct socket_alloc, vfs_inode);
	return KW_PEEK(struct socket_alloc, at, socket.sk, &failed);
}

/* Another thread may change what is there at any time. */
static u8 add_shared_path(struct kw_text *text, unsigned long path)
{
	bool failed = false;
	unsigned long mount = KW_PEEK(struct path, path, mnt, &failed);
	unsigned long dentry = KW_PEEK(struct path, path, dentry, &failed), sock = sock_of(dentry);
	u8 status = sock ? kw_add_socket(text, sock) : kw_add_path(text, mount, dentry);

	/* The text counts only if it was all read before this. */
	smp_rmb();
	return KW_PEEK(struct path, path, mnt, &failed) == mount &&
	       KW_PEEK(struct path, path, dentry, &failed) == dentry ?
	       status : KWITNESS_STATUS_UNAVAILABLE;
}

u8 kw_add_descriptor(struct kw_text *text, int descriptor, bool takes_cwd)
{
	unsigned long file = kw_file_of(descriptor);
	u8 status;

	if (descriptor == AT_FDCWD && takes_cwd && current->fs)
		return add_shared_path(text, (unsigned long)&current->fs->pwd);
	if (descriptor < 0 && !takes_cwd)
		return KWITNESS_STATUS_OK;
	if (!file)
		return KWITNESS_STATUS_UNAVAILABLE;
	status = add_shared_path(text, file + offsetof(struct file, f_path));
	/* A closed file's memory is used for the next one at once. */
	return kw_file_of(descriptor) == file ? status : KWITNESS_STATUS_UNAVAILABLE;
}
