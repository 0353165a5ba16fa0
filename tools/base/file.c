// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pool.h"

char *read_file(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), error;
	size_t capacity = 0, used = 0;
	char *data = NULL;
	ssize_t got;

	if (fd < 0)
		return NULL;
	do {
		if (used == capacity) {
			capacity = capacity ? 2 * capacity : 4096;
			data = must_realloc(data, capacity + 1);
		}
		got = read(fd, data + used, capacity - used);
		used += got > 0 ? (size_t)got : 0;
	} while (got > 0 || (got < 0 && errno == EINTR));
	error = errno;
	close(fd);
	if (got < 0) {
		free(data);
		errno = error;
		return NULL;
	}
	data[used] = '\0';
	if (size)
		*size = used;
	return data;
}

bool file_contains(const char *path, const char *text)
{
	char *data = read_file(path, NULL);
	bool found = data && strstr(data, text);

	free(data);
	return found;
}

const char *find_program(const char *name)
{
	char *folders = pool_strdup(getenv("PATH") ?: "");

	if (strchr(name, '/'))
		return access(name, X_OK) ? NULL : name;
	while (folders) {
		const char *path = pool_printf("%s/%s", strsep(&folders, ":"), name);

		if (!access(path, X_OK))
			return path;
	}
	return NULL;
}

void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}
