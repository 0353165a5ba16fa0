// SPDX-License-Identifier: GPL-2.0
#include <fts.h>
#include <string.h>
#include <unistd.h>

#include "base/pool.h"
#include "define/files.h"
#include "site/usdt.h"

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

static bool has_one_scope(const struct target *target, struct error *error)
{
	return target->nr_scopes <= 1 ||
	       fail_at(error, target->at, "'%s' takes no second scope", target->scopes[0]);
}

static bool find_by_name(struct files *files, const char *name, struct offline_image **image,
			 struct error *error)
{
	return strchr(name, '/') || strstr(name, ".so") || strstr(name, ".ko") ?
		open_once(files, name, image, error) : find_module(files, name, image, error);
}

bool files_find_vmlinux(struct files *files, const struct probe_syntax *probe,
			struct offline_image **image, struct error *error)
{
	*image = files->kernel;
	return *image ||
	       fail(error, "define does not look at this machine, and was given no kernel") ||
	       hint(error, "add --vmlinux FILE, or name a file, as in ./a.out:main or ./m.ko:FUNC");
}

bool files_find_kernel(struct files *files, const struct probe_syntax *probe,
		       struct offline_image **image, struct error *error)
{
	return has_one_scope(&probe->target, error) &&
	       files_find_vmlinux(files, probe, image, error);
}

bool files_find_named(struct files *files, const struct probe_syntax *probe,
		      struct offline_image **image, struct error *error)
{
	return has_one_scope(&probe->target, error) &&
	       find_by_name(files, probe->target.scopes[0], image, error);
}

bool files_find_module(struct files *files, const struct probe_syntax *probe,
		       struct offline_image **image, struct error *error)
{
	return probe->target.nr_scopes == 1 ? files_find_kernel(files, probe, image, error) :
		find_by_name(files, probe->target.scopes[1], image, error);
}

bool files_find_program(struct files *files, const struct probe_syntax *probe,
			struct offline_image **image, struct error *error)
{
	return probe->target.nr_scopes == 1 ?
		fail_at(error, probe->target.at, "user: needs a file") :
		open_once(files, probe->target.scopes[1], image, error);
}

bool files_find_usdt(struct files *files, const struct probe_syntax *probe,
		     struct offline_image **image, struct error *error)
{
	const char *file = usdt_file_of(&probe->target);

	if (!file)
		return fail_at(error, probe->target.at,
			       "define needs the file: usdt:FILE:PROVIDER:NAME");
	return open_once(files, file, image, error) &&
	       ((*image)->is_program ||
		fail_at(error, probe->target.at, "%s is not a program or a library", file));
}

bool files_refuse_syscall(struct files *files, const struct probe_syntax *probe,
			  struct offline_image **image, struct error *error)
{
	return fail_at(error, probe->target.at, "a definition cannot name a system call") ||
	       hint(error, "tracefs has events/syscalls/sys_enter_%s; or probe the\n"
			   "function that the call goes to", probe->target.function);
}

bool files_refuse_samples(struct files *files, const struct probe_syntax *probe,
			  struct offline_image **image, struct error *error)
{
	return fail_at(error, probe->target.at, "a definition cannot take samples");
}
