// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "output/errno_name.h"

/* These never reach user space, so no C library knows them. */
#define FIRST_INTERNAL 512

static const char *const internal[] = {
	"ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ENOIOCTLCMD", "ERESTART_RESTARTBLOCK",
	"EPROBE_DEFER", "EOPENSTALE", "ENOPARAM", NULL, "EBADHANDLE", "ENOTSYNC", "EBADCOOKIE",
	"ENOTSUPP", "ETOOSMALL", "ESERVERFAULT", "EBADTYPE", "EJUKEBOX", "EIOCBQUEUED",
	"ERECALLCONFLICT", "ENOGRACE",
};

const char *errno_name(s64 result)
{
	if (result >= 0 || result <= -(s64)(FIRST_INTERNAL + ARRAY_SIZE(internal)))
		return NULL;
	/* A recording may be read on MIPS or Alpha, whose C libraries have other numbers. */
#if EDQUOT != 122
	if (-result < FIRST_INTERNAL)
		return NULL;
#endif
	return -result < FIRST_INTERNAL ? strerrorname_np((int)-result) :
					  internal[-result - FIRST_INTERNAL];
}
