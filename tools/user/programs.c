// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pool.h"
#include "user/libraries.h"

#define DEFAULT_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

void binaries_add(struct binaries *binaries, struct binary *binary)
{
	for (size_t i = 0; i < binaries->count; i++)
		if (binaries->items[i] == binary)
			return;
	if (binary)
		/* NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers. */
		*pool_append(binaries->items, binaries->count) = binary;
}

/* What a link in /proc points to, as the process sees it if its root is elsewhere. */
static const char *link_target(const char *link, const char *otherwise)
{
	char target[PATH_MAX];
	ssize_t length = readlink(link, target, sizeof(target));

	return length > 0 ? pool_strndup(target, (size_t)length) : otherwise;
}

struct binary *programs_adopt(struct programs *programs, const struct root *root, const char *path,
			      int descriptor, struct error *error)
{
	struct binary *binary;
	struct stat status;

	if (descriptor < 0 || fstat(descriptor, &status)) {
		error_set(error, NULL, "cannot open %s: %s", path,
			  errno == ENOEXEC ? "it is not a regular file" : strerror(errno));
		return NULL;
	}
	for (binary = programs->opened; binary; binary = binary->next) {
		if (binary->device == status.st_dev && binary->inode == status.st_ino) {
			close(descriptor);
			return binary;
		}
	}
	binary = pool_new(struct binary);
	*binary = (struct binary) {
		.next = programs->opened, .path = path, .root = root, .programs = programs,
		.device = status.st_dev, .inode = status.st_ino,
		.debug_folders = &programs->debug_folders,
	};
	if (!binary_load(binary, descriptor, programs->arch, error))
		return NULL;
	if (!*root->prefix)
		binary->path = link_target(pool_printf("/proc/self/fd/%d", descriptor), path);
	programs->opened = binary;
	return binary;
}

static struct binary *open_path(struct programs *programs, const struct root *root,
				const char *path, struct error *error)
{
	return programs_adopt(programs, root, path, root_open(root, path), error);
}

static struct binary *open_on_path(struct programs *programs, const struct view *view,
				   const char *name, struct error *error)
{
	for (char *folders = pool_strdup(view->path_variable ?: DEFAULT_PATH); folders;) {
		const char *folder = strsep(&folders, ":");
		const char *path = pool_printf("%s/%s", *folder ? folder : ".", name);
		int descriptor = root_open(&view->root, path);

		if (descriptor >= 0)
			return programs_adopt(programs, &view->root, path, descriptor, error);
	}
	return NULL;
}

static const char *variable_of(pid_t pid, const char *name)
{
	size_t size = 0, length = strlen(name);
	char *all = read_file(pool_printf("/proc/%d/environ", pid), &size);
	const char *value = NULL;

	for (size_t at = 0; at < size && !value; at += strlen(all + at) + 1)
		if (!strncmp(all + at, name, length) && all[at + length] == '=')
			value = pool_strdup(all + at + length + 1);
	free(all);
	return value;
}

static void view_process(struct programs *programs, pid_t pid, struct view *view)
{
	const char *program = pool_printf("/proc/%d/exe", pid);

	*view = (struct view) {
		.pid = pid,
		.root = root_of_process(pid),
		.path_variable = variable_of(pid, "PATH"),
		.library_variable = variable_of(pid, "LD_LIBRARY_PATH"),
	};
	view->program = programs_adopt(programs, &view->root,
				       view_path(view, link_target(program, program)),
				       open(program, O_RDONLY | O_CLOEXEC),
				       &view->program_problem);
}

static void make_views(struct programs *programs)
{
	struct view *view;

	if (programs->views)
		return;
	programs->nr_views = programs->nr_pids ?: 1;
	view = programs->views = pool_alloc(programs->nr_views * sizeof(*view));
	for (size_t i = 0; i < programs->nr_pids; i++)
		view_process(programs, programs->pids[i], &view[i]);
	if (programs->nr_pids)
		return;
	*view = (struct view) {
		.root = own_root,
		.path_variable = getenv("PATH"),
		.library_variable = getenv("LD_LIBRARY_PATH"),
	};
	if (programs->command && strchr(programs->command, '/'))
		view->program = open_path(programs, &own_root, programs->command,
					  &view->program_problem);
	else if (programs->command)
		view->program = open_on_path(programs, view, programs->command,
					     &view->program_problem);
}

struct binaries programs_executables(struct programs *programs)
{
	struct binaries found = {};

	make_views(programs);
	for (size_t i = 0; i < programs->nr_views; i++)
		binaries_add(&found, programs->views[i].program);
	return found;
}

static bool is_32_bit(const struct view *view)
{
	return strstr(view->program_problem.cause ?: "", "is a 32-bit");
}

bool programs_have_32_bit(struct programs *programs)
{
	make_views(programs);
	for (size_t i = 0; i < programs->nr_views; i++)
		if (is_32_bit(&programs->views[i]))
			return true;
	return false;
}

/* A container's path goes first; one that it lacks may be the way there from outside. */
static struct binary *find_by_path(struct programs *programs, const struct view *view,
				   const char *path, struct error *error)
{
	int descriptor = *path == '/' ? root_open(&view->root, path) : -1;

	if (descriptor >= 0)
		return programs_adopt(programs, &view->root, path, descriptor, error);
	return open_path(programs, &own_root, path, error);
}

/* As the process's maps would have it. */
static const char *canonical_path(const struct view *view, const char *path)
{
	int descriptor = *path == '/' ? root_open(&view->root, path) : root_open(&own_root, path);

	if (descriptor < 0)
		return path;
	path = view_path(view, link_target(pool_printf("/proc/self/fd/%d", descriptor), path));
	close(descriptor);
	return path;
}

static bool is_named(const struct binary *binary, const char *name)
{
	return binary && !strcmp(basename(binary->path), name);
}

/* Leaves a cause in @error only if it has a better one than that nothing was found. */
static struct binaries find_in_view(struct programs *programs, const struct view *view,
				    const char *name, struct error *error)
{
	/* A running process may have a file that has since been replaced. */
	const char *mapped = view->pid && strchr(name, '/') ? canonical_path(view, name) : name;
	struct binaries found = mapped_files(programs, view, mapped, error);

	if (found.count || error->cause)
		return found;
	/* A 32-bit program loads other libraries than those that a search would find. */
	if (!strchr(name, '/') && is_32_bit(view)) {
		*error = view->program_problem;
		return found;
	}
	if (strchr(name, '/'))
		binaries_add(&found, find_by_path(programs, view, name, error));
	else if (strstr(name, ".so"))
		found = find_libraries(programs, view, name, error);
	else if (is_named(view->program, name))
		binaries_add(&found, view->program);
	else
		binaries_add(&found, open_on_path(programs, view, name, error));
	return found;
}

bool programs_find(struct programs *programs, const char *name, struct binaries *found,
		   struct error *error)
{
	struct error first = {};

	make_views(programs);
	*found = (struct binaries) {};
	for (size_t i = 0; i < programs->nr_views; i++) {
		struct error problem = {};
		struct binaries own = find_in_view(programs, &programs->views[i], name, &problem);

		for (size_t j = 0; j < own.count; j++)
			binaries_add(found, own.items[j]);
		first = first.cause ? first : problem;
	}
	if (found->count)
		return true;
	if (first.cause)
		return fail(error, "%s", first.cause) ||
		       (first.hint && hint(error, "%s", first.hint));
	if (strstr(name, ".so"))
		return fail(error, "there is no library %s where the dynamic linker looks", name) ||
		       hint(error,
			    "give its path, or set LD_LIBRARY_PATH; 'ldconfig -p' lists the rest");
	return fail(error, "there is no program %s on PATH", name) ||
	       hint(error, "give its path, as in ./%s", name);
}
