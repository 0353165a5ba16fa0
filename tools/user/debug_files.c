// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/pool.h"
#include "base/section.h"
#include "base/word_list.h"
#include "debuginfo/debuginfod.h"
#include "user/debug_files.h"
#include "user/thread_locals.h"

/* A file is accepted by its build id, or without one by its checksum. */
struct search {
	struct binary *binary;
	const char *build_id;
	u32 checksum;
	bool takes_any;
	const char *found;
};

static const char *build_id_of(Elf *elf)
{
	const void *bytes;
	ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);

	return length > 0 ? hex_text(bytes, (size_t)length) : NULL;
}

static u32 checksum_of(int descriptor)
{
	uLong checksum = 0;
	u8 block[1 << 16];
	ssize_t got;

	while ((got = read(descriptor, block, sizeof(block))) > 0)
		checksum = crc32(checksum, block, (uInt)got);
	return (u32)checksum;
}

static bool is_wanted(const struct search *search, int descriptor)
{
	Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
	bool is_same = search->build_id ? !strcmp(build_id_of(elf) ?: "", search->build_id) :
					  checksum_of(descriptor) == search->checksum;

	elf_end(elf);
	return is_same;
}

/* A stripped copy has the same build id, as has the program itself. */
static bool tells_more(int descriptor)
{
	Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
	bool tells = elf_stored_section(elf, ".debug_info") || elf_stored_section(elf, ".symtab") ||
		     elf_stored_section(elf, ".zdebug_info") ||
		     elf_stored_section(elf, ".debug_str");

	elf_end(elf);
	return tells;
}

static void offer(struct search *search, const struct root *root, const char *path)
{
	int descriptor = search->found ? -1 : root_open(root, path);
	struct binary *binary = search->binary;

	if (descriptor < 0)
		return;
	if (!search->takes_any && !is_wanted(search, descriptor)) {
		binary->debug_problem = binary->debug_problem ?:
			pool_printf("%s%s is from another build", root->prefix, path);
	} else if (search->takes_any || tells_more(descriptor)) {
		/* A link in a container means something else outside it. */
		search->found = *root->prefix ?
					pool_printf("/proc/self/fd/%d",
						    pool_adopt_descriptor(dup(descriptor))) :
					path;
	}
	close(descriptor);
}

static const char *build_id_name(const char *build_id)
{
	return pool_printf(".build-id/%.2s/%s.debug", build_id, build_id + 2);
}

/* @name is relative to a folder such as /usr/lib/debug. */
static void offer_in_folders(struct search *search, const char *name)
{
	const struct binary *binary = search->binary;

	for (size_t i = 0; i < binary->debug_folders->count; i++) {
		const char *folder = binary->debug_folders->items[i];

		offer(search, &own_root, pool_printf("%s/%s", folder, name));
		offer(search, &own_root, pool_printf("%s" SYSTEM_FOLDER "/%s", folder, name));
	}
	offer(search, binary->root, pool_printf(SYSTEM_FOLDER "/%s", name));
	if (*binary->root->prefix)
		offer(search, &own_root, pool_printf(SYSTEM_FOLDER "/%s", name));
}

static const char *folder_of(const char *path)
{
	return dirname(pool_strdup(path));
}

static const char *name_of(const char *path)
{
	return basename(pool_strdup(path));
}

static void offer_by_name(struct search *search, const char *name)
{
	const struct binary *binary = search->binary;
	const char *folder = folder_of(binary->path);

	if (strcmp(name, name_of(binary->path)) != 0)
		offer(search, binary->root, pool_printf("%s/%s", folder, name));
	offer(search, binary->root, pool_printf("%s/.debug/%s", folder, name));
	offer_in_folders(search, pool_printf("%s/%s", folder + (*folder == '/'), name));
	offer_in_folders(search, name);
}

static void offer_fetched(struct search *search, const char *title)
{
	const char *path = search->found ? NULL : debuginfod_fetch(search->build_id, title);

	if (path)
		offer(search, &own_root, path);
}

const char *binary_debug_path(struct binary *binary)
{
	struct search search = { .binary = binary };
	const char *link;

	if (binary->sought_debug_path)
		return binary->debug_path;
	binary->sought_debug_path = true;
	search.build_id = build_id_of(binary->elf);
	link = dwelf_elf_gnu_debuglink(binary->elf, &search.checksum);
	if (search.build_id)
		offer_in_folders(&search, build_id_name(search.build_id));
	if (link)
		offer_by_name(&search, link);
	if (search.build_id) {
		offer_by_name(&search, pool_printf("%s.debug", name_of(binary->path)));
		offer_in_folders(&search, name_of(binary->path));
	}
	offer_fetched(&search, binary->path);
	binary->debug_path = search.found;
	return search.found;
}

static const char *find_supplement(void *context, const char *link, const char *build_id)
{
	struct binary *binary = context;
	struct search search = { .binary = binary, .build_id = build_id };
	const char *beside = realpath(binary->debug_path ?: "", NULL);

	offer_in_folders(&search, build_id_name(build_id));
	if (!strncmp(link, SYSTEM_FOLDER "/", sizeof(SYSTEM_FOLDER)))
		offer_in_folders(&search, link + sizeof(SYSTEM_FOLDER));
	if (*link == '/') {
		offer(&search, binary->root, link);
	} else {
		if (beside)
			link = pool_printf("%s/%s", folder_of(beside), link);
		else
			link = pool_printf("%s/%s", folder_of(binary->path), link);
		offer(&search, binary->root, link);
		offer(&search, &own_root, link);
	}
	offer_by_name(&search, name_of(link));
	offer_fetched(&search, name_of(link));
	free((void *)beside);
	return search.found;
}

/* A package has no build id: each unit in it is matched by its own. */
static const char *find_package(void *context, const char **title)
{
	struct binary *binary = context;
	struct search search = { .binary = binary, .takes_any = true };
	const char *path = pool_printf("%s.dwp", binary->path);

	*title = name_of(path);
	offer_in_folders(&search, *title);
	offer(&search, binary->root, path);
	offer_in_folders(&search, path + (*path == '/'));
	return search.found;
}

static struct lookup find_definition(void *context, enum type_kind kind, const char *name)
{
	return debug_file_type(((struct binary *)context)->debug, kind, name);
}

static bool find_thread_local(void *context, const struct thread_local_clues *clues,
			      struct piece *address)
{
	return thread_local_described(context, clues, address);
}

struct debug_file *binary_debug(struct binary *binary)
{
	const char *own = pool_printf("/proc/self/fd/%d", binary->descriptor), *path = own;
	struct debug_mapping mapping = {
		.is_program = true,
		.find_definition = find_definition,
		.find_supplement = find_supplement,
		.find_package = find_package,
		.find_thread_local = find_thread_local,
		.context = binary,
	};
	struct error error = {};
	const char *at;

	if (binary->sought_debug)
		return binary->debug;
	binary->sought_debug = true;
	if (!elf_stored_section(binary->elf, ".debug_info") &&
	    !elf_stored_section(binary->elf, ".zdebug_info")) {
		path = binary_debug_path(binary);
		mapping.code_path = own;
	}
	if (!path || debug_file_open(path, NULL, &mapping, &binary->debug, &error))
		return binary->debug;
	at = strstr(error.cause, own);
	binary->debug_problem = at ? pool_printf("%.*s%s%s", (int)(at - error.cause), error.cause,
						 binary->path, at + strlen(own)) : error.cause;
	return NULL;
}

/* By dpkg's lists of files, which may still have /lib for /usr/lib. */
static const char *owning_package(const struct binary *binary)
{
	const char *path = binary->path + (strncmp(binary->path, "/usr/", 5) ? 0 : 4);
	const char *line = pool_printf("\n%s\n", path), *in_usr = pool_printf("\n/usr%s\n", path);
	const char *package = NULL;
	glob_t lists;

	if (*binary->root->prefix || glob("/var/lib/dpkg/info/*.list", GLOB_NOSORT, NULL, &lists))
		return NULL;
	for (size_t i = 0; i < lists.gl_pathc && !package; i++) {
		const char *name = strrchr(lists.gl_pathv[i], '/') + 1;
		char *files = read_file(lists.gl_pathv[i], NULL);

		if (files && (strstr(files, line) || strstr(files, in_usr)))
			package = pool_strndup(name, min_u64(strcspn(name, ":"),
							     strlen(name) - strlen(".list")));
		free(files);
	}
	globfree(&lists);
	return package;
}

static const char *find_hint(const struct binary *binary)
{
	const char *glibc = "|libc.so.6|libm.so.6|libmvec.so.1|libresolv.so.2|"
			    "ld-linux-x86-64.so.2|ld-linux-aarch64.so.1|ld64.so.2|";
	const char *package;

	if (binary->soname && is_listed(binary->soname, glibc))
		return "install libc6-dbg (Debian) or glibc-debuginfo (Fedora)";
	package = owning_package(binary);
	if (package)
		return pool_printf("install %s-dbgsym, from the debug archive", package);
	if (binary_is_go(binary))
		return "for types, build it without -s and -w in its -ldflags";
	return "build it with -g, or install its debug package (NAME-dbgsym, NAME-debuginfo)";
}

const char *binary_debug_hint(struct binary *binary)
{
	const char *build_id = build_id_of(binary->elf);

	if (!binary->debug_hint)
		binary->debug_hint =
			pool_printf("%s%s%s,\nor give --debug-dir DIR with %s%s",
				    binary->debug_problem ?: "", binary->debug_problem ? "\n" : "",
				    find_hint(binary),
				    build_id ? build_id_name(build_id) : "its debug file",
				    debuginfod_hint());
	return binary->debug_hint;
}
