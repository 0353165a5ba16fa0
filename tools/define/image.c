// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <string.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/pool.h"
#include "base/section.h"
#include "debuginfo/debuginfod.h"
#include "define/image.h"

static Elf_Data *contents_of(const struct offline_image *image, const char *section)
{
	Elf_Data *data = elf_getdata(elf_stored_section(image->elf, section), NULL);

	return data && data->d_buf ? data : NULL;
}

/* The rest of the first string in the section that has @key; with @at_start, begins with it. */
static const char *find_text(const struct offline_image *image, const char *section,
			     const char *key, bool at_start)
{
	Elf_Data *data = contents_of(image, section);

	for (size_t done = 0; data && done < data->d_size;) {
		const char *start = (const char *)data->d_buf + done;
		const char *text = pool_strndup(start, strnlen(start, data->d_size - done));
		const char *found = strstr(text, key);

		if (found && (!at_start || found == text))
			return found + strlen(key);
		done += strlen(text) + 1;
	}
	return NULL;
}

const u8 *image_bytes(const struct offline_image *image, u64 address, u64 size)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
		Elf_Data *data;
		u64 offset;

		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC))
			continue;
		offset = address - header.sh_addr;
		data = offset < header.sh_size ? elf_getdata(section, NULL) : NULL;
		if (data && data->d_buf && offset <= data->d_size && size <= data->d_size - offset)
			return (const u8 *)data->d_buf + offset;
	}
	return NULL;
}

bool image_file_offset(const struct offline_image *image, u64 address, u64 *offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
		*offset = address - segment.p_vaddr + segment.p_offset;
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			return true;
	}
	return false;
}

struct lookup image_find_type(const struct offline_image *image, enum type_kind kind,
			      const char *name)
{
	struct lookup lookup = {};

	if (image->debug)
		lookup = debug_file_type(image->debug, kind, name);
	else if (image->btf)
		lookup = btf_file_type(image->btf, kind, name);
	return lookup.type || !image->kernel ? lookup : image_find_type(image->kernel, kind, name);
}

static struct lookup find_definition(void *context, enum type_kind kind, const char *name)
{
	return image_find_type(context, kind, name);
}

static const char *build_id_of(Elf *elf)
{
	const void *bytes;
	ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);

	return length > 1 ? hex_text(bytes, (size_t)length) : NULL;
}

static bool is_debug_file(const char *path, const char *build_id)
{
	struct error ignored = {};
	Elf *elf;
	u64 bias;

	return open_elf_module(path, &elf, &bias, &ignored) &&
	       !strcmp(build_id_of(elf) ?: "", build_id) && elf_stored_section(elf, ".debug_info");
}

/* A file that has this build id, under one of the names that a debug file goes by. */
static const char *find_by_build_id(const struct paths *folders, const char *build_id,
				    const char *name)
{
	const char *fetched;

	if (!build_id)
		return NULL;
	for (size_t i = 0; i < folders->count; i++) {
		const char *folder = folders->items[i], *paths[] = {
			pool_printf("%s/.build-id/%.2s/%s.debug", folder, build_id, build_id + 2),
			pool_printf("%s/%s.debug", folder, name),
			pool_printf("%s/%s", folder, name),
		};

		for (size_t j = 0; j < ARRAY_SIZE(paths); j++)
			if (is_debug_file(paths[j], build_id))
				return paths[j];
	}
	fetched = debuginfod_fetch(build_id, name);
	return fetched && is_debug_file(fetched, build_id) ? fetched : NULL;
}

static const char *find_supplement(void *context, const char *link, const char *build_id)
{
	const struct offline_image *image = context;

	return find_by_build_id(image->debug_folders, build_id, basename(link));
}

static const char *find_package(void *context, const char **title)
{
	const struct offline_image *image = context;
	const char *beside = pool_printf("%s.dwp", image->path);

	*title = basename(beside);
	for (size_t i = 0; i < image->debug_folders->count; i++) {
		const char *path = pool_printf("%s/%s", image->debug_folders->items[i], *title);

		if (!access(path, F_OK))
			return path;
	}
	return access(beside, F_OK) ? NULL : beside;
}

static const char *find_debug_file(const struct offline_image *image)
{
	const char *link;
	GElf_Word crc;

	if (!image->is_program || elf_stored_section(image->elf, ".debug_info"))
		return image->path;
	link = dwelf_elf_gnu_debuglink(image->elf, &crc) ?: image->path;
	return find_by_build_id(image->debug_folders, build_id_of(image->elf), basename(link)) ?:
	       image->path;
}

static void open_dwarf(struct offline_image *image, const char *path)
{
	const struct debug_mapping mapping = {
		.is_program = image->is_program,
		.code_path = path == image->path ? NULL : image->path,
		.find_definition = image->is_program ? NULL : find_definition,
		.find_supplement = find_supplement,
		.find_package = find_package,
		.context = image,
		.offline_arch = image->machine.arch,
	};
	struct error error = {};

	image->debug_problem = pool_printf("%s has no DWARF", image->path);
	if (path == image->path && !elf_stored_section(image->elf, ".debug_info") &&
	    !elf_stored_section(image->elf, ".zdebug_info"))
		return;
	path = path_for_dwarf(path, image->elf, &image->machine);
	if (path && debug_file_open(path, NULL, &mapping, &image->debug, &error))
		return;
	image->debug_problem = path ? error.cause :
			       pool_printf("the DWARF of %s cannot be relocated", image->path);
	notice("%s", image->debug_problem);
}

/* A module's types continue the kernel's, and with any other kernel they would be nonsense. */
static bool check_kernel(const struct offline_image *image, struct error *error)
{
	const struct offline_image *kernel = image->kernel;
	const struct image_symbol *symbol = image_symbol_named(kernel, "linux_banner");
	const u8 *banner = symbol ? image_bytes(kernel, symbol->address, symbol->size) : NULL;
	const char *magic = find_text(image, ".modinfo", "vermagic=", true);
	const char *release = magic ? pool_printf(" %.*s ", (int)strcspn(magic, " "), magic) : "";

	if (strcmp(image->machine.arch->name, kernel->machine.arch->name) != 0 ||
	    image->machine.model.is_big_endian != kernel->machine.model.is_big_endian)
		return fail(error, "%s and %s are for different machines", image->path,
			    kernel->path);
	return !banner || memmem(banner, symbol->size, release, strlen(release)) ||
	       fail(error, "%s is for Linux%sand %s is another", image->path, release,
		    kernel->path);
}

static struct btf_file *open_btf(const struct offline_image *image)
{
	struct btf_file *btf, *base;

	/* With .BTF.base, its numbers are not those of the kernel's types. */
	if (!elf_stored_section(image->elf, ".BTF") || elf_section_named(image->elf, ".BTF.base"))
		return NULL;
	btf = btf_file_open_elf(image->path, NULL);
	if (btf || !image->kernel)
		return btf;
	base = image->kernel->btf ?: open_btf(image->kernel);
	return base ? btf_file_open_elf(image->path, base) : NULL;
}

static bool looks_like_kernel(Elf *elf, const GElf_Ehdr *header)
{
	return header->e_type == ET_REL ||
	       (elf_section_named(elf, "__param") && elf_section_named(elf, ".init.text"));
}

bool image_open(const char *path, bool is_kernel, struct offline_image *kernel,
		const struct paths *debug_folders, struct offline_image **opened,
		struct error *error)
{
	struct offline_image *image = pool_new(struct offline_image);
	const char *debug_path;
	GElf_Ehdr header;
	u64 bias;

	*image = (struct offline_image) { .path = path, .debug_folders = debug_folders };
	if (!open_elf_module(path, &image->elf, &bias, error))
		return false;
	if (!gelf_getehdr(image->elf, &header) || header.e_type == ET_CORE)
		return fail(error, "%s is not a kernel, a module or a program", path);
	image->is_program = !is_kernel && !looks_like_kernel(image->elf, &header);
	if (!machine_of(&header, !image->is_program, path, &image->machine, error))
		return false;
	image->can_move = header.e_type == ET_DYN;
	image->is_go = elf_section_named(image->elf, ".gopclntab") ||
		       elf_section_named(image->elf, ".go.buildinfo");
	image->built_by_llvm = find_text(image, ".comment", "clang", false) ||
			       find_text(image, ".comment", "rustc", false) ||
			       (elf_stored_section(image->elf, ".gnu_debugdata") &&
				!elf_stored_section(image->elf, ".comment"));
	if (header.e_type == ET_REL) {
		image->module = find_text(image, ".modinfo", "name=", true);
		image->kernel = kernel;
	}
	debug_path = find_debug_file(image);
	if ((image->kernel && !check_kernel(image, error)) ||
	    !image_read_symbols(image, debug_path, error))
		return false;
	open_dwarf(image, debug_path);
	if (!image->debug)
		image->btf = open_btf(image);
	*opened = image;
	return true;
}
