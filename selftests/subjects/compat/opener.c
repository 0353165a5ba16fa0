// SPDX-License-Identifier: GPL-2.0
/* A 32-bit program whose system calls are traced. */
#include "subjects/compat/system_call.h"

enum { CURRENT_FOLDER = -100 };

void start(void)
{
	static char path[] = "/dev/zero", room[8];
	long file;

	/* The page is then in memory. */
	*(volatile char *)path = '/';
	file = CALL(OPENAT, CURRENT_FOLDER, (long)path, READ_WRITE);
#ifdef __arm__
	CALL(PREAD64, file, (long)room, 3, 0, 5, 1);
#else
	CALL(PREAD64, file, (long)room, 3, 5, 1);
#endif
	CALL(WRITE, file, (long)path, 4);
	CALL(EXIT, 0);
}
