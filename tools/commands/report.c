// SPDX-License-Identifier: GPL-2.0
/* kwitness report: from a recording to an output. It looks at nothing else of the machine. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/pool.h"
#include "base/progress.h"
#include "commands/commands.h"
#include "commands/destination.h"
#include "commands/selection.h"
#include "output/documents.h"
#include "output/profile.h"
#include "recording/reader.h"

#define BUFFER_SIZE (64 << 10)

struct report_style {
	const struct format *format;
	/* Completes the output, whether or not a summary follows. May be NULL. */
	void (*finish)(struct output *output);
	bool writes_only_at_end;
};

static const struct report_style styles[] = {
	[FORMAT_TEXT] = { .format = &text_format },
	[FORMAT_JSON] = { .format = &json_format },
	[FORMAT_CHROME] = { &chrome_format, finish_chrome, false },
	[FORMAT_FOLDED] = { &profile_format, finish_folded, true },
	[FORMAT_FLAMEGRAPH] = { &profile_format, finish_flame_graph, true },
};

static void finish_tree(struct output *output)
{
	tree_format.pass_time(output, UINT64_MAX);
}

static const struct report_style tree_style = { &tree_format, finish_tree, false };

struct report {
	const struct options *options;
	const struct report_style *style;
	struct recording recording;
	struct output output;
	struct selection selection;
	int write_error;	/* an errno, or 0 */
};

static void buffer(FILE *stream)
{
	setvbuf(stream, pool_alloc(BUFFER_SIZE), _IOFBF, BUFFER_SIZE);
	__fsetlocking(stream, FSETLOCKING_BYCALLER);
}

static bool fail_to_open(const char *path, bool was_named, struct error *error)
{
	int cause = errno;

	error_set(error, NULL, "cannot read %s: %s", path, strerror(cause));
	if (cause == EACCES)
		return hint(error, "a recording is private to its owner: sudo chown $USER FILE");
	return cause == ENOENT && !was_named &&
	       hint(error, "name a recording, or make one with kwitness record");
}

static bool open_input(struct report *report, struct error *error)
{
	const struct options *options = report->options;
	const char *path = options->nr_probes ? options->probes[0] : DEFAULT_RECORDING;
	bool is_standard = !strcmp(path, "-");
	FILE *in = is_standard ? stdin : fopen(path, "re");

	if (!in)
		return fail_to_open(path, options->nr_probes, error);
	if (isatty(fileno(in)))
		return fail(error, "a recording is binary, and is not read from a terminal");
	buffer(in);
	return recording_open(&report->recording, in, is_standard ? "standard input" : path,
			      &report->output, error) &&
	       recording_find_processes(&report->recording, options->pids, options->nr_pids, error);
}

static bool is_input(const struct report *report, const char *path)
{
	struct stat in, out;

	return !fstat(fileno(report->recording.chunks.in), &in) && !stat(path, &out) &&
	       in.st_dev == out.st_dev && in.st_ino == out.st_ino;
}

/* This comes last, so that a refusal leaves an earlier report in that file alone. */
static bool open_output(struct report *report, struct error *error)
{
	const char *path = report->options->output;
	FILE *out = stdout;

	if (path && is_input(report, path))
		return fail(error, "%s is the recording itself", path) ||
		       hint(error, "give -o another name");
	if (!destination_check(report->options, error))
		return false;
	if (path) {
		int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

		out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
	}
	if (!out)
		return fail(error, "cannot write to %s: %s", path, strerror(errno));
	buffer(out);
	report->output.format = report->style->format;
	report->output.renderer.out = out;
	return true;
}

/* Call this right after writing, while errno still holds the cause of a failure. */
static bool can_write(struct report *report)
{
	if (!report->write_error && ferror_unlocked(report->output.renderer.out))
		report->write_error = errno ?: EIO;
	return !report->write_error;
}

/* Returns 0 for no progress bar: it would mix with lines on a terminal, and a pipe has no size. */
static u64 size_for_progress(const struct report *report)
{
	struct stat status;

	if (!report->style->writes_only_at_end && isatty(fileno(report->output.renderer.out)))
		return 0;
	return fstat(fileno(report->recording.chunks.in), &status) ? 0 : (u64)status.st_size;
}

static void add_place(struct report *report)
{
	selection_add_place(&report->selection);
	output_announce_places(&report->output);
}

/* Returns how the recording ended, or READ_OK if writing failed before that. */
static enum reading replay(struct report *report, struct error *error)
{
	struct recording *recording = &report->recording;
	struct output *output = &report->output;
	u64 total = size_for_progress(report);
	enum reading reading = READ_OK;
	struct event event;

	output_begin(output);
	while (can_write(report)) {
		reading = recording_next(recording, &event, error);
		if (reading)
			break;
		if (recording->chunks.offset < total)
			progress_show("reading", recording->chunks.offset, total);
		if (!event.place)
			add_place(report);
		else if (!event.record)
			output->format->lost(output, event.place, event.cause, event.count);
		else if (selection_takes(&report->selection, event.place, event.record))
			output->format->record(output, event.place, event.record);
	}
	progress_wipe();
	return reading;
}

/* Without the recorded counts there is no summary, as in a trace that was killed. */
static void finish(struct report *report, bool has_counts)
{
	struct output *output = &report->output;

	if (report->style->finish)
		report->style->finish(output);
	fflush(output->renderer.out);
	if (can_write(report))
		selection_settle(&report->selection, has_counts);
	if (can_write(report) && has_counts)
		output->format->summary(output);
	fflush(output->renderer.out);
	if (can_write(report) && fclose(output->renderer.out))
		report->write_error = errno;
}

static bool write_report(struct report *report, struct error *error)
{
	enum reading reading = replay(report, error);
	u64 count = report->selection.nr_read;

	if (reading)
		finish(report, reading == READ_END);
	/* A reader such as head has seen all that it wanted. */
	if (report->write_error)
		return report->write_error == EPIPE ||
		       fail(error, "cannot write the report, so it is incomplete: %s",
			    strerror(report->write_error));
	if (reading == READ_CUT)
		notice("warning: %s was cut short after %" PRIu64 " whole record%s, so it is "
		       "incomplete and has no summary", report->recording.chunks.name, count,
		       plural(count));
	return reading != READ_FAILED ||
	       hint(error, "the report has only the %" PRIu64 " record%s before that", count,
		    plural(count));
}

static bool check_weight(const struct output *output, struct error *error)
{
	for (size_t i = 0; i < output->nr_places; i++)
		if (profile_can_weigh(output, &output->places[i]))
			return true;
	if (weighs_time(output))
		return fail(error, "--weight duration: this recording has only points");
	return !output->weight ||
	       fail(error, "--weight: the recording has no integer called '%s'", output->weight) ||
	       hint(error, "give count, duration, $retval, or a name as kwitness report shows it");
}

static enum status make_report(struct report *report, struct error *error)
{
	if (!open_input(report, error))
		return STATUS_FAILED;
	report->output.shows_wall_clock = report->options->wall_clock;
	if (report->output.shows_wall_clock && !report->output.start_realtime_ns) {
		error_set(error, NULL, "--clock wall: kwitness %s did not record the time of day",
			  report->recording.release);
		return STATUS_USAGE;
	}
	report->output.weight = report->options->weight;
	if (!check_weight(&report->output, error) ||
	    !selection_prepare(&report->selection, report->options, &report->output, error))
		return STATUS_USAGE;
	return open_output(report, error) && write_report(report, error) ? STATUS_OK :
									   STATUS_FAILED;
}

int run_report(const struct options *options)
{
	struct report *report = pool_new(struct report);
	struct error error = {};
	enum status status;

	report->options = options;
	report->style = options->tree ? &tree_style : &styles[options->format];
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	status = make_report(report, &error);
	if (status)
		error_print(&error);
	return status;
}
