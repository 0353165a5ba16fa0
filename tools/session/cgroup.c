// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/pool.h"
#include "session/cgroup.h"

static bool lies_on(const char *path, long magic)
{
	struct statfs system;

	return !statfs(path, &system) && system.f_type == magic;
}

static const char *find_mount(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	const char *folder = NULL;

	if (!mounts)
		return NULL;
	while (!folder && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, "cgroup2"))
			folder = pool_strdup(mount->mnt_dir);
	endmntent(mounts);
	return folder;
}

static bool find_folder(const char *name, const char **folder, struct error *error)
{
	const char *mount;

	*folder = name;
	if (lies_on(name, CGROUP2_SUPER_MAGIC))
		return true;
	if (lies_on(name, CGROUP_SUPER_MAGIC))
		return fail(error, "%s is a cgroup of version 1; --cgroup takes version 2", name);
	mount = find_mount();
	if (!mount)
		return fail(error, "--cgroup needs cgroups of version 2; none are mounted") ||
		       hint(error, "mount -t cgroup2 none /sys/fs/cgroup");
	name += strncmp(name, "0::", 3) ? 0 : 3;
	*folder = pool_printf("%s/%s", mount, name + strspn(name, "/"));
	return lies_on(*folder, CGROUP2_SUPER_MAGIC) ||
	       fail(error, "there is no cgroup %s", name) ||
	       hint(error, "give a folder below %s, or a path from /proc/PID/cgroup", mount);
}

int cgroup_open(const char *name, struct error *error)
{
	const char *folder;
	int descriptor;

	if (!find_folder(name, &folder, error))
		return -1;
	descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (descriptor < 0)
		error_set(error, NULL, "cannot open the cgroup %s: %s", folder, strerror(errno));
	return descriptor;
}
