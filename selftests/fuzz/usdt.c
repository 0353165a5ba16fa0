// SPDX-License-Identifier: GPL-2.0
/* The arguments of a USDT probe's note, read for each architecture, compiled and run. */
#include <stdlib.h>
#include <string.h>

#include "debuginfo/formula.h"
#include "language/compile.h"
#include "lib/apart.h"
#include "lib/fuzz.h"
#include "lib/tracing.h"
#include "site/usdt.h"

static bool find_symbol(void *context, const char *name, bool is_thread_local,
			struct piece *address)
{
	*address = formula_linked(0x1000);
	return *name != '.';
}

static void trace(const struct arch *arch, const char *arguments)
{
	const struct usdt_note note = { "python", "line", arguments, 0x100, 0 };
	struct scope scope = { .function = note.name, .arch = arch, .linked_pc = note.address };
	struct compile_options options = usual_options();
	struct probe_syntax syntax;
	struct error error = {};
	struct program program;
	struct layout layout;

	usdt_describe(&note, (struct assembly) { .find_symbol = find_symbol }, &scope);
	CHECK(parse_probe("usdt:python:line", &syntax, &error));
	if (!compile_probe(&syntax, &scope, &options, &program, &layout, &error))
		check_error(&error);
	else if (arch == &arch_x86_64)
		trace_once(&program, &layout, false, 4);
}

static void try_text(const char *text)
{
	trace(&arch_x86_64, text);
	trace(&arch_arm64, text);
	trace(&arch_ppc64le, text);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size);

	run_and_free(try_text, text);
	free(text);
	return 0;
}
