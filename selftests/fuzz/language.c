// SPDX-License-Identifier: GPL-2.0
/*
 * The probe language: parsed, compiled for a function of seeds/types.c, run and shown.
 * An input is PROBE[;OPTION]..., and the first letter of an option says which it is. The probe may
 * be a span.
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

static void describe(const struct probe_syntax *probe, bool has_return, struct scope *scope)
{
	struct btf_file *types = btf_file_open(SEEDS "/btf/types", NULL);

	CHECK(types);
	if (!describe_from_btf(types, probe->target.function, &arch_x86_64, has_return, scope))
		scope_forget_types(scope);
}

static bool trace_span(const struct span_syntax *span, struct compile_options *options, u64 seed,
		       struct error *error)
{
	struct span_side sides[2];

	options->is_lenient = false;
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		sides[i] = (struct span_side) {
			&span->sides[i], .limits = options->limits,
			.program = pool_new(struct program), .layout = pool_new(struct layout)
		};
		describe(sides[i].probe, !i && !span->sides->target.is_point, &sides[i].scope);
	}
	if (!compile_span(sides, ARRAY_SIZE(sides), seed & 2, options, error)) {
		/* The caret may belong in a side's text. */
		error->at = NULL;
		return false;
	}
	trace_span_once(&sides[0], &sides[1], seed);
	return true;
}

static bool trace(char *words, struct error *error)
{
	const char *text = pool_strdup(strsep(&words, ";"));
	struct compile_options options = usual_options();
	struct probe_syntax probe = {};
	struct span_syntax span = {};
	struct program program;
	struct layout layout;
	struct scope scope;
	u64 seed = 0;

	if (!(probe_is_span(text) ? parse_span(text, &span, error) : parse_probe(text, &probe, error)))
		return false;
	while (words) {
		*error = (struct error) {};
		if (!take_option(strsep(&words, ";"), &options, &seed, error))
			return false;
	}
	options.query.is_streamed = options.query.is_aggregated &&
				    (options.kernel_stack || options.user_stack_size);
	/* stat asks for a stack that is a key. */
	for (size_t i = 0; i < options.query.nr_keys; i++)
		if (node_is_stack(options.query.keys[i].syntax.expression))
			return true;
	if (span.nr_sides)
		return trace_span(&span, &options, seed, error);
	describe(&probe, !probe.target.is_point, &scope);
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
