/* SPDX-License-Identifier: GPL-2.0 */
/* What the 32-bit caller has got from the device. The test reads it with the 64-bit layout. */
#ifndef KW_COMPAT_REPORT_H
#define KW_COMPAT_REPORT_H

#include "uapi/kwitness.h"

struct compat_report {
	struct kwitness_info info;
	struct kwitness_setup setup;
	struct kwitness_probe with_wild_pointer, probe;
	struct kwitness_counts counts;
	__u64 head;
	__u64 record[KWITNESS_DATA_OFFSET(2) / sizeof(__u64)];
};

#endif
