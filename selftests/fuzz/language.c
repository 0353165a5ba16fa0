// SPDX-License-Identifier: GPL-2.0
/*
 * The probe language: parsed, compiled for a function of seeds/types.c, run and shown.
 * An input is PROBE[;OPTION]..., and the first letter of an option says which it is.
 */
#include <string.h>

#include "base/pool.h"
#include "commands/query_options.h"
#include "lib/apart.h"
#include "lib/fuzz.h"
#include "lib/tracing.h"

static bool take_option(const char *option, struct compile_options *options, u64 *seed,
			struct error *error)
{
	struct query *query = &options->query;
	const char *text = pool_strdup(option + !!*option);

	switch (*option) {
	case 'i':
		return take_condition(query, text, error);
	case 'b':
		query->is_aggregated = true;
		return take_keys(query, text, error);
	case 'o':
		query->is_aggregated = true;
		return take_measured(query, text, error);
	case 's':
		return take_least_duration(query, text, error);
	case 'z':
		options->string_size = 1 + strtoul(text, NULL, 10) % options->limits.record_size;
		return true;
	case 'f':
		query->only_errors = strchr(text, 'e');
		options->all_registers = strchr(text, 'r');
		options->is_lenient = strchr(text, 'l');
		options->kernel_stack = strchr(text, 'k');
		options->user_stack_size = strchr(text, 'u') ? 4096 : 0;
		return true;
	default:
		*seed = *seed * 256 + (u8)*option;
		return true;
	}
}

static bool trace(char *words, struct error *error)
{
	struct btf_file *types = btf_file_open(SEEDS "/btf/types", NULL);
	struct compile_options options = usual_options();
	struct probe_syntax probe;
	struct program program;
	struct layout layout;
	struct scope scope;
	u64 seed = 0;

	CHECK(types);
	if (!parse_probe(pool_strdup(strsep(&words, ";")), &probe, error))
		return false;
	while (words) {
		*error = (struct error) {};
		if (!take_option(strsep(&words, ";"), &options, &seed, error))
			return false;
	}
	/* stat has no such options. */
	if (options.query.is_aggregated)
		options.kernel_stack = options.user_stack_size = 0;
	if (!describe_from_btf(types, probe.target.function, &arch_x86_64, !probe.target.is_point,
			       &scope))
		scope_forget_types(&scope);
	if (!compile_probe(&probe, &scope, &options, &program, &layout, error))
		return false;
	trace_once(&program, &layout, scope.has_return, seed);
	return true;
}

static void try_probe(const char *text)
{
	struct error error = {};

	if (!trace(pool_strdup(text), &error))
		check_error(&error);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size);

	run_and_free(try_probe, text);
	free(text);
	return 0;
}
