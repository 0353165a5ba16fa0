// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/section.h"
#include "debuginfo/go_table.h"

/* The words of the runtime's moduledata. A slice is a pointer, a length and a capacity. */
enum {
	MODULE_HEADER = 0, MODULE_NAMES = 1, MODULE_UNITS = 4, MODULE_FILES = 7,
	MODULE_VALUES = 10, MODULE_RECORDS = 13, MODULE_INDEX = 16, MODULE_END_PC = 21,
	MODULE_TEXT = 22, MODULE_WORDS = 41,
};

enum { HEADER_QUANTUM = 6, HEADER_NAMES = 32, HEADER_SIZE = 72 };

/* A function's record. After its fixed part come the offsets of more tables, and of its data. */
enum {
	RECORD_NAME = 4, RECORD_FRAME_SIZES = 16, RECORD_FILES = 20, RECORD_LINES = 24,
	RECORD_NR_TABLES = 28, RECORD_UNIT = 32,
	FLAGS_FROM_END = 3, NR_DATA_FROM_END = 1,
};

enum { FLAG_TOP_FRAME = 1, FLAG_WRITES_SP = 2 };
enum { TABLE_INLINED = 2, DATA_INLINE_TREE = 3 };
enum { INDEX_ENTRY_SIZE = 8, MAX_INLINE_DEPTH = 64 };

static const struct format {
	u32 magic;
	u8 data_word;		/* in the moduledata: where the functions' data begins */
	u8 record_size;
	u8 call_size, call_name, call_site;	/* of an entry in an inline tree */
} formats[] = {
	{ 0xfffffff0, 38, 40, 20, 12, 16 },	/* Go 1.18 */
	{ 0xfffffff1, 40, 44, 16, 4, 8 },	/* Go 1.20 */
};

struct span {
	const u8 *bytes;
	u64 size;
};

struct go_table {
	Elf *elf;
	const struct format *format;
	u8 quantum;
	struct span names, units, files, values, records;
	u64 data;
	struct go_function *functions;
	size_t count;
};

static bool find_section(Elf *elf, u64 address, u64 size, Elf_Scn **section, GElf_Shdr *header)
{
	for (*section = NULL; (*section = elf_nextscn(elf, *section));)
		if (gelf_getshdr(*section, header) && header->sh_flags & SHF_ALLOC &&
		    header->sh_type == SHT_PROGBITS && size <= header->sh_size &&
		    address - header->sh_addr <= header->sh_size - size)
			return true;
	return false;
}

/* Empty unless the file has all of it. */
static struct span span_at(Elf *elf, u64 address, u64 size)
{
	const Elf_Data *data;
	Elf_Scn *section;
	GElf_Shdr header;

	if (!find_section(elf, address, size, &section, &header))
		return (struct span) {};
	data = elf_getdata(section, NULL);
	if (!data || !data->d_buf || data->d_size != header.sh_size)
		return (struct span) {};
	return (struct span) { (const u8 *)data->d_buf + (address - header.sh_addr), size };
}

static u32 word_at(const u8 *bytes)
{
	u32 word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

/* NULL unless a string begins there. The span ends with a NUL. */
static const char *string_at(struct span strings, u64 offset)
{
	return offset < strings.size && (!offset || !strings.bytes[offset - 1]) ?
		(const char *)strings.bytes + offset : NULL;
}

static struct span strings_of(Elf *elf, const u64 *slice)
{
	struct span strings = span_at(elf, slice[0], slice[1]);

	while (strings.size && strings.bytes[strings.size - 1])
		strings.size--;
	return strings;
}

/* A table gives a value to each run of a function's code: a change of value, then a length. */
struct run {
	const u8 *next, *last;
	u64 end;	/* from the function's start */
	u32 value;
};

static bool take_varint(struct run *run, u32 *number)
{
	*number = 0;
	for (unsigned int shift = 0; run->next < run->last && shift < 32; shift += 7) {
		*number |= (u32)(*run->next & 0x7f) << shift;
		if (!(*run->next++ & 0x80))
			return true;
	}
	return false;
}

static struct run first_run(const struct go_table *table, u32 offset)
{
	const u8 *last = table->values.bytes + table->values.size;

	return (struct run) {
		.next = offset && offset < table->values.size ? table->values.bytes + offset : last,
		.last = last, .value = UINT32_MAX,
	};
}

static bool next_run(const struct go_table *table, struct run *run)
{
	u32 change, length;

	if (!take_varint(run, &change) || (!change && run->end) || !take_varint(run, &length) ||
	    !length)
		return false;
	run->value += (change >> 1) ^ -(change & 1);
	run->end += (u64)length * table->quantum;
	return true;
}

/* Negative if there is none. @field is where the function's record has the table's offset. */
static int32_t value_at(const struct go_table *table, const struct go_function *function,
			size_t field, u64 offset)
{
	struct run run = first_run(table, word_at(function->record + field));

	while (next_run(table, &run))
		if (offset < run.end)
			return (int32_t)run.value;
	return -1;
}

static struct source source_at(const struct go_table *table, const struct go_function *function,
			       u64 offset)
{
	int32_t file = value_at(table, function, RECORD_FILES, offset);
	int32_t line = value_at(table, function, RECORD_LINES, offset);
	u64 at = ((u64)word_at(function->record + RECORD_UNIT) + (u32)file) * sizeof(u32);
	const char *path;

	if (file < 0 || line <= 0 || at >= table->units.size)
		return (struct source) {};
	path = string_at(table->files, word_at(table->units.bytes + at));
	return path ? (struct source) { .file = path, .line = (u64)line } : (struct source) {};
}

/* Padding follows a function. The C functions that Go's linker lists have no frame sizes. */
static u64 code_size(const struct go_table *table, const u8 *record, u64 room)
{
	struct run run = first_run(table, word_at(record + RECORD_FRAME_SIZES));

	while (run.end < room && next_run(table, &run))
		continue;
	return run.end ? min_u64(run.end, room) : room;
}

static bool add_function(struct go_table *table, const u8 *entry, u64 text)
{
	u64 start = word_at(entry), end = word_at(entry + INDEX_ENTRY_SIZE);
	u64 at = word_at(entry + sizeof(u32)), size = table->format->record_size;
	const char *name;
	const u8 *record;

	if (end < start || at + size > table->records.size)
		return false;
	record = table->records.bytes + at;
	name = string_at(table->names, word_at(record + RECORD_NAME));
	if (!name || word_at(record) != start ||
	    ((u64)word_at(record + RECORD_NR_TABLES) + record[size - NR_DATA_FROM_END]) *
	    sizeof(u32) > table->records.size - at - size)
		return false;
	if (*name && start < end)
		*pool_append(table->functions, table->count) = (struct go_function) {
			.address = text + start, .size = code_size(table, record, end - start),
			.name = name, .record = record,
			.is_outermost = record[size - FLAGS_FROM_END] & FLAG_TOP_FRAME,
			.switches_stacks = record[size - FLAGS_FROM_END] & FLAG_WRITES_SP,
		};
	return true;
}

static int compare_names(const void *left, const void *right)
{
	const struct go_function *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static bool is_generated(const struct go_table *table, const struct go_function *function)
{
	return !strcmp(source_at(table, function, 0).file ?: "", "<autogenerated>");
}

/*
 * The adapter between Go's two calling conventions has the name of the function that it calls.
 * Under that name, each call through it would be reported twice.
 */
static void rename_wrappers(struct go_table *table)
{
	size_t size = table->count * sizeof(*table->functions);
	struct go_function *sorted = memcpy(must_realloc(NULL, size), table->functions, size);

	qsort(sorted, table->count, sizeof(*sorted), compare_names);
	for (size_t i = 1; i < table->count; i++) {
		const struct go_function *first = &sorted[i - 1], *second = &sorted[i];
		struct go_function *wrapper;

		if (compare_names(first, second) ||
		    is_generated(table, first) == is_generated(table, second))
			continue;
		wrapper = (struct go_function *)go_function_at(table,
			(is_generated(table, first) ? first : second)->address);
		wrapper->name = pool_printf("%s.wrapper", first->name);
	}
	free(sorted);
}

/* Returns NULL, or what is wrong. */
static const char *read_module(struct go_table *table, const u64 *module)
{
	const char *damaged = "its table of Go functions is damaged";
	u64 nr_entries = (u32)module[MODULE_INDEX + 1], text = module[MODULE_TEXT], size;
	Elf *elf = table->elf;
	/* The last entry is only the end of the code. */
	struct span index = span_at(elf, module[MODULE_INDEX],
				    nr_entries * INDEX_ENTRY_SIZE - sizeof(u32));
	Elf_Scn *section;
	GElf_Shdr code;

	table->names = strings_of(elf, module + MODULE_NAMES);
	table->files = strings_of(elf, module + MODULE_FILES);
	table->units = span_at(elf, module[MODULE_UNITS], module[MODULE_UNITS + 1] & ~3ULL);
	table->values = span_at(elf, module[MODULE_VALUES], module[MODULE_VALUES + 1]);
	table->records = span_at(elf, module[MODULE_RECORDS], module[MODULE_RECORDS + 1]);
	table->data = module[table->format->data_word];
	if (!index.size || !table->values.size || !table->records.bytes || !table->quantum)
		return damaged;
	size = word_at(index.bytes + index.size - sizeof(u32));
	if (text + size != module[MODULE_END_PC])
		return "the linker has moved parts of its Go code, or its table is damaged";
	if (!find_section(elf, text, size, &section, &code) || !(code.sh_flags & SHF_EXECINSTR) ||
	    text + size < text)
		return damaged;
	for (u64 i = 0; i + 1 < nr_entries; i++)
		if (!add_function(table, index.bytes + i * INDEX_ENTRY_SIZE, text))
			return damaged;
	if (!table->count)
		return damaged;
	rename_wrappers(table);
	return NULL;
}

/* It begins with a pointer to the table's header, and the slice of names that follows that. */
static bool is_module(struct go_table *table, const u64 *module)
{
	u64 distance = module[MODULE_NAMES] - module[MODULE_HEADER];
	struct span header;

	if (distance < HEADER_SIZE || distance > 2ULL * HEADER_SIZE ||
	    module[MODULE_NAMES + 1] != module[MODULE_NAMES + 2])
		return false;
	header = span_at(table->elf, module[MODULE_HEADER], HEADER_SIZE);
	for (size_t i = 0; header.size && i < ARRAY_SIZE(formats); i++) {
		if (word_at(header.bytes) != formats[i].magic ||
		    word_at(header.bytes + HEADER_NAMES) != distance)
			continue;
		table->format = &formats[i];
		table->quantum = header.bytes[HEADER_QUANTUM];
		return true;
	}
	return false;
}

/* Some linkers leave a position-independent file's pointers to the loader. */
static void relocate(Elf *elf, u64 address, u64 *words, size_t count)
{
	for (struct relocation_walk walk = {}; elf_next_relocation(elf, &walk);) {
		u64 at = (walk.entry.r_offset - address) / sizeof(*words);

		if (at < count && !GELF_R_SYM(walk.entry.r_info))
			words[at] = (u64)walk.entry.r_addend;
	}
}

/*
 * The table need not have a section of its own, and with cgo its code does not begin where .text
 * does. The moduledata tells both, as it tells the runtime. Go 1.26 gave that a section.
 */
struct go_table *go_table_open(Elf *elf, const char **problem)
{
	Elf_Scn *section = elf_stored_section(elf, ".go.module") ?:
			   elf_stored_section(elf, ".noptrdata");
	const Elf_Data *data = elf_getdata(section, NULL);
	size_t count = data && data->d_buf ? data->d_size / sizeof(u64) : 0;
	const char *wrong = "it has no table of functions in the form of Go 1.18 or later";
	struct go_table *table = pool_new(struct go_table);
	GElf_Shdr header;
	u64 *words;

	table->elf = elf;
	if (count >= MODULE_WORDS && gelf_getshdr(section, &header)) {
		words = memcpy(must_realloc(NULL, data->d_size), data->d_buf, data->d_size);
		relocate(elf, header.sh_addr, words, count);
		for (size_t i = 0; i + MODULE_WORDS <= count && !table->format; i++)
			if (is_module(table, words + i))
				wrong = read_module(table, words + i);
		free(words);
	}
	if (wrong)
		*problem = wrong;
	return wrong ? NULL : table;
}

const struct go_function *go_table_functions(const struct go_table *table, size_t *count)
{
	*count = table ? table->count : 0;
	return table ? table->functions : NULL;
}

static int compare_to_function(const void *key, const void *element)
{
	const struct go_function *function = element;
	u64 address = *(const u64 *)key;

	return address < function->address ? -1 : address - function->address >= function->size;
}

const struct go_function *go_function_at(const struct go_table *table, u64 address)
{
	return table ? bsearch(&address, table->functions, table->count, sizeof(*table->functions),
			       compare_to_function) : NULL;
}

bool go_frame_size(const struct go_table *table, const struct go_function *function, u64 address,
		   u64 *size)
{
	int32_t value = value_at(table, function, RECORD_FRAME_SIZES, address - function->address);

	*size = (u32)value;
	return value >= 0;
}

/* The number of the inlined call that this code is from; negative if it is the function's own. */
static int32_t inlined_at(const struct go_table *table, const struct go_function *function,
			  u64 offset)
{
	if (word_at(function->record + RECORD_NR_TABLES) <= TABLE_INLINED)
		return -1;
	return value_at(table, function, table->format->record_size + TABLE_INLINED * sizeof(u32),
			offset);
}

/* Gives what was called, and the offset of an instruction that has the call's own line. */
static bool read_call(const struct go_table *table, const struct go_function *function, u64 number,
		      const char **name, u64 *site)
{
	const struct format *format = table->format;
	const u8 *tables = function->record + format->record_size;
	u64 slot = (u64)word_at(function->record + RECORD_NR_TABLES) + DATA_INLINE_TREE;
	struct span call;

	if (tables[-NR_DATA_FROM_END] <= DATA_INLINE_TREE)
		return false;
	call = span_at(table->elf, table->data + word_at(tables + slot * sizeof(u32)) +
		       number * format->call_size, format->call_size);
	if (!call.size)
		return false;
	*name = string_at(table->names, word_at(call.bytes + format->call_name));
	*site = word_at(call.bytes + format->call_site);
	return *name && *site < function->size;
}

size_t go_sources(const struct go_table *table, const struct go_function *function, u64 address,
		  struct source **sources)
{
	u64 offset = address - function->address;
	size_t count = 0;

	*sources = NULL;
	while (count < MAX_INLINE_DEPTH) {
		int32_t number = inlined_at(table, function, offset);
		struct source *source = pool_append(*sources, count);

		*source = source_at(table, function, offset);
		if (number < 0)
			return count;
		if (!read_call(table, function, (u64)number, &source->function, &offset))
			break;
	}
	/* The lines are those of other functions, which cannot be told. */
	**sources = (struct source) {};
	return 1;
}
