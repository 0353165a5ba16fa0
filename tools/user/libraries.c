// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pool.h"
#include "user/libraries.h"

#define DELETED " (deleted)"

struct search {
	struct programs *programs;
	const struct view *view;
	const char *name;
	struct binaries found;
	struct error *error;
};

const char *view_path(const struct view *view, const char *path)
{
	size_t length = strlen(path), suffix = strlen(DELETED);
	char root[PATH_MAX];
	ssize_t skip = readlink(view->root.prefix, root, sizeof(root));

	if (length > suffix && !strcmp(path + length - suffix, DELETED))
		path = pool_strndup(path, length - suffix);
	/* Under chroot, /proc shows the way from the tool's root. */
	return skip > 1 && !strncmp(path, root, (size_t)skip) && path[skip] == '/' ? path + skip :
										     path;
}

/* "libm.so.6" and "libm.so" both name libm.so.6.1. */
static bool names_library(const char *name, const char *file)
{
	size_t length = strlen(name);

	return strstr(name, ".so") && !strncmp(file, name, length) &&
	       (!file[length] || (file[length] == '.' &&
				  !file[length + strspn(file + length, ".0123456789")]));
}

/* musl's dynamic linker is its C library too. */
bool library_is_named(const struct binary *library, const char *name)
{
	const char *file = basename(library->path);

	return names_library(name, file) || names_library(name, library->soname ?: "") ||
	       (!strcmp(name, "libc.so") && !strncmp(file, "ld-musl-", 8));
}

static void offer_mapping(struct search *search, const char *range, const char *path)
{
	const struct view *view = search->view;
	const char *file = basename(path), *name = search->name;
	bool is_named = !name || !strcmp(path, name) || !strcmp(file, name) ||
			names_library(name, file);
	struct error ignored = {};
	struct binary *binary;

	if (!is_named && (strchr(name, '/') || !strstr(name, ".so") || !strstr(file, ".so")))
		return;
	binary = programs_adopt(search->programs, view, path,
				open(pool_printf("/proc/%d/map_files/%s", view->pid, range),
				     O_RDONLY | O_CLOEXEC), is_named ? search->error : &ignored);
	if (binary && (is_named || library_is_named(binary, name)))
		binaries_add(&search->found, binary);
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH". Returns the path if it is code, else NULL. */
static const char *parse_mapping(const char *line, const char **range)
{
	const char *path = strchr(line, '/');
	char *after;
	unsigned long long start = strtoull(line, &after, 16);
	unsigned long long end = *after ? strtoull(after + 1, &after, 16) : 0;

	if (!path || after + 3 >= path || after[3] != 'x')
		return NULL;
	*range = pool_printf("%llx-%llx", start, end);
	return pool_strdup(path);
}

struct binaries mapped_files(struct programs *programs, const struct view *view, const char *name,
			     struct error *error)
{
	struct search search = { programs, view, name, .error = error };
	char *maps = view->pid ? read_file(pool_printf("/proc/%d/maps", view->pid), NULL) : NULL;

	for (char *rest = maps; rest;) {
		const char *range, *path = parse_mapping(strsep(&rest, "\n"), &range);

		if (path)
			offer_mapping(&search, range, view_path(view, path));
	}
	free(maps);
	return search.found;
}

enum mapped process_maps(pid_t pid, const struct binary *binary, const char **path)
{
	struct view view = { .root.prefix = pool_printf("/proc/%d/root", pid) };
	char *maps = read_file(pool_printf("/proc/%d/maps", pid), NULL);
	enum mapped mapped = MAPS_NEITHER;

	for (char *rest = maps; rest && mapped != MAPS_IT;) {
		const char *range, *own = parse_mapping(strsep(&rest, "\n"), &range);
		struct stat file;

		if (!own || stat(pool_printf("/proc/%d/map_files/%s", pid, range), &file))
			continue;
		own = view_path(&view, own);
		if (file.st_dev == binary->device && file.st_ino == binary->inode) {
			mapped = MAPS_IT;
		} else if (!strcmp(basename(own), basename(binary->path)) ||
			   names_library(binary->soname ?: "", basename(own))) {
			mapped = MAPS_NAMESAKE;
			*path = own;
		}
	}
	free(maps);
	return mapped;
}

/* The linker passes over a file for another architecture, and so does this. */
static void offer(struct search *search, const char *path)
{
	int descriptor = root_open(&search->view->root, path);
	struct error later = {};

	if (descriptor >= 0)
		binaries_add(&search->found,
			     programs_adopt(search->programs, search->view, path, descriptor,
					    search->error->cause ? &later : search->error));
}

static void offer_matches(struct search *search, const char *pattern)
{
	const char *prefix = search->view->root.prefix;
	glob_t paths;

	if (glob(pool_printf("%s%s", prefix, pattern), 0, NULL, &paths))
		return;
	for (size_t i = 0; i < paths.gl_pathc; i++)
		if (names_library(search->name, basename(paths.gl_pathv[i])))
			offer(search, pool_strdup(paths.gl_pathv[i] + strlen(prefix)));
	globfree(&paths);
}

/* Which variant for a newer CPU the loader takes is not known here, so all are offered. */
static void offer_folder(struct search *search, const char *folder)
{
	offer(search, pool_printf("%s/%s", folder, search->name));
	if (!search->found.count)
		offer_matches(search, pool_printf("%s/%s.*", folder, search->name));
	offer_matches(search, pool_printf("%s/glibc-hwcaps/*/%s*", folder, search->name));
}

static const char *expand_origin(const struct view *view, const char *folder)
{
	const char *path = view->program ? view->program->path : "./";
	const char *rest = !strncmp(folder, "$ORIGIN", 7) ? folder + 7 :
			   !strncmp(folder, "${ORIGIN}", 9) ? folder + 9 : NULL;

	if (!rest)
		return *folder ? folder : ".";
	return pool_printf("%.*s.%s", (int)(basename(path) - path), path, rest);
}

static void offer_folders(struct search *search, const char *list)
{
	for (char *folders = list && *list ? pool_strdup(list) : NULL;
	     folders && !search->found.count;)
		offer_folder(search, expand_origin(search->view, strsep(&folders, ":")));
}

/* Every format of ld.so.cache ends in a table of strings, which holds the paths. */
static void offer_cache(struct search *search)
{
	int descriptor = root_open(&search->view->root, "/etc/ld.so.cache");
	size_t size = 0;
	char *cache = descriptor < 0 ? NULL :
		      read_file(pool_printf("/proc/self/fd/%d", descriptor), &size);

	for (size_t at = 0; at < size; at += strlen(cache + at) + 1)
		if (cache[at] == '/' && names_library(search->name, basename(cache + at)))
			offer(search, pool_strdup(cache + at));
	free(cache);
	if (descriptor >= 0)
		close(descriptor);
}

struct binaries find_libraries(struct programs *programs, const struct view *view,
			       const char *name, struct error *error)
{
	struct search search = { programs, view, name, .error = error };
	const struct binary *program = view->program;
	const char *triplet = programs->arch->triplet;

	offer_folders(&search, program && !program->runpath ? program->rpath : NULL);
	offer_folders(&search, view->library_variable);
	offer_folders(&search, program ? program->runpath : NULL);
	if (!search.found.count)
		offer_cache(&search);
	offer_folders(&search, pool_printf("/lib/%s:/usr/lib/%s:/lib64:/usr/lib64:/lib:/usr/lib",
					   triplet, triplet));
	/* Where a program is most likely to find one that it opens by its path. */
	offer_folders(&search, "$ORIGIN:/usr/local/lib:.");
	return search.found;
}
