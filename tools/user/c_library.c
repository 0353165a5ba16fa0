// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "debuginfo/formula.h"
#include "user/c_library.h"
#include "user/programs.h"
#include "user/relocations.h"
#include "user/symbols.h"

static const struct binary_symbol *find_symbol(struct binary_symbols symbols, const char *name)
{
	for (size_t i = 0; i < symbols.count; i++)
		if (symbols.items[i].is_default && !strcmp(symbols.items[i].name, name))
			return &symbols.items[i];
	return NULL;
}

/* The compiler's start files import the first two, and they are bound before main() runs. */
static const struct relocation *find_anchor(struct binary *binary)
{
	static const char *const names[] = {
		"__cxa_finalize", "__libc_start_main", "__errno_location"
	};
	const struct relocations *all = binary_relocations(binary);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		for (size_t j = 0; j < all->count; j++)
			if (all->items[j].is_import && !all->items[j].addend &&
			    !strcmp(all->items[j].symbol, names[i]))
				return &all->items[j];
	return NULL;
}

static struct binary *find_file(const struct binary *binary)
{
	struct binaries found = {};

	if (binary->view)
		found = programs_find_in(binary->programs, binary->view, "libc.so.6",
					 &(struct error) {});
	return found.count ? found.items[0] : NULL;
}

/* Gives the first word of the build id, and its linked address. */
static bool find_build_id(const struct binary *file, u64 *address, u64 *word)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		Elf_Data *data = segment.p_type != PT_NOTE ? NULL :
			elf_getdata_rawchunk(file->elf, (s64)segment.p_offset, segment.p_filesz,
					     segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
		size_t at = 0, name, contents;
		GElf_Nhdr note;

		while (data && (at = gelf_getnote(data, at, &note, &name, &contents))) {
			if (note.n_type != NT_GNU_BUILD_ID || note.n_descsz < sizeof(*word))
				continue;
			*address = segment.p_vaddr + contents;
			return binary_copy(file, *address, word, sizeof(*word));
		}
	}
	return false;
}

/* glibc describes the linker's data for debuggers: a field by its bits, count and offset. */
static struct piece find_generations(const struct c_library *library, struct binary_symbols symbols)
{
	const struct binary_symbol *linker = find_symbol(symbols, "__nptl_rtld_global");
	const struct binary_symbol *table =
		find_symbol(symbols, "_thread_db_rtld_global__dl_tls_dtv_slotinfo_list");
	u32 field[3];

	if (!linker || !table || !binary_copy(library->file, table->address, field, sizeof(field)))
		return (struct piece) { .absence = ABSENT_UNAVAILABLE };
	return formula_word_at(formula_word_at(library->bias, linker->address), field[2]);
}

static const char *find(struct binary *binary, struct c_library *library)
{
	const struct relocation *anchor = find_anchor(binary);
	const struct binary_symbol *function;
	struct binary_symbols symbols;
	struct piece bias, is_same;
	u64 id_address, id;

	if (!anchor)
		return "it imports nothing that shows where the C library is";
	library->file = find_file(binary);
	if (!library->file)
		return "glibc's libc.so.6 was not found";
	symbols = binary_own_symbols(library->file);
	function = find_symbol(symbols, anchor->symbol);
	if (!function || !find_build_id(library->file, &id_address, &id))
		return pool_printf("%s cannot be recognised in memory", library->file->path);
	bias = formula_plus(formula_word_at(formula_linked(anchor->slot), 0), -function->address);
	is_same = formula_with(formula_word_at(bias, id_address), KWITNESS_OP_EQ, id);
	library->bias = formula_only_if(is_same, bias);
	library->generations = find_generations(library, symbols);
	return NULL;
}

const struct c_library *c_library_of(struct binary *binary)
{
	if (!binary->c_library) {
		binary->c_library = pool_new(struct c_library);
		binary->c_library->problem = find(binary, binary->c_library);
	}
	return binary->c_library;
}
