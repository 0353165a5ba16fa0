// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/pool.h"
#include "base/section.h"
#include "base/word_list.h"
#include "kernel/module_file.h"
#include "uapi/kwitness.h"

/* In the kernel's half, and where no kernel has its image. */
#define FIRST_ADDRESS	(0x9ULL << 60)
#define SECTION_ROOM	(1ULL << 32)
#define MAX_NAME_LENGTH	55

bool is_module_path(const char *path)
{
	const char *suffix = strstr(basename(path), ".ko");

	return suffix && is_listed(suffix, "|.ko|.ko.xz|.ko.zst|.ko.gz|");
}

/* A copy that outlasts @elf, with a NUL after it. */
static const char *contents_of(Elf *elf, const char *section, size_t *size)
{
	Elf_Data *data = elf_getdata(elf_stored_section(elf, section), NULL);

	*size = data && data->d_buf ? data->d_size : 0;
	return *size ? memcpy(pool_alloc(*size + 1), data->d_buf, *size) : NULL;
}

static const char *name_of(Elf *elf)
{
	static const char key[] = "name=";
	size_t size;
	const char *info = contents_of(elf, ".modinfo", &size);

	for (size_t at = 0; at < size; at += strlen(info + at) + 1) {
		const char *name = info + at + strlen(key);

		if (!strncmp(info + at, key, strlen(key)))
			return *name && strlen(name) <= MAX_NAME_LENGTH && !strpbrk(name, ":\t\n") ?
			       name : NULL;
	}
	return NULL;
}

static void read_sections(struct module_file *file, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		/* Each CPU has its own copy of those variables, and none is in the module. */
		if (!name || !(header.sh_flags & SHF_ALLOC) || header.sh_size >= SECTION_ROOM ||
		    elf_ndxscn(section) >= SHN_LORESERVE || strstr(name, "percpu"))
			continue;
		*pool_append(file->sections, file->nr_sections) = (struct module_section) {
			.name = pool_strdup(name),
			.start = FIRST_ADDRESS + elf_ndxscn(section) * SECTION_ROOM,
			.size = header.sh_size,
			.is_code = header.sh_flags & SHF_EXECINSTR,
			.is_init = !strncmp(name, ".init", 5),
		};
	}
}

static int compare_with_section(const void *key, const void *element)
{
	const struct module_section *section = element;
	u64 address = *(const u64 *)key;

	return address < section->start ? -1 : address - section->start >= section->size;
}

const struct module_section *module_file_section_at(const struct module_file *file, u64 address)
{
	return file->nr_sections ? bsearch(&address, file->sections, file->nr_sections,
					   sizeof(*file->sections), compare_with_section) : NULL;
}

u64 module_file_section_address(const struct module_file *file, const char *name)
{
	size_t count = 0;
	u64 start = 0;

	for (size_t i = 0; i < file->nr_sections; i++) {
		if (!strcmp(file->sections[i].name, name)) {
			start = file->sections[i].start;
			count++;
		}
	}
	return count == 1 ? start : 0;
}

static u64 address_of(const GElf_Sym *raw)
{
	return FIRST_ADDRESS + raw->st_shndx * SECTION_ROOM + raw->st_value;
}

static void add_symbol(struct module_file *file, const GElf_Sym *raw, const char *name)
{
	u64 address = address_of(raw);
	const struct module_section *section = module_file_section_at(file, address);
	bool is_local = GELF_ST_BIND(raw->st_info) == STB_LOCAL;

	/* The last two begin the assembler's labels. */
	if (!section || raw->st_value >= SECTION_ROOM || !name || strchr("$.", *name) ||
	    strnlen(name, MAX_SYMBOL_LENGTH) == MAX_SYMBOL_LENGTH)
		return;
	*pool_append(file->symbols.all, file->symbols.count) = (struct symbol) {
		address, name, file->name, (section->is_code ? "Tt" : "Dd")[is_local]
	};
}

/* Among aliases a static name is first: init_module stands for one. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return a->address == b->address && a->kind != b->kind ? b->kind - a->kind :
								symbols_compare(a, b);
}

static void read_symbols(struct module_file *file, Elf *elf)
{
	Elf_Data *data = elf_getdata(elf_stored_section(elf, ".symtab"), NULL);
	size_t size;
	const char *names = contents_of(elf, ".strtab", &size);
	GElf_Sym raw;

	for (int i = 1; data && data->d_buf && gelf_getsym(data, i, &raw); i++)
		add_symbol(file, &raw, raw.st_name < size ? names + raw.st_name : NULL);
	if (file->symbols.count)
		qsort(file->symbols.all, file->symbols.count, sizeof(struct symbol),
		      compare_symbols);
}

static void read_sites(struct module_file *file, Elf *elf)
{
	Elf_Data *symbols = elf_getdata(elf_stored_section(elf, ".symtab"), NULL);
	Elf_Data *list = elf_getdata(elf_stored_section(elf, ".rela__mcount_loc"), NULL);
	struct symbols *sites = &file->sites;
	GElf_Rela entry;
	GElf_Sym raw;

	if (!list) {
		list = elf_getdata(elf_stored_section(elf, ".rela__patchable_function_entries"),
				   NULL);
		file->site_lead = POINTER_SIZE;
	}
	for (int i = 0; list && list->d_buf && gelf_getrela(list, i, &entry); i++)
		if (gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &raw))
			pool_append(sites->all, sites->count)->address =
				address_of(&raw) + (u64)entry.r_addend;
	if (sites->count)
		qsort(sites->all, sites->count, sizeof(*sites->all), symbols_compare);
}

bool module_file_lacks_site(const struct module_file *file, const struct symbol *function)
{
	const struct symbol *next = function, *end = file->symbols.all + file->symbols.count;
	const struct symbols *sites = &file->sites;
	size_t index = symbols_count_up_to(sites->all, sites->count,
					   function->address - file->site_lead - 1);

	while (next < end && next->address == function->address)
		next++;
	if (index == sites->count)
		return sites->count;
	/* The next function's site may lie before its symbol. */
	return next < end && sites->all[index].address + file->site_lead >= next->address;
}

static bool read_module(struct module_file *file, Elf *elf, struct error *error)
{
	GElf_Ehdr header;
	const void *id;
	ssize_t length;

	file->name = gelf_getehdr(elf, &header) && header.e_type == ET_REL ? name_of(elf) : NULL;
	if (!file->name)
		return fail(error, "%s is not a kernel module", file->path);
	file->machine = header.e_machine;
	length = dwelf_elf_gnu_build_id(elf, &id);
	if (length <= 0 || length > KWITNESS_MAX_BUILD_ID)
		return fail(error, "%s has no build id, by which to know it when it is loaded",
			    file->path);
	file->build_id = hex_text(id, (size_t)length);
	read_sections(file, elf);
	read_symbols(file, elf);
	/* With this section, the BTF builds on that and not on the kernel's. */
	if (!elf_section_named(elf, ".BTF.base"))
		file->btf = contents_of(elf, ".BTF", &file->btf_size);
	if (!file->symbols.count)
		return fail(error, "%s has no symbols", file->path);
	read_sites(file, elf);
	file->has_dwarf = elf_stored_section(elf, ".debug_info");
	return true;
}

static bool fail_not_elf(const char *path, struct error *error)
{
	return fail(error, "%s is not an ELF file, or libdw cannot unpack it", path) ||
	       (strstr(basename(path), ".zst") &&
		hint(error, "libdw may be built without zstd: unpack a copy with zstd -d, and "
			    "name that as ./NAME.ko"));
}

struct module_file *module_file_open(const char *path, struct error *error)
{
	struct module_file *file = pool_new(struct module_file);
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	bool is_read;
	Elf *elf;

	if (fd < 0) {
		error_set(error, NULL, "cannot open %s: %s", path, strerror(errno));
		return NULL;
	}
	file->path = path;
	elf_version(EV_CURRENT);
	elf = !fstat(fd, &status) && S_ISREG(status.st_mode) ? dwelf_elf_begin(fd) : NULL;
	is_read = elf_kind(elf) == ELF_K_ELF ? read_module(file, elf, error) :
		  fail_not_elf(path, error);
	elf_end(elf);
	close(fd);
	return is_read ? file : NULL;
}

struct btf_file *module_file_btf(const struct module_file *file, struct btf_file *base)
{
	struct btf_file *btf = file->btf ? btf_file_of(file->btf, file->btf_size, base) : NULL;

	return btf && btf_file_fits_base(btf) ? btf : NULL;
}
