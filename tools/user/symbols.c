// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/pool.h"
#include "base/section.h"
#include "user/debug_files.h"
#include "user/mini_debug.h"
#include "user/names.h"
#include "user/symbols.h"

#define VERSION_IS_HIDDEN 0x8000

struct table {
	Elf *elf;
	Elf_Data *symbols, *versions, *definitions;
	size_t names;
};

static struct table open_table(Elf *elf, const char *name)
{
	Elf_Scn *section = elf_stored_section(elf, name);
	struct table table = { .elf = elf, .symbols = elf_getdata(section, NULL) };
	GElf_Shdr header;

	if (gelf_getshdr(section, &header))
		table.names = header.sh_link;
	if (!strcmp(name, ".dynsym")) {
		table.versions = elf_getdata(elf_stored_section(elf, ".gnu.version"), NULL);
		table.definitions = elf_getdata(elf_stored_section(elf, ".gnu.version_d"), NULL);
	}
	return table;
}

static const char *version_name(const struct table *table, unsigned int index)
{
	GElf_Verdef definition;
	GElf_Verdaux first;

	for (int at = 0; gelf_getverdef(table->definitions, at, &definition);
	     at += (int)definition.vd_next) {
		if (definition.vd_ndx == index && !(definition.vd_flags & VER_FLG_BASE) &&
		    gelf_getverdaux(table->definitions, at + (int)definition.vd_aux, &first))
			return elf_strptr(table->elf, table->names, first.vda_name);
		if ((int)definition.vd_next <= 0)
			break;
	}
	return NULL;
}

/* The dynamic table has versions beside it; the full one has them in its names. */
static void set_version(const struct table *table, int index, struct binary_symbol *symbol)
{
	const char *at = strchr(symbol->name, '@');
	GElf_Versym version;

	symbol->is_default = true;
	if (at) {
		symbol->is_default = at[1] == '@';
		symbol->version = at + 1 + symbol->is_default;
		symbol->name = pool_strndup(symbol->name, (size_t)(at - symbol->name));
	} else if (gelf_getversym(table->versions, index, &version)) {
		symbol->is_default = !(version & VERSION_IS_HIDDEN);
		symbol->version = version_name(table, version & ~VERSION_IS_HIDDEN);
	}
}

/* An executable segment may hold constants too. */
static bool is_in_code_section(Elf *elf, const GElf_Sym *symbol)
{
	GElf_Shdr header;

	return gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header) &&
	       header.sh_flags & SHF_EXECINSTR;
}

static void add_table(const struct binary *binary, Elf *elf, const char *section,
		      struct binary_symbols *symbols, struct binary_symbols *thread_locals)
{
	struct table table = open_table(elf, section);
	const char *unit = NULL;
	GElf_Sym raw;

	for (int i = 1; gelf_getsym(table.symbols, i, &raw); i++) {
		const char *name = elf_strptr(elf, table.names, raw.st_name);
		u8 kind = GELF_ST_TYPE(raw.st_info), binding = GELF_ST_BIND(raw.st_info);
		struct binary_symbols *list = kind == STT_TLS ? thread_locals : symbols;
		struct binary_symbol *symbol;

		if (kind == STT_FILE)
			unit = name && *name ? name : NULL;
		/* Hand-written assembly often leaves the type out. */
		if (kind == STT_NOTYPE && binding != STB_LOCAL && raw.st_size &&
		    is_in_code_section(elf, &raw))
			kind = STT_FUNC;
		if (!name || !*name || raw.st_shndx == SHN_UNDEF || raw.st_shndx == SHN_ABS ||
		    (kind != STT_FUNC && kind != STT_GNU_IFUNC && kind != STT_OBJECT &&
		     (kind != STT_TLS || !raw.st_size)))
			continue;
		symbol = pool_append(list->items, list->count);
		*symbol = (struct binary_symbol) {
			.name = name, .address = raw.st_value, .size = raw.st_size,
			.kind = kind, .binding = binding,
			.unit = binding == STB_LOCAL ? unit : NULL,
		};
		if (binary->arch->local_entry)
			symbol->entry = binary->arch->local_entry(raw.st_other);
		set_version(&table, i, symbol);
	}
}

struct binary_symbols binary_own_symbols(const struct binary *binary)
{
	struct binary_symbols symbols = {}, ignored = {};

	add_table(binary, binary->elf, ".dynsym", &symbols, &ignored);
	add_table(binary, binary->elf, ".symtab", &symbols, &ignored);
	return symbols;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct binary_symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (a->binding == STB_LOCAL) - (b->binding == STB_LOCAL) ?:
	       b->is_default - a->is_default ?:
	       (int)strspn(a->name, "_") - (int)strspn(b->name, "_") ?:
	       strcmp(a->name, b->name) ?: !a->version - !b->version;
}

const struct go_table *binary_go_table(struct binary *binary)
{
	if (!binary->sought_go_table && binary_is_go(binary))
		binary->go_table = go_table_open(binary->elf, &binary->names_problem);
	binary->sought_go_table = true;
	return binary->go_table;
}

static void add_go_functions(struct binary *binary, struct binary_symbols *symbols)
{
	size_t count;
	const struct go_function *functions = go_table_functions(binary_go_table(binary), &count);

	for (size_t i = 0; i < count; i++) {
		struct binary_symbol *symbol = pool_append(symbols->items, symbols->count);
		u32 words[2];

		*symbol = (struct binary_symbol) {
			.name = functions[i].name, .address = functions[i].address,
			.size = functions[i].size, .kind = STT_FUNC, .binding = STB_LOCAL,
			.is_default = true,
		};
		if (binary->arch->local_entry_in_code &&
		    binary_copy(binary, symbol->address, words, sizeof(words)))
			symbol->entry = binary->arch->local_entry_in_code(words);
	}
}

/* The file that has the full symbol table, or NULL. */
static Elf *open_full_table(struct binary *binary)
{
	Elf *apart = NULL;

	if (elf_stored_section(binary->elf, ".symtab"))
		return binary->elf;
	if (binary_debug_path(binary)) {
		int descriptor = open(binary->debug_path, O_RDONLY | O_CLOEXEC);

		apart = elf_adopt(elf_begin(pool_adopt_descriptor(descriptor), ELF_C_READ, NULL));
	}
	return elf_stored_section(apart, ".symtab") ?
		apart : mini_debug_open(binary->elf, &binary->names_problem);
}

const struct binary_symbols *binary_symbols(struct binary *binary)
{
	struct binary_symbols *symbols = &binary->symbols;
	size_t nr_exported;

	if (binary->sought_symbols)
		return symbols;
	binary->sought_symbols = true;
	add_table(binary, binary->elf, ".dynsym", symbols, &binary->thread_locals);
	nr_exported = symbols->count;
	add_table(binary, open_full_table(binary), ".symtab", symbols, &binary->thread_locals);
	binary->has_local_names = symbols->count > nr_exported;
	if (!binary->has_local_names)
		add_go_functions(binary, symbols);
	if (symbols->count)
		qsort(symbols->items, symbols->count, sizeof(*symbols->items), compare_symbols);
	return symbols;
}

const struct binary_symbols *binary_thread_locals(struct binary *binary)
{
	binary_symbols(binary);
	return &binary->thread_locals;
}

const struct binary_symbol *binary_symbol_at(struct binary *binary, u64 address)
{
	const struct binary_symbols *symbols = binary_symbols(binary);
	const struct binary_symbol *symbol;
	size_t low = 0, high = symbols->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	symbol = &symbols->items[low - 1];
	while (symbol > symbols->items && symbol[-1].address == symbol->address)
		symbol--;
	return address - symbol->address < max_u64(symbol->size, 1) ? symbol : NULL;
}

const char *binary_name_at(struct binary *binary, u64 address, u64 *offset)
{
	struct binary_symbol *symbol = (struct binary_symbol *)binary_symbol_at(binary, address);

	if (!symbol)
		return NULL;
	if (!symbol->title)
		symbol->title = source_name_of(symbol->name, binary_is_go(binary)).plain;
	*offset = address - symbol->address;
	return symbol->title;
}

bool binary_symbol_is_code(const struct binary_symbol *symbol)
{
	return symbol->kind != STT_OBJECT;
}

bool binary_imports(const struct binary *binary, const char *name)
{
	struct table table = open_table(binary->elf, ".dynsym");
	GElf_Sym raw;

	for (int i = 1; gelf_getsym(table.symbols, i, &raw); i++)
		if (raw.st_shndx == SHN_UNDEF &&
		    !strcmp(elf_strptr(binary->elf, table.names, raw.st_name) ?: "", name))
			return true;
	return false;
}

bool binary_is_stripped(struct binary *binary)
{
	binary_symbols(binary);
	return !binary->has_local_names;
}
