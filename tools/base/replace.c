// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/replace.h"

static bool discard(const struct replacement *replacement)
{
	int cause = errno;

	unlink(replacement->temporary);
	errno = cause;
	return false;
}

static bool copy_access(const char *path, int descriptor)
{
	struct stat old;

	if (lstat(path, &old) || !S_ISREG(old.st_mode))
		return true;
	return !fchown(descriptor, old.st_uid, old.st_gid) &&
	       !fchmod(descriptor, old.st_mode & ACCESSPERMS);
}

bool replacement_open(struct replacement *replacement, const char *path)
{
	int descriptor;

	replacement->path = path;
	if (snprintf(replacement->temporary, PATH_MAX, "%s.XXXXXX", path) >= PATH_MAX) {
		errno = ENAMETOOLONG;
		return false;
	}
	descriptor = mkostemp(replacement->temporary, O_CLOEXEC);
	if (descriptor < 0)
		return false;
	replacement->file = copy_access(path, descriptor) ? fdopen(descriptor, "w") : NULL;
	if (replacement->file)
		return true;
	close(descriptor);
	return discard(replacement);
}

bool replacement_commit(struct replacement *replacement)
{
	bool has_failed = ferror(replacement->file);

	if (fclose(replacement->file) || has_failed ||
	    rename(replacement->temporary, replacement->path))
		return discard(replacement);
	return true;
}
