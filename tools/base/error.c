// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/map.h"
#include "base/pool.h"
#include "base/progress.h"

/* How much of a long probe is shown on each side of the caret. */
#define CONTEXT 100
#define NO_BREAK_SPACE "\xc2\xa0"

void error_set(struct error *error, const char *at, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	error->cause = pool_vprintf(format, arguments);
	va_end(arguments);
	error->hint = NULL;
	error->at = at;
}

void error_add_hint(struct error *error, const char *format, ...)
{
	va_list arguments;
	const char *text;

	va_start(arguments, format);
	text = pool_vprintf(format, arguments);
	va_end(arguments);
	error->hint = error->hint ? pool_printf("%s\n%s", error->hint, text) : text;
}

static void print_line(const char *prefix, const char *text, size_t length)
{
	progress_wipe();
	fputs(prefix, stderr);
	escape_plain(stderr, text, length);
	fputc('\n', stderr);
}

static void print_caret(const char *source, const char *at)
{
	const char *from = at - source > CONTEXT ? at - CONTEXT : source;
	size_t column;

	fputs("    ", stderr);
	column = escape_plain(stderr, from, (size_t)(at - from));
	print_line("", at, strnlen(at, CONTEXT));
	fprintf(stderr, "    %*s^\n", (int)column, "");
}

struct named_source {
	u64 source;
	const char *origin;
};

static struct map named_sources;

void error_name_source(const char *source, const char *origin)
{
	struct named_source *named = pool_new(struct named_source);

	*named = (struct named_source) { (uintptr_t)source, origin };
	map_put(&named_sources, named);
}

void error_print(const struct error *error)
{
	const struct named_source *named = error->at ?
		map_find(&named_sources, (uintptr_t)error->source) : NULL;
	const char *cause = named ? pool_printf("%s: %s", named->origin, error->cause) :
				    error->cause;
	const char *line = error->hint;

	print_line("kwitness: ", cause, strlen(cause));
	/* A span's clause has parts of the text of its sides. */
	if (error->source && error->at &&
	    (uintptr_t)error->at - (uintptr_t)error->source <= strlen(error->source))
		print_caret(error->source, error->at);
	/* A no-break space comes with text pasted from a web page, and is invisible. */
	if (error->source && strstr(error->source, NO_BREAK_SPACE))
		line = "this text has a no-break space (U+00A0): type a plain space there";
	while (line) {
		const char *end = strchrnul(line, '\n');

		print_line("  ", line, (size_t)(end - line));
		line = *end ? end + 1 : NULL;
	}
}

void notice(const char *format, ...)
{
	va_list arguments;
	char text[1024];

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	print_line("kwitness: ", text, strlen(text));
}

const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}
