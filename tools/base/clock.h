/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_CLOCK_H
#define KW_CLOCK_H

#include <time.h>

#include "base/base.h"

static inline u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (u64)now.tv_sec * NS_PER_SECOND + (u64)now.tv_nsec;
}

static inline u64 monotonic_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

#endif
