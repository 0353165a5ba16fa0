// SPDX-License-Identifier: GPL-2.0
/* Opens a file, and finds things in it by name and address. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/pool.h"
#include "debuginfo/dwarf_private.h"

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
	char *text;

	if (length <= 0)
		return "none";
	text = pool_alloc(2 * (size_t)length + 1);
	for (size_t i = 0; i < (size_t)length; i++)
		snprintf(text + 2 * i, 3, "%02x", bytes[i]);
	return text;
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
			name, address, raw.st_size, kind == STT_FUNC
		};
	}
	qsort(file->symbols, file->nr_symbols, sizeof(*file->symbols), compare_symbols);
}

static bool load(struct debug_file *file, Dwfl *session, const char *build_id, struct error *error)
{
	int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	GElf_Ehdr header;
	GElf_Addr bias;
	Elf *elf;

	if (fd < 0)
		return fail(error, "cannot open %s: %s", file->path, strerror(errno));
	if (fstat(fd, &status) || !S_ISREG(status.st_mode)) {
		close(fd);
		return fail(error, "%s is not a file", file->path);
	}
	file->module = dwfl_report_offline(session, file->path, file->path, fd);
	if (!file->module || dwfl_report_end(session, NULL, NULL))
		return fail(error, "cannot read %s: %s", file->path, dwfl_errmsg(-1));

	if (strcmp(build_id_of(file->module), build_id) != 0)
		return fail(error,
			    "%s is from another build: its build id is %s, and %s is running",
			    file->path, build_id_of(file->module), build_id);
	file->dwarf = dwfl_module_getdwarf(file->module, &file->bias);
	elf = dwfl_module_getelf(file->module, &bias);
	if (!file->dwarf || !elf || !gelf_getehdr(elf, &header))
		return fail(error, "%s has no usable DWARF: it is stripped or damaged", file->path);
	file->relocatable = header.e_type == ET_REL;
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
	opened->session = session;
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

/* On arm64, GCC 12 starts a function's DWARF after the padding that ftrace patches. */
#define MAX_PADDING 16

static bool find_code(struct debug_function *function, Dwarf_Addr start, u64 size)
{
	Dwarf_Addr base, high;

	for_each_child(&function->code, &function->unit) {
		/* The first range is the entry; others are cold parts. */
		if (dwarf_tag(&function->code) != DW_TAG_subprogram ||
		    dwarf_ranges(&function->code, 0, &base, &function->start, &high) <= 0)
			continue;
		function->padding = function->start - start;
		if (function->padding < size && function->padding <= MAX_PADDING)
			return true;
	}
	return false;
}

struct debug_function *debug_file_function_at(struct debug_file *file, u64 start, u64 size)
{
	struct debug_function found = { .file = file };
	Dwarf_Addr last = start + size - 1;
	bool exists = dwarf_addrdie(file->dwarf, last, &found.unit) &&
		      find_code(&found, start, size);

	/* Not every compiler writes the address index. */
	if (!exists) {
		for_each_unit(&found.unit, file) {
			exists = dwarf_haspc(&found.unit, last) == 1 &&
				 find_code(&found, start, size);
			if (exists)
				break;
		}
	}
	/* An assembler describes every function as taking nothing. */
	if (!exists || dwarf_srclang(&found.unit) == DW_LANG_Mips_Assembler)
		return NULL;
	found.declared = die_origin(&found.code);
	return memcpy(pool_new(struct debug_function), &found, sizeof(found));
}

struct debug_function *debug_file_function(struct debug_file *file, const char *symbol, u64 address)
{
	size_t count;
	const struct elf_symbol *symbols = find_symbols(file, symbol, &count);

	for (size_t i = 0; i < count; i++) {
		Dwarf_Addr start = symbols[i].address - file->bias;

		if (symbols[i].is_function &&
		    (count == 1 || (address && debug_file_address(file, start) == address)))
			return debug_file_function_at(file, start, symbols[i].size ?: 1);
	}
	return NULL;
}

bool debug_file_has_inlined(struct debug_file *file, const char *name)
{
	Dwarf_Die unit, die;

	for_each_unit(&unit, file)
		for_each_child(&die, &unit)
			if (dwarf_tag(&die) == DW_TAG_subprogram &&
			    dwarf_hasattr(&die, DW_AT_inline) && die_is_named(&die, name))
				return true;
	return false;
}

static bool find_global(struct debug_file *file, Dwarf_Die *unit, const char *name,
			bool external_only, struct variable *global)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t nr_ops;
	Dwarf_Die die;

	for_each_child(&die, unit) {
		u64 address = 0;

		if (dwarf_tag(&die) != DW_TAG_variable || die_flag(&die, DW_AT_declaration) ||
		    !die_is_named(&die, name) ||
		    (external_only && !dwarf_hasattr_integrate(&die, DW_AT_external)))
			continue;
		*global = (struct variable) { .name = name, .type = die_type(file, &die) };
		if (dwarf_attr(&die, DW_AT_location, &attribute) &&
		    !dwarf_getlocation(&attribute, &ops, &nr_ops) && nr_ops == 1 &&
		    ops->atom == DW_OP_addr)
			address = debug_file_address(file, ops->number);
		if (address)
			location_add_memory(&global->location, NO_REGISTER, address,
					    type_size(global->type));
		else
			variable_set_absent(global, dwarf_hasattr(&die, DW_AT_location) ?
					    ABSENT_UNAVAILABLE : ABSENT_OPTIMIZED_OUT);
		return true;
	}
	return false;
}

bool debug_file_global(struct debug_file *file, struct debug_function *function, const char *name,
		       struct variable *global)
{
	Dwarf_Die unit;
	size_t count;

	if (function && function->file == file &&
	    find_global(file, &function->unit, name, false, global))
		return true;
	/* Spares a misspelt name the long search. */
	if (!find_symbols(file, name, &count))
		return false;
	for_each_unit(&unit, file)
		if (find_global(file, &unit, name, true, global))
			return true;
	return false;
}
