// SPDX-License-Identifier: GPL-2.0
/* kwitness list: what can be probed, with signatures. */
#include <errno.h>
#include <string.h>

#include "base/escape.h"
#include "commands/attach.h"
#include "kernel/describe.h"

struct lister {
	const struct options *options;
	struct kernel kernel;
	struct session session;
	bool can_ask;
	const char *cure;	/* for the first missing signature */
};

struct entry {
	const struct symbol *symbol;
	const char *name, *signature, *file, *caveat;
};

static void add_string(const char *key, const char *text)
{
	if (!text)
		return;
	printf(",\"%s\":", key);
	escape_json(stdout, text, strlen(text));
}

static void print_json(const struct entry *entry)
{
	fputs("{\"type\":\"function\"", stdout);
	add_string("probe", entry->name);
	add_string("symbol", entry->symbol->name);
	add_string("module", entry->symbol->module);
	if (entry->symbol->address)
		printf(",\"addr\":\"%#llx\"", (unsigned long long)entry->symbol->address);
	add_string("signature", entry->signature);
	add_string("file", entry->file);
	add_string("caveat", entry->caveat);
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
	print_part("", entry->signature ?: entry->symbol->name, entry->signature ? "" : "(?)");
	print_part("  [", entry->symbol->module, "]");
	print_part("  @", entry->file, "");
	print_part("  // ", entry->caveat, "");
	putchar('\n');
}

static void print_function(struct lister *lister, const struct function *function,
			   const struct target *target)
{
	struct debug_function *debug = function->has_namesakes ? function_debug(function) : NULL;
	struct entry entry = { .symbol = function->symbol, .name = function->name };
	struct scope scope;

	describe_function(function, target, &scope);
	if (scope.prototype)
		entry.signature = type_declaration(scope.prototype, function->symbol->name);
	entry.file = debug ? debug_function_unit(debug) : NULL;
	entry.caveat = scope.caveat;
	lister->cure = lister->cure ?: scope.caveat_cure;
	if (lister->options->json)
		print_json(&entry);
	else
		print_text(&entry);
}

static enum status list_target(struct lister *lister, const char *text, struct error *error)
{
	struct session *session = &lister->session;
	struct probe_syntax syntax;
	struct skips skips = {};
	struct matches matches;

	if (!parse_probe(text, &syntax, error) ||
	    !match_target(&lister->kernel, &syntax, &matches, error))
		return STATUS_USAGE;
	for (size_t i = 0; i < matches.count && !ferror(stdout); i++) {
		const struct function *function = &matches.items[i];
		struct probe_request request = {};
		u32 id;

		if ((!lister->can_ask && !function->is_init) ||
		    attach_function(session, function, &syntax.target, &request, &id))
			print_function(lister, function, &syntax.target);
		else if (fail_to_attach(session, function, &syntax, error) == STATUS_USAGE)
			skips_add(&skips, refusal_label(session->refusal));
		else
			return STATUS_FAILED;
	}
	if (skips.total == matches.count)
		return STATUS_USAGE;
	fflush(stdout);
	skips_report(&skips, syntax.target.function, matches.count);
	return STATUS_OK;
}

static enum status list_all(struct lister *lister, struct error *error)
{
	const struct options *options = lister->options;
	enum status status = STATUS_OK;
	struct error no_session = {};

	lister->can_ask = session_open(&lister->session, &no_session);
	if (!kernel_open(&lister->kernel, error))
		return STATUS_FAILED;
	if (!kernel_use_debug_search(&lister->kernel, &options->search, error))
		return STATUS_USAGE;
	for (size_t i = 0; i < options->nr_probes && !status; i++)
		status = list_target(lister, options->probes[i], error);
	if (status)
		return status;
	if (fflush(stdout) || ferror(stdout)) {
		error_set(error, NULL, "cannot write the list: %s", strerror(errno));
		return STATUS_FAILED;
	}
	if (!lister->can_ask)
		notice("some of these may be notrace or blacklisted; that was not checked, because %s",
		       no_session.cause);
	if (lister->cure)
		error_print(&(struct error) { "DWARF would tell more", lister->cure, NULL, NULL });
	return STATUS_OK;
}

int run_list(const struct options *options)
{
	static struct lister lister;
	struct error error = {};
	enum status status;

	lister.options = options;
	status = list_all(&lister, &error);
	if (status)
		error_print(&error);
	return status;
}
