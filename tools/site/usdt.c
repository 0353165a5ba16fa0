// SPDX-License-Identifier: GPL-2.0
#include "site/usdt.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/word_list.h"

/* sys/sdt.h has macros for twelve. */
#define MAX_ARGUMENTS 32
#define MAX_ARGUMENT_SIZE 256

/* A note gives only sizes. These probes' own manuals tell which arguments are text. */
static const struct {
	const char *provider, *names;
	size_t nr_strings;	/* from the first on */
} with_text[] = {
	{ "postgresql", "|query__start|query__done|query__parse__start|query__parse__done|"
			"query__rewrite__start|query__rewrite__done|statement__status|"
			"lwlock__acquire|lwlock__release|lwlock__wait__start|lwlock__wait__done|"
			"lwlock__condacquire|lwlock__condacquire__fail|lwlock__acquire__or__wait|"
			"lwlock__acquire__or__wait__fail|", 1 },
	{ "python", "|function__entry|function__return|line|", 2 },
	{ "python", "|import__find__load__start|import__find__load__done|audit|", 1 },
};

static bool looks_like_file(const char *word)
{
	return strchr(word, '/') || strstr(word, ".so");
}

const char *usdt_file_of(const struct target *target)
{
	return target->nr_scopes == 3 ||
	       (target->nr_scopes == 2 && looks_like_file(target->scopes[1])) ?
		target->scopes[1] : NULL;
}

static const char *provider_of(const struct target *target)
{
	return target->nr_scopes > (usdt_file_of(target) ? 2U : 1U) ?
		target->scopes[target->nr_scopes - 1] : "*";
}

bool usdt_check_target(const struct target *target, struct error *error)
{
	return !(target->file || target->offset_at) ||
	       fail_at(error, target->file_at ?: target->offset_at,
		       "a USDT probe has no source file, line or offset");
}

/* Manuals write query-start, as DTrace does, for the note's query__start. */
static bool fits(const char *pattern, const char *name)
{
	char *dashed = pool_strdup(name), *to = dashed;

	for (const char *from = name; *from; from++) {
		bool is_dash = from[0] == '_' && from[1] == '_';

		*to++ = (char)(is_dash ? '-' : *from);
		from += is_dash;
	}
	*to = '\0';
	return !fnmatch(pattern, name, 0) || !fnmatch(pattern, dashed, 0);
}

struct usdt_notes usdt_notes_named(struct usdt_notes notes, const struct target *target)
{
	struct usdt_notes named = {};

	for (const struct usdt_note *note = notes.items; note < notes.items + notes.count; note++) {
		const struct usdt_note *last = named.count ? &named.items[named.count - 1] : NULL;

		/* A linker that folds identical functions leaves a note from each. */
		if (last && last->address == note->address && !strcmp(last->name, note->name) &&
		    !strcmp(last->provider, note->provider))
			continue;
		if (fits(provider_of(target), note->provider) && fits(target->function, note->name))
			*pool_append(named.items, named.count) = *note;
	}
	return named;
}

bool fail_missing_usdt(const struct target *target, struct usdt_notes notes, const char *where,
		       struct error *error)
{
	const char *provider = provider_of(target), *file = usdt_file_of(target);
	struct nearest names = { .wanted = target->function }, providers = { .wanted = provider };
	bool has_provider = false;

	if (!notes.count)
		return fail_at(error, target->at, "there are no USDT probes in %s", where) ||
		       (!file && hint(error, "if they are in a library that is opened later, or in a "
					     "program that this one starts,\n"
					     "name it: usdt:FILE:PROVIDER:NAME"));
	for (size_t i = 0; i < notes.count; i++) {
		bool is_its_own = fits(provider, notes.items[i].provider);

		has_provider |= is_its_own;
		nearest_offer(&providers, notes.items[i].provider);
		if (is_its_own)
			nearest_offer(&names, notes.items[i].name);
	}
	if (has_provider)
		error_set(error, target->function_at, "there is no USDT probe %s in %s",
			  target->function, where);
	else
		error_set(error, target->at, "there is no USDT provider %s in %s", provider, where);
	nearest_suggest(has_provider ? &names : &providers, error);
	return hint(error, "kwitness list 'usdt:%s%s*:*' shows them", file ?: "", file ? ":" : "");
}

struct site usdt_site(const struct usdt_note *note)
{
	return (struct site) {
		.kind = SITE_USDT, .name = note->name, .title = note->name, .symbol = note->name,
		.group = note->provider, .address = note->address, .is_point = true, .usdt = note,
	};
}

/* The length of [-]SIZE[f]@, or 0. */
static size_t prefix_length(const char *text)
{
	size_t sign = *text == '-', digits = strspn(text + sign, "0123456789");
	size_t length = sign + digits + (text[sign + digits] == 'f');

	return digits && text[length] == '@' ? length + 1 : 0;
}

/*
 * Spaces part the arguments, but an operand may have some too: in brackets, after a comma, and in
 * Intel's syntax. Only probes that are written in assembly have arguments without a size.
 */
static const char *take_argument(const char **rest, bool is_intel)
{
	const char *start = *rest + strspn(*rest, " "), *end;
	bool is_in_brackets = false;

	for (end = start; *end; end++) {
		if (strchr("([])", *end))
			is_in_brackets = strchr("([", *end);
		if (*end == ' ' && (prefix_length(end + 1) ||
				    !(is_in_brackets || end[-1] == ',' || is_intel)))
			break;
	}
	*rest = end;
	return pool_strndup(start, (size_t)(end - start));
}

static struct type *type_of(u64 size, bool is_signed, bool is_float)
{
	struct type *type;

	if (is_float && (size == sizeof(float) || size == sizeof(double))) {
		type = type_builtin(size == sizeof(float) ? "float" : "double");
	} else if (!is_float && size <= 2 * sizeof(u64) && !(size & (size - 1))) {
		type = type_integer(size, is_signed);
	} else {
		/* A struct; or one of the several floats that have such a size. */
		type = type_array(type_integer(1, false), size);
		type->style = STYLE_BYTES;
	}
	return type;
}

/* Returns false if its place is not understood. */
static bool read_argument(const char *text, struct assembly assembly, struct variable *argument)
{
	size_t prefix = prefix_length(text);
	u64 size = prefix ? strtoull(text + (*text == '-'), NULL, 10) : POINTER_SIZE;
	bool has_size = size && size <= MAX_ARGUMENT_SIZE;

	assembly.at = text + prefix;
	assembly.size = size;
	assembly.is_float = prefix && text[prefix - 2] == 'f';
	assembly.location = &argument->location;
	argument->type = !prefix || !has_size ? type_word() :
			 type_of(size, *text == '-', assembly.is_float);
	if (has_size && assembly.arch->read_operand && assembly.arch->read_operand(&assembly) &&
	    !assembly.at[strspn(assembly.at, " ")])
		return true;
	variable_set_absent(argument, ABSENT_UNAVAILABLE);
	return false;
}

static size_t count_strings(const struct usdt_note *note)
{
	for (size_t i = 0; i < ARRAY_SIZE(with_text); i++)
		if (!strcmp(note->provider, with_text[i].provider) &&
		    is_listed(note->name, with_text[i].names))
			return with_text[i].nr_strings;
	return 0;
}

void usdt_describe(const struct usdt_note *note, struct assembly finder, struct scope *scope)
{
	struct type *prototype = type_new(TYPE_FUNCTION, NULL, 0, type_void());
	bool is_intel = strstr(note->arguments, " PTR ") || strstr(note->arguments, "OFFSET ");
	const char *rest = note->arguments, *text;

	finder.arch = scope->arch;
	while (scope->nr_variables < MAX_ARGUMENTS && *(text = take_argument(&rest, is_intel))) {
		struct variable *argument = pool_append(scope->variables, scope->nr_variables);

		argument->name = pool_printf("$arg%zu", scope->nr_variables);
		if (!read_argument(text, finder, argument) && !scope->caveat)
			scope->caveat = pool_printf("%s of %s is unavailable, since '%s' does not "
						    "tell where it is", argument->name, note->name,
						    text);
		if (scope->nr_variables <= count_strings(note) &&
		    type_size(argument->type) == POINTER_SIZE && !argument->type->is_signed)
			argument->type = type_pointer(type_new(TYPE_CONST, NULL, 0,
							       type_builtin("char")));
		pool_append(prototype->members, prototype->nr_members)->type = argument->type;
	}
	scope->nr_parameters = scope->nr_variables;
	scope->prototype = prototype;
	scope->result.type = type_void();
	scope->text_ends_at_nul = true;
}
