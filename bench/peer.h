/* SPDX-License-Identifier: GPL-2.0 */
/* What the two halves of the libbpf peer share. */
#ifndef KW_PEER_H
#define KW_PEER_H

#include <linux/types.h>

struct peer_record {
	__u64 arguments[4];
	__s64 result;
	__u64 time_ns, duration_ns;
	__u32 tid;
	char comm[16];
};

#endif
