// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/pool.h"
#include "kernel/symbols.h"

#define LISTING "/proc/kallsyms"

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static bool is_code(const struct symbol *symbol)
{
	return symbol->kind == 't' || symbol->kind == 'T' || symbol->kind == 'w' ||
	       symbol->kind == 'W';
}

bool symbol_is_function(const struct symbol *symbol)
{
	if (!is_code(symbol) || starts_with(symbol->name, "__pfx_") ||
	    starts_with(symbol->name, "__cfi_"))
		return false;
	return !symbol->module ||
	       (strcmp(symbol->module, "bpf") != 0 && !starts_with(symbol->module, "__builtin__"));
}

bool symbol_is_variable(const struct symbol *symbol)
{
	return strchr("bBdDrRgGsSvV", symbol->kind);
}

bool symbol_is_external(const struct symbol *symbol)
{
	return isupper((u8)symbol->kind);
}

/* A quick test, which spares most names the string comparisons below. */
static bool may_be_boundary(const char *name)
{
	return name[0] == '_' &&
	       (name[1] == 's' || name[1] == 'e' ||
		(name[1] == '_' && (name[2] == 'i' || (name[2] == 'p' && name[3] == 'e'))));
}

static void note_boundary(struct symbols *symbols, const struct symbol *symbol)
{
	const struct {
		const char *start, *end;
		struct range *range;
	} ranges[] = {
		{ "_stext", "_etext", &symbols->text },
		{ "_sinittext", "_einittext", &symbols->init_text },
		{ "__init_begin", "__init_end", &symbols->init },
		{ "__per_cpu_start", "__per_cpu_end", &symbols->per_cpu },
	};

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		if (!strcmp(symbol->name, ranges[i].start))
			ranges[i].range->start = symbol->address;
		if (!strcmp(symbol->name, ranges[i].end))
			ranges[i].range->end = symbol->address;
	}
}

/* All at once: each hex digit becomes its value, and then neighbours are joined. */
static u32 parse_eight_digits(const char *text)
{
	const u64 each = 0x0101010101010101;
	u64 parts;

	memcpy(&parts, text, sizeof(parts));
	parts = be64toh(parts);
	parts = (parts & 15 * each) + 9 * (parts >> 6 & each);
	parts = (parts | parts >> 4) & 0x00ff00ff00ff00ff;
	parts = (parts | parts >> 8) & 0x0000ffff0000ffff;
	return (u32)(parts | parts >> 16);
}

/* "ADDRESS KIND NAME", and in a module a tab and "[MODULE]". */
static void parse_line(struct symbols *symbols, char *line, char *end)
{
	enum { DIGITS = 16 };
	char *name = line + DIGITS + 3;
	const char *module = NULL;
	u64 address;

	if (end <= name || name[-3] != ' ' || name[-1] != ' ')
		return;
	/* The assembler's labels. */
	if (*name == '$' || *name == '.')
		return;
	address = (u64)parse_eight_digits(line) << 32 | parse_eight_digits(line + DIGITS / 2);
	if (end[-1] == ']') {
		char *tab = strchrnul(name, '\t');

		end[-1] = '\0';
		module = tab + 2 < end ? tab + 2 : "";
		*tab = '\0';
	}
	symbols->all[symbols->count++] = (struct symbol) { address, name, module, name[-2] };
	if (module)
		return;
	symbols->nr_core = symbols->count;
	if (may_be_boundary(name))
		note_boundary(symbols, &symbols->all[symbols->count - 1]);
}

/* Among aliases the kernel's order stays: it puts the best name first. */
int symbols_compare(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (a->name > b->name) - (a->name < b->name);
}

static void sort(struct symbol *first, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		if (first[i].address < first[i - 1].address) {
			qsort(first, count, sizeof(*first), symbols_compare);
			return;
		}
	}
}

/* On x86, Linux 7 lists its variables as code. */
static void correct_kinds(struct symbols *symbols)
{
	for (size_t i = 0; symbols->text.end && i < symbols->nr_core; i++) {
		struct symbol *symbol = &symbols->all[i];

		if (symbol->address > symbols->text.end && is_code(symbol) &&
		    !range_has(symbols->init_text, symbol->address))
			symbol->kind = symbol_is_external(symbol) ? 'D' : 'd';
	}
}

void symbols_parse(struct symbols *symbols, char *file)
{
	size_t nr_lines = 1;

	for (const char *at = file; (at = strchr(at, '\n')); at++)
		nr_lines++;
	*symbols = (struct symbols) {
		.all = must_realloc(NULL, nr_lines * sizeof(*symbols->all)), .file = file
	};
	for (char *line = file, *end; (end = strchr(line, '\n')); line = end + 1) {
		*end = '\0';
		parse_line(symbols, line, end);
	}
	correct_kinds(symbols);
	sort(symbols->all, symbols->nr_core);
	sort(symbols->all + symbols->nr_core, symbols->count - symbols->nr_core);
}

bool symbols_read(struct symbols *symbols, struct error *error)
{
	char *file = read_file(LISTING, NULL);

	if (file)
		symbols_parse(symbols, file);
	if (file && symbols->count)
		return true;
	return fail(error, "cannot read the kernel's symbols from " LISTING ": %s",
		    file ? "it is empty" : strerror(errno)) ||
	       hint(error, "mount /proc; the kernel needs CONFIG_KALLSYMS");
}

void symbols_free(struct symbols *symbols)
{
	free(symbols->all);
	free(symbols->file);
}

/* Sizes are not told, so a symbol is taken to reach the next one of its kind. */
static bool reaches(const struct symbol *symbol, const struct symbol *next, u64 address)
{
	if (!symbol->module)
		return next && strcmp(symbol->name, "_etext") != 0 &&
		       strcmp(symbol->name, "_einittext") != 0;
	if (address / SMALLEST_PAGE == symbol->address / SMALLEST_PAGE)
		return true;
	return next && symbol_is_function(symbol) && is_code(next) &&
	       !strcmp(symbol->module, next->module);
}

size_t symbols_count_up_to(const struct symbol *first, size_t count, u64 address)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (first[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const struct symbol *find_among(const struct symbol *first, size_t count, u64 address)
{
	size_t low = symbols_count_up_to(first, count, address);
	const struct symbol *symbol;

	if (!low)
		return NULL;
	symbol = &first[low - 1];
	while (symbol > first && symbol[-1].address == symbol->address)
		symbol--;
	/* Below the kernel's half are only hidden addresses and per-CPU offsets. */
	if ((s64)symbol->address >= 0)
		return NULL;
	return symbol->address == address ||
	       reaches(symbol, low < count ? &first[low] : NULL, address) ? symbol : NULL;
}

const struct symbol *symbols_find(const struct symbols *symbols, u64 address)
{
	/* The names of freed memory would mislead. */
	if (range_has(symbols->init_text, address) || range_has(symbols->init, address))
		return NULL;
	return find_among(symbols->all + symbols->nr_core, symbols->count - symbols->nr_core,
			  address) ?: find_among(symbols->all, symbols->nr_core, address);
}

const struct symbol *symbols_find_boot_code(const struct symbols *symbols, u64 address)
{
	return range_has(symbols->init_text, address) ?
		find_among(symbols->all, symbols->nr_core, address) : NULL;
}
