// SPDX-License-Identifier: GPL-2.0
#include <linux/random.h>
#include <linux/siphash.h>

#include "compat.h"
#include "core/identity.h"

static siphash_key_t secret;

int kw_identity_init(void)
{
	get_random_bytes(&secret, sizeof(secret));
	return 0;
}

u64 kw_file_identity(struct file *file)
{
	return siphash_1u64((unsigned long)kw_mapped_inode(file), &secret);
}

/* Nothing is held, so an address may come again; the other facts then differ. */
u64 kw_mapping_identity(struct file *file)
{
	const struct path *path = kw_file_user_path(file);
	const struct inode *inode = file_inode(file);
	struct timespec64 modified = kw_inode_mtime(inode);
	const u64 facts[] = {
		(unsigned long)path->mnt, (unsigned long)path->dentry, (unsigned long)inode,
		READ_ONCE(path->dentry->d_name.hash_len), inode->i_sb->s_dev, inode->i_ino,
		inode->i_generation, i_size_read(inode), timespec64_to_ns(&modified),
	};

	return siphash(facts, sizeof(facts), &secret);
}
