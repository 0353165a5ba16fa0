// SPDX-License-Identifier: GPL-2.0
/* Spells an image's addresses so that they hold wherever it is loaded. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "define/sites.h"
#include "site/usdt_notes.h"

static bool program_text(const struct site *site, const char **text, struct error *error)
{
	const struct offline_image *image = site->image;
	char *real = image->path[0] == '/' ? NULL : realpath(image->path, NULL);
	const char *path = real ? pool_strdup(real) : image->path;
	u64 offset;

	free(real);
	if (path[strcspn(path, " \t\r\n#")])
		return fail(error, "a definition cannot have a space or a # in its path: %s", path);
	if (!image_file_offset(image, site_pc(site), &offset) ||
	    !image_bytes(image, site_pc(site), 1))
		return fail(error, "%s does not have the code of %s", image->path, site->name) ||
		       hint(error, "name the program, and give --debug-dir this file's folder");
	*text = pool_printf("%s:%#" PRIx64, path, offset);
	if (!site->usdt || !site->usdt->semaphore)
		return true;
	if (!image_file_offset(image, site->usdt->semaphore, &offset))
		return fail(error, "the semaphore of %s is not in the data of %s", site->name,
			    image->path);
	*text = pool_printf("%s(%#" PRIx64 ")", *text, offset);
	return true;
}

/* The kernel would take the first of several namesakes, or refuse them all. */
static const struct image_symbol *unique_before(const struct offline_image *image,
						const struct image_symbol *symbol)
{
	for (size_t i = (size_t)(symbol - image->symbols) + 1; i--;) {
		const struct image_symbol *other = &image->symbols[i];

		if (other->is_function && !other->has_namesakes &&
		    !strcmp(other->section, symbol->section))
			return other;
	}
	return NULL;
}

bool site_text(const struct site *site, const char **text, struct error *error)
{
	const struct offline_image *image = site->image;
	const struct image_symbol *symbol = site->image_symbol, *anchor;
	u64 address = site_pc(site), offset;

	if (site->kind == SITE_TRACEPOINT) {
		*text = site->name;
		return true;
	}
	if (image->is_program)
		return program_text(site, text, error);
	if (address - symbol->address >= (symbol->size ?: 1))
		symbol = image_symbol_at(image, address, true);
	anchor = symbol ? unique_before(image, symbol) : NULL;
	if (!anchor)
		return fail(error, "no symbol of %s tells this %s from its namesakes", image->path,
			    site->name);
	offset = address - anchor->address;
	/* The kernel takes +0 to mean the local entry. */
	if (image->machine.has_local_entries && offset == anchor->entry)
		offset = 0;
	*text = pool_printf("%s%s%s+%" PRIu64, image->module ?: "", image->module ? ":" : "",
			    anchor->name, offset);
	return true;
}

static bool check_variable(const struct offline_image *image, const struct image_symbol *symbol,
			   struct error *error)
{
	if (!symbol)
		return fail(error, "that memory has no symbol, and its address changes at boot");
	if (strstr(symbol->section, "percpu"))
		return fail(error, "%s is different on each CPU", symbol->name);
	if (image_symbol_is_transient(image, symbol))
		return fail(error, "%s is freed after start-up", symbol->name);
	if (symbol->has_namesakes)
		return fail(error, "several symbols are called %s, and @%s may be any of them",
			    symbol->name, symbol->name);
	for (size_t i = 0; image->kernel && i < image->kernel->nr_symbols; i++)
		if (!strcmp(image->kernel->symbols[i].name, symbol->name))
			return fail(error, "the kernel has a %s too, and @%s would be that one",
				    symbol->name, symbol->name);
	return true;
}

bool variable_text(const struct offline_image *image, u64 address, const char **text,
		   struct error *error)
{
	static const struct image_symbol *last_noted;
	const struct image_symbol *symbol = image_symbol_at(image, address, false);
	u64 offset;

	if (!check_variable(image, symbol, error))
		return false;
	if (image->module && !symbol->is_external && symbol != last_noted)
		notice("%s is static: check that /proc/kallsyms has no other, which @%s could be",
		       symbol->name, symbol->name);
	last_noted = symbol;
	offset = address - symbol->address;
	*text = offset ? pool_printf("@%s+%" PRIu64, symbol->name, offset) :
			 pool_printf("@%s", symbol->name);
	return true;
}
