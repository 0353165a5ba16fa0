/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The operations that make text, as docs/abi.md gives it. Each adds to @text, and returns an enum
 * kwitness_status. No address is trusted, no lock is taken, and every walk is bounded.
 */
#ifndef KW_DECODE_DECODE_H
#define KW_DECODE_DECODE_H

#include "decode/text.h"
#include "uapi/kwitness.h"

/* These take an operation's @flags, and can run wherever kw_read_memory() can. */
u8 kw_add_sockaddr(struct kw_text *text, unsigned long address, s64 length, u16 flags);
u8 kw_add_strings(struct kw_text *text, unsigned long array, u16 flags);
u8 kw_add_gathered(struct kw_text *text, unsigned long vector, s64 count, u16 flags);

/* @bytes are in the network's order. An address with a port has IPv6's brackets. */
void kw_add_ipv4(struct kw_text *text, const u8 *bytes);
void kw_add_ipv6(struct kw_text *text, const u8 *bytes);
void kw_add_endpoint(struct kw_text *text, bool is_ipv6, const u8 *bytes, u32 scope, u16 port);

/* These follow the kernel's objects, which stay while interrupts are off. @text is empty. */
u8 kw_add_path(struct kw_text *text, unsigned long mount, unsigned long dentry);
u8 kw_add_path_at(struct kw_text *text, unsigned long path);
u8 kw_add_descriptor(struct kw_text *text, int descriptor, bool takes_cwd);
u8 kw_add_socket(struct kw_text *text, unsigned long sock);
u8 kw_add_cgroup(struct kw_text *text);

/*
 * Shortcuts for kw_add_path_at() and kw_add_descriptor(), which call nothing that can be traced.
 * They return the length, or less than 0 for all but the usual case.
 */
long kw_copy_path(char *to, long size, unsigned long path);
long kw_copy_descriptors_path(char *to, long size, unsigned int descriptor);

#endif
