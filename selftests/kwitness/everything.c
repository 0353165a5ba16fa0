// SPDX-License-Identifier: GPL-2.0
/* Whatever "list" offers can be probed, with values and stacks, while the machine is busy. */
#include <sys/mman.h>
#include <sys/param.h>

#include "kernel/symbols.h"
#include "lib/test.h"

#include "lib/campaign.h"
#include "lib/chores.h"

/* No more than can be wrapped at once. */
#define LONG_BATCH	7500
#define SHORT_BATCH	150

/* Any number is taken for a pointer, so the string is read at wild addresses too. */
#if defined(__x86_64__)
#define VALUES "%di s=%si:string %xmm0"
#define UNSAFE_HERE "__switch_to"
#elif defined(__aarch64__)
#define VALUES "%x0 s=%x1:string %d0"
#define UNSAFE_HERE NULL
#else
#define VALUES "%r3 s=%r4:string %f1"
#define UNSAFE_HERE "do_program_check"
#endif

/* The short form's: what a tracer itself runs on, and what changes the task under it. */
#define DELICATE "schedule*", "*_stack*", "*kprobe*", "*switch_*", "*_fault", "do_*exit"

struct names {
	const char **items;
	size_t count;
};

static int by_name(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *target_of(json_object *line)
{
	json_object *module = json_object_object_get(line, "module");
	const char *name = string_at(line, "/probe");

	if (json_object_object_get(line, "scope"))
		return text("tracepoint:%s", name);
	return module ? text("module:%s:%s", json_object_get_string(module), name) :
			text("kernel:%s", name);
}

/* Each name once, as it stands for all its clones and namesakes; in the seed's order. */
static struct names offered(const char *const *command)
{
	struct run *run = finish_tool(start_tool(command, NULL));
	const char **all = calloc(strlen(run->out) / 32 + 1, sizeof(*all));
	struct names names = { .items = all };
	size_t count = 0;

	if (run->status || !all)
		give_up("cannot list: %s", run->err);
	for (char *line = strtok(run->out, "\n"); line; line = strtok(NULL, "\n")) {
		json_object *parsed = json_tokener_parse(line);

		all[count++] = target_of(parsed);
		json_object_put(parsed);
	}
	qsort(all, count, sizeof(*all), by_name);
	for (size_t i = 0; i < count; i++)
		if (!i || strcmp(all[i], all[names.count - 1]) != 0)
			all[names.count++] = all[i];
	shuffle(all, names.count);
	remark("list offers %zu places, under %zu names", count, names.count);
	return names;
}

static void write_probes(const char **names, size_t count, const char *values)
{
	FILE *file = fopen("probes", "we");

	for (size_t i = 0; file && i < count; i++)
		fprintf(file, "%s %s\n", names[i], values);
	if (!file || fclose(file))
		give_up("cannot write the probes: %m");
}

struct outcome {
	size_t places, wrapped, reached;
	uint64_t hits;
};

static struct outcome outcome_of(struct trace trace)
{
	json_object *places = lines_of(trace, "probe", NULL);
	json_object *summary = field(only_line(trace, "summary", NULL), "/probes");
	struct outcome outcome = { .places = length_of(places) };

	for (size_t i = 0; i < outcome.places; i++) {
		uint64_t hits = number_at(item(summary, i), "/hits");

		outcome.wrapped += !strcmp(string_at(item(places, i), "/hook"), "wrapper");
		outcome.reached += hits > 0;
		outcome.hits += hits;
	}
	json_object_put(places);
	json_object_put(trace.lines);
	return outcome;
}

/* The reader is stopped meanwhile: a full ring spares no probe its values or its kernel stack. */
static struct outcome trace_chores_here(const char *hook)
{
	/* A wrapped call of a kernel thread could keep later tests from unloading the module. */
	const char *tasks = is_long_form() ? "--all" : text("--pid=%d", getpid());
	uint64_t began = now_ns(), live, done;
	struct outcome outcome;
	struct run *run;

	/* Emulated CPUs take long to wait for each other, as they do at each change of code. */
	plug_cpu(!is_long_form());
	run = START_TRACE(text("--hook=%s", hook), tasks, "--kstack", "--buffer=256K",
			  "--string-size=32", "--max-calls=16", "--file=probes");
	live = now_ns();
	kill(run->pid, SIGSTOP);
	if (is_long_form())
		do_heavy_chores();
	plug_cpu(true);
	do_chores();
	if (is_long_form())
		use_tracefs();
	done = now_ns();
	plug_cpu(!is_long_form());
	kill(run->pid, SIGCONT);
	outcome = outcome_of(stop_trace(run));
	plug_cpu(true);
	remark("--hook=%s: %zu places, %zu wrapped, %zu reached, %ju hits; %ju + %ju + %ju s", hook,
	       outcome.places, outcome.wrapped, outcome.reached, outcome.hits,
	       (live - began) / 1000000000, (done - live) / 1000000000,
	       (now_ns() - done) / 1000000000);
	return outcome;
}

/* Parsing the trace grows the heap, and each later fork would hit probes for each of its pages. */
static struct outcome trace_chores(const char *hook)
{
	struct outcome *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	uint32_t twig = random_word();
	pid_t child = fork();
	int status;

	if (!child) {
		branch(twig);
		*shared = trace_chores_here(hook);
		_exit(0);
	}
	if (child < 0 || waitpid(child, &status, 0) != child || status)
		give_up("tracing with --hook=%s failed", hook);
	return *shared;
}

static void trace_batch(struct __test_metadata *_metadata, const char **names, size_t count)
{
	const char *const *hook;

	write_probes(names, count, VALUES);
	for (hook = WORDS("auto", "kprobe"); *hook; hook++) {
		struct outcome outcome = trace_chores(*hook);

		EXPECT_GE(outcome.places, count);
		EXPECT_GT(outcome.reached, 0);
	}
}

TEST(what_crashed_a_kernel_is_refused_by_the_module)
{
	const char *const *name = WORDS("kprobe_busy_begin", "kprobe_busy_end", UNSAFE_HERE);

	for (; *name; name++) {
		struct kwitness_probe probe = probe_on(*name);

		probe.request.flags = KWITNESS_PROBE_DRY_RUN;
		EXPECT_NE(0, SEND(open_device(), ADD, &probe));
		EXPECT_TRUE(probe.request.reason == KWITNESS_REASON_UNSAFE ||
			    probe.request.reason == KWITNESS_REASON_BLACKLISTED ||
			    probe.request.reason == KWITNESS_REASON_NO_FUNCTION)
			TH_LOG("%s: reason %u", *name, probe.request.reason);
	}
}

static uint32_t reason_for(int device, struct kwitness_probe probe)
{
	probe.request.flags = KWITNESS_PROBE_DRY_RUN;
	SEND(device, ADD, &probe);
	return probe.request.reason;
}

/* Gives the last function of the module that *@from starts, and moves on to the next module. */
static const struct symbol *last_function(const struct symbol **from, const struct symbol *end)
{
	const struct symbol *last = NULL, *first = *from;

	for (; *from < end && !strcmp((*from)->module, first->module); (*from)++)
		if (symbol_is_function(*from))
			last = *from;
	return last;
}

/* Whether x86 would crash depends on each function's length, so all modules are tried. */
TEST(the_end_of_each_module_is_asked_for_without_harm)
{
	int device = open_device(), modules = 0;
	struct symbols symbols = {};
	struct error error = {};
	const struct symbol *next, *last, *end;

	NEEDS_DISPOSABLE();
	ASSERT_TRUE(symbols_read(&symbols, &error));
	end = symbols.all + symbols.count;
	for (next = symbols.all + symbols.nr_core; next < end; modules += !!last) {
		last = last_function(&next, end);
		for (uint64_t offset = 0; last && offset < 16; offset++) {
			struct kwitness_probe by_address = {
				.kind = KWITNESS_PROBE_KERNEL_POINT,
				.address = last->address,
				.offset = offset,
			}, by_name = by_address;

			by_name.address = 0;
			by_name.symbol = (uintptr_t)text("%s:%s", last->module, last->name);
			EXPECT_EQ(reason_for(device, by_address), reason_for(device, by_name))
				TH_LOG("%s:%s+%ju", last->module, last->name, offset);
		}
	}
	/* Ours and the fixture may be the only ones. */
	EXPECT_GE(modules, 2);
}

TEST(functions_in_batches)
{
	size_t batch = is_long_form() ? LONG_BATCH : SHORT_BATCH;
	struct names names;

	NEEDS_DISPOSABLE();
	names = offered(is_long_form() ? WORDS("list", "--json", "*") :
					 WORDS("list", "--json", DELICATE));
	ASSERT_GT(names.count, batch / 2);
	for (size_t at = 0; at < (is_long_form() ? names.count : batch); at += batch)
		trace_batch(_metadata, names.items + at, MIN(batch, names.count - at));
}

static void trace_all_at_once(struct __test_metadata *_metadata, const char *hook)
{
	NEEDS_DISPOSABLE();
	SKIP_UNLESS(is_long_form(), "it takes minutes; 'make check-everything' runs it");
	write_probes((const char *[]) { "*" }, 1, VALUES);
	EXPECT_GT(trace_chores(hook).reached, 1000);
}

TEST(all_functions_at_once)
{
	trace_all_at_once(_metadata, "auto");
}

TEST(all_functions_at_once_as_kprobes)
{
	trace_all_at_once(_metadata, "kprobe");
}

TEST(tracepoints)
{
	struct names names;

	NEEDS_DISPOSABLE();
	names = offered(WORDS("list", "--json", "tracepoint:*"));
	ASSERT_GT(names.count, SHORT_BATCH);
	names.count = is_long_form() ? names.count : SHORT_BATCH;
	write_probes(names.items, names.count, "");
	EXPECT_GT(trace_chores("auto").reached, 0);
}

TEST_HARNESS_MAIN
