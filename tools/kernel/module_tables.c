// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/pool.h"
#include "kernel/module_tables.h"
#include "kernel/modules.h"

#define MAX_TABLE_SIZE (64 << 20)

/* A copy of one of the kernel's structs. Asking for what it does not have spoils the reading. */
struct copy {
	struct reading *reading;
	struct type *type;
	u64 address;
	const char *bytes;
};

struct reading {
	const struct kcore *kcore;
	bool is_spoilt;
	/* Links of the kernel's list of modules: its head, the last one read, and what follows. */
	u64 head, last, next;
};

struct export {
	const char *name;
	u64 address;
};

/* With a NUL after it. */
static const void *fetch(struct reading *reading, u64 address, u64 size)
{
	char *bytes;

	reading->is_spoilt |= size > MAX_TABLE_SIZE;
	if (reading->is_spoilt)
		return NULL;
	bytes = pool_reserve(size + 1);
	bytes[size] = '\0';
	reading->is_spoilt = size && !kcore_read(reading->kcore, address, bytes, size);
	return bytes;
}

static const char *fetch_string(struct reading *reading, u64 address)
{
	char text[MAX_SYMBOL_LENGTH + 1];
	size_t size = kcore_read_some(reading->kcore, address, text, sizeof(text));

	reading->is_spoilt |= !memchr(text, '\0', size);
	return pool_strndup(text, strnlen(text, size));
}

static struct copy member_of(struct copy outer, const char *name)
{
	struct member member;

	outer.reading->is_spoilt = outer.reading->is_spoilt ||
				   !type_find_member(outer.type, name, &member) || member.bit_size;
	if (outer.reading->is_spoilt)
		return outer;
	return (struct copy) { outer.reading, type_whole(member.type),
			       outer.address + member.bit_offset / 8,
			       outer.bytes + member.bit_offset / 8 };
}

static u64 number_in(struct copy outer, const char *name)
{
	struct copy member = member_of(outer, name);
	u64 size = type_size(member.type), number = 0;

	outer.reading->is_spoilt |= !size || size > sizeof(number);
	if (outer.reading->is_spoilt)
		return 0;
	memcpy(&number, member.bytes, size);
	return take_bits(number, 0, 8 * (unsigned int)size, member.type->is_signed);
}

/* Most architectures store an export's pointers as distances from where they lie. */
static u64 export_pointer(struct copy entry, const char *plain, const char *relative)
{
	struct member ignored;

	if (type_find_member(entry.type, plain, &ignored))
		return number_in(entry, plain);
	return member_of(entry, relative).address + number_in(entry, relative);
}

/* In order of name, as the kernel has them. It leaves those for GPL modules out here too. */
static size_t read_exports(struct copy module, struct export **exports)
{
	struct copy entry = member_of(module, "syms");
	struct reading *reading = module.reading;
	u64 count = number_in(module, "num_syms"), size;

	reading->is_spoilt |= entry.type->kind != TYPE_POINTER;
	if (reading->is_spoilt || !count)
		return 0;
	entry.type = type_whole(entry.type->target);
	size = type_size(entry.type);
	entry.address = number_in(module, "syms");
	entry.bytes = fetch(reading, entry.address, count * size);
	reading->is_spoilt |= !size;
	if (reading->is_spoilt)
		return 0;
	*exports = pool_alloc(count * sizeof(**exports));
	for (size_t i = 0; i < count; i++, entry.address += size, entry.bytes += size)
		(*exports)[i] = (struct export) {
			fetch_string(reading, export_pointer(entry, "name", "name_offset")),
			export_pointer(entry, "value", "value_offset"),
		};
	return count;
}

static int compare_export(const void *name, const void *export)
{
	return strcmp(name, ((const struct export *)export)->name);
}

static bool add_symbols(struct copy module, const char *module_name, struct symbols *symbols)
{
	struct copy table = member_of(module, "core_kallsyms");
	struct reading *reading = module.reading;
	u64 count = number_in(table, "num_symtab"), last_name = 0;
	const Elf64_Sym *entries = fetch(reading, number_in(table, "symtab"),
					 count * sizeof(*entries));
	const char *kinds = fetch(reading, number_in(table, "typetab"), count), *names;
	struct export *exports = NULL;
	size_t nr_exports = read_exports(module, &exports);

	/* Until its init function has ended, a module has another table. */
	if (number_in(module, "kallsyms") != table.address || reading->is_spoilt)
		return false;
	for (size_t i = 0; i < count; i++)
		last_name = max_u64(last_name, entries[i].st_name);
	names = fetch(reading, number_in(table, "strtab"), last_name + 1 +
		      strlen(fetch_string(reading, number_in(table, "strtab") + last_name)));
	for (size_t i = 0; !reading->is_spoilt && i < count; i++) {
		const char *name = names + entries[i].st_name;
		const struct export *export = !exports ? NULL :
			bsearch(name, exports, nr_exports, sizeof(*exports), compare_export);
		bool is_exported = export && export->address == entries[i].st_value;
		int kind = is_exported ? toupper((u8)kinds[i]) : tolower((u8)kinds[i]);

		if (*name)
			symbols_add(symbols, entries[i].st_value, (char)kind, name, module_name);
	}
	return !reading->is_spoilt;
}

/* /proc/modules leaves out a module that is being loaded, and a container may mask it. */
static bool comes_next(struct copy module)
{
	struct copy link = member_of(module, "list");
	struct reading *reading = module.reading;

	if (!reading->last)
		reading->head = number_in(link, "prev");
	else if (reading->next != link.address)
		return false;
	reading->last = link.address;
	reading->next = number_in(link, "next");
	return !reading->is_spoilt;
}

static bool read_module(struct reading *reading, struct type *type, const char *name,
			struct symbols *symbols)
{
	struct copy module = {
		.reading = reading,
		.type = type,
		.address = module_section_address(name, ".gnu.linkonce.this_module"),
	};
	struct copy own_name;

	module.bytes = fetch(reading, module.address, type_size(type));
	own_name = member_of(module, "name");
	return !reading->is_spoilt && !strcmp(own_name.bytes, name) && comes_next(module) &&
	       add_symbols(module, name, symbols);
}

bool module_tables_read(const struct kcore *kcore, struct btf_file *btf, struct symbols *symbols)
{
	struct lookup lookup = btf_file_type(btf, TYPE_STRUCT, "module");
	char *list = read_file("/proc/modules", NULL), *rest = list;
	bool is_read = list && lookup.type && !lookup.ambiguous;
	struct reading reading = { .kcore = kcore };

	while (is_read && rest && *rest) {
		const char *line = strsep(&rest, "\n");

		is_read = read_module(&reading, lookup.type, pool_strndup(line, strcspn(line, " ")),
				      symbols);
	}
	free(list);
	return is_read && reading.last && reading.next == reading.head;
}
