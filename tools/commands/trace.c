// SPDX-License-Identifier: GPL-2.0
/* kwitness trace, stat and record: the order of the steps, and what ends them. */
#include <errno.h>
#include <signal.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pool.h"
#include "commands/attach.h"
#include "commands/destination.h"
#include "commands/following.h"
#include "commands/new_files.h"
#include "commands/probe_set.h"
#include "commands/setup.h"
#include "commands/silence.h"
#include "commands/stat_collector.h"
#include "kernel/modules.h"
#include "kernel/settings.h"
#include "recording/writer.h"
#include "session/cgroup.h"
#include "session/child.h"
#include "session/processes.h"
#include "session/signals.h"

/* A ring wakes its reader only when it fills up; this bounds the delay of a few records. */
#define POLL_INTERVAL	(NS_PER_SECOND / 20)
#define OUTPUT_BUFFER	(64 << 10)

struct trace {
	const struct options *options;
	struct probe_set probes;
	struct resolver resolver;
	struct new_files new_files;
	struct session session;
	struct symbolizer symbolizer;
	struct stacks stacks;
	struct output output;
	struct stream stream;
	struct stat_collector collector;
	struct child child;
	struct destination destination;
	int cgroup;
	u64 selected_ns;
};

static bool is_stat(const struct trace *trace)
{
	return trace->options->verb == VERB_STAT;
}

static bool check_processes(const struct options *options, struct error *error)
{
	for (size_t i = 0; i < options->nr_pids; i++)
		if (kill(options->pids[i], 0) && errno == ESRCH)
			return fail(error, "cannot trace process %d: there is no such process",
				    options->pids[i]);
	return true;
}

static bool set_up_session(struct trace *trace, struct error *error)
{
	const struct options *options = trace->options;
	const struct probe_set *probes = &trace->probes;
	struct session *session = &trace->session;

	if (!set_up_buffers(session, options, probes->plans, probes->count, error) ||
	    !select_tasks(session, options, trace->child.pid, trace->cgroup, error))
		return false;
	trace->selected_ns = clock_ns(CLOCK_BOOTTIME);
	trace->new_files = (struct new_files) {
		.options = options, .compile = &probes->compile, .resolver = &trace->resolver,
		.session = session, .output = &trace->output, .routes = &trace->stream.routes,
	};
	if (!new_files_begin(&trace->new_files, probes->plain, probes->nr_plain, error))
		return false;
	return session->setup.tally_size || rings_map(&trace->stream.rings, session, error);
}

/* A collector reads the file at any moment, and must find one whole report in it. */
static bool choose_replacing(struct trace *trace, struct error *error)
{
	const struct options *options = trace->options;

	if (options->format != FORMAT_PROMETHEUS || !trace->destination.path ||
	    !options->interval_ns)
		return true;
	trace->collector.replaced_path = realpath(options->output, NULL);
	return trace->collector.replaced_path ||
	       fail(error, "cannot write to %s: %s", options->output, strerror(errno));
}

static bool open_output(struct trace *trace, struct error *error)
{
	const struct options *options = trace->options;
	FILE *out;

	if (!destination_open(&trace->destination, options, error))
		return false;
	out = trace->destination.out;
	setvbuf(out, pool_alloc(OUTPUT_BUFFER), _IOFBF, OUTPUT_BUFFER);
	__fsetlocking(out, FSETLOCKING_BYCALLER);
	trace->output.format = options->format == FORMAT_JSON ? &json_format :
			       options->tree ? &tree_format : &text_format;
	if (options->format == FORMAT_RECORDING)
		trace->output.format = &recording_format;
	trace->output.renderer.out = out;
	trace->output.shows_wall_clock = options->wall_clock;
	trace->output.arch = arch_running()->name;
	trace->output.kernel = kernel_release();
	return choose_replacing(trace, error);
}

static u64 last_module_load(void *session)
{
	return session_last_module_load(session);
}

static bool read_loads(void *session, u32 probe, struct kwitness_loads *loads)
{
	return session_loads(session, probe, loads);
}

static void prepare_names(struct trace *trace)
{
	struct kernel *kernel = &trace->resolver.kernel;

	trace->symbolizer.last_module_load = last_module_load;
	trace->symbolizer.history.read = read_loads;
	trace->symbolizer.context = &trace->session;
	symbolizer_init(&trace->symbolizer, kernel);
	trace->stacks = (struct stacks) {
		.output = &trace->output,
		.has_user = trace->options->ustack,
		.of_kernel = { .kernel = kernel, .symbolizer = &trace->symbolizer },
		.spaces.files = {
			.session = &trace->session,
			.debug_folders = &trace->options->search.folders,
		},
	};
	stacks_prepare(&trace->stacks);
}

static bool go_live(struct trace *trace, struct error *error)
{
	struct session *session = &trace->session;
	const struct routes *routes = &trace->stream.routes;
	struct output *output = &trace->output;

	while (!session_start(session, &output->start_ns)) {
		const struct route *route = routes_find(routes, session->refusal.index);

		if (route)
			return fail_refused(
				error, session->refusal,
				pool_printf("cannot probe %s",
					    output->places[*route->place_ids - 1].title));
		if (session->refusal.reason != KWITNESS_REASON_INTERRUPTED)
			return fail_refused(error, session->refusal, "cannot start tracing");
		if (signals_stop_requested())
			break;
	}
	output->start_realtime_ns = clock_ns(CLOCK_REALTIME) -
				    (monotonic_ns() - output->start_ns);
	trace->new_files.is_live = true;
	/* The counts also tell which hook each place has got, which the output shows. */
	routes_read_counts(routes, session, output->places, output->nr_places);
	return true;
}

static enum status prepare(struct trace *trace, struct error *error)
{
	const struct options *options = trace->options;
	struct probe_set *probes = &trace->probes;
	enum status status;

	if (!probe_set_parse(probes, options, error) || !destination_check(options, error))
		return STATUS_USAGE;
	trace->cgroup = options->cgroup ? cgroup_open(options->cgroup, error) : -1;
	if (options->cgroup && trace->cgroup < 0)
		return STATUS_USAGE;
	/*
	 * The child is forked before the device is opened, so that it cannot keep the session
	 * alive.
	 */
	if (options->command &&
	    !child_prepare(&trace->child, options->command,
			   options->format != FORMAT_TEXT && !options->output, error))
		return STATUS_FAILED;
	allow_many_files();
	if (!session_open(&trace->session, error))
		return STATUS_FAILED;
	if (!check_limits(options, &trace->session.info, error) ||
	    !resolver_init(&trace->resolver, options, trace->cgroup, error))
		return STATUS_USAGE;
	trace->resolver.programs.identify = session_identify;
	trace->resolver.programs.context = &trace->session;
	if (!check_processes(options, error) ||
	    !probe_set_check(probes, &trace->resolver, &trace->session, error))
		return STATUS_FAILED;
	if (!probe_set_plan(probes, &trace->resolver, &trace->session, error))
		return STATUS_USAGE;
	if (!set_up_session(trace, error))
		return STATUS_FAILED;
	status = attach_plans(&trace->session, probes->plans, probes->count, options,
			      &trace->output, &trace->stream.routes, error);
	if (status || signals_stop_requested())
		return status;
	if (!attach_unwinders(&trace->session, &trace->resolver.programs, probes->plans,
			      probes->count, error))
		return STATUS_FAILED;
	new_files_pump(&trace->new_files);
	prepare_names(trace);
	return open_output(trace, error) && go_live(trace, error) ? STATUS_OK : STATUS_FAILED;
}

static void follow(struct trace *trace)
{
	const struct options *options = trace->options;
	u64 started = trace->stream.began_ns, limit = options->time_ns ?: UINT64_MAX;

	for (;;) {
		u64 elapsed = monotonic_ns() - started, rest;

		/* A command gets the signal, and is traced until it ends. */
		if (options->command ? child_check(&trace->child, false) : signals_stop_requested())
			break;
		if (elapsed >= limit)
			break;
		new_files_pump(&trace->new_files);
		if (!(is_stat(trace) ? collector_pump(&trace->collector) :
				       stream_pump(&trace->stream)))
			break;
		rest = is_stat(trace) ? collector_rest_ns(&trace->collector) : POLL_INTERVAL;
		if (options->query.is_streamed)
			rest = min_u64(rest, POLL_INTERVAL);
		elapsed = min_u64(monotonic_ns() - started, limit);
		signals_wait(trace->session.device, min_u64(limit - elapsed, rest));
	}
}

static void begin_collector(struct trace *trace)
{
	static const struct report_format *const formats[] = {
		[FORMAT_TEXT] = &text_report,
		[FORMAT_JSON] = &json_report,
		[FORMAT_PROMETHEUS] = &prometheus_report,
		[FORMAT_FOLDED] = &folded_report,
		[FORMAT_FLAMEGRAPH] = &flame_graph_report,
	};
	const struct options *options = trace->options;

	trace->collector.stream = &trace->stream;
	trace->collector.format = options->table && options->format == FORMAT_TEXT ?
				  &table_report : formats[options->format];
	trace->collector.interval_ns = options->interval_ns;
	trace->collector.ranking = options->ranking;
	trace->collector.siblings.joins_files = options->cgroup;
	trace->output.weight = options->weight;
	collector_begin(&trace->collector);
}

static void announce(const struct trace *trace)
{
	size_t nr_places = trace->output.nr_places;
	bool has_others = false;

	for (const struct place *place = trace->output.places;
	     place < trace->output.places + nr_places; place++)
		has_others |= place_is_usdt(place) || place_is_sample(place) || place->span;
	announce_waiting(&trace->output);
	notice("tracing %zu %s%s%s", nr_places, has_others ? "place" : "function",
	       plural(nr_places), trace->options->command ? "" : "; Ctrl-C stops");
}

static void release_command(struct trace *trace)
{
	announce(trace);
	destination_hold_errors(&trace->destination);
	child_release(&trace->child);
}

/* The module learns late that a program has left a call by longjmp(), so then the times decide. */
static bool must_hold_trees(const struct trace *trace)
{
	const struct query *query = &trace->options->query;
	const struct plan *outer = trace->probes.plans;

	return trace->options->within &&
	       (query->nr_conditions || query->only_errors || query->only_slow ||
		outer->syntax.condition || outer->items->site->binary);
}

static bool begin_output(struct trace *trace, struct error *error)
{
	const struct options *options = trace->options;

	if (!destination_commit(&trace->destination, error)) {
		destination_discard(&trace->destination);
		return false;
	}
	trace->stream.session = &trace->session;
	trace->stream.output = &trace->output;
	trace->stream.symbolizer = &trace->symbolizer;
	trace->stream.stacks = &trace->stacks;
	trace->stream.limit = options->count;
	trace->stream.query = &options->query;
	trace->stream.trees = must_hold_trees(trace) ? trees_new() : NULL;
	trace->stream.stops_promptly = !options->command &&
				       isatty(fileno(trace->output.renderer.out));
	if (is_stat(trace))
		begin_collector(trace);
	else
		stream_begin(&trace->stream);
	return true;
}

static bool run(struct trace *trace, struct error *error)
{
	const struct options *options = trace->options;
	/* A file keeps its old contents unless the command turns out to exist. */
	bool awaits_command = options->command && trace->destination.path;

	trace->stream.began_ns = monotonic_ns();
	if (awaits_command) {
		release_command(trace);
		if (!child_has_started(&trace->child)) {
			destination_discard(&trace->destination);
			child_check(&trace->child, true);
			return true;
		}
	}
	if (!begin_output(trace, error))
		return false;
	if (!options->command)
		announce(trace);
	else if (!awaits_command)
		release_command(trace);
	follow(trace);
	if (!(is_stat(trace) ? collector_end(&trace->collector, error) :
			       stream_end(&trace->stream, error)))
		return false;
	explain_silence(&(struct silence) {
		options, &trace->output, &trace->resolver.programs, trace->cgroup, trace->child.pid,
		trace->selected_ns
	});
	return true;
}

static int finish_command(struct trace *trace, bool is_whole)
{
	struct error error = {};

	if (!child_check(&trace->child, false))
		notice("tracing has ended; waiting for %s", trace->options->command[0]);
	child_check(&trace->child, true);
	if (!destination_release(&trace->destination, &error)) {
		error_print(&error);
		is_whole = false;
	}
	/* Success would hide that the trace is incomplete. */
	return trace->child.status || is_whole ? trace->child.status : STATUS_BEFORE_COMMAND;
}

int run_trace(const struct options *options)
{
	static struct trace trace;
	struct error error = {};
	bool is_whole;
	int status;

	trace.options = options;
	signals_catch();
	status = prepare(&trace, &error);
	if (status || !trace.output.start_ns)
		destination_discard(&trace.destination);
	if (status) {
		error_print(&error);
		return options->command ? STATUS_BEFORE_COMMAND : status;
	}
	if (!trace.output.start_ns) {
		notice("stopped before tracing began");
		return options->command ? STATUS_SIGNALLED + signals_stop_requested() : STATUS_OK;
	}
	is_whole = run(&trace, &error);
	if (!is_whole)
		error_print(&error);
	if (options->command)
		return finish_command(&trace, is_whole);
	return is_whole ? STATUS_OK : STATUS_FAILED;
}
