// SPDX-License-Identifier: GPL-2.0
/* One line per call, for people. Losses and the summary go to standard error. */
#include <string.h>

#include "base/escape.h"
#include "base/put.h"
#include "output/errno_name.h"
#include "output/number.h"
#include "output/output.h"

/* Places with something to report, in the summary. */
#define MAX_DETAILS 20

static void begin(struct output *output)
{
	output->renderer.is_json = false;
}

static void write_decimal(FILE *out, u64 whole, u64 fraction, int places)
{
	write_unsigned(out, whole);
	put_char(out, '.');
	write_padded(out, fraction, places);
}

static void write_duration(FILE *out, u64 ns)
{
	put_text(out, " <");
	if (ns < 1000)
		write_unsigned(out, ns);
	else if (ns < 1000000)
		write_decimal(out, ns / 1000, ns / 100 % 10, 1);
	else if (ns < NS_PER_SECOND)
		write_decimal(out, ns / 1000000, ns / 10000 % 100, 2);
	else
		write_decimal(out, ns / NS_PER_SECOND, ns / 1000000 % 1000, 3);
	put_text(out, ns < 1000 ? "ns>" : ns < 1000000 ? "us>" : ns < NS_PER_SECOND ? "ms>" : "s>");
}

static void write_result(struct output *output, const struct place *place,
			 const struct kwitness_record *record)
{
	s64 status = status_of_call(output, place, record);
	struct renderer *renderer = &output->renderer;

	put_text(renderer->out, " = ");
	if (errno_name(status))
		fprintf(renderer->out, "%lld %s", (long long)status, errno_name(status));
	else
		render_value(renderer, place->layout.result.items, record);
}

static void write_registers(struct renderer *renderer, const char *title,
			    const struct value_list *list, const struct kwitness_record *record)
{
	if (!list->count)
		return;
	fprintf(renderer->out, "    %s ", title);
	render_values(renderer, list, record);
	put_char(renderer->out, '\n');
}

static void write_text(FILE *out, const char *before, const char *text)
{
	put_text(out, before);
	escape_plain(out, text, strlen(text));
}

static void write_frame(FILE *out, const struct frame *frame, size_t depth)
{
	const struct site *site = frame->site;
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

static void write_stack(FILE *out, const char *title, const struct stack *stack)
{
	for (size_t i = 0; stack && i < stack->count; i++) {
		const struct frame *frame = &stack->frames[i];

		if (!frame->site)
			fprintf(out, "%s<%s: %s>\n", title, gap_name(frame->gap),
				gap_meaning(frame->gap));
		for (size_t depth = 0; frame->site && depth < frame->site->nr_sources; depth++) {
			put_text(out, title);
			write_frame(out, frame, depth);
		}
	}
}

static void write_record(struct output *output, const struct place *place,
			 const struct kwitness_record *record)
{
	u64 time = max_u64(record->time_ns, output->start_ns) - output->start_ns;
	const struct layout *layout = &place->layout;
	struct renderer *renderer = &output->renderer;
	FILE *out = renderer->out;

	write_decimal(out, time / NS_PER_SECOND, time % NS_PER_SECOND / 1000, 6);
	put_char(out, ' ');
	escape_c(out, record->comm, strnlen(record->comm, sizeof(record->comm)));
	put_char(out, '/');
	write_unsigned(out, record->tid);
	put_char(out, ' ');
	if (context_name(record->context))
		fprintf(out, "[%s] ", context_name(record->context));
	escape_plain(out, place->title, strlen(place->title));
	if (place->line) {
		put_char(out, ':');
		write_unsigned(out, place->line);
	} else if (place->offset) {
		put_char(out, '+');
		write_hex(out, place->offset);
	}
	put_char(out, '(');
	render_values(renderer, &layout->values, record);
	put_char(out, ')');
	if (layout->result.count)
		write_result(output, place, record);
	if (!place->is_point)
		write_duration(out, record->duration_ns);
	put_char(out, '\n');
	write_registers(renderer, place->is_point ? "regs:" : "entry:", &layout->entry_regs,
			record);
	write_registers(renderer, "exit: ", &layout->exit_regs, record);
	write_stack(out, "    k ", output->kernel_stack);
	write_stack(out, "    u ", output->user_stack);
}

static const char *loss_meaning(unsigned int cause)
{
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
		return "on a CPU that was plugged in later";
	case KWITNESS_LOSS_TOO_DEEP:
		return "more calls at once than --max-calls, or than memory allows";
	case KWITNESS_LOSS_RETURN_UNSEEN:
		return "it may have ended in a tail call, out of sight; %entry shows those";
	case KWITNESS_LOSS_UNREADABLE:
		return "a value that --if or --of needs could not be read";
	case KWITNESS_LOSS_TOO_MANY_KEYS:
		return "raise --buffer, or count by fewer keys";
	default:
		return "see the module's documentation";
	}
}

/* The summary has every cause; only a full buffer is worth an interruption. */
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

static void write_details(const struct place *place)
{
	const struct kwitness_counts *counts = &place->counts;

	for (unsigned int cause = 0; cause < KWITNESS_MAX_LOSSES; cause++)
		if (counts->lost[cause])
			notice("%s: %llu lost, %s (%s)", place->title,
			       (unsigned long long)counts->lost[cause], loss_name(cause),
			       loss_meaning(cause));
	if (counts->missed)
		notice("%s: %llu missed by the kernel, of any task (inside another probe%s)",
		       place->title, (unsigned long long)counts->missed,
		       place->is_point ? "" : ", or more calls at once than --max-calls");
	if (counts->state & KWITNESS_STATE_GONE)
		notice("%s: its %s, and nothing was seen after that", place->title,
		       place->binary ? "file was written to" : "module was unloaded");
}

static void write_summary(struct output *output)
{
	unsigned long long hits = 0, delivered = 0, filtered = 0, lost = 0, missed = 0;
	size_t nr_details = 0;

	fflush(output->renderer.out);
	for (size_t i = 0; i < output->nr_places; i++) {
		const struct kwitness_counts *counts = &output->places[i].counts;

		hits += counts->hits;
		delivered += counts->delivered;
		filtered += counts->filtered;
		lost += total_lost(counts);
		missed += counts->missed;
		if ((total_lost(counts) || counts->missed || counts->state) &&
		    nr_details++ < MAX_DETAILS)
			write_details(&output->places[i]);
	}
	if (nr_details > MAX_DETAILS)
		notice("and so for %zu more; --json has them all", nr_details - MAX_DETAILS);
	notice("%llu hit%s: %llu delivered, %llu filtered, %llu lost; %llu missed", hits,
	       plural(hits), delivered, filtered, lost, missed);
}

const struct format text_format = { begin, write_record, write_lost, write_summary };
