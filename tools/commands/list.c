// SPDX-License-Identifier: GPL-2.0
/* kwitness list: what can be probed, with signatures. */
#include <errno.h>
#include <string.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/pool.h"
#include "commands/attach.h"
#include "commands/copies.h"
#include "commands/skips.h"
#include "kernel/blacklist.h"
#include "kernel/match.h"
#include "output/text.h"
#include "session/cgroup.h"
#include "site/inlined.h"

struct lister {
	const struct options *options;
	struct resolver resolver;
	struct session session;
	bool has_asked, can_ask;
	struct error no_session;
	struct blacklist blacklist;
	const char *hint;	/* for the first missing signature */
};

struct entry {
	struct place place;
	const char *signature, *file, *caveat;
};

static void print_json(const struct entry *entry)
{
	fputs("{\"type\":\"function\"", stdout);
	json_add_string(stdout, "probe", entry->place.name);
	json_add_string(stdout, "scope", entry->place.scope);
	json_add_string(stdout, "group", entry->place.group);
	json_add_string(stdout, "symbol", entry->place.symbol);
	json_add_string(stdout, "module", entry->place.module);
	if (entry->place.address)
		printf(",\"addr\":\"%#llx\"", (unsigned long long)entry->place.address);
	if (entry->place.host)
		printf(",\"offset\":%lld", (long long)entry->place.offset);
	json_add_host(stdout, &entry->place);
	json_add_string(stdout, "signature", entry->signature);
	json_add_string(stdout, "file", entry->file);
	json_add_string(stdout, "caveat", entry->caveat);
	puts("}");
}

static void print_part(const char *before, const char *text, const char *after)
{
	if (!text)
		return;
	fputs(before, stdout);
	escape_plain(stdout, text, strlen(text));
	fputs(after, stdout);
}

static void print_text(const struct entry *entry)
{
	const struct place *place = &entry->place;
	const char *symbol = strcmp(place->symbol, place->title) != 0 ? place->symbol : NULL;

	print_part("", place->scope, ":");
	print_part("", place->group, ":");
	print_part("", entry->signature ?: place->title, entry->signature ? "" : "(?)");
	text_write_host(stdout, place);
	print_part("  [", !place->binary ? place->module : place->host ? NULL : symbol, "]");
	print_part("  @", entry->file, "");
	print_part("  // ", entry->caveat, "");
	putchar('\n');
}

/* The file is shown for a function that may share its name. */
static struct debug_function *debug_to_show(const struct site *site)
{
	if (site->kind == SITE_INLINED)
		return NULL;
	if (site->binary)
		return !site->usdt && site->binary_symbol->binding == STB_LOCAL ?
			site->debug : NULL;
	return site->has_namesakes ? kernel_site_debug(site) : NULL;
}

static void print_site(struct lister *lister, const struct site *site, const struct target *target)
{
	struct debug_function *debug = debug_to_show(site);
	struct entry entry = {};
	struct scope scope;

	place_from_site(&entry.place, site);
	site->scope->describe(site, &scope);
	if (scope.prototype)
		entry.signature = type_declaration(scope.prototype, entry.place.title);
	/*
	 * System calls and tracepoints are shown without a result type, so a line starts with the
	 * target.
	 */
	if (scope.prototype && entry.place.scope)
		entry.signature = strchr(entry.signature, ' ') + 1;
	entry.file = debug ? debug_function_unit(debug) : NULL;
	entry.caveat = scope.caveat;
	/* The lack of types in a whole file is told once, at the end of the list. */
	if (site->binary && scope.caveat_hint && lister->options->format != FORMAT_JSON)
		entry.caveat = NULL;
	else if (!entry.caveat)
		entry.caveat = unseen_calls_of(site, target);
	entry.caveat = site_copy_doubt(site) ?: entry.caveat;
	if (site->ifunc && !entry.caveat)
		entry.caveat = pool_printf("a choice of the IFUNC, at %#llx",
					   (unsigned long long)entry.place.address);
	lister->hint = lister->hint ?: scope.caveat_hint;
	if (lister->options->format == FORMAT_JSON)
		print_json(&entry);
	else
		print_text(&entry);
}

/* Asking about a program's function means setting its breakpoint, so that is not done. */
static bool may_be_probed(struct lister *lister, const struct site *site)
{
	struct probe_request request = { .only_asks = true };
	u32 id;

	if (site->binary || site->period_ns || (!lister->can_ask && !site->is_init))
		return true;
	request.is_off_blacklist = blacklist_spares(&lister->blacklist, site);
	return attach_function(&lister->session, site, &request, &id);
}

static enum status list_target(struct lister *lister, const char *text, struct error *error)
{
	const struct session *session = &lister->session;
	const struct target_scope *scope;
	struct sites matches;
	struct probe_syntax syntax;
	struct skips skips = {};

	if (!parse_probe(text, &syntax, error))
		return STATUS_USAGE;
	scope = scope_of_probe(&syntax, &lister->resolver.programs, error);
	if (scope && scope->match_in_kernel && !lister->has_asked) {
		lister->has_asked = true;
		lister->can_ask = session_open(&lister->session, &lister->no_session);
		if (!resolver_open_kernel(&lister->resolver, error))
			return STATUS_FAILED;
	}
	if (!resolver_find_sites(&lister->resolver, &syntax, NULL, &matches, error))
		return STATUS_USAGE;
	if (lister->can_ask && !lister->blacklist.count && matches.count >= BLACKLIST_PAYS_FROM)
		lister->blacklist = blacklist_read();
	for (size_t i = 0; i < matches.count && !ferror(stdout); i++) {
		const struct site *site = &matches.items[i];

		if (may_be_probed(lister, site))
			print_site(lister, site, &syntax.target);
		else if (site->copy.spare && may_be_probed(lister, site->copy.spare))
			print_site(lister, site->copy.spare, &syntax.target);
		else if (fail_to_attach(session, site, &syntax, error) == STATUS_USAGE)
			skips_add(&skips, refusal_label(session->refusal));
		else
			return STATUS_FAILED;
	}
	if (skips.total == matches.count)
		return STATUS_USAGE;
	fflush(stdout);
	skips_report(&skips, syntax.target.function, matches.count, sites_noun(matches.items));
	return STATUS_OK;
}

static enum status list_all(struct lister *lister, struct error *error)
{
	const struct options *options = lister->options;
	enum status status = STATUS_OK;
	int cgroup = options->cgroup ? cgroup_open(options->cgroup, error) : -1;

	if ((options->cgroup && cgroup < 0) ||
	    !resolver_init(&lister->resolver, options, cgroup, error))
		return STATUS_USAGE;
	for (size_t i = 0; i < options->nr_probes && !status; i++)
		status = list_target(lister, options->probes[i], error);
	if (status)
		return status;
	if (fflush(stdout) || ferror(stdout)) {
		error_set(error, NULL, "cannot write the list: %s", strerror(errno));
		return STATUS_FAILED;
	}
	if (lister->no_session.cause)
		notice("some of these may be notrace or blacklisted; that was not checked, "
		       "because %s", lister->no_session.cause);
	if (lister->hint)
		error_print(&(struct error) { "DWARF would tell more", lister->hint, NULL, NULL });
	return STATUS_OK;
}

int run_list(const struct options *options)
{
	static struct lister lister;
	struct error error = {};
	enum status status;

	lister.options = options;
	allow_many_files();
	status = list_all(&lister, &error);
	if (status)
		error_print(&error);
	return status;
}
