// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Without this, libiberty declares a basename() that clashes with the C library's. */
#define HAVE_DECL_BASENAME 1
#include <demangle.h>
#undef ARRAY_SIZE

#include "base/pool.h"
#include "user/names.h"

#define ANONYMOUS "(anonymous namespace)::"

static bool is_mangled(const char *symbol)
{
	return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

/* Rust's older scheme is C++'s with a hash at the end. */
static bool is_rust(const char *name)
{
	size_t length = strlen(name);

	return is_mangled(name) &&
	       (name[1] == 'R' || (length > 23 && name[length - 1] == 'E' &&
				   !strncmp(name + length - 20, "17h", 3)));
}

/* Every Go name has its package before a dot. So has a clone of C code that cgo brings. */
bool name_looks_like_go(const char *symbol)
{
	static const char *const kinds[] = { "cold", "constprop.", "isra.", "part.", "lto_priv." };
	const char *dot = strchr(symbol, '.');

	for (size_t i = 0; dot && i < ARRAY_SIZE(kinds); i++) {
		size_t length = strlen(kinds[i]);

		if (!strncmp(dot + 1, kinds[i], length) &&
		    (!dot[1 + length] || (dot[length] == '.' && isdigit((u8)dot[1 + length]))))
			return false;
	}
	return dot && !is_mangled(symbol);
}

/* The dots in a Rust name are within its counted parts. */
static size_t suffix_start(const char *symbol, bool is_go)
{
	const char *end = is_mangled(symbol) ? strstr(symbol, "17h") : NULL;

	if (is_go && name_looks_like_go(symbol))
		return strlen(symbol);
	while (end && (strspn(end + 3, "0123456789abcdef") < 16 || end[19] != 'E'))
		end = strstr(end + 1, "17h");
	end = end ?: symbol;
	return (size_t)(end - symbol) + strcspn(end, ".");
}

static void remove_parts(char *name, const char *start, char last)
{
	for (char *at = strstr(name, start); at; at = strstr(at, start)) {
		const char *end = strchr(at + strlen(start) - 1, last) ?: at;

		memmove(at, end + 1, strlen(end + 1) + 1);
	}
}

static const char *demangled(const char *name, int options)
{
	char *text = is_mangled(name) ? cplus_demangle(name, options | DMGL_AUTO) : NULL;

	if (!text)
		return name;
	remove_parts(text, ANONYMOUS, ':');
	remove_parts(text, "[abi:", ']');
	name = pool_strdup(text);
	free(text);
	return name;
}

static const char *without_suffix(const char *symbol, bool is_go)
{
	size_t length = suffix_start(symbol, is_go);

	return symbol[length] ? pool_strndup(symbol, length) : symbol;
}

struct source_name source_name_of(const char *symbol, bool is_go)
{
	const char *name = without_suffix(symbol, is_go);

	return (struct source_name) {
		.plain = demangled(name, 0),
		.suffix = symbol + strlen(name),
		.language = is_go && name_looks_like_go(symbol) ? LANGUAGE_GO :
			    is_rust(name) ? LANGUAGE_RUST : LANGUAGE_C,
	};
}

bool suffix_changes_call(const char *suffix)
{
	return strstr(suffix, ".isra") || strstr(suffix, ".constprop") || strstr(suffix, ".part") ||
	       strstr(suffix, ".specialized") || strstr(suffix, ".argprom") ||
	       strstr(suffix, ".argelim") || strstr(suffix, ".omp") ||
	       strstr(suffix, "._omp") || (*suffix && isdigit((u8)suffix[1]));
}

static bool is_identifier(char letter)
{
	return isalnum((u8)letter) || letter == '_';
}

static bool starts_operator(const char *name, const char *at)
{
	return !strncmp(at, "operator", 8) && !is_identifier(at[8]) &&
	       (at == name || !is_identifier(at[-1]));
}

/* An operator's own angle brackets, and all after them, stay. */
static const char *without_arguments(const char *name)
{
	char *bare = pool_alloc(strlen(name) + 1), *next = bare;
	unsigned int depth = 0;

	for (const char *whole = name; *name && (depth || !starts_operator(whole, name)); name++) {
		if (*name == '<')
			depth++;
		else if (*name == '>' && depth)
			depth--;
		else if (!depth)
			*next++ = *name;
	}
	memcpy(next, name, strlen(name) + 1);
	return bare;
}

/* People leave out the spaces that a demangler writes, and the other way round. */
static bool is_same(const char *typed, bool is_pattern, const char *name)
{
	if (is_pattern)
		return !fnmatch(typed, name, 0);
	for (;; typed++, name++) {
		typed += strspn(typed, " ");
		name += strspn(name, " ");
		if (*typed != *name || !*typed)
			return *typed == *name;
	}
}

static enum fit fit_qualified(const char *typed, bool is_pattern, const char *name)
{
	bool is_absolute = !strncmp(typed, "::", 2);

	if (is_same(is_absolute ? typed + 2 : typed, is_pattern, name))
		return FIT_EXACT;
	/* "non-virtual thunk to" and its like are not the function. */
	if (is_absolute || strstr(name, "thunk to "))
		return FIT_NONE;
	for (name = strstr(name, "::"); name; name = strstr(name + 2, "::"))
		if (is_same(typed, is_pattern, name + 2))
			return FIT_UNQUALIFIED;
	return FIT_NONE;
}

/* Spares most symbols the demangler: an identifier is spelt out in the mangled name. */
static bool may_fit(const char *typed, const char *symbol)
{
	size_t length = strcspn(typed, "<(");
	const char *colon = memrchr(typed, ':', length), *last = colon ? colon + 1 : typed;

	last += *last == '~';
	return !strncmp(typed, "std::", 5) || !strncmp(last, "operator", 8) ||
	       memmem(symbol, strlen(symbol), last, (size_t)(typed + length - last));
}

/* People leave out a template's result, and a method's const. */
static enum fit fit_signature(const char *typed, const char *symbol)
{
	const char *whole = demangled(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
	const char *end = strrchr(whole, ')');

	if (end && typed[strlen(typed) - 1] == ')')
		whole = pool_strndup(whole, (size_t)(end + 1 - whole));
	return fit_qualified(typed, false, whole) ?:
	       fit_qualified(typed, false, demangled(symbol, DMGL_PARAMS | DMGL_ANSI));
}

enum fit name_fit(const char *typed, bool is_pattern, const char *symbol, bool is_go)
{
	const char *name, *plain;
	enum fit fit = FIT_NONE;

	/* A pattern is for the names that people see: "_*" does not mean all of C++. */
	if ((!is_mangled(symbol) || is_mangled(typed)) && is_same(typed, is_pattern, symbol))
		return FIT_EXACT;
	if (!is_pattern && !is_mangled(typed) && !may_fit(typed, symbol))
		return FIT_NONE;
	name = without_suffix(symbol, is_go);
	if (!is_mangled(name) || is_mangled(typed))
		return fit_qualified(typed, is_pattern, name);

	plain = demangled(name, 0);
	if (!is_pattern && strchr(typed, '(') && !is_same(typed, false, plain))
		fit = fit_signature(typed, name);
	return fit ?: fit_qualified(typed, is_pattern, strchr(typed, '<') || *plain == '<' ?
						       plain : without_arguments(plain));
}
