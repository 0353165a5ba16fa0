// SPDX-License-Identifier: GPL-2.0
/* The Trace Event Format: a call is a complete event on its thread, and a hit an instant one. */
#include "base/escape.h"
#include "base/pool.h"
#include "output/decoding.h"
#include "output/documents.h"
#include "output/errno_name.h"
#include "output/number.h"

/* A cache of the threads whose names were written. One that is evicted is named again. */
#define NAMES_REMEMBERED 4096
/* Every CPU's idle task has the id 0, so each gets a track with a number above any real id. */
#define FIRST_IDLE_TRACK (1U << 30)

static struct track {
	u32 pid, tid;
	char comm[COMM_SIZE];
} *named;
static bool has_events;
static unsigned long long nr_spans;

static void write_string(FILE *out, const char *text)
{
	escape_json_key(out, text, strlen(text));
}

static void begin(struct output *output)
{
	FILE *out = output->renderer.out;

	output->renderer.is_json = true;
	output->renderer.is_for_perfetto = true;
	named = pool_alloc(NAMES_REMEMBERED * sizeof(*named));
	has_events = false;
	fprintf(out, "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"start_ns\":\"%llu\"",
		(unsigned long long)output->start_ns);
	json_add_string(out, "arch", output->arch);
	json_add_string(out, "kernel", output->kernel);
	put_text(out, "},\"traceEvents\":[");
}

static void begin_event(FILE *out, const struct track *track)
{
	put_text(out, has_events ? ",\n{\"pid\":" : "\n{\"pid\":");
	write_unsigned(out, track->pid);
	put_text(out, ",\"tid\":");
	write_unsigned(out, track->tid);
	has_events = true;
}

static void write_name(FILE *out, const struct track *track, const char *what, const char *name)
{
	begin_event(out, track);
	fprintf(out, ",\"ph\":\"M\",\"name\":\"%s\",\"args\":{\"name\":", what);
	escape_json_key(out, name, strnlen(name, COMM_SIZE));
	put_text(out, "}}");
}

static const struct track *track_of(FILE *out, const struct kwitness_record *record)
{
	struct track track = { .pid = record->pid,
			       .tid = record->tid ?: FIRST_IDLE_TRACK + record->cpu };
	struct track *known = &named[track.tid % NAMES_REMEMBERED];

	memcpy(track.comm, record->comm, sizeof(track.comm));
	if (!memcmp(known, &track, sizeof(track)))
		return known;
	*known = track;
	write_name(out, known, "thread_name", known->comm);
	if (known->pid == known->tid)
		write_name(out, known, "process_name", known->comm);
	return known;
}

static void add_microseconds(FILE *out, const char *label, u64 ns)
{
	put_text(out, label);
	write_fixed_point(out, ns / 1000, ns % 1000, 3);
}

static void add_object(struct output *output, const char *label, const struct fields *fields,
		       const struct kwitness_record *record)
{
	if (!fields->count)
		return;
	put_text(output->renderer.out, label);
	put_char(output->renderer.out, '{');
	write_fields(&output->renderer, fields, record);
	put_char(output->renderer.out, '}');
}

static void write_frame(FILE *out, const struct frame *frame)
{
	if (!frame->site)
		fprintf(out, "\"[%s]\"", gap_name(frame->gap));
	for (size_t depth = 0; frame->site && depth < frame->site->nr_sources; depth++) {
		const char *function = frame->site->sources[depth].function;

		if (depth)
			put_char(out, ',');
		if (function)
			write_string(out, function);
		else
			fprintf(out, "\"%#llx\"", (unsigned long long)frame->address);
	}
}

static void write_opening(FILE *out, const struct place *place)
{
	put_text(out, ",\"name\":");
	write_string(out, place->name);
	put_text(out, ",\"cat\":");
	write_string(out, place->scope ?: place->binary ? "user" : "kernel");
}

static void write_record(struct output *output, const struct place *place,
			 const struct kwitness_record *record)
{
	const struct line_plan *plan = plan_line(output, place, write_opening);
	const struct field *result = plan->fields.result.items;
	u64 time_ns = max_u64(record->time_ns, output->start_ns) - output->start_ns;
	/* A thread's complete events must nest, so these are asynchronous ones. */
	bool may_overlap = place->end || place->is_unfinished;
	FILE *out = output->renderer.out;

	begin_event(out, track_of(out, record));
	if (may_overlap)
		fprintf(out, ",\"ph\":\"b\",\"id\":%llu", ++nr_spans);
	else
		put_text(out, place->is_point ? ",\"ph\":\"i\",\"s\":\"t\"" : ",\"ph\":\"X\"");
	put_phrase(out, plan->opening);
	add_microseconds(out, ",\"ts\":", time_ns);
	if (!place->is_point && !may_overlap)
		add_microseconds(out, ",\"dur\":", record->duration_ns);
	put_text(out, ",\"args\":{\"cpu\":");
	write_unsigned(out, record->cpu);
	json_add_string(out, "context", context_name(record->context));
	json_add_host(out, place);
	add_object(output, ",\"values\":", &plan->fields.values, record);
	if (plan->fields.result.count) {
		put_text(out, ",\"retval\":");
		write_field(&output->renderer, result, record);
		json_add_string(out, "errno",
				errno_name(status_of_call(output, place, result, record)));
	}
	json_add_text(&output->renderer, &place->layout, record);
	json_add_flags(&output->renderer, &place->layout, record);
	add_object(output, ",\"entry_regs\":", &plan->fields.entry_regs, record);
	add_object(output, ",\"exit_regs\":", &plan->fields.exit_regs, record);
	json_add_stacks(output, write_frame);
	put_text(out, "}}");
	if (!may_overlap)
		return;
	begin_event(out, track_of(out, record));
	fprintf(out, ",\"ph\":\"e\",\"id\":%llu", nr_spans);
	put_phrase(out, plan->opening);
	add_microseconds(out, ",\"ts\":", time_ns + record->duration_ns);
	put_char(out, '}');
}

void finish_chrome(struct output *output)
{
	put_text(output->renderer.out, "\n]}\n");
}

const struct format chrome_format = {
	.begin = begin, .record = write_record, .lost = tell_lost, .summary = tell_summary
};
