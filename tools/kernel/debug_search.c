// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/note.h"
#include "base/pool.h"
#include "kernel/debug_search.h"
#include "kernel/modules.h"

const char *running_build_id(const char *module)
{
	size_t size = 0, length;
	char *notes =
		read_file(module ? pool_printf("/sys/module/%s/notes/.note.gnu.build-id", module) :
				   "/sys/kernel/notes",
			  &size);
	const char *id = note_find(notes, size, ELF_NOTE_GNU, NT_GNU_BUILD_ID, &length);

	id = id ? hex_text(id, length) : NULL;
	free(notes);
	return id;
}

bool debug_search_check(const struct debug_search *search, struct error *error)
{
	struct stat status;

	for (size_t i = 0; i < search->folders.count; i++) {
		const char *folder = search->folders.items[i];

		if (stat(folder, &status))
			return fail(error, "--debug-dir %s: %s", folder, strerror(errno));
		if (!S_ISDIR(status.st_mode))
			return fail(error, "--debug-dir %s is not a folder", folder) ||
			       hint(error, "name the folder that holds the file");
	}
	return true;
}

static void offer(struct paths *paths, const char *path)
{
	if (path && !access(path, F_OK))
		*pool_append(paths->items, paths->count) = path;
}

static void collect_module_files(struct paths *files, const char *folder, int max_depth)
{
	char *roots[] = { pool_strdup(folder), NULL };
	FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT |
			     FTS_XDEV, NULL);

	if (!walk)
		return;
	for (FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk)) {
		if (entry->fts_info == FTS_D && entry->fts_level >= max_depth)
			fts_set(walk, entry, FTS_SKIP);
		else if (strstr(entry->fts_name, ".ko"))
			*pool_append(files->items, files->count) = pool_strdup(entry->fts_path);
	}
	fts_close(walk);
}

static void offer_modules(struct debug_search *search, const char *module, struct paths *found)
{
	enum { ANY_DEPTH = 32 };
	struct paths *files = &search->module_files;

	if (!search->walked) {
		for (size_t i = 0; i < search->folders.count; i++)
			collect_module_files(files, search->folders.items[i], ANY_DEPTH);
		collect_module_files(files, ".", 1);
		collect_module_files(files, pool_printf(SYSTEM_FOLDER "/lib/modules/%s",
							kernel_release()), ANY_DEPTH);
		search->walked = true;
	}
	for (size_t i = 0; i < files->count; i++)
		if (module_is_file_of(module, files->items[i]))
			offer(found, files->items[i]);
	offer(found, module_installed_path(module));
}

static void offer_folder(const char *folder, const char *module, const char *build_id,
			 struct paths *found)
{
	const char *release = kernel_release();

	offer(found, pool_printf("%s/.build-id/%.2s/%s.debug", folder, build_id, build_id + 2));
	if (module)
		return;
	offer(found, pool_printf("%s/vmlinux", folder));
	offer(found, pool_printf("%s/vmlinux-%s", folder, release));
	offer(found, pool_printf("%s/boot/vmlinux-%s", folder, release));
	offer(found, pool_printf("%s/lib/modules/%s/vmlinux", folder, release));
}

struct paths debug_search_candidates(struct debug_search *search, const char *module,
				     const char *build_id)
{
	struct paths found = {};

	for (size_t i = 0; i < search->folders.count; i++) {
		const char *folder = search->folders.items[i];

		offer_folder(folder, module, build_id, &found);
		/* The folder may hold an unpacked debug package. */
		offer_folder(pool_printf("%s" SYSTEM_FOLDER, folder), module, build_id, &found);
	}
	offer_folder(SYSTEM_FOLDER, module, build_id, &found);
	if (module) {
		offer_modules(search, module, &found);
	} else {
		offer(&found, pool_printf("/lib/modules/%s/build/vmlinux", kernel_release()));
		offer(&found, "vmlinux");
	}
	return found;
}
