// SPDX-License-Identifier: GPL-2.0
/* The usual path: short, below the task's root, in RAM's direct map, with no rename going on. */
#include <linux/dcache.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>

#include "arch/ram.h"
#include "arch/words.h"
#include "decode/decode.h"
#include "decode/descriptors.h"
#include "decode/mount_head.h"
#include "decode/renames.h"

#define LONGEST 256L
#define MAX_MOUNTS 8

#define LOAD(type, object, member, into) \
	likely(kw_load_ram((object) + offsetof(type, member), into))

/* Returns where the path then begins, or NULL. It writes a word's length before that too. */
static __always_inline char *prepend_dentry(char *at, const char *limit, u64 *dentry)
{
	u64 name, length, word;
	long left;

	if (!kw_is_surely_ram(*dentry) || !LOAD(struct dentry, *dentry, d_name.hash_len, &length) ||
	    !LOAD(struct dentry, *dentry, d_name.name, &name) ||
	    !LOAD(struct dentry, *dentry, d_parent, dentry))
		return NULL;
	left = hashlen_len(length);
	name -= sizeof(word);
	if (unlikely(at - limit <= left) || !kw_is_surely_ram(name))
		return NULL;
	at -= left;
	do {
		if (unlikely(!kw_load_ram(name + left, &word)))
			return NULL;
		left -= sizeof(word);
		kw_put_word(at + left, word);
	} while (left > 0);
	*--at = '/';
	return at;
}

static __always_inline char *walk_up(char *at, const char *limit, u64 mount, u64 dentry,
				     const struct path *root)
{
	int mounts;
	u64 top;

	for (mounts = 0; mounts < MAX_MOUNTS; mounts++) {
		bool is_last = mount == (unsigned long)READ_ONCE(root->mnt);

		if (is_last)
			top = (unsigned long)READ_ONCE(root->dentry);
		else if (!kw_is_surely_ram(mount + KW_FROM_MOUNT(parent)) ||
			 !LOAD(struct vfsmount, mount, mnt_root, &top))
			return NULL;
		/* One that is its own parent soon runs out of room. */
		while (dentry != top) {
			at = prepend_dentry(at, limit, &dentry);
			if (!at)
				return NULL;
		}
		if (is_last)
			return at;
		if (unlikely(!kw_load_ram(mount + KW_FROM_MOUNT(mountpoint), &dentry) ||
			     !kw_load_ram(mount + KW_FROM_MOUNT(parent), &mount)))
			return NULL;
		mount += offsetof(struct mount_head, mount);
	}
	return NULL;
}

long kw_copy_path(char *to, long size, unsigned long path)
{
	unsigned int renames = kw_renames_begin();
	char *end = to + min(size, LONGEST) - sizeof(u64), *at;
	const struct fs_struct *fs = current->fs;
	u64 mount, dentry, is_hashed;
	long length, i = 0;

	/* What is not hashed is deleted, or in no folder at all. */
	if (unlikely(!fs) || !kw_is_surely_ram(path) || !LOAD(struct path, path, mnt, &mount) ||
	    !LOAD(struct path, path, dentry, &dentry) || !kw_is_surely_ram(dentry) ||
	    !LOAD(struct dentry, dentry, d_hash.pprev, &is_hashed) || unlikely(!is_hashed))
		return -1;
	at = walk_up(end, to + sizeof(u64), mount, dentry, &fs->root);
	if (unlikely(!at || at == end || kw_renames_since(renames)))
		return -1;
	length = end - at;
	do {
		kw_put_word(to + i, kw_get_word(at + i));
		i += sizeof(u64);
	} while (i < length);
	return length;
}

/* Another thread may close it meanwhile, and a closed file's memory is used again at once. */
long kw_copy_descriptors_path(char *to, long size, unsigned int descriptor)
{
	unsigned long file = kw_file_of(descriptor);
	u64 before, after;
	long length;

	if (!kw_is_surely_ram(file) || !LOAD(struct file, file, f_path.dentry, &before))
		return -1;
	length = kw_copy_path(to, size, file + offsetof(struct file, f_path));
	return kw_file_of(descriptor) == file && LOAD(struct file, file, f_path.dentry, &after) &&
	       after == before ? length : -1;
}
