// SPDX-License-Identifier: GPL-2.0
#include <fts.h>
#include <string.h>
#include <unistd.h>

#include "base/pool.h"
#include "define/files.h"

struct opened_file {
	struct offline_image *image;
};

bool files_init(struct files *files, const struct debug_search *search, struct error *error)
{
	*files = (struct files) { .search = *search };
	return debug_search_check(search, error) &&
	       (!search->vmlinux || image_open(search->vmlinux, true, NULL, &files->search.folders,
					       &files->kernel, error));
}

static bool open_once(struct files *files, const char *path, struct offline_image **image,
		      struct error *error)
{
	for (size_t i = 0; i < files->nr_opened; i++) {
		*image = files->opened[i].image;
		if (!strcmp((*image)->path, path))
			return true;
	}
	if (!image_open(path, false, files->kernel && !files->kernel->module ? files->kernel : NULL,
			&files->search.folders, image, error))
		return false;
	pool_append(files->opened, files->nr_opened)->image = *image;
	return true;
}

/* A module's name has an underscore wherever its file's may have a dash. */
static bool is_file_of(const char *file, const char *module)
{
	for (; *module; module++, file++)
		if (*file != *module && !(*file && strchr("-_", *file) && strchr("-_", *module)))
			return false;
	return !strcmp(file, ".ko");
}

static const char *find_module_file(const char *folder, const char *module)
{
	char *roots[] = { (char *)folder, NULL };
	FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	const char *found = NULL;

	for (FTSENT *entry; walk && !found && (entry = fts_read(walk));)
		if (entry->fts_info != FTS_D && is_file_of(entry->fts_name, module))
			found = pool_strdup(entry->fts_path);
	if (walk)
		fts_close(walk);
	return found;
}

static bool find_module(struct files *files, const char *name, struct offline_image **image,
			struct error *error)
{
	*image = files->kernel;
	if (*image && (*image)->module && is_file_of(pool_printf("%s.ko", (*image)->module), name))
		return true;
	for (size_t i = 0; i < files->search.folders.count; i++) {
		const char *path = find_module_file(files->search.folders.items[i], name);

		if (path)
			return open_once(files, path, image, error);
	}
	return fail(error, "define does not look at this machine, and was given no %s", name) ||
	       hint(error, "write the file's path, as in ./%s.ko:FUNC or ./%s:FUNC;\n"
			   "or give --debug-dir a folder that has the module", name, name);
}

bool target_is_tracepoint(const struct target *target)
{
	return target->nr_scopes && !strcmp(target->scopes[0], "tracepoint");
}

static bool find_kernel(struct files *files, struct offline_image **image, struct error *error)
{
	*image = files->kernel;
	return *image ||
	       fail(error, "define does not look at this machine, and was given no kernel") ||
	       hint(error, "add --vmlinux FILE, or name a file, as in ./a.out:main or ./m.ko:FUNC");
}

bool files_find(struct files *files, const struct probe_syntax *probe, struct offline_image **image,
		struct error *error)
{
	const struct target *target = &probe->target;
	const char *first = target->nr_scopes ? target->scopes[0] : "kernel";
	const char *last = target->nr_scopes ? target->scopes[target->nr_scopes - 1] : first;
	bool is_kept = !strcmp(first, "module") || !strcmp(first, "user");

	if (!strcmp(first, "syscall"))
		return fail_at(error, probe->text, "a definition cannot name a system call") ||
		       hint(error, "tracefs has events/syscalls/sys_enter_%s; or probe the\n"
				   "function that the call goes to", target->function);
	if (!strcmp(first, "usdt"))
		return fail_at(error, probe->text, "USDT probes are not supported");
	if (target->nr_scopes > 1 && !is_kept && !target_is_tracepoint(target))
		return fail_at(error, probe->text, "'%s' takes no second scope", first);
	if (target_is_tracepoint(target) || !strcmp(first, "kernel") || !strcmp(first, "vmlinux") ||
	    (is_kept && target->nr_scopes == 1))
		return (strcmp(first, "user") != 0 ||
			fail_at(error, probe->text, "user: needs a file")) &&
		       find_kernel(files, image, error);
	if (strchr(last, '/') || strstr(last, ".so") || strstr(last, ".ko") ||
	    !strcmp(first, "user"))
		return open_once(files, last, image, error);
	return find_module(files, last, image, error);
}
