// SPDX-License-Identifier: GPL-2.0
#include <linux/mount.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pool.h"
#include "kernel/tracefs.h"

#define USUAL_FOLDER "/sys/kernel/tracing"

/* A mount that is attached nowhere changes nothing for others, and ends with the process. */
static const char *mount_privately(void)
{
	int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC), mount = -1;

	if (context < 0)
		return NULL;
	if (!syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		mount = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	close(context);
	return mount < 0 ? NULL : pool_printf("/proc/self/fd/%d", mount);
}

static const char *path_of(const char *name)
{
	static const char *folder;

	if (!folder && access(USUAL_FOLDER "/events", F_OK))
		folder = mount_privately();
	folder = folder ?: USUAL_FOLDER;
	return pool_printf("%s/%s", folder, name);
}

static char *read_whole(const char *name)
{
	char *file = read_file(path_of(name), NULL), *kept = file ? pool_strdup(file) : NULL;

	free(file);
	return kept;
}

/* Lines of "GROUP:NAME", with a newline before the first too. */
static const char *events(void)
{
	static const char *all;

	all = all ?: pool_printf("\n%s", read_whole("available_events") ?: "");
	return all;
}

const char *tracefs_group_of(const char *name)
{
	const char *end = strstr(events(), pool_printf(":%s\n", name)), *start = end;

	while (start && start[-1] != '\n')
		start--;
	return end ? pool_strndup(start, (size_t)(end - start)) : NULL;
}

bool is_tracepoint_event(const char *group, const char *name)
{
	return strcmp(group, "syscalls") != 0 &&
	       strstr(events(), pool_printf("\n%s:%s\n", group, name));
}

bool tracefs_is_readable(void)
{
	return !access(path_of("events"), R_OK);
}

static const char *format_of(const char *syscall)
{
	return pool_printf("events/syscalls/sys_enter_%s/format", syscall);
}

bool tracefs_has_syscall(const char *name)
{
	return !access(path_of(format_of(name)), R_OK);
}

bool tracefs_has_syscalls(void)
{
	static int answer = -1;

	if (answer < 0)
		answer = tracefs_has_syscall("read");
	return answer;
}

char *tracefs_syscall_format(const char *name)
{
	return read_whole(format_of(name));
}
