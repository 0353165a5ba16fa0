// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/progress.h"

#define QUIET_MS	500
#define INTERVAL_MS	100

static int width;

void progress_show(const char *work, u64 done, u64 total)
{
	static u64 due_ms;
	struct timespec now;
	u64 now_ms;

	if (due_ms == UINT64_MAX)
		return;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	now_ms = (u64)now.tv_sec * 1000 + (u64)now.tv_nsec / 1000000;
	if (!due_ms)
		due_ms = isatty(STDERR_FILENO) ? now_ms + QUIET_MS : UINT64_MAX;
	if (now_ms < due_ms)
		return;
	due_ms = now_ms + INTERVAL_MS;
	progress_wipe();
	width = fprintf(stderr, "kwitness: %s: %u%%", work,
			(unsigned int)(100.0 * (double)done / (double)(total ?: 1)));
	fflush(stderr);
}

void progress_wipe(void)
{
	if (width <= 0)
		return;
	fprintf(stderr, "\r%*s\r", width, "");
	fflush(stderr);
	width = 0;
}
