// SPDX-License-Identifier: GPL-2.0
/* JSON Lines. Scripts depend on every key here. */
#include <string.h>

#include "base/escape.h"
#include "base/put.h"
#include "output/decoding.h"
#include "output/errno_name.h"
#include "output/number.h"
#include "output/output.h"
#include "output/spell.h"
#include "output/stayed_out.h"

#define JSON_VERSION 1

/* Inlined, so that the length of a literal key is known. */
static inline ALWAYS_INLINE char *spell_key(char *at, const char *key)
{
	return spell_word(spell_word(spell_word(at, ",\""), key), "\":");
}

/* Keys are literals, far shorter than PUT_ROOM. */
static inline ALWAYS_INLINE void write_key(FILE *out, const char *key)
{
	char *start = put_begin(out);

	put_end(out, start, spell_key(start, key));
}

static inline ALWAYS_INLINE void add_number(FILE *out, const char *key, u64 number)
{
	char *start = put_begin(out);

	put_end(out, start, spell_unsigned(spell_key(start, key), number));
}

static void add_signed(FILE *out, const char *key, s64 number)
{
	write_key(out, key);
	write_signed(out, number);
}

static void add_address(FILE *out, const char *key, u64 address)
{
	write_key(out, key);
	put_char(out, '"');
	write_hex(out, address);
	put_char(out, '"');
}

void json_add_string(FILE *out, const char *key, const char *text)
{
	if (!text)
		return;
	write_key(out, key);
	escape_json(out, text, strlen(text));
}

void json_add_host(FILE *out, const struct place *place)
{
	json_add_string(out, "inlined_in", place->host);
	if (place->is_inexact)
		put_text(out, ",\"inexact\":true");
}

static void write_identity(FILE *out, const struct place *place)
{
	put_text(out, "\"id\":");
	write_unsigned(out, place->id);
	json_add_string(out, "probe", place->name);
}

static void begin_line(FILE *out, const char *type, const struct place *place)
{
	put_text(out, "{\"type\":\"");
	put_text(out, type);
	put_text(out, "\",");
	write_identity(out, place);
}

static const char *hook_name(const struct place *place)
{
	if (place->counts.hook > KWITNESS_HOOK_TIMER)
		return "unknown";
	if (place_is_sample(place))
		return "timer";
	if (place_is_tracepoint(place))
		return "tracepoint";
	if (place->binary)
		return "uprobe";
	if (place->counts.hook == KWITNESS_HOOK_WRAPPER)
		return "wrapper";
	return place->is_point || place->counts.hook == KWITNESS_HOOK_KPROBE ? "kprobe" : "kretprobe";
}

static void begin(struct output *output)
{
	FILE *out = output->renderer.out;

	output->renderer.is_json = true;
	fprintf(out, "{\"type\":\"header\",\"version\":%d,\"start_ns\":\"%llu\"", JSON_VERSION,
		(unsigned long long)output->start_ns);
	if (output->start_realtime_ns)
		fprintf(out, ",\"start_realtime_ns\":\"%llu\"",
			(unsigned long long)output->start_realtime_ns);
	json_add_string(out, "arch", output->arch);
	json_add_string(out, "kernel", output->kernel);
	put_text(out, "}\n");
}

/* Its module has not come yet, so it has neither an address nor a hook. */
static bool is_waiting(const struct place *place)
{
	return place->module && !place->binary && !place->address && !place->counts.hook;
}

static void write_place(struct output *output, const struct place *place)
{
	bool has_address = !place_is_tracepoint(place) && !place_is_sample(place);
	FILE *out = output->renderer.out;

	begin_line(out, "probe", place);
	if (has_address && !is_waiting(place))
		add_address(out, "addr", place->address + place->offset);
	json_add_string(out, "hook", is_waiting(place) ? NULL : hook_name(place));
	json_add_string(out, "scope", place->scope);
	json_add_string(out, "group", place->group);
	json_add_string(out, "symbol", place->symbol);
	json_add_string(out, "module", place->module);
	json_add_string(out, "end", place->end);
	if ((place->is_point || place->offset) && has_address)
		add_signed(out, "offset", (s64)place->offset);
	if (place->line)
		add_number(out, "line", place->line);
	json_add_host(out, place);
	if (place->span)
		add_number(out, "span", place->copies.first_id);
	else if (place->host)
		add_number(out, "first_copy", place->copies.first_id);
	put_text(out, "}\n");
}

static void write_object(struct output *output, const struct fields *fields,
			 const struct kwitness_record *record)
{
	put_char(output->renderer.out, '{');
	write_fields(&output->renderer, fields, record);
	put_char(output->renderer.out, '}');
}

static bool is_flagged(struct renderer *renderer, const struct value *value,
		       const struct kwitness_record *record, u8 flag)
{
	const struct decoding *decoding = decoding_of(value, record);

	if (decoding && value_has_flag(&decoding->value, record, flag))
		return true;
	if (flag == KWITNESS_STATUS_F_TRUNCATED)
		return value_is_cut(&renderer->buffer, value, record);
	return value_has_flag(value, record, flag);
}

static void add_flagged(struct renderer *renderer, const char *key, const struct layout *layout,
			const struct kwitness_record *record, u8 flag)
{
	size_t count = layout->values.count;
	FILE *out = renderer->out;
	bool is_open = false;

	for (size_t i = 0; i < count + layout->result.count; i++) {
		const struct value *value = i < count ? &layout->values.items[i] :
							layout->result.items;

		if (!is_flagged(renderer, value, record, flag))
			continue;
		if (!is_open)
			write_key(out, key);
		put_char(out, is_open ? ',' : '[');
		escape_json_key(out, value->name, strlen(value->name));
		is_open = true;
	}
	if (is_open)
		put_char(out, ']');
}

void json_add_flags(struct renderer *renderer, const struct layout *layout,
		    const struct kwitness_record *record)
{
	if (!layout->has_aggregates &&
	    !record_has_flag(record, KWITNESS_STATUS_F_TRUNCATED | KWITNESS_STATUS_F_RETRIED))
		return;
	add_flagged(renderer, "truncated", layout, record, KWITNESS_STATUS_F_TRUNCATED);
	add_flagged(renderer, "read_at_return", layout, record, KWITNESS_STATUS_F_RETRIED);
}

static void add_registers(struct output *output, const struct record_fields *fields,
			  const struct kwitness_record *record)
{
	FILE *out = output->renderer.out;

	if (!fields->entry_regs.count)
		return;
	put_text(out, ",\"regs\":{\"entry\":");
	write_object(output, &fields->entry_regs, record);
	if (fields->exit_regs.count) {
		write_key(out, "exit");
		write_object(output, &fields->exit_regs, record);
	}
	put_char(out, '}');
}

static void write_source(FILE *out, const struct frame *frame, size_t depth, bool has_address)
{
	const struct frame_site *site = frame->site;
	const struct source *source = &site->sources[depth];

	put_text(out, "{\"func\":");
	if (source->function) {
		escape_json(out, source->function, strlen(source->function));
		add_number(out, "offset", site->offset);
	} else {
		put_text(out, "null,\"offset\":null");
	}
	if (has_address || (!source->function && !site->module))
		add_address(out, "addr", frame->address);
	json_add_string(out, "module", site->module);
	if (!source->function && site->module)
		add_address(out, "linked_addr", site->offset);
	json_add_string(out, "file", source->file);
	if (source->line)
		add_number(out, "line", source->line);
	put_text(out, depth + 1 < site->nr_sources ? ",\"inlined\":true}," : "}");
}

static void write_sources(FILE *out, const struct frame *frame, bool has_address)
{
	if (!frame->site)
		fprintf(out, "{\"$error\":\"%s\"}", gap_name(frame->gap));
	for (size_t depth = 0; frame->site && depth < frame->site->nr_sources; depth++)
		write_source(out, frame, depth, has_address);
}

static void write_frame(FILE *out, const struct frame *frame)
{
	write_sources(out, frame, true);
}

static void write_merged_frame(FILE *out, const struct frame *frame)
{
	write_sources(out, frame, false);
}

static void write_stack(FILE *out, struct frame_cache *cache, frame_writer *write,
			const struct stack *stack)
{
	put_char(out, '[');
	for (size_t i = 0; i < stack->count; i++) {
		if (i)
			put_char(out, ',');
		write_cached_frame(out, cache, write, &stack->frames[i]);
	}
	put_char(out, ']');
}

static void add_stack(FILE *out, const char *key, struct frame_cache *cache, frame_writer *write,
		      const struct stack *stack)
{
	if (!stack)
		return;
	write_key(out, key);
	write_stack(out, cache, write, stack);
}

void json_write_merged_stack(struct output *output, enum stack_key which)
{
	FILE *out = output->renderer.out;

	if (which == KERNEL_STACK)
		write_stack(out, &output->kernel_frames, write_merged_frame, output->kernel_stack);
	else
		write_stack(out, &output->user_frames, write_merged_frame, output->user_stack);
}

void json_add_stacks(struct output *output, frame_writer *write)
{
	FILE *out = output->renderer.out;

	add_stack(out, "kstack", &output->kernel_frames, write, output->kernel_stack);
	add_stack(out, "ustack", &output->user_frames, write, output->user_stack);
}

static void write_opening(FILE *out, const struct place *place)
{
	begin_line(out, place->is_unfinished ? "unfinished" : place->is_point ? "hit" : "call", place);
}

static void write_record(struct output *output, const struct place *place,
			 const struct kwitness_record *record)
{
	const struct line_plan *plan = plan_line(output, place, write_opening);
	const struct record_fields *fields = &plan->fields;
	const struct field *result = fields->result.items;
	const struct layout *layout = &place->layout;
	FILE *out = output->renderer.out;

	put_phrase(out, plan->opening);
	add_number(out, "time_ns", max_u64(record->time_ns, output->start_ns) - output->start_ns);
	if (!place->is_point)
		add_number(out, "duration_ns", record->duration_ns);
	add_number(out, "cpu", record->cpu);
	add_number(out, "pid", record->pid);
	add_number(out, "tid", record->tid);
	write_key(out, "comm");
	escape_json(out, record->comm, strnlen(record->comm, sizeof(record->comm)));
	if (record->context != KWITNESS_CONTEXT_TASK)
		json_add_string(out, "context", context_name(record->context));
	write_key(out, "values");
	write_object(output, &fields->values, record);
	if (fields->result.count) {
		write_key(out, "retval");
		write_field(&output->renderer, result, record);
		json_add_string(out, "errno",
				errno_name(status_of_call(output, place, result, record)));
	}
	json_add_text(&output->renderer, layout, record);
	json_add_flags(&output->renderer, layout, record);
	add_registers(output, fields, record);
	json_add_stacks(output, write_frame);
	put_text(out, "}\n");
}

static void write_lost(struct output *output, const struct place *place, unsigned int cause,
		       u64 count)
{
	FILE *out = output->renderer.out;

	begin_line(out, "lost", place);
	json_add_string(out, "cause", loss_name(cause));
	add_number(out, "count", count);
	put_text(out, "}\n");
}

static void write_counts(FILE *out, const struct kwitness_counts *counts)
{
	const char *separator = "";

	add_number(out, "hits", counts->hits);
	add_number(out, "delivered", counts->delivered);
	add_number(out, "filtered", counts->filtered);
	put_text(out, ",\"lost\":{");
	for (unsigned int cause = 0; cause < KWITNESS_MAX_LOSSES; cause++) {
		if (!counts->lost[cause])
			continue;
		fprintf(out, "%s\"%s\":%llu", separator, loss_name(cause),
			(unsigned long long)counts->lost[cause]);
		separator = ",";
	}
	put_char(out, '}');
	add_number(out, "missed", counts->missed);
	if (counts->state & KWITNESS_STATE_GONE)
		put_text(out, ",\"gone\":true");
	if (stayed_out_reason(counts))
		json_add_string(out, "stayed_out", stayed_out_name(stayed_out_reason(counts)));
	if (counts->state & KWITNESS_STATE_DEBUGGED)
		put_text(out, ",\"debugged\":true");
	if (counts->state & KWITNESS_STATE_COPIED)
		put_text(out, ",\"copied\":true");
}

static void write_summary(struct output *output)
{
	FILE *out = output->renderer.out;

	put_text(out, "{\"type\":\"summary\",\"probes\":[");
	for (size_t i = 0; i < output->nr_places; i++) {
		put_text(out, i ? ",{" : "{");
		write_identity(out, &output->places[i]);
		write_counts(out, &output->places[i].counts);
		put_char(out, '}');
	}
	put_text(out, "]}\n");
}

const struct format json_format = {
	.begin = begin, .place = write_place, .record = write_record, .lost = write_lost,
	.summary = write_summary,
};
