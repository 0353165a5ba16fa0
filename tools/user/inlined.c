// SPDX-License-Identifier: GPL-2.0
#include "user/inlined.h"

#include "site/inlined.h"
#include "user/debug_files.h"
#include "user/match.h"
#include "user/missing.h"
#include "user/symbols.h"

static bool find_host(void *context, u64 address, struct site *site, struct error *error)
{
	struct binary *binary = context;
	const struct binary_symbol *symbol = binary_symbol_at(binary, address);
	struct source_name name;

	if (!symbol || !binary_symbol_is_code(symbol))
		return fail(error, "it is in code that has no symbol");
	name = source_name_of(symbol->name, binary_is_go(binary));
	*site = (struct site) {
		.name = name.plain, .title = pool_printf("%s%s", name.plain, name.suffix),
		.symbol = symbol_text(symbol), .module = binary->path, .language = name.language,
		.address = symbol->address, .entry = symbol->entry,
		.binary = binary, .binary_symbol = symbol,
		/* Of several names for the code, this takes the one that the DWARF is of. */
		.debug = debug_file_function_holding(binary->debug, symbol->address,
						     symbol->size ?: 1),
	};
	if (site->debug)
		debug_function_set_entry(site->debug, symbol->entry);
	return true;
}

bool match_user_copies(struct programs *programs, struct binaries binaries,
		       const struct target *target, struct sites *sites, struct error *error)
{
	struct copy_search search = { .target = target };
	struct binary *first = binaries.items[0];
	bool has_body = sites->count;

	*sites = (struct sites) {};
	for (size_t i = 0; i < binaries.count; i++)
		if (binary_debug(binaries.items[i]))
			copy_search_add(&search, binaries.items[i]->debug, find_host,
					binaries.items[i]);
	if (copy_search_end(&search, sites, error) || search.problem.cause)
		return sites->count;
	if (target->is_inlined && !first->debug)
		return fail_at(error, target->function_at,
			       "inlined copies need debug information, and %s has none",
			       first->path) ||
		       hint(error, "%s", binary_debug_hint(first));
	return has_body ? fail_never_inlined(target, error) :
			  fail_missing_user_function(programs, target, first, error);
}
