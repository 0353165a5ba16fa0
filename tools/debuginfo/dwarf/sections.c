// SPDX-License-Identifier: GPL-2.0
/* What DWARF needs from the sections that are loaded: code, frames and dynamic symbols. */
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/section.h"
#include "debuginfo/dwarf/file.h"

/* A library's variable that the program, or another library, may have its own copy of. */
struct export {
	Dwarf_Addr address;
	u64 size;
	size_t symbol;
	Dwarf_Addr slot;	/* in the GOT, or 0 */
};

struct sections {
	Dwarf_CFI *frames;
	bool knows_exports;
	struct export *exports;
	size_t nr_exports;
};

static Elf_Data *data_named(Elf *elf, const char *name)
{
	Elf_Data *data = elf_getdata(elf_section_named(elf, name), NULL);

	return data && data->d_buf ? data : NULL;
}

static bool section_has(Elf *elf, const char *name, Dwarf_Addr address)
{
	GElf_Shdr header;

	return gelf_getshdr(elf_section_named(elf, name), &header) &&
	       address - header.sh_addr < header.sh_size;
}

/* The dynamic linker looks in the executable first, so its variables are never preempted. */
static bool is_executable(Elf *elf)
{
	Elf_Data *dynamic = data_named(elf, ".dynamic");
	GElf_Ehdr header;
	GElf_Dyn entry;

	for (int i = 0; dynamic && gelf_getdyn(dynamic, i, &entry); i++)
		if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE))
			return true;
	return gelf_getehdr(elf, &header) && header.e_type == ET_EXEC;
}

static int compare_by_symbol(const void *a, const void *b)
{
	return compare_u64(((const struct export *)a)->symbol, ((const struct export *)b)->symbol);
}

static void read_slots(struct sections *sections, Elf *elf)
{
	Elf_Data *relocations = data_named(elf, ".rela.dyn");
	GElf_Rela entry;

	for (int i = 0; relocations && gelf_getrela(relocations, i, &entry); i++) {
		struct export wanted = { .symbol = GELF_R_SYM(entry.r_info) };
		struct export *export = bsearch(&wanted, sections->exports, sections->nr_exports,
						sizeof(wanted), compare_by_symbol);

		if (export && !entry.r_addend && (section_has(elf, ".got", entry.r_offset) ||
						  section_has(elf, ".toc", entry.r_offset)))
			export->slot = entry.r_offset;
	}
}

static void read_exports(struct sections *sections, Elf *elf)
{
	Elf_Data *symbols = data_named(elf, ".dynsym");
	GElf_Sym symbol;

	sections->knows_exports = symbols;
	for (int i = 1; symbols && gelf_getsym(symbols, i, &symbol); i++)
		if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_shndx != SHN_UNDEF &&
		    GELF_ST_BIND(symbol.st_info) != STB_LOCAL)
			*pool_append(sections->exports, sections->nr_exports) = (struct export) {
				.address = symbol.st_value,
				.size = symbol.st_size ?: 1,
				.symbol = (size_t)i,
			};
	if (sections->nr_exports)
		read_slots(sections, elf);
}

static const struct sections *sections_of(struct debug_file *file)
{
	if (file->sections)
		return file->sections;
	file->sections = pool_new(struct sections);
	file->sections->frames = elf_frames(file->code);
	file->sections->knows_exports = is_executable(file->code);
	if (!file->sections->knows_exports)
		read_exports(file->sections, file->code);
	return file->sections;
}

enum binding debug_file_binding(struct debug_file *file, Dwarf_Addr address, Dwarf_Addr *slot,
				u64 *offset)
{
	const struct sections *sections = sections_of(file);
	enum binding binding = BOUND_HERE;

	if (!sections->knows_exports || is_discarded(file, address))
		return BOUND_UNKNOWN;
	for (size_t i = 0; i < sections->nr_exports; i++) {
		const struct export *export = &sections->exports[i];

		if (address - export->address >= export->size)
			continue;
		*slot = export->slot;
		*offset = address - export->address;
		if (export->slot)
			return BOUND_BY_SLOT;
		binding = BOUND_UNKNOWN;
	}
	return binding;
}

Dwarf_CFI *debug_file_frames(struct debug_file *file)
{
	return dwarf_getcfi(file->dwarf);
}

Dwarf_Frame *debug_file_frame(struct debug_file *file, Dwarf_Addr pc)
{
	Dwarf_CFI *frames = dwarf_getcfi(file->dwarf);
	Dwarf_Addr bias = file->bias;
	Dwarf_Frame *frame;

	if (frames && !dwarf_cfi_addrframe(frames, pc, &frame))
		return frame;
	frames = file->mapping.is_program ? sections_of(file)->frames :
					    dwfl_module_eh_cfi(file->module, &bias);
	return frames && !dwarf_cfi_addrframe(frames, pc + file->bias - bias, &frame) ? frame :
											NULL;
}

bool debug_file_read_code(struct debug_file *file, Dwarf_Addr address, void *bytes, size_t size)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(file->code, section)) && gelf_getshdr(section, &header)) {
		u64 offset = address - header.sh_addr;
		Elf_Data *data;

		if (!(header.sh_flags & SHF_EXECINSTR) || offset >= header.sh_size)
			continue;
		data = elf_getdata(section, NULL);
		if (!data || !data->d_buf || offset + size > data->d_size)
			return false;
		memcpy(bytes, (const char *)data->d_buf + offset, size);
		return true;
	}
	return false;
}
