// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "stack/user_site.h"
#include "user/debug_files.h"
#include "user/names.h"
#include "user/symbols.h"

struct query {
	struct mapped_file *file;
	u64 address;
	bool is_exact;
	struct user_site *answer;
};

static void put_site(void *site)
{
	site_put(site);
}

static size_t find_sources(struct binary *binary, u64 address, struct source **sources)
{
	struct debug_file *file = binary_debug(binary);
	const struct go_table *table = file ? NULL : binary_go_table(binary);
	const struct go_function *function = go_function_at(table, address);

	return function ? go_sources(table, function, address, sources) :
			  debug_file_sources(file, address, sources);
}

static const struct frame_site *name_site(struct binary *binary, u64 address, u64 inside)
{
	const struct binary_symbol *symbol = binary_symbol_at(binary, inside);
	struct frame_site site = {
		.module = binary->path, .offset = address - (symbol ? symbol->address : 0)
	};
	struct source *sources;

	site.nr_sources = symbol ? find_sources(binary, inside, &sources) :
				   debug_file_sources(NULL, inside, &sources);
	site.sources = sources;
	if (symbol) {
		struct source_name name = source_name_of(symbol->name, binary_is_go(binary));

		sources[site.nr_sources - 1].function =
			pool_printf("%s%s", name.plain, name.suffix);
	}
	return pool_adopt((void *)site_copy(&site), put_site);
}

static bool is_one_of(const char *name, const char *list)
{
	return !strncmp(name, "runtime.", 8) &&
	       strstr(list, pool_printf("|%.*s|", (int)strcspn(name + 8, "."), name + 8));
}

/* Go's tables do not say where a stack ends, or where its runtime changes to another. */
static void apply_go_conventions(struct user_site *answer)
{
	static const struct rules outermost = { .is_outermost = true };
	const char *name = answer->site->sources[answer->site->nr_sources - 1].function ?: "";

	if (is_one_of(name, "|goexit|mstart|rt0_go|")) {
		answer->rules = &outermost;
		answer->is_implausible = false;
	} else if (is_one_of(name, "|systemstack|mcall|morestack|asmcgocall|cgocallback|gogo|"
				   "nanotime1|walltime|clone|sigtramp|")) {
		answer->rules = NULL;
		answer->gap = GAP_UNAVAILABLE;
	}
}

static void resolve_address(void *context)
{
	struct query *query = context;
	struct binary *binary = query->file->binary;
	struct user_site *answer = pool_new(struct user_site);
	bool is_call = !query->is_exact && follows_call(binary, query->address);

	query->answer = answer;
	answer->arch = binary->arch;
	answer->rules =
		rules_find(query->file, query->address, query->is_exact, &answer->is_parent_only);
	answer->gap = GAP_NO_UNWIND_INFO;
	answer->is_implausible = !query->is_exact && !is_call &&
				 !(answer->rules && answer->rules->is_signal_frame);
	answer->site = name_site(binary, query->address, query->address - is_call);
	if (binary_is_go(binary))
		apply_go_conventions(answer);
}

const struct user_site *user_site_at(struct mapped_file *file, u64 address, bool is_exact)
{
	struct query query = { file, address, is_exact, NULL };
	u64 key = address << 1 | is_exact;

	query.answer = map_find(&file->sites, key);
	if (query.answer || !file->binary)
		return query.answer;
	if (!mapped_file_read(file, resolve_address, &query))
		return NULL;
	query.answer->key = key;
	map_put(&file->sites, query.answer);
	return query.answer;
}

const struct frame_site *user_entry_site(const struct place *place)
{
	const struct binary_symbol *symbol = binary_symbol_at(place->binary, place->address);
	struct debug_file *file = binary_debug(place->binary);
	struct source *source = pool_new(struct source), *first;
	struct frame_site *site = pool_new(struct frame_site);

	if (file && symbol)
		*source = debug_function_beginning(debug_file_function_named(file, place->symbol,
									     place->address,
									     symbol->size));
	else if (find_sources(place->binary, place->address, &first) == 1)
		*source = *first;
	source->function = place->title;
	*site = (struct frame_site) { .module = place->module, .sources = source, .nr_sources = 1 };
	return site;
}
