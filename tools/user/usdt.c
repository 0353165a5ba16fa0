// SPDX-License-Identifier: GPL-2.0
#include "user/usdt.h"

#include "site/usdt.h"
#include "user/debug_files.h"
#include "user/match.h"
#include "user/symbols.h"

static struct site site_of(struct binary *binary, const struct usdt_note *note)
{
	const struct binary_symbol *host = binary_symbol_at(binary, note->address);
	struct debug_file *file = binary_debug(binary);
	struct site site = usdt_site(note);

	site.binary = binary;
	site.module = binary->path;
	if (!host)
		return site;
	site.symbol = symbol_text(host);
	site.address = host->address;
	site.offset = note->address - host->address;
	if (file)
		site.debug = debug_file_function_named(file, host->name, host->address,
						       host->size ?: 1);
	return site;
}

bool match_usdt_in_files(struct programs *programs, struct binaries binaries,
			 const struct target *target, struct sites *sites, struct error *error)
{
	const char *first = binaries.items[0]->path;
	struct usdt_notes all = {};
	u64 ignored;

	for (size_t i = 0; i < binaries.count; i++) {
		struct binary *binary = binaries.items[i];
		struct usdt_notes notes = usdt_notes_read(binary->elf);
		struct usdt_notes named = usdt_notes_named(notes, target);

		for (size_t j = 0; j < named.count; j++)
			if (binary_code_offset(binary, named.items[j].address, &ignored))
				sites_add(sites, site_of(binary, &named.items[j]));
		for (size_t j = 0; j < notes.count; j++)
			*pool_append(all.items, all.count) = notes.items[j];
	}
	return sites->count ||
	       fail_missing_usdt(target, all, usdt_file_of(target) ? first :
				 pool_printf("%s or its libraries", first), error);
}

bool match_usdt(struct programs *programs, const struct probe_syntax *probe, struct sites *sites,
		struct error *error)
{
	const struct target *target = &probe->target;
	const char *file = usdt_file_of(target);
	struct binaries binaries;

	if (!usdt_check_target(target, error))
		return false;
	if (file && !programs_find(programs, file, &binaries, error)) {
		error->at = target->at;
		return false;
	}
	if (!file && !programs_with_libraries(programs, &binaries, error)) {
		error->at = target->at;
		return hint(error, "or name the file: usdt:FILE:PROVIDER:NAME");
	}
	return match_usdt_in_files(programs, binaries, target, sites, error);
}

bool usdt_names_file(struct programs *programs, const struct binary *file,
		     const struct target *target)
{
	if (usdt_file_of(target))
		return programs_name_file(file, usdt_file_of(target));
	return usdt_notes_named(usdt_notes_read(file->elf), target).count;
}
