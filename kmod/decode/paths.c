// SPDX-License-Identifier: GPL-2.0
/*
 * The path of any file. d_path() waits for a rename to end, which the traced code may be in
 * the middle of, and trusts its pointers.
 */
#include <linux/dcache.h>
#include <linux/fs_struct.h>
#include <linux/sched.h>

#include "arch/words.h"
#include "decode/decode.h"
#include "decode/mount_head.h"
#include "decode/peek.h"
#include "decode/pseudo_files.h"
#include "decode/renames.h"

/* Components and mounts together. */
#define MAX_STEPS 256
#define MAX_TRIES 3

/* A path is found from its end. Of its bytes, only those from 0 to below @size are stored. */
struct walk {
	char *start;
	long at, size;
	bool *has_failed;
	/* Any rename of a component changes the first. The second is odd during one. */
	u64 stamp;
	u32 bits_of_counts;
};

static __always_inline void prepend_char(struct walk *walk, char character)
{
	walk->at--;
	if ((unsigned long)walk->at < walk->size)
		walk->start[walk->at] = character;
}

static __always_inline void mark_deleted(struct walk *walk)
{
	static const char mark[] = " (deleted)";
	int i = sizeof(mark) - 1;

	while (i--)
		prepend_char(walk, mark[i]);
}

static __always_inline void prepend_name(struct walk *walk, unsigned long name, long length)
{
	long first = walk->at - length, end = min(walk->at, walk->size);

	walk->at = first;
	if (likely(first >= (long)sizeof(u64) && end - first == length)) {
		/* The last word begins before the name, where a later step writes. */
		while (length > 0) {
			length -= sizeof(u64);
			kw_put_word(walk->start + first + length,
				    kw_peek(name + length, walk->has_failed));
		}
	} else if (end > max(first, 0L)) {
		name -= min(first, 0L);
		first = max(first, 0L);
		*walk->has_failed |= !!kw_read_memory(walk->start + first, name, end - first,
						      KWITNESS_OP_F_KERNEL);
	}
	prepend_char(walk, '/');
}

static __always_inline bool prepend_dentry(struct walk *walk, unsigned long dentry)
{
	u32 count = KW_PEEK(struct dentry, dentry, d_seq, walk->has_failed), length;

	walk->stamp = rol64(walk->stamp, 7) + dentry + count;
	walk->bits_of_counts |= count;
	/* Pairs with the writer's side of d_seq. */
	smp_rmb();
	length = hashlen_len(KW_PEEK(struct dentry, dentry, d_name.hash_len, walk->has_failed));
	if (unlikely(length > PATH_MAX))
		return false;
	prepend_name(walk, KW_PEEK(struct dentry, dentry, d_name.name, walk->has_failed), length);
	return true;
}

/* Returns false unless it reaches the task's root or, as /proc does, the top of another tree. */
static __always_inline bool walk_up(struct walk *walk, unsigned long mount, unsigned long dentry)
{
	/* A task that is ending has no root any more, and so sees it all. */
	const struct fs_struct *fs = current->fs;
	unsigned long root = fs ? (unsigned long)READ_ONCE(fs->root.dentry) : 0;
	bool *failed = walk->has_failed;
	unsigned long top = KW_PEEK(struct vfsmount, mount, mnt_root, failed), parent;
	int steps = MAX_STEPS;
	long end;

	if (unlikely(!KW_PEEK(struct dentry, dentry, d_hash.pprev, failed)) &&
	    KW_PEEK(struct dentry, dentry, d_parent, failed) != dentry)
		mark_deleted(walk);
	end = walk->at;
	while (dentry != root || !fs || mount != (unsigned long)READ_ONCE(fs->root.mnt)) {
		if (unlikely(!steps-- || *failed))
			return false;
		if (dentry != top) {
			if (unlikely(!prepend_dentry(walk, dentry)))
				return false;
			parent = KW_PEEK(struct dentry, dentry, d_parent, failed);
			if (unlikely(parent == dentry))
				return false;
			dentry = parent;
			continue;
		}
		parent = kw_peek(mount + KW_FROM_MOUNT(parent), failed) +
			 offsetof(struct mount_head, mount);
		dentry = kw_peek(mount + KW_FROM_MOUNT(mountpoint), failed);
		if (parent == mount) {
			if (dentry != top)
				return false;
			break;
		}
		mount = parent;
		top = KW_PEEK(struct vfsmount, mount, mnt_root, failed);
	}
	if (walk->at == end)
		prepend_char(walk, '/');
	return true;
}

/*
 * A walk begins at the end of the room. If it does not fit, the next begins as far beyond that as
 * it takes for the path's start to be kept. Returns whether this one has done it.
 */
static __always_inline bool finish_walk(struct kw_text *text, const struct walk *walk, long *end)
{
	long length = *end - walk->at, i = 0;

	if (unlikely(*end != max(length, walk->size))) {
		*end = max(length, walk->size);
		return false;
	}
	for (; walk->at && i + (long)sizeof(u64) <= length; i += sizeof(u64))
		kw_put_word(walk->start + i, kw_get_word(walk->start + walk->at + i));
	for (; walk->at && i < length; i++)
		WRITE_ONCE(walk->start[i], walk->start[walk->at + i]);
	text->length = min(length, walk->size);
	text->is_cut = length > walk->size;
	return true;
}

/* Renames go on all the time on a big machine. A second walk tells if one was on this path. */
static noinline bool is_unchanged(unsigned long mount, unsigned long dentry, u64 stamp)
{
	bool has_failed = false;
	struct walk walk = { .has_failed = &has_failed };

	return walk_up(&walk, mount, dentry) && !has_failed && walk.stamp == stamp &&
	       !(walk.bits_of_counts & 1);
}

u8 kw_add_path(struct kw_text *text, unsigned long mount, unsigned long dentry)
{
	long end = text->size;
	bool has_failed = false;
	int tries;

	for (tries = 0; tries < MAX_TRIES; tries++) {
		struct walk walk = { text->start, end, text->size, &has_failed };
		unsigned int renames = kw_renames_begin();
		bool is_whole, is_calm;

		has_failed = false;
		is_whole = walk_up(&walk, mount, dentry) && !has_failed;
		is_calm = !kw_renames_since(renames);
		if (unlikely(!is_whole) && is_calm)
			break;
		if (is_whole && (likely(is_calm) || is_unchanged(mount, dentry, walk.stamp)) &&
		    finish_walk(text, &walk, &end))
			return KWITNESS_STATUS_OK;
	}
	if (kw_is_pseudo_file(dentry))
		return kw_add_pseudo_file(text, dentry);
	return has_failed ? KWITNESS_STATUS_FAULT : KWITNESS_STATUS_UNAVAILABLE;
}

u8 kw_add_path_at(struct kw_text *text, unsigned long path)
{
	bool has_failed = false;
	unsigned long mount = KW_PEEK(struct path, path, mnt, &has_failed);
	unsigned long dentry = KW_PEEK(struct path, path, dentry, &has_failed);

	return has_failed ? KWITNESS_STATUS_FAULT : kw_add_path(text, mount, dentry);
}
