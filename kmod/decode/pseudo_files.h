/* SPDX-License-Identifier: GPL-2.0 */
/* Pipes, sockets and the like, which are in no folder. /proc makes names up for them. */
#ifndef KW_DECODE_PSEUDO_FILES_H
#define KW_DECODE_PSEUDO_FILES_H

#include "decode/text.h"

bool kw_is_pseudo_file(unsigned long dentry);
u8 kw_add_pseudo_file(struct kw_text *text, unsigned long dentry);

/* Adds the inode's number to the name of its kind, as in pipe:[1234]. */
u8 kw_add_inode(struct kw_text *text, unsigned long inode);

#endif
