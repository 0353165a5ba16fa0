// SPDX-License-Identifier: GPL-2.0
/*
 * libdw reads packages only from 0.191 on, and only those beside the file that it has opened. So
 * when a unit is first needed, its parts are copied to a .dwo file in memory, for libdw to open.
 */
#include <dwarf.h>
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/map.h"
#include "base/pool.h"
#include "base/section.h"
#include "debuginfo/dwarf/package.h"

/* The index's numbers for sections. It has none for the strings, which all units share. */
enum { STRINGS = 0, INFO = 1, STRING_OFFSETS = 6, NR_PARTS = 9 };
enum { INDEX_HEADER = 16, OFFSETS_HEADER = 8, PATH_ROOM = 32 };

/* For GNU's index and for DWARF 5's. Macros are left out. */
static const char *const part_names[2][NR_PARTS] = {
	{ ".debug_str.dwo", ".debug_info.dwo", NULL, ".debug_abbrev.dwo", ".debug_line.dwo",
	  ".debug_loc.dwo", ".debug_str_offsets.dwo" },
	{ ".debug_str.dwo", ".debug_info.dwo", NULL, ".debug_abbrev.dwo", ".debug_line.dwo",
	  ".debug_loclists.dwo", ".debug_str_offsets.dwo", NULL, ".debug_rnglists.dwo" },
};

struct part {
	u8 *bytes;
	size_t size;
};

struct package {
	u64 dwarf;		/* the key */
	const char *path, *problem;
	GElf_Ehdr header;
	bool is_standard;
	struct part sections[NR_PARTS];
	u64 nr_columns, nr_rows, nr_slots;
	const u8 *ids, *rows, *columns, *offsets, *sizes;
	struct map tried;	/* by unit id */
};

static struct map packages;

static bool is_big_endian(const struct package *package)
{
	return package->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

static u32 word_at(const struct package *package, const u8 *words, u64 index)
{
	u32 word;

	memcpy(&word, words + index * sizeof(word), sizeof(word));
	return is_big_endian(package) ? be32toh(word) : le32toh(word);
}

static struct part section_of(Elf *elf, const char *name)
{
	Elf_Scn *section = name ? elf_stored_section(elf, name) : NULL;
	const Elf_Data *data;
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header) ||
	    (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
		return (struct part) {};
	data = elf_getdata(section, NULL);
	return data && data->d_buf ? (struct part) { data->d_buf, data->d_size } : (struct part) {};
}

/* Returns NULL, or what is wrong. */
static const char *read_index(struct package *package, Elf *elf)
{
	struct part index = section_of(elf, ".debug_cu_index");
	struct part types = section_of(elf, ".debug_tu_index");
	u32 version;

	if (!gelf_getehdr(elf, &package->header) || index.size < INDEX_HEADER)
		return "has no index of its units";
	/* A unit's types would be missing, and its functions would seem to have none. */
	if (types.size >= INDEX_HEADER && word_at(package, types.bytes, 2))
		return "has type units (-fdebug-types-section), which cannot be read";
	version = word_at(package, index.bytes, 0);
	package->is_standard = version == (is_big_endian(package) ? 5 << 16 : 5);
	package->nr_columns = word_at(package, index.bytes, 1);
	package->nr_rows = word_at(package, index.bytes, 2);
	package->nr_slots = word_at(package, index.bytes, 3);
	if ((version != 2 && !package->is_standard) || package->nr_columns > NR_PARTS ||
	    package->nr_slots & (package->nr_slots - 1) ||
	    INDEX_HEADER + package->nr_slots * (sizeof(u64) + sizeof(u32)) +
	    (2 * package->nr_rows + 1) * package->nr_columns * sizeof(u32) > index.size)
		return "has a damaged index";
	package->ids = index.bytes + INDEX_HEADER;
	package->rows = package->ids + package->nr_slots * sizeof(u64);
	package->columns = package->rows + package->nr_slots * sizeof(u32);
	package->offsets = package->columns + package->nr_columns * sizeof(u32);
	package->sizes = package->offsets + package->nr_rows * package->nr_columns * sizeof(u32);
	for (size_t i = 0; i < NR_PARTS; i++)
		package->sections[i] = section_of(elf, part_names[package->is_standard][i]);
	return NULL;
}

static bool free_entry(void *entry, void *context)
{
	free(entry);
	return true;
}

static void detach(void *object)
{
	struct package *package = object;

	map_sweep(&package->tried, free_entry, NULL);
	map_remove(&packages, package->dwarf);
}

void package_attach(Dwarf *dwarf, Elf *elf, const char *path)
{
	struct package *package = pool_new(struct package);

	package->dwarf = (uintptr_t)dwarf;
	package->path = path;
	package->problem = read_index(package, elf);
	map_put(&packages, pool_adopt(package, detach));
}

/* From 1; or 0 if the unit is not there. */
static u64 find_row(const struct package *package, u64 id)
{
	u64 mask = package->nr_slots - 1, slot = id & mask;

	for (u64 left = package->nr_slots; left; left--, slot = (slot + (id >> 32 | 1)) & mask) {
		u64 row = word_at(package, package->rows, slot), found;

		memcpy(&found, package->ids + slot * sizeof(found), sizeof(found));
		if (!row || (is_big_endian(package) ? be64toh(found) : le64toh(found)) == id)
			return row <= package->nr_rows ? row : 0;
	}
	return 0;
}

static bool find_parts(const struct package *package, u64 id, struct part *parts)
{
	u64 row = find_row(package, id);

	for (u64 i = 0; row && i < package->nr_columns; i++) {
		u64 kind = word_at(package, package->columns, i);
		u64 offset = word_at(package, package->offsets, (row - 1) * package->nr_columns + i);
		u64 size = word_at(package, package->sizes, (row - 1) * package->nr_columns + i);

		if (kind == STRINGS || kind >= NR_PARTS || !size ||
		    !part_names[package->is_standard][kind])
			continue;
		if (offset + size > package->sections[kind].size)
			return false;
		parts[kind] = (struct part) { package->sections[kind].bytes + offset, size };
	}
	return parts[INFO].size && parts[STRING_OFFSETS].size;
}

/*
 * A copy of all strings for each unit would grow with the square of the program, so a unit gets
 * only its own, and new offsets. The caller frees both parts.
 */
static bool select_strings(const struct package *package, struct part *offsets,
			   struct part *strings)
{
	struct part all = package->sections[STRINGS];
	size_t at = package->is_standard ? OFFSETS_HEADER : 0;
	FILE *out = open_memstream((char **)&strings->bytes, &strings->size);
	u64 used = 0;

	offsets->bytes = memcpy(must_realloc(NULL, offsets->size), offsets->bytes, offsets->size);
	if (!out)
		exit_out_of_memory();
	for (; at + sizeof(u32) <= offsets->size; at += sizeof(u32)) {
		u32 from = word_at(package, offsets->bytes + at, 0);
		u32 to = is_big_endian(package) ? htobe32((u32)used) : htole32((u32)used);
		const u8 *end = from < all.size ? memchr(all.bytes + from, 0, all.size - from) : NULL;

		/* Only a damaged unit repeats strings so often. */
		if (!end || used > min_u64(2 * all.size, UINT32_MAX))
			break;
		used += fwrite(all.bytes + from, 1, (size_t)(end - all.bytes) + 1 - from, out);
		memcpy(offsets->bytes + at, &to, sizeof(to));
	}
	return !(ferror(out) | fclose(out)) && at == offsets->size;
}

static bool add_section(Elf *elf, size_t name, u32 type, struct part contents)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);
	GElf_Shdr header = { .sh_name = (u32)name, .sh_type = type };

	if (!data)
		return false;
	data->d_buf = contents.bytes;
	data->d_size = contents.size;
	data->d_align = 1;
	return gelf_update_shdr(section, &header);
}

static bool write_unit(const struct package *package, const struct part *parts, int descriptor)
{
	Elf *elf = elf_begin(descriptor, ELF_C_WRITE, NULL);
	GElf_Ehdr header = {
		.e_type = ET_REL, .e_machine = package->header.e_machine, .e_version = EV_CURRENT,
		.e_shstrndx = 1,
	};
	char names[NR_PARTS * sizeof(".debug_str_offsets.dwo")] = "", *next = names + 1;
	bool is_good = gelf_newehdr(elf, package->header.e_ident[EI_CLASS]) &&
		       add_section(elf, 0, SHT_STRTAB, (struct part) { (u8 *)names, sizeof(names) });

	memcpy(header.e_ident, package->header.e_ident, EI_NIDENT);
	for (size_t i = 0; is_good && i < NR_PARTS; i++) {
		const char *name = part_names[package->is_standard][i];

		if (!name || !parts[i].size)
			continue;
		is_good = add_section(elf, (size_t)(next - names), SHT_PROGBITS, parts[i]);
		next = stpcpy(next, name) + 1;
	}
	is_good = is_good && gelf_update_ehdr(elf, &header) && elf_update(elf, ELF_C_WRITE) > 0;
	elf_end(elf);
	return is_good;
}

/* The section that holds the name of the skeleton's .dwo file, and where. */
static Elf_Data *find_name(Dwarf_Die *skeleton, size_t *offset)
{
	Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu));
	Dwarf_Attribute attribute;
	const char *name = dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute) ?:
					    dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
	Elf_Data *data = elf_getdata(elf_section_named(elf, ".debug_str") ?:
				     elf_section_named(elf, ".zdebug_str"), NULL);

	if (!name || !data)
		return NULL;
	*offset = (uintptr_t)name - (uintptr_t)data->d_buf;
	return *offset < data->d_size ? data : NULL;
}

/*
 * libdw has no call that joins two units: it only opens the name in the skeleton, and compares
 * the ids. So for that one call, it sees strings that are empty but for the descriptor's path.
 */
static void join(Dwarf_Die *skeleton, int descriptor)
{
	size_t offset;
	Elf_Data *strings = find_name(skeleton, &offset), real;
	Dwarf_Die split;
	char *blank;

	if (!strings)
		return;
	real = *strings;
	blank = mmap(NULL, real.d_size + PATH_ROOM, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (blank == MAP_FAILED)
		exit_out_of_memory();
	snprintf(blank + offset, PATH_ROOM, "/proc/self/fd/%d", descriptor);
	strings->d_buf = blank;
	strings->d_size += PATH_ROOM;
	dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
	*strings = real;
	munmap(blank, real.d_size + PATH_ROOM);
}

static void unpack(struct package *package, Dwarf_Die *skeleton)
{
	struct part parts[NR_PARTS] = {};
	u8 offset_size;
	int descriptor;
	u64 id, *key;

	if (dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, &offset_size) ||
	    offset_size != sizeof(u32) || map_find(&package->tried, id))
		return;
	key = must_realloc(NULL, sizeof(*key));
	*key = id;
	map_put(&package->tried, key);
	if (!find_parts(package, id, parts))
		return;
	descriptor = memfd_create("dwo", MFD_CLOEXEC);
	if (select_strings(package, &parts[STRING_OFFSETS], &parts[STRINGS]) &&
	    write_unit(package, parts, descriptor))
		join(skeleton, descriptor);
	close(descriptor);
	free(parts[STRING_OFFSETS].bytes);
	free(parts[STRINGS].bytes);
}

Dwarf_Die split_unit_of(Dwarf_Die *skeleton)
{
	struct package *package = map_find(&packages, (uintptr_t)dwarf_cu_getdwarf(skeleton->cu));
	Dwarf_Die split;

	if (package && !package->problem)
		unpack(package, skeleton);
	return dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) ?
		(Dwarf_Die) {} : split;
}

const char *package_problem(Dwarf *dwarf)
{
	const struct package *package = map_find(&packages, (uintptr_t)dwarf);

	return package ? pool_printf("%s %s", package->path,
				     package->problem ?: "is from another build, or damaged") : NULL;
}
