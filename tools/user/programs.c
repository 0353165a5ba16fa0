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

bool binaries_add(struct binaries *binaries, struct binary *binary)
{
	for (size_t i = 0; i < binaries->count; i++)
		if (binaries->items[i] == binary)
			return false;
	if (binary)
		/* NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers. */
		*pool_append(binaries->items, binaries->count) = binary;
	return binary;
}

/* What a link in /proc points to, as the process sees it if its root is elsewhere. */
static const char *link_target(const char *link, const char *otherwise)
{
	char target[PATH_MAX];
	ssize_t length = readlink(link, target, sizeof(target));

	return length > 0 ? pool_strndup(target, (size_t)length) : otherwise;
}

static const char *path_of(int descriptor, const char *otherwise)
{
	return link_target(pool_printf("/proc/self/fd/%d", descriptor), otherwise);
}

static struct binary file_at(struct programs *programs, int descriptor)
{
	struct stat status = {};

	fstat(descriptor, &status);
	return (struct binary) {
		.device = status.st_dev, .inode = status.st_ino,
		.identity = programs->identify ? programs->identify(programs->context, descriptor) : 0,
		.programs = programs, .debug_folders = &programs->debug_folders,
	};
}

/* Closes @descriptor if its file is open already. */
static struct binary *find_opened(struct programs *programs, int descriptor)
{
	const struct binary file = file_at(programs, descriptor);
	struct binary *binary = programs->opened;

	while (binary && (file.identity ? binary->identity != file.identity :
			  binary->device != file.device || binary->inode != file.inode))
		binary = binary->next;
	if (binary)
		close(descriptor);
	return binary;
}

static struct binary *load(struct programs *programs, const struct view *view, const char *path,
			   int descriptor, struct error *error)
{
	struct binary *binary = pool_new(struct binary);

	*binary = file_at(programs, descriptor);
	binary->view = view;
	binary->root = &view->root;
	binary->path = *view->root.prefix ? path : path_of(descriptor, path);
	return binary_load(binary, descriptor, programs->arch, error) ? binary : NULL;
}

struct binary *programs_adopt(struct programs *programs, const struct view *view, const char *path,
			      int descriptor, struct error *error)
{
	struct binary *binary;

	if (descriptor < 0) {
		error_set(error, NULL, "cannot open %s: %s", path,
			  errno == ENOEXEC ? "it is not a regular file" : strerror(errno));
		return NULL;
	}
	binary = find_opened(programs, descriptor);
	if (binary)
		return binary;
	binary = load(programs, view, path, descriptor, error);
	if (binary) {
		binary->next = programs->opened;
		programs->opened = binary;
	}
	return binary;
}

/* By a path of the tool's own, whichever root the process has. */
static struct binary *open_from_outside(struct programs *programs, const struct view *view,
					const char *path, struct error *error)
{
	struct view *outside = pool_new(struct view);

	*outside = *view;
	outside->root = own_root;
	return programs_adopt(programs, *view->root.prefix ? outside : view, path,
			      root_open(&own_root, path), error);
}

/* Returns a descriptor, or -1. */
static int search_path(const struct view *view, const char *name, const char **path)
{
	int descriptor = -1;

	for (char *folders = pool_strdup(view->path_variable ?: DEFAULT_PATH);
	     folders && descriptor < 0;) {
		const char *folder = strsep(&folders, ":");

		*path = pool_printf("%s/%s", *folder ? folder : ".", name);
		descriptor = root_open(&view->root, *path);
	}
	return descriptor;
}

static struct binary *open_on_path(struct programs *programs, const struct view *view,
				   const char *name, struct error *error)
{
	const char *path;
	int descriptor = search_path(view, name, &path);

	return descriptor < 0 ? NULL : programs_adopt(programs, view, path, descriptor, error);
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

/* One that has gone, or cannot be seen, is taken to be like the tool. */
static struct view view_of(pid_t pid)
{
	struct root root = root_of_process(pid);

	return (struct view) {
		.pid = pid,
		.root = root.descriptor < 0 ? own_root : root,
		.path_variable = variable_of(pid, "PATH"),
		.library_variable = variable_of(pid, "LD_LIBRARY_PATH"),
	};
}

static void view_process(struct programs *programs, pid_t pid, struct view *view)
{
	const char *program = pool_printf("/proc/%d/exe", pid);

	*view = view_of(pid);
	view->program = programs_adopt(programs, view,
				       view_path(view, link_target(program, program)),
				       open(program, O_RDONLY | O_CLOEXEC),
				       &view->program_problem);
}

static void view_command(struct programs *programs, struct view *view)
{
	*view = (struct view) {
		.root = own_root,
		.path_variable = getenv("PATH"),
		.library_variable = getenv("LD_LIBRARY_PATH"),
	};
	if (programs->command && strchr(programs->command, '/'))
		view->program = open_from_outside(programs, view, programs->command,
						  &view->program_problem);
	else if (programs->command)
		view->program = open_on_path(programs, view, programs->command,
					     &view->program_problem);
}

/* The tool's own view comes last. It is counted only if there is no other. */
static void make_views(struct programs *programs)
{
	if (programs->views)
		return;
	programs->nr_views = programs->nr_pids ?: 1;
	programs->views = pool_alloc((programs->nr_pids + 1) * sizeof(*programs->views));
	for (size_t i = 0; i < programs->nr_pids; i++)
		view_process(programs, programs->pids[i], &programs->views[i]);
	view_command(programs, &programs->views[programs->nr_pids]);
}

struct binary *programs_peek(struct programs *programs, pid_t pid, int descriptor)
{
	struct view *view = pool_new(struct view);

	*view = view_of(pid);
	return load(programs, view, view_path(view, path_of(descriptor, "")),
		    fcntl(descriptor, F_DUPFD_CLOEXEC, 0), &(struct error) {});
}

struct binary *programs_adopt_mapped(struct programs *programs, pid_t pid, int descriptor,
				     struct error *error)
{
	struct binary *binary = find_opened(programs, descriptor);
	struct view *view;

	if (binary)
		return binary;
	view = pool_new(struct view);
	*view = view_of(pid);
	return programs_adopt(programs, view, view_path(view, path_of(descriptor, "")), descriptor,
			      error);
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
		return programs_adopt(programs, view, path, descriptor, error);
	return open_from_outside(programs, view, path, error);
}

/* As the process's maps would have it. */
static const char *canonical_path(const struct view *view, const char *path)
{
	int descriptor = *path == '/' ? root_open(&view->root, path) : root_open(&own_root, path);

	if (descriptor < 0)
		return path;
	path = view_path(view, path_of(descriptor, path));
	close(descriptor);
	return path;
}

static bool is_named(const struct binary *binary, const char *name)
{
	return binary && !strcmp(basename(binary->path), name);
}

struct binaries programs_find_in(struct programs *programs, const struct view *view,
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

/* Returns NULL unless @name may be short for a library's. */
static const char *long_name(const char *name)
{
	return !strncmp(name, "lib", 3) && !strchr(name, '/') && !strstr(name, ".so") ?
		pool_printf("%s.so", name) : NULL;
}

/* @first gets the first cause. */
static bool find_in_views(struct programs *programs, size_t start, size_t end, const char *name,
			  struct binaries *found, struct error *first)
{
	for (size_t i = start; i < end; i++) {
		struct error problem = {};
		struct binaries own = programs_find_in(programs, &programs->views[i], name, &problem);

		for (size_t j = 0; j < own.count; j++)
			binaries_add(found, own.items[j]);
		*first = first->cause ? *first : problem;
	}
	return found->count ||
	       (long_name(name) &&
		find_in_views(programs, start, end, long_name(name), found, &(struct error) {}));
}

bool programs_find(struct programs *programs, const char *name, struct binaries *found,
		   struct error *error)
{
	size_t own = programs->nr_pids;
	struct error first = {};

	make_views(programs);
	*found = (struct binaries) {};
	if (find_in_views(programs, 0, programs->nr_views, name, found, &first) ||
	    (programs->are_members && find_in_views(programs, own, own + 1, name, found, &first)))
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

static void add_needed(struct programs *programs, const struct view *view, struct binaries *found)
{
	/* The list grows as it is read. */
	for (size_t i = 0; i < found->count; i++) {
		const struct paths needed = found->items[i]->needed;

		for (size_t j = 0; j < needed.count; j++) {
			struct binaries own = programs_find_in(programs, view, needed.items[j],
							       &(struct error) {});

			for (size_t k = 0; k < own.count; k++)
				binaries_add(found, own.items[k]);
		}
	}
}

bool programs_with_libraries(struct programs *programs, struct binaries *found,
			     struct error *error)
{
	const struct view *first;

	*found = programs_executables(programs);
	first = programs->views;
	for (size_t i = 0; i < programs->nr_pids; i++) {
		struct binaries own = mapped_files(programs, &first[i], NULL, &(struct error) {});

		for (size_t j = 0; j < own.count; j++)
			binaries_add(found, own.items[j]);
	}
	if (!programs->nr_pids)
		add_needed(programs, first, found);
	return found->count ||
	       fail(error, "%s", first->program_problem.cause ?:
		    "without -p or a command, there is no program to look in");
}

/* "python3" is a link to the file that is mapped. */
static bool is_on_path_as(const struct binary *file, const char *name)
{
	const char *path = name;

	return pool_adopt_descriptor(search_path(file->view, name, &path)) >= 0 &&
	       !strcmp(file->path, canonical_path(file->view, path));
}

bool programs_name_file(const struct binary *file, const char *name)
{
	if (strchr(name, '/'))
		return !strcmp(file->path, name) ||
		       !strcmp(file->path, canonical_path(file->view, name));
	return is_named(file, name) || library_is_named(file, name) ||
	       (long_name(name) && library_is_named(file, long_name(name))) ||
	       is_on_path_as(file, name);
}
