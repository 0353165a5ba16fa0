/* SPDX-License-Identifier: GPL-2.0 */
/* What the two halves of the libbpf peer share. */
#ifndef KW_PEER_H
#define KW_PEER_H

#include <linux/types.h>

#define PEER_BUCKETS 64

union peer_comm {
	char text[16];
	__u64 words[2];
};

struct peer_record {
	__u64 time_ns, duration_ns;
	__s64 result;
	union peer_comm comm;
	__u32 tid;
	__u64 arguments[4];
	/* Only the jobs that read a name take room for it. */
	char name[];
};

struct peer_histogram {
	__u64 sum, buckets[PEER_BUCKETS];
};

#endif
