/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_DECODE_MOUNT_HEAD_H
#define KW_DECODE_MOUNT_HEAD_H

#include <linux/mount.h>

/*
 * How the kernel's private struct mount begins. Were it laid out otherwise, as with
 * CONFIG_RANDSTRUCT, a walk across a mount would reach no root, and so fail.
 */
struct mount_head {
	struct hlist_node hash;
	struct mount_head *parent;
	struct dentry *mountpoint;
	struct vfsmount mount;
};

/* From a struct vfsmount to a member of what holds it. */
#define KW_FROM_MOUNT(member) \
	(offsetof(struct mount_head, member) - offsetof(struct mount_head, mount))

#endif
