// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "code/flow_analysis.h"
#include "define/files.h"
#include "define/place.h"
#include "user/names.h"

#define TRACEPOINT_PREFIX "__traceiter_"

struct finder {
	const struct offline_image *image;
	const struct target *target;
	struct places *places;
	/* Why the first that had the name gave no place. */
	struct error problem;
};

static void reject(struct finder *finder, const struct error *error)
{
	if (!finder->problem.cause)
		finder->problem = *error;
}

static bool wants_name(const void *context, const char *name)
{
	return target_names(context, name);
}

static enum fit fit_of(const struct finder *finder, const struct image_symbol *symbol)
{
	const struct target *target = finder->target;

	return symbol->is_function ? name_fit(target->function, target->is_pattern, symbol->name,
					      finder->image->is_go) : FIT_NONE;
}

static struct debug_function *debug_of(const struct offline_image *image,
				       const struct image_symbol *symbol)
{
	struct debug_function *debug = !image->debug ? NULL :
		debug_file_function_named(image->debug, symbol->name, symbol->address,
					  symbol->size);

	if (debug)
		debug_function_set_entry(debug, symbol->entry);
	return debug;
}

static bool check_probeable(const struct offline_image *image, const struct image_symbol *symbol,
			    struct error *error)
{
	if (image_symbol_is_transient(image, symbol))
		return fail(error, "%s is in %s, which the kernel frees or cannot probe",
			    symbol->name, symbol->section);
	if (symbol->is_indirect)
		return fail(error, "%s is an IFUNC: which code it means is chosen at run time",
			    symbol->name) || hint(error, "name that function instead");
	if (symbol->is_thumb && image->is_program)
		return fail(error, "%s is Thumb code, which a uprobe would corrupt",
			    symbol->name) ||
		       hint(error, "build the program with -marm");
	return true;
}

/* Names that share an address are one function. */
static void add_place(struct finder *finder, struct place place)
{
	struct places *places = finder->places;

	for (size_t i = places->count; i-- && places->items[i].symbol->address ==
					      place.symbol->address;)
		if (place_address(&places->items[i]) == place_address(&place) &&
		    place.kind != PLACE_INLINED)
			return;
	*pool_append(places->items, places->count) = place;
}

/* A breakpoint in the middle of an instruction changes it, and few kernels would notice. */
static bool check_offset(const struct place *place, struct error *error)
{
	const struct offline_image *image = place->image;
	const struct image_symbol *symbol = place->symbol;
	unsigned int size = symbol->is_thumb ? 0 : image->machine.instruction_size;
	const struct arch *arch = image->machine.arch;
	struct code code = {
		arch, image_bytes(image, symbol->address, symbol->size), symbol->address,
		symbol->size, symbol->address
	};

	if (place->offset >= symbol->size)
		return fail(error, "%s is only %" PRIu64 " bytes long", symbol->name, symbol->size);
	if (place->offset < symbol->entry)
		return fail(error, "most calls enter %s %" PRIu64 " bytes in", symbol->name,
			    symbol->entry);
	if (size ? !(place->offset % size) : arch->decoder ?
	    code.bytes && code_has_instruction(&code, place_address(place)) :
	    place->debug && debug_function_has_row(place->debug, place->offset))
		return true;
	return fail(error, "no instruction is known to begin at %s+%#" PRIx64, symbol->name,
		    place->offset) ||
	       (!size && !arch->decoder &&
		hint(error, "on %s, only the line table shows that: give a line", arch->name));
}

static bool add_lines(struct finder *finder, struct place place, const struct inlined_copy *copy,
		      struct error *error)
{
	const struct target *target = finder->target;
	u64 *offsets;
	size_t count;

	if (!debug_function_line(place.debug, target->file, target->line, &offsets, &count, error))
		return false;
	for (size_t i = 0; i < count; i++) {
		place.offset = offsets[i];
		if (!copy || debug_function_is_at_copy(place.debug, place.offset, copy))
			add_place(finder, place);
	}
	return true;
}

static bool add_function(struct finder *finder, const struct image_symbol *symbol,
			 struct error *error)
{
	const struct target *target = finder->target;
	struct source_name name = source_name_of(symbol->name, finder->image->is_go);
	bool is_exact = !strcmp(symbol->name, target->function);
	struct place place = {
		.kind = target->line || target->offset ? PLACE_INSIDE : PLACE_ENTRY,
		.image = finder->image, .name = name.plain, .symbol = symbol,
		.debug = debug_of(finder->image, symbol), .offset = target->offset,
		.is_clone = suffix_changes_call(name.suffix),
	};

	if (strstr(name.suffix, ".cold"))
		return is_exact && fail(error, "%s is jumped to, and never called", symbol->name);
	/* A call gets there from the function's own start, or from an inlined copy of that. */
	if (strstr(name.suffix, ".part") && !is_exact && !target->line)
		return fail(error, "%s is only the later part of %s", symbol->name, name.plain) ||
		       hint(error, "to probe that part, give its whole name");
	if (target->offset && *name.suffix && !is_exact)
		return fail(error, "an offset needs the whole name, %s", symbol->name);
	if (target->file && !place.debug)
		return fail(error, "a file or line needs DWARF, and %s", finder->image->debug ?
			    pool_printf("%s has none", symbol->name) :
			    finder->image->debug_problem);
	if (target->file && !target->line && !debug_function_is_in(place.debug, target->file))
		return fail(error, "%s is not in %s, but in %s", name.plain, target->file,
			    debug_function_source(place.debug) ?: "another file");
	if (!check_probeable(finder->image, symbol, error) ||
	    (target->offset && !check_offset(&place, error)))
		return false;
	if (target->line)
		return add_lines(finder, place, NULL, error);
	add_place(finder, place);
	return true;
}

static bool add_copy(struct finder *finder, const struct inlined_copy *copy, struct error *error)
{
	const struct target *target = finder->target;
	struct place place = {
		.kind = PLACE_INLINED, .image = finder->image, .name = copy->name,
		.symbol = image_symbol_at(finder->image, copy->address, true),
	};

	if (target->file && !target->line && !inlined_copy_is_in(copy, target->file))
		return fail(error, "%s is not in %s", copy->name, target->file);
	if (!place.symbol)
		return fail(error, "%s is inlined in code that has no symbol", copy->name);
	if (!check_probeable(finder->image, place.symbol, error))
		return false;
	/* DWARF has a cold part as one with the rest of its function. */
	if (strstr(place.symbol->name, ".cold"))
		place.symbol = image_symbol_at(finder->image, inlined_copy_host(copy), true);
	place.debug = place.symbol ? debug_of(finder->image, place.symbol) : NULL;
	if (!place.debug || !debug_function_prototype(place.debug))
		return fail(error, "%s is inlined in code that has no DWARF", copy->name);
	if (target->line)
		return add_lines(finder, place, copy, error);
	place.offset = copy->address - place.symbol->address;
	place.offset = place.offset < place.symbol->entry ? 0 : place.offset;
	debug_function_enter_copy(place.debug, copy);
	add_place(finder, place);
	return true;
}

static int compare_copies(const void *left, const void *right)
{
	const struct inlined_copy *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static void add_copies(struct finder *finder)
{
	struct inlined_copy *copies;
	size_t count = debug_file_inlined_copies(finder->image->debug, wants_name, finder->target,
						 &copies);
	size_t nr_rejected = 0;
	const char *cause = NULL;

	if (count)
		qsort(copies, count, sizeof(*copies), compare_copies);
	for (size_t i = 0; i < count; i++) {
		struct error error = {};

		if (add_copy(finder, &copies[i], &error))
			continue;
		reject(finder, &error);
		cause = cause ?: error.cause;
		nr_rejected++;
	}
	if (nr_rejected && finder->places->count && !finder->target->file)
		notice("%zu inlined cop%s left out; the first because %s", nr_rejected,
		       nr_rejected == 1 ? "y is" : "ies are", cause);
}

static void add_functions(struct finder *finder)
{
	const struct offline_image *image = finder->image;
	enum fit best = FIT_UNQUALIFIED;

	for (size_t i = 0; i < image->nr_symbols && best != FIT_EXACT; i++)
		if (fit_of(finder, &image->symbols[i]) == FIT_EXACT)
			best = FIT_EXACT;
	for (size_t i = 0; i < image->nr_symbols; i++) {
		struct error error = {};

		if (fit_of(finder, &image->symbols[i]) == best &&
		    !add_function(finder, &image->symbols[i], &error) && error.cause)
			reject(finder, &error);
	}
}

static const char *searched_name(const struct finder *finder, const struct image_symbol *symbol)
{
	size_t length = strlen(TRACEPOINT_PREFIX);

	if (!symbol->is_function || !target_is_tracepoint(finder->target))
		return symbol->is_function ? symbol->name : NULL;
	return strncmp(symbol->name, TRACEPOINT_PREFIX, length) ? NULL : symbol->name + length;
}

static void add_tracepoints(struct finder *finder)
{
	for (size_t i = 0; i < finder->image->nr_symbols; i++) {
		const struct image_symbol *symbol = &finder->image->symbols[i];
		const char *name = searched_name(finder, symbol);

		if (name && target_names(finder->target, name))
			add_place(finder, (struct place) {
				.kind = PLACE_TRACEPOINT, .image = finder->image, .name = name,
				.symbol = symbol, .debug = debug_of(finder->image, symbol),
			});
	}
}

static bool fail_missing(const struct finder *finder, struct error *error)
{
	const struct offline_image *image = finder->image;
	const struct target *target = finder->target;
	struct nearest nearest = { .wanted = target->function };

	if (finder->problem.cause) {
		error->cause = finder->problem.cause;
		error->hint = finder->problem.hint;
		error->at = target->offset_at ?: target->file_at ?: target->function_at;
		return false;
	}
	if (target->line && image->debug && debug_file_has_inlined(image->debug, target->function))
		return fail_at(error, target->file_at, "%s has no code at %s:%" PRIu64,
			       target->function, target->file, target->line);
	error_set(error, target->function_at, "%s has no %s %s", image->path,
		  target_is_tracepoint(target) ? "tracepoint" : "function", target->function);
	for (size_t i = 0; i < image->nr_symbols; i++)
		if (searched_name(finder, &image->symbols[i]))
			nearest_offer(&nearest, searched_name(finder, &image->symbols[i]));
	nearest_suggest(&nearest, error);
	return !image->debug &&
	       hint(error, "it may have been inlined, but %s", image->debug_problem);
}

bool find_places(const struct offline_image *image, const struct target *target,
		 struct places *places, struct error *error)
{
	struct finder finder = { .image = image, .target = target, .places = places };

	*places = (struct places) {};
	if (target_is_tracepoint(target)) {
		if (target->file || target->offset_at)
			return fail_at(error, target->file_at ?: target->offset_at,
				       "a tracepoint has no file, line or offset");
		add_tracepoints(&finder);
	} else {
		add_functions(&finder);
		/* An offset is into one symbol, and a pattern would take in every small helper. */
		if (image->debug && !target->offset_at && !target->is_pattern)
			add_copies(&finder);
	}
	return places->count || fail_missing(&finder, error);
}
