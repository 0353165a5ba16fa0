// SPDX-License-Identifier: GPL-2.0
/* Opens a file, and knows its symbols. */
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
#include "debuginfo/dwarf/file.h"
#include "debuginfo/dwarf/package.h"

/* The caller has chosen the file; libdwfl would go on to ask servers. */
static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			const char *file, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

static const Dwfl_Callbacks callbacks = {
	.find_debuginfo = find_nothing,
	.section_address = dwfl_offline_section_address,
};

static const char *build_id_of(Dwfl_Module *module)
{
	const unsigned char *bytes;
	GElf_Addr ignored;
	int length = dwfl_module_build_id(module, &bytes, &ignored);

	return length > 0 ? hex_text(bytes, (size_t)length) : "none";
}

static int compare_symbols(const void *a, const void *b)
{
	return strcmp(((const struct elf_symbol *)a)->name, ((const struct elf_symbol *)b)->name);
}

static void read_symbols(struct debug_file *file)
{
	int count = dwfl_module_getsymtab(file->module);

	file->symbols = pool_alloc((count > 0 ? (size_t)count : 0) * sizeof(*file->symbols));
	for (int i = 1; i < count; i++) {
		GElf_Addr address;
		GElf_Sym raw;
		const char *name = dwfl_module_getsym_info(file->module, i, &raw, &address, NULL,
							   NULL, NULL);
		int kind = name ? GELF_ST_TYPE(raw.st_info) : STT_FILE;

		if (kind == STT_FILE || kind == STT_SECTION || raw.st_shndx == SHN_UNDEF ||
		    name[0] == '$')
			continue;
		if (file->mapping.anchor && !strcmp(name, file->mapping.anchor))
			file->anchor = address;
		file->symbols[file->nr_symbols++] = (struct elf_symbol) {
			.address = address,
			.name = name,
			.size = raw.st_size,
			.is_function = kind == STT_FUNC,
			.is_shared = GELF_ST_BIND(raw.st_info) != STB_LOCAL ||
				     GELF_ST_VISIBILITY(raw.st_other) == STV_HIDDEN,
		};
	}
	qsort(file->symbols, file->nr_symbols, sizeof(*file->symbols), compare_symbols);
}

/* Returns a descriptor, or -1. */
static int open_file(const char *path, struct error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;

	if (fd < 0) {
		error_set(error, NULL, "cannot open %s: %s", path, strerror(errno));
	} else if (fstat(fd, &status) || !S_ISREG(status.st_mode)) {
		error_set(error, NULL, "%s is not a file", path);
		close(fd);
		fd = -1;
	}
	return fd;
}

static Elf *open_elf(const char *path, struct error *error)
{
	int fd = open_file(path, error);
	Elf *elf;

	if (fd < 0)
		return NULL;
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (!elf || elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD)) {
		error_set(error, NULL, "%s is not an ELF file", path);
		elf_end(elf);
		elf = NULL;
	}
	close(fd);
	return elf_adopt(elf);
}

static bool fail_unusable(const char *path, Elf *elf, struct error *error)
{
	enum { COMPRESSED_BY_ZSTD = 2 };
	Elf_Scn *section = elf_section_named(elf, ".debug_info");
	GElf_Chdr header;

	if (section && gelf_getchdr(section, &header) && header.ch_type == COMPRESSED_BY_ZSTD)
		return fail(error, "the DWARF of %s is compressed with zstd, which this libdw "
				   "cannot read", path) ||
		       hint(error, "convert it: objcopy --compress-debug-sections=zlib %s", path);
	return fail(error, "%s has no usable DWARF: it is stripped or damaged", path);
}

static void end_dwarf(void *dwarf)
{
	dwarf_end(dwarf);
}

static void end_session(void *session)
{
	dwfl_end(session);
}

/* Unless it is given one first, libdw takes whichever file it finds under that name. */
static bool load_supplement(struct debug_file *file, Elf *own, struct error *error)
{
	const char *link, *path, *build_id;
	const void *bytes;
	ssize_t length = dwelf_dwarf_gnu_debugaltlink(file->dwarf, &link, &bytes);
	Dwarf *supplement;
	Elf *elf;

	if (elf_section_named(own, ".debug_sup"))
		return fail(error, "%s has part of its DWARF in a .debug_sup file", file->path) ||
		       hint(error, "that form cannot be read: run dwz without --dwarf-5");
	if (length <= 0)
		return !length || fail_unusable(file->path, own, error);
	build_id = hex_text(bytes, (size_t)length);
	path = file->mapping.find_supplement ?
	       file->mapping.find_supplement(file->mapping.context, link, build_id) : NULL;
	if (!path)
		return fail(error, "%s needs its dwz supplement %s (build id %s), which is missing",
			    file->path, link, build_id);
	elf = open_elf(path, error);
	if (!elf)
		return false;
	supplement = pool_adopt(dwarf_begin_elf(elf, DWARF_C_READ, NULL), end_dwarf);
	if (!supplement)
		return fail_unusable(path, elf, error);
	dwarf_setalt(file->dwarf, supplement);
	return true;
}

static void load_package(struct debug_file *file)
{
	const struct debug_mapping *mapping = &file->mapping;
	const char *title = NULL;
	const char *path = mapping->find_package ? mapping->find_package(mapping->context, &title) :
						   NULL;

	if (path)
		package_attach(file->dwarf, open_elf(path, &(struct error) {}), title);
}

static bool load_program(struct debug_file *file, struct error *error)
{
	if (!load_supplement(file, file->code, error))
		return false;
	if (file->mapping.code_path)
		file->code = open_elf(file->mapping.code_path, error);
	if (file->code)
		load_package(file);
	return file->code;
}

static bool load(struct debug_file *file, Dwfl *session, const char *build_id, struct error *error)
{
	int fd = open_file(file->path, error);
	Dwarf_CU *first;
	GElf_Ehdr header;
	GElf_Addr bias;

	if (fd < 0)
		return false;
	file->module = dwfl_report_offline(session, file->path, file->path, fd);
	if (!file->module || dwfl_report_end(session, NULL, NULL))
		return fail(error, "cannot read %s: %s", file->path, dwfl_errmsg(-1));

	if (build_id && strcmp(build_id_of(file->module), build_id) != 0)
		return fail(error,
			    "%s is from another build: its build id is %s, and %s is running",
			    file->path, build_id_of(file->module), build_id);
	file->dwarf = dwfl_module_getdwarf(file->module, &file->bias);
	file->code = dwfl_module_getelf(file->module, &bias);
	if (!file->dwarf || !file->code || !gelf_getehdr(file->code, &header) ||
	    dwarf_get_units(file->dwarf, NULL, &first, NULL, NULL, NULL, NULL))
		return fail_unusable(file->path, file->code, error);
	file->relocatable = header.e_type == ET_REL;
	file->arch = file->mapping.offline_arch ?: arch_of_machine(header.e_machine);
	if (!file->arch)
		return fail(error, "%s is for an unsupported architecture: ELF machine %u",
			    file->path, header.e_machine);
	if (file->mapping.is_program && !load_program(file, error))
		return false;
	read_symbols(file);
	return true;
}

bool debug_file_open(const char *path, const char *build_id, const struct debug_mapping *mapping,
		     struct debug_file **file, struct error *error)
{
	struct debug_file *opened = pool_new(struct debug_file);
	Dwfl *session = dwfl_begin(&callbacks);

	if (!session)
		return fail(error, "cannot read %s: %s", path, dwfl_errmsg(-1));
	opened->path = path;
	opened->mapping = *mapping;
	if (!load(opened, session, build_id, error)) {
		dwfl_end(session);
		return false;
	}
	pool_adopt(session, end_session);
	pool_adopt_tree(&opened->scopes.root);
	pool_adopt_tree(&opened->globals);
	pool_adopt_tree(&opened->calls.root);
	pool_adopt_tree(&opened->producers.root);
	pool_adopt_tree(&opened->records);
	*file = opened;
	return true;
}

const char *debug_file_path(const struct debug_file *file)
{
	return file->path;
}

/* Finds the section of a libdwfl address, and makes the address relative to it. */
static const char *section_of(struct debug_file *file, Dwarf_Addr *address)
{
	Dwarf_Addr bias;
	Elf_Scn *section = dwfl_module_address_section(file->module, address, &bias);
	Elf *elf = dwfl_module_getelf(file->module, &bias);
	GElf_Shdr header;
	size_t names;

	if (!section || !gelf_getshdr(section, &header) || elf_getshdrstrndx(elf, &names))
		return NULL;
	return elf_strptr(elf, names, header.sh_name);
}

u64 debug_file_address(struct debug_file *file, Dwarf_Addr address)
{
	Dwarf_Addr offset = address + file->bias;
	const char *section = section_of(file, &offset);
	u64 start;

	if (!section || strstr(section, "percpu"))
		return 0;
	if (!file->relocatable)
		return file->anchor && file->mapping.anchor_address ?
			address + file->bias - file->anchor + file->mapping.anchor_address : 0;
	start = file->mapping.section_address ?
		file->mapping.section_address(file->mapping.context, section) : 0;
	return start ? start + offset : 0;
}

/* Returns the first symbol of this name, and their number. */
static const struct elf_symbol *find_symbols(const struct debug_file *file, const char *name,
					     size_t *count)
{
	const struct elf_symbol wanted = { .name = name }, *end = file->symbols + file->nr_symbols;
	const struct elf_symbol *first = bsearch(&wanted, file->symbols, file->nr_symbols,
						 sizeof(wanted), compare_symbols);

	*count = 0;
	while (first && first > file->symbols && !strcmp(first[-1].name, name))
		first--;
	while (first && first + *count < end && !strcmp(first[*count].name, name))
		++*count;
	return first;
}

bool debug_file_has_symbol(const struct debug_file *file, const char *name)
{
	size_t count;

	return find_symbols(file, name, &count);
}

const struct elf_symbol *debug_file_symbols_at(struct debug_file *file, Dwarf_Addr address,
					       size_t *count)
{
	size_t size = sizeof(*file->symbols), first;

	if (!file->by_address) {
		file->by_address = memcpy(pool_alloc(file->nr_symbols * size), file->symbols,
					  file->nr_symbols * size);
		qsort(file->by_address, file->nr_symbols, size, compare_keys);
	}
	address += file->bias;
	first = count_below(file->by_address, file->nr_symbols, address);
	*count = count_below(file->by_address, file->nr_symbols, address + 1) - first;
	return file->by_address + first;
}

const struct elf_symbol *debug_file_find(struct debug_file *file, const char *name, u64 address)
{
	size_t count;
	const struct elf_symbol *symbols = find_symbols(file, name, &count);

	for (size_t i = 0; i < count; i++)
		if (count == 1 || (address && symbols[i].is_function &&
				   debug_file_address(file, symbols[i].address - file->bias) ==
				   address))
			return &symbols[i];
	return NULL;
}

bool debug_file_symbol(struct debug_file *file, const char *symbol, u64 address, u64 *start)
{
	const struct elf_symbol *found = debug_file_find(file, symbol, address);

	*start = found ? found->address - file->bias : 0;
	return found;
}

bool debug_file_symbol_around(struct debug_file *file, u64 address, struct debug_symbol *symbol)
{
	Dwarf_Addr offset = address + file->bias;
	const char *section = section_of(file, &offset) ?: "";
	size_t count;
	const struct elf_symbol *found = debug_file_symbols_at(file, address, &count);

	found += count;
	while (found > file->by_address && !(found[-1].is_function && found[-1].size))
		found--;
	if (found-- == file->by_address || address + file->bias - found->address >= found->size)
		return false;
	*symbol = (struct debug_symbol) {
		.name = found->name,
		.address = found->address - file->bias,
		.size = found->size,
		.loaded = debug_file_address(file, found->address - file->bias),
		.is_transient = !strncmp(section, ".init", 5) || !strncmp(section, ".exit", 5),
	};
	return true;
}

bool is_discarded(const struct debug_file *file, Dwarf_Addr address)
{
	return !file->relocatable && (address <= 1 || address >= (Dwarf_Addr)-2);
}

const struct producer *unit_producer(struct debug_file *file, Dwarf_Die *unit)
{
	struct {
		u64 unit;
		struct producer producer;
	} *known = map_find(&file->producers, (uintptr_t)unit->addr);

	if (known)
		return &known->producer;
	known = pool_alloc(sizeof(*known));
	known->unit = (uintptr_t)unit->addr;
	known->producer = producer_parse(die_string(unit, DW_AT_producer) ?: "");
	known->producer.is_c = unit_is_plain_c(unit);
	known->producer.is_cxx = unit_is_cxx(unit);
	known->producer.is_rust = dwarf_srclang(unit) == DW_LANG_Rust;
	known->producer.is_go = dwarf_srclang(unit) == DW_LANG_Go;
	known->producer.uses_fp_registers &= file->mapping.is_program;
	map_put(&file->producers, known);
	return &known->producer;
}
