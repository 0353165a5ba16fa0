// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/section.h"
#include "stack/mapped_file.h"
#include "user/libraries.h"

/* Enough for the programs and libraries that a script or a build starts again and again. */
#define MAX_IDLE_FILES 32

static bool is_mapping_of(const struct mapped_file *file, const struct kwitness_mapping *mapping)
{
	return file->device == mapping->device && file->inode == mapping->inode &&
	       file->size == mapping->size && file->modified_ns == mapping->modified_ns;
}

/* Every 64-bit process has the same vDSO as the tool. */
static struct mapped_file *own_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval() returns an address. */
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	struct mapped_file *file = pool_new(struct mapped_file);

	file->is_vdso = true;
	file->descriptor = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;
	if (file->descriptor >= 0 &&
	    write(file->descriptor, image,
		  image->e_shoff + image->e_shnum * sizeof(Elf64_Shdr)) < 0) {
		close(file->descriptor);
		file->descriptor = -1;
	}
	return file;
}

struct mapped_file *mapped_file_get(struct mapped_files *files,
				    const struct kwitness_mapping *mapping)
{
	const u64 prime = 0x100000001b3;
	u64 key = ((mapping->device * prime ^ mapping->inode) * prime ^ mapping->size) * prime ^
		  mapping->modified_ns;
	struct mapped_file *file;

	if (mapping->change == KWITNESS_MAPPING_VDSO)
		return files->vdso = files->vdso ?: own_vdso();
	if (mapping->change != KWITNESS_MAPPING_FILE)
		return NULL;
	while ((file = map_find(&files->by_identity, key)) && !is_mapping_of(file, mapping))
		key++;
	if (file)
		return file;
	file = must_realloc(NULL, sizeof(*file));
	*file = (struct mapped_file) {
		.key = key, .device = mapping->device, .inode = mapping->inode,
		.size = mapping->size, .modified_ns = mapping->modified_ns,
		.descriptor = session_open_mapped(files->session),
	};
	map_put(&files->by_identity, file);
	return file;
}

static void forget_contents(struct mapped_file *file)
{
	LIST_REMOVE(file, link);
	pool_clear(&file->pool);
	file->was_read = false;
	file->binary = NULL;
	file->code = NULL;
	file->nr_code = 0;
	file->sites = (struct map) {};
}

static bool is_deleted(const struct mapped_file *file)
{
	struct stat status;

	return !file->is_vdso && (fstat(file->descriptor, &status) || !status.st_nlink);
}

static bool close_if_unused(void *entry, void *context)
{
	struct mapped_file *file = entry;

	if (file->nr_users || (file->binary && !is_deleted(file)))
		return false;
	if (file->was_read)
		forget_contents(file);
	if (file->descriptor >= 0)
		close(file->descriptor);
	free(file);
	return true;
}

void mapped_files_sweep(struct mapped_files *files)
{
	files->has_read_more = true;
	mapped_files_trim(files);
	map_sweep(&files->by_identity, close_if_unused, NULL);
}

void mapped_files_trim(struct mapped_files *files)
{
	while (files->has_read_more) {
		struct mapped_file *file, *oldest = NULL;
		size_t nr_idle = 0;

		LIST_FOREACH(file, &files->read, link) {
			if (file->nr_running)
				continue;
			nr_idle++;
			oldest = oldest && oldest->last_use < file->last_use ? oldest : file;
		}
		files->has_read_more = nr_idle > MAX_IDLE_FILES;
		if (files->has_read_more)
			forget_contents(oldest);
	}
}

static bool is_unchanged(const struct mapped_file *file)
{
	struct stat status;

	return file->is_vdso ||
	       (!fstat(file->descriptor, &status) && (u64)status.st_size == file->size &&
		(u64)status.st_mtim.tv_sec * NS_PER_SECOND + (u64)status.st_mtim.tv_nsec ==
		file->modified_ns);
}

static sigjmp_buf was_cut;

static void on_bus_error(int signal)
{
	siglongjmp(was_cut, 1);
}

/* libdw maps what it reads, and so faults if the file is cut short meanwhile. */
static bool read_guarded(void (*read)(void *context), void *context)
{
	struct sigaction guard = { .sa_handler = on_bus_error }, before;

	sigaction(SIGBUS, &guard, &before);
	if (sigsetjmp(was_cut, true)) {
		sigaction(SIGBUS, &before, NULL);
		return false;
	}
	read(context);
	sigaction(SIGBUS, &before, NULL);
	return true;
}

bool mapped_file_read(struct mapped_file *file, void (*read)(void *context), void *context)
{
	struct pool *outer = pool_enter(&file->pool);

	if (file->binary &&
	    !(is_unchanged(file) && read_guarded(read, context) && is_unchanged(file)))
		file->binary = NULL;
	pool_enter(outer);
	return file->binary;
}

static void load(struct mapped_files *files, struct mapped_file *file, pid_t pid)
{
	struct binary *binary = pool_new(struct binary);
	struct view *view = pool_new(struct view);
	char path[PATH_MAX] = "";
	struct error ignored = {};
	GElf_Phdr segment;

	view->root = file->is_vdso ? own_root : root_of_process(pid);
	if (view->root.descriptor < 0)
		view->root = own_root;
	if (readlink(pool_printf("/proc/self/fd/%d", file->descriptor), path, sizeof(path) - 1) < 0)
		return;
	binary->path = file->is_vdso ? "[vdso]" : view_path(view, pool_strdup(path));
	binary->root = &view->root;
	binary->debug_folders = files->debug_folders;
	if (!binary_load(binary, fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0), arch_running(),
			 &ignored))
		return;
	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			*pool_append(file->code, file->nr_code) = segment;
	file->tables = elf_frames(binary->elf);
	pool_adopt_tree(&file->sites.root);
	file->binary = binary;
}

bool mapped_file_address(struct mapped_files *files, struct mapped_file *file, pid_t pid,
			 u64 offset, u64 *linked)
{
	if (!file->was_read) {
		struct pool *outer = pool_enter(&file->pool);

		if (file->descriptor >= 0 && is_unchanged(file))
			load(files, file, pid);
		pool_enter(outer);
		file->was_read = true;
		files->has_read_more = true;
		LIST_INSERT_HEAD(&files->read, file, link);
	}
	file->last_use = ++files->clock;
	for (size_t i = 0; i < file->nr_code; i++) {
		*linked = offset - file->code[i].p_offset + file->code[i].p_vaddr;
		if (offset - file->code[i].p_offset < file->code[i].p_filesz)
			return true;
	}
	return false;
}
