// SPDX-License-Identifier: GPL-2.0
/* An image's functions and variables. */
#include <byteswap.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/section.h"
#include "debuginfo/go_table.h"
#include "define/image.h"

static bool starts(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static const char *section_name(Elf *elf, Elf_Scn *section)
{
	GElf_Shdr header;
	size_t names;

	if (!gelf_getshdr(section, &header) || elf_getshdrstrndx(elf, &names))
		return "";
	return elf_strptr(elf, names, header.sh_name) ?: "";
}

/* In POWER's ELF v1, a function's symbol is that of a descriptor that points to its code. */
static bool follow_descriptor(const struct offline_image *image, struct image_symbol *symbol)
{
	const u8 *bytes = image_bytes(image, symbol->address, sizeof(u64));
	GElf_Shdr header;

	if (!bytes)
		return false;
	memcpy(&symbol->address, bytes, sizeof(u64));
	if (image->machine.model.is_big_endian)
		symbol->address = bswap_64(symbol->address);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
		    symbol->address - header.sh_addr >= header.sh_size)
			continue;
		symbol->section = section_name(image->elf, section);
		return true;
	}
	return false;
}

static void find_entry(const struct offline_image *image, const GElf_Sym *raw,
		       struct image_symbol *symbol)
{
	enum { ENTRY_SIZE = 3, ENTRY_LITTLE = 0x36, ENTRY_BIG = 0x6c };
	const struct machine *machine = &image->machine;
	const u8 *first;

	symbol->is_thumb = machine->has_thumb && (raw->st_value & 1);
	symbol->address &= ~(u64)symbol->is_thumb;
	if (machine->has_local_entries)
		symbol->entry = PPC64_LOCAL_ENTRY_OFFSET(raw->st_other);
	else if (machine->has_dot_symbols && symbol->name[0] == '.')
		symbol->name++;
	if (!machine->has_window_entry)
		return;
	first = image_bytes(image, symbol->address, ENTRY_SIZE);
	symbol->is_windowed = first &&
			      *first == (machine->model.is_big_endian ? ENTRY_BIG : ENTRY_LITTLE);
	symbol->entry = symbol->is_windowed ? ENTRY_SIZE : 0;
}

static void add_symbol(struct offline_image *image, Dwfl_Module *module, u64 bias, int index)
{
	struct image_symbol symbol = {};
	GElf_Word section;
	GElf_Sym raw;
	Elf *elf;
	int kind;

	symbol.name = dwfl_module_getsym_info(module, index, &raw, &symbol.address, &section, &elf,
					      NULL);
	if (!symbol.name || raw.st_shndx == SHN_UNDEF || raw.st_shndx == SHN_ABS ||
	    starts(symbol.name, "__pfx_") || starts(symbol.name, "__cfi_"))
		return;
	kind = GELF_ST_TYPE(raw.st_info);
	if (kind != STT_FUNC && kind != STT_OBJECT && kind != STT_GNU_IFUNC)
		return;
	symbol.address -= bias;
	symbol.size = raw.st_size;
	symbol.section = section_name(elf, elf_getscn(elf, section));
	symbol.is_function = kind != STT_OBJECT;
	symbol.is_indirect = kind == STT_GNU_IFUNC;
	symbol.is_external = GELF_ST_BIND(raw.st_info) != STB_LOCAL;
	if (symbol.is_function && !strcmp(symbol.section, ".opd") &&
	    !follow_descriptor(image, &symbol))
		return;
	if (symbol.is_function)
		find_entry(image, &raw, &symbol);
	*pool_append(image->symbols, image->nr_symbols) = symbol;
}

static void add_go_functions(struct offline_image *image)
{
	const struct arch *arch = image->machine.arch;
	const char *ignored;
	size_t count;
	const struct go_function *functions =
		go_table_functions(go_table_open(image->elf, &ignored), &count);

	for (size_t i = 0; i < count; i++) {
		struct image_symbol *symbol = pool_append(image->symbols, image->nr_symbols);
		u32 words[2];
		const u8 *code = image_bytes(image, functions[i].address, sizeof(words));

		*symbol = (struct image_symbol) {
			.address = functions[i].address, .size = functions[i].size,
			.name = functions[i].name, .section = ".text", .is_function = true,
		};
		if (code && arch->local_entry_in_code)
			symbol->entry = arch->local_entry_in_code(memcpy(words, code, sizeof(words)));
	}
}

static int compare_addresses(const void *left, const void *right)
{
	const struct image_symbol *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address) ?: strcmp(a->name, b->name);
}

static int compare_names(const void *left, const void *right)
{
	const struct image_symbol *a = left, *b = right;

	return strcmp(a->name, b->name) ?: compare_addresses(a, b);
}

/* A function that has both a descriptor and a symbol with a dot is listed twice. */
static void mark_namesakes(struct offline_image *image)
{
	enum { DESCRIPTOR_SIZE = 24 };
	struct image_symbol *all = image->symbols;
	size_t kept = 1;

	qsort(all, image->nr_symbols, sizeof(*all), compare_names);
	for (size_t i = 1; i < image->nr_symbols; i++) {
		struct image_symbol *last = &all[kept - 1];

		if (!compare_names(last, &all[i])) {
			last->size = last->size == DESCRIPTOR_SIZE ? all[i].size : last->size;
			continue;
		}
		if (!strcmp(last->name, all[i].name))
			last->has_namesakes = all[i].has_namesakes = true;
		all[kept++] = all[i];
	}
	image->nr_symbols = kept;
}

static void make_listing(struct offline_image *image)
{
	for (size_t i = 0; i < image->nr_symbols; i++) {
		const struct image_symbol *symbol = &image->symbols[i];

		*pool_append(image->listing.all, image->listing.count) = (struct symbol) {
			.address = symbol->address,
			.name = symbol->name,
			.kind = (symbol->is_function ? "tT" : "dD")[symbol->is_external],
		};
	}
}

bool image_read_symbols(struct offline_image *image, const char *path, struct error *error)
{
	Elf *elf;
	u64 bias;
	Dwfl_Module *module = open_elf_module(path, &elf, &bias, error);
	int count = module ? dwfl_module_getsymtab(module) : 0;

	if (!module)
		return false;
	for (int i = 1; i < count; i++)
		add_symbol(image, module, bias, i);
	if (image->is_go && !elf_stored_section(elf, ".symtab") &&
	    !elf_stored_section(elf, ".gnu_debugdata"))
		add_go_functions(image);
	if (!image->nr_symbols)
		return fail(error, "%s has no symbols", image->path) ||
		       hint(error, "give the file as it was before it was stripped");
	mark_namesakes(image);
	qsort(image->symbols, image->nr_symbols, sizeof(*image->symbols), compare_addresses);
	make_listing(image);
	return true;
}

const struct image_symbol *image_symbol_at(const struct offline_image *image, u64 address,
					   bool is_function)
{
	const struct image_symbol *found = NULL;
	size_t low = 0, end = image->nr_symbols;

	while (low < end) {
		size_t middle = low + (end - low) / 2;

		if (image->symbols[middle].address <= address)
			low = middle + 1;
		else
			end = middle;
	}
	/* Among aliases, a name without namesakes is preferred, which the kernel cannot mistake. */
	while (low-- && (!found || found->address == image->symbols[low].address)) {
		const struct image_symbol *symbol = &image->symbols[low];

		if (symbol->is_function == is_function &&
		    address - symbol->address < (symbol->size ?: 1) &&
		    (!found || found->has_namesakes))
			found = symbol;
	}
	return found;
}

const struct image_symbol *image_symbol_named(const struct offline_image *image, const char *name)
{
	for (size_t i = 0; i < image->nr_symbols; i++)
		if (!strcmp(image->symbols[i].name, name))
			return image->symbols[i].has_namesakes ? NULL : &image->symbols[i];
	return NULL;
}

bool image_symbol_is_transient(const struct offline_image *image,
			       const struct image_symbol *symbol)
{
	return !image->is_program &&
	       (starts(symbol->section, ".init") || starts(symbol->section, ".exit"));
}
