// SPDX-License-Identifier: GPL-2.0
/* The static probes of an image. */
#include "debuginfo/formula.h"
#include "define/sites.h"
#include "site/usdt.h"

bool match_image_usdt(const struct offline_image *image, const struct target *target,
		      struct sites *sites, struct error *error)
{
	struct usdt_notes notes = usdt_notes_read(image->elf);
	struct usdt_notes named = usdt_notes_named(notes, target);

	if (!usdt_check_target(target, error))
		return false;
	for (size_t i = 0; i < named.count; i++) {
		const struct image_symbol *host =
			image_symbol_at(image, named.items[i].address, true);
		struct site site = usdt_site(&named.items[i]);

		if (host && host->is_thumb)
			return fail(error, "%s is in Thumb code, which a uprobe would corrupt",
				    site.name);
		site.image = image;
		sites_add(sites, site);
	}
	return sites->count || fail_missing_usdt(target, notes, image->path, error);
}

bool find_image_operand_symbol(void *image, const char *name, bool is_thread_local,
			       struct piece *address)
{
	const struct image_symbol *symbol = is_thread_local ? NULL : image_symbol_named(image, name);

	if (symbol)
		*address = formula_linked(symbol->address);
	return symbol;
}
