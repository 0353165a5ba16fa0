// SPDX-License-Identifier: GPL-2.0
/* One line per call, for people. Losses and the summary go to standard error. */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/pool.h"
#include "base/put.h"
#include "output/errno_name.h"
#include "output/number.h"
#include "output/spell.h"
#include "output/stayed_out.h"
#include "output/text.h"

/* The most places whose losses the summary lists one by one. */
#define MAX_DETAILS 20

#define BOLD	"\033[1m"
#define RED	"\033[31m"
#define PLAIN	"\033[m"

static void begin(struct output *output)
{
	output->renderer.is_json = false;
	output->has_colour = isatty(fileno(output->renderer.out)) && !*(getenv("NO_COLOR") ?: "") &&
			     strcmp(getenv("TERM") ?: "dumb", "dumb") != 0;
}

static void set_colour(const struct output *output, const char *colour)
{
	if (output->has_colour)
		put_text(output->renderer.out, colour);
}

static char *spell_duration(char *at, u64 ns)
{
	if (ns < 1000)
		return spell_word(spell_unsigned(at, ns), "ns>");
	if (ns < 1000000)
		return spell_word(spell_fixed_point(at, ns / 1000, ns / 100 % 10, 1), "us>");
	if (ns < NS_PER_SECOND)
		return spell_word(spell_fixed_point(at, ns / 1000000, ns / 10000 % 100, 2), "ms>");
	return spell_word(spell_fixed_point(at, ns / NS_PER_SECOND, ns / 1000000 % 1000, 3), "s>");
}

static void write_duration(FILE *out, const struct place *place, u64 ns)
{
	char *start = put_begin(out), *at = spell_word(start, " <");

	if (place->is_unfinished)
		at = spell_word(at, "unfinished after ");
	put_end(out, start, spell_duration(at, ns));
}

static void write_result(struct output *output, const struct place *place,
			 const struct field *result, const struct kwitness_record *record)
{
	s64 status = status_of_call(output, place, result, record);
	const char *name = status < 0 ? errno_name(status) : NULL;
	FILE *out = output->renderer.out;

	put_text(out, " = ");
	if (name) {
		set_colour(output, RED);
		if (place->binary)
			write_field(&output->renderer, result, record);
		else
			write_signed(out, status);
		put_char(out, ' ');
		put_text(out, name);
		set_colour(output, PLAIN);
	} else {
		write_field(&output->renderer, result, record);
	}
}

static void write_registers(struct renderer *renderer, const char *title,
			    const struct fields *fields, const struct kwitness_record *record)
{
	put_text(renderer->out, title);
	write_fields(renderer, fields, record);
	put_char(renderer->out, '\n');
}

static void write_text(FILE *out, const char *before, const char *text)
{
	put_text(out, before);
	escape_plain(out, text, strlen(text));
}

static void write_source(FILE *out, const struct frame *frame, size_t depth)
{
	const struct frame_site *site = frame->site;
	const struct source *source = &site->sources[depth];
	bool is_inlined = depth + 1 < site->nr_sources;

	if (source->function)
		write_text(out, "", source->function);
	else if (site->module)
		write_text(out, "", basename(site->module));
	else
		write_hex(out, frame->address);
	if (is_inlined) {
		put_text(out, " (inlined)");
	} else if (site->offset) {
		put_char(out, '+');
		write_hex(out, site->offset);
	}
	if (source->function && site->module && !is_inlined) {
		write_text(out, " [", basename(site->module));
		put_char(out, ']');
	}
	if (source->file) {
		write_text(out, " at ", source->file);
		put_char(out, ':');
		write_unsigned(out, source->line);
	}
	put_char(out, '\n');
}

static void write_frame(FILE *out, const char *title, const struct frame *frame)
{
	if (!frame->site)
		fprintf(out, "%s<%s: %s>\n", title, gap_name(frame->gap), gap_meaning(frame->gap));
	for (size_t depth = 0; frame->site && depth < frame->site->nr_sources; depth++) {
		put_text(out, title);
		write_source(out, frame, depth);
	}
}

static void write_kernel_frame(FILE *out, const struct frame *frame)
{
	write_frame(out, "    k ", frame);
}

static void write_user_frame(FILE *out, const struct frame *frame)
{
	write_frame(out, "    u ", frame);
}

static void write_stack(FILE *out, struct frame_cache *cache, frame_writer *write,
			const struct stack *stack)
{
	for (size_t i = 0; stack && i < stack->count; i++)
		write_cached_frame(out, cache, write, &stack->frames[i]);
}

void text_write_stacks(struct output *output)
{
	FILE *out = output->renderer.out;

	write_stack(out, &output->kernel_frames, write_kernel_frame, output->kernel_stack);
	write_stack(out, &output->user_frames, write_user_frame, output->user_stack);
}

static void write_opening(FILE *out, const struct place *place)
{
	write_text(out, " ", place->title);
	if (place->line) {
		put_char(out, ':');
		write_unsigned(out, place->line);
	} else if (place_is_named_by_offset(place)) {
		put_char(out, '+');
		write_hex(out, place->offset);
	}
	if (place->end)
		write_text(out, " => ", place->end);
}

void text_write_host(FILE *out, const struct place *place)
{
	bool is_before = (s64)place->offset < 0;

	if (!place->host)
		return;
	write_text(out, " in ", place->host);
	put_char(out, is_before ? '-' : '+');
	write_hex(out, is_before ? -place->offset : place->offset);
	if (place->is_inexact)
		put_text(out, " (inexact)");
}

/* Returns 0 if the task's name needs escaping, or fills its array. */
static size_t ordinary_comm_length(const struct kwitness_record *record)
{
	size_t length = ordinary_in_vector(record->comm);

	return length < sizeof(record->comm) && !record->comm[length] ? length : 0;
}

static char *spell_time_of_day(char *at, u64 realtime_ns)
{
	time_t seconds = (time_t)(realtime_ns / NS_PER_SECOND);
	static char text[sizeof("23:59:59.")];
	static time_t known = -1;
	struct tm fields;

	if (seconds != known && localtime_r(&seconds, &fields))
		strftime(text, sizeof(text), "%H:%M:%S.", &fields);
	known = seconds;
	return spell_last_digits(spell_word(at, text),
				 eight_digits(realtime_ns % NS_PER_SECOND / 1000), 6);
}

void text_write_origin(struct output *output, const struct kwitness_record *record)
{
	u64 time = max_u64(record->time_ns, output->start_ns) - output->start_ns;
	size_t name_length = ordinary_comm_length(record);
	FILE *out = output->renderer.out;
	char *start = put_begin(out), *at;

	if (output->shows_wall_clock)
		at = spell_time_of_day(start, output->start_realtime_ns + time);
	else
		at = spell_fixed_point(start, time / NS_PER_SECOND, time % NS_PER_SECOND / 1000, 6);
	*at++ = ' ';
	if (name_length) {
		memcpy(at, record->comm, sizeof(record->comm));
		at += name_length;
	} else {
		put_end(out, start, at);
		escape_c(out, record->comm, strnlen(record->comm, sizeof(record->comm)));
		at = start = put_begin(out);
	}
	*at = '/';
	put_end(out, start, spell_unsigned(at + 1, record->tid));
}

void text_write_call(struct output *output, const struct place *place,
		     const struct kwitness_record *record)
{
	const struct line_plan *plan = plan_line(output, place, write_opening);
	const struct record_fields *fields = &plan->fields;
	struct renderer *renderer = &output->renderer;
	FILE *out = renderer->out;

	if (record->context != KWITNESS_CONTEXT_TASK) {
		put_text(out, " [");
		put_text(out, context_name(record->context));
		put_char(out, ']');
	}
	set_colour(output, BOLD);
	put_phrase(out, plan->opening);
	set_colour(output, PLAIN);
	put_char(out, '(');
	write_fields(renderer, &fields->values, record);
	put_char(out, ')');
	if (fields->result.count)
		write_result(output, place, fields->result.items, record);
	if (!place->is_point)
		write_duration(out, place, record->duration_ns);
	else
		text_write_host(out, place);
	put_char(out, '\n');
	if (fields->entry_regs.count)
		write_registers(renderer, place->is_point ? "    regs: " : "    entry: ",
				&fields->entry_regs, record);
	if (fields->exit_regs.count)
		write_registers(renderer, "    exit:  ", &fields->exit_regs, record);
	text_write_stacks(output);
}

static void write_record(struct output *output, const struct place *place,
			 const struct kwitness_record *record)
{
	text_write_origin(output, record);
	text_write_call(output, place, record);
}

static const char *loss_meaning(const struct place *place, unsigned int cause)
{
	if (place_is_span(place) && cause == KWITNESS_LOSS_ABANDONED)
		return "started again before it had ended";
	if (place_is_span(place) && cause == KWITNESS_LOSS_UNFINISHED)
		return "still open when tracing ended; --unfinished shows those";
	switch (cause) {
	case KWITNESS_LOSS_BUFFER_FULL:
		return "raise --buffer, or write to a file with -o";
	case KWITNESS_LOSS_RECURSION:
		return "called while kwitness was writing a record";
	case KWITNESS_LOSS_ABANDONED:
		return "left by exit, exec, longjmp or an exception; %entry shows those";
	case KWITNESS_LOSS_UNFINISHED:
		return "not returned when tracing ended";
	case KWITNESS_LOSS_NO_BUFFER:
		return "on a CPU that came later, and has no buffer; start again to give it one";
	case KWITNESS_LOSS_TOO_DEEP:
		return "more calls at once than --max-calls, or than memory or the stack allows";
	case KWITNESS_LOSS_RETURN_UNSEEN:
		return "it may have ended in a tail call, out of sight; %entry shows those";
	case KWITNESS_LOSS_UNREADABLE:
		return "a value that --if or --of needs could not be read";
	case KWITNESS_LOSS_TOO_MANY_KEYS:
		return "raise --buffer, or count by fewer keys";
	case KWITNESS_LOSS_OVERLOAD:
		return "probes kept a CPU from its other work; ask for less";
	case KWITNESS_LOSS_SUSPEND:
		return "called as the machine or a CPU went to sleep; %entry shows those";
	case KWITNESS_LOSS_CPU_OFFLINE:
		return "called by a CPU that was going offline or coming back; %entry shows those";
	case KWITNESS_LOSS_TOO_MANY_SPANS:
		return "more were open at once than --max-spans";
	default:
		return "see the module's documentation";
	}
}

/* The summary lists every cause. Only a full buffer is reported while tracing goes on. */
static void write_lost(struct output *output, const struct place *place, unsigned int cause,
		       u64 count)
{
	if (cause != KWITNESS_LOSS_BUFFER_FULL)
		return;
	fflush(output->renderer.out);
	notice("%s: lost %llu record%s here: the buffer was full", place->title,
	       (unsigned long long)count, plural(count));
}

static u64 total_lost(const struct kwitness_counts *counts)
{
	u64 total = 0;

	for (unsigned int cause = 0; cause < KWITNESS_MAX_LOSSES; cause++)
		total += counts->lost[cause];
	return total;
}

/* How many places from @first on have shared the fate of its module, and have no other news. */
static size_t count_alike(const struct output *output, size_t first)
{
	const struct place *places = output->places + first;
	size_t count = 1;

	while (first + count < output->nr_places && places->module && !places->binary &&
	       !strcmp(places->module, places[count].module ?: "") &&
	       places[count].counts.state == places->counts.state && places->counts.state &&
	       !total_lost(&places[count].counts) && !places[count].counts.missed)
		count++;
	return count;
}

static void write_details(const struct place *place, size_t nr_alike)
{
	const char *all = nr_alike == 1 ? place->title :
			  pool_printf("%s and %zu more", place->title, nr_alike - 1);
	const struct kwitness_counts *counts = &place->counts;

	for (unsigned int cause = 0; cause < KWITNESS_MAX_LOSSES; cause++)
		if (counts->lost[cause])
			notice("%s: %llu lost, %s (%s)", place->title,
			       (unsigned long long)counts->lost[cause], loss_name(cause),
			       loss_meaning(place, cause));
	if (counts->missed && place_is_sample(place))
		notice("%s: %llu missed (the timer came too late)", place->title,
		       (unsigned long long)counts->missed);
	else if (counts->missed && place_is_span(place))
		notice("%s: %llu missed, of any task (inside another probe, or with a key that could "
		       "not be read), so a span may have been ended by a later end", place->title,
		       (unsigned long long)counts->missed);
	else if (counts->missed)
		notice("%s: %llu missed by the kernel, of any task (inside another probe%s)",
		       place->title, (unsigned long long)counts->missed,
		       place->is_point ? "" : ", or more calls at once than --max-calls");
	if (counts->state & KWITNESS_STATE_GONE)
		notice("%s: its %s, and nothing was seen after that", all,
		       place->binary ? "file was written to" : "module was unloaded");
	if (stayed_out_reason(counts))
		notice("%s: stayed out of the module %s: %s", all, place->module ?: "",
		       refusal_cause(stayed_out_reason(counts)));
	if (counts->state & KWITNESS_STATE_DEBUGGED)
		notice("%s: not traced in a process from when a debugger had it", place->title);
	if (counts->state & KWITNESS_STATE_COPIED)
		notice("%s: not traced in a process from when it ran a copy of its code, "
		       "as for huge pages", place->title);
}

static void write_summary(struct output *output)
{
	unsigned long long hits = 0, delivered = 0, filtered = 0, lost = 0, missed = 0;
	size_t nr_details = 0, nr_told = 0;

	fflush(output->renderer.out);
	for (size_t i = 0; i < output->nr_places; i++) {
		const struct kwitness_counts *counts = &output->places[i].counts;

		hits += counts->hits;
		delivered += counts->delivered;
		filtered += counts->filtered;
		lost += total_lost(counts);
		missed += counts->missed;
		if (i < nr_told || !(total_lost(counts) || counts->missed || counts->state))
			continue;
		nr_told = i + count_alike(output, i);
		if (nr_details++ < MAX_DETAILS)
			write_details(&output->places[i], nr_told - i);
	}
	if (nr_details > MAX_DETAILS)
		notice("and so for %zu more; --json has them all", nr_details - MAX_DETAILS);
	notice("%llu hit%s: %llu delivered, %llu filtered, %llu lost; %llu missed", hits,
	       plural(hits), delivered, filtered, lost, missed);
}

const struct format text_format = {
	.begin = begin, .record = write_record, .lost = write_lost, .summary = write_summary,
};
