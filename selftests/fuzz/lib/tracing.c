// SPDX-License-Identifier: GPL-2.0
#include <json-c/json.h>
#include <string.h>

#include "base/pool.h"
#include "commands/options.h"
#include "lib/fuzz.h"
#include "lib/tracing.h"
#include "output/output.h"
#include "shim/machine.h"

struct compile_options usual_options(void)
{
	return (struct compile_options) {
		.limits = { machine_limits.ops, machine_limits.slots, machine_limits.record_size },
		.string_size = DEFAULT_STRING_SIZE,
		.max_keys = machine_limits.keys,
	};
}

static const char *find_symbol(void *context, u64 address, u64 *offset)
{
	*offset = address & 2;
	return address & 1 ? "symbol" : NULL;
}

static void check_json(const char *text, size_t size)
{
	struct json_tokener *parser = json_tokener_new_ex(2 * TYPE_MAX_DEPTH);
	struct json_object *object;

	json_tokener_set_flags(parser, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
	object = json_tokener_parse_ex(parser, text, (int)size);
	CHECK(object);
	json_object_put(object);
	json_tokener_free(parser);
}

static void show(struct place *place, const struct kwitness_record *record, bool is_json)
{
	struct output output = {
		.format = is_json ? &json_format : &text_format, .places = place, .nr_places = 1,
		.renderer = { .is_json = is_json, .find_symbol = find_symbol },
	};
	size_t size;
	char *text;

	output.renderer.out = open_memstream(&text, &size);
	output.format->record(&output, place, record);
	fclose(output.renderer.out);
	CHECK(size && text[size - 1] == '\n' && !memchr(text, '\033', size));
	if (is_json)
		check_json(text, size);
	free(text);
}

static struct machine_job job_of(const struct program *program, bool has_return, u64 seed)
{
	return (struct machine_job) {
		.ops = program->ops, .nr_entry_ops = program->nr_entry_ops,
		.nr_return_ops = program->nr_return_ops, .nr_slots = program->nr_slots,
		.has_return = has_return, .seed = seed,
	};
}

/* The caller frees the record, which is NULL if the call has none. */
static struct kwitness_record *run_and_show(const struct machine_job *job,
					    const struct layout *layout)
{
	struct place place = {
		.id = 1, .name = "f", .title = "f", .symbol = "f", .is_point = !job->has_return,
		.layout = *layout, .nr_slots = job->nr_slots,
	};
	struct kwitness_record *record;
	enum kwitness_reason reason;

	CHECK(job->has_return || !job->nr_return_ops);
	reason = machine_run(job, &record);
	/* The machine has only x86's registers. */
	CHECK(!reason || reason == KWITNESS_REASON_OP_REGISTER);
	if (!record)
		return NULL;
	CHECK(record_is_sound(record, layout, job->nr_slots));
	show(&place, record, job->seed & 1);
	return record;
}

void trace_once(const struct program *program, const struct layout *layout, bool has_return,
		u64 seed)
{
	const struct machine_job job = job_of(program, has_return, seed);

	free(run_and_show(&job, layout));
}

void trace_span_once(const struct span_side *start, const struct span_side *end, u64 seed)
{
	struct machine_job job = job_of(start->program, start->scope.has_return, seed);
	struct kwitness_record *record;

	job.role = KWITNESS_ROLE_START;
	record = run_and_show(&job, start->layout);
	job = job_of(end->program, true, seed);
	job.role = KWITNESS_ROLE_END;
	job.start = record;
	if (record)
		free(run_and_show(&job, end->layout));
	free(record);
}

void check_error(const struct error *error)
{
	CHECK(error->cause && *error->cause);
	if (error->source && error->at)
		CHECK((size_t)(error->at - error->source) <= strlen(error->source));
}

static struct lookup find_type(const struct scope *scope, enum type_kind kind, const char *name)
{
	return btf_file_type(scope->context, kind, name);
}

static bool find_global(const struct scope *scope, const char *name, struct variable *global)
{
	if (strncmp(name, "global", strlen("global")) != 0)
		return false;
	*global = (struct variable) { .name = name, .type = type_void() };
	location_add_memory(&global->location, NO_REGISTER, 0xffffffff82000000, 0);
	return true;
}

bool describe_from_btf(struct btf_file *file, const char *function, const struct arch *arch,
		       bool has_return, struct scope *scope)
{
	struct type *prototype;
	const u32 *ids;

	*scope = (struct scope) {
		.function = function,
		.arch = arch,
		.has_return = has_return,
		.trust = TRUST_CONVENTION,
		.result.name = "$retval",
		.find_type = find_type,
		.find_global = find_global,
		.context = file,
	};
	if (!btf_file_functions(file, function, &ids))
		return false;
	prototype = btf_file_prototype(file, *ids);
	if (!prototype)
		return false;
	scope_declare(scope, prototype);
	arch_place_call(arch, &scope->result, scope->variables, scope->nr_parameters);
	return true;
}
