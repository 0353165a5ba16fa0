// SPDX-License-Identifier: GPL-2.0
/* --kstack, against the return addresses that the fixture notes when it is not traced. */
#include <sys/timerfd.h>

#include "fixture/request.h"
#include "lib/stack.h"
#include "lib/test.h"

#define TRACEFS "/sys/kernel/tracing/"
#define START_OWN(...) START_TRACE("--kstack", text("-p%d", getpid()), __VA_ARGS__)
#define CHAIN " kwf_middle kwf_outer run_chain"
#define SYSTEM_CALL_ENTRY " (entry_SYSCALL_64[a-z_]*|el0t_64_sync|system_call_[a-z_]*common)"

enum level { LEAF, INNER, MIDDLE, OUTER };

static struct fixture_chain truth;

static void learn_truth(void)
{
	if (run_scenario("chain", CHAIN_ONCE, (uintptr_t)&truth) || truth.count < CHAIN_OWN + 3)
		give_up("the fixture did not tell its stack");
}

static const char *callers_of(enum level level)
{
	const char *all = "";

	for (size_t i = level; i < truth.count; i++)
		all = text("%s %#jx", all, (uintmax_t)truth.returns[i]);
	return all;
}

static struct trace finish(struct run *run, enum chain_action action)
{
	run_scenario("chain", action, 0);
	return stop_trace(run);
}

static bool has_callers(json_object *record, const char *function, enum level level)
{
	return matches(stack_addresses(record, "/kstack"), text(FRAME "%s", callers_of(level))) &&
	       json_has(field(record, "/kstack/0"),
			text("{'func':'%s','module':'kwfixture'}", function));
}

TEST(a_read_goes_back_to_the_system_call)
{
	struct trace trace = TRACE("--kstack", "vfs_read", "vfs_read%entry",
				   WORKLOAD("read", "/proc/version"));
	json_object *call = item(lines_of(trace, "call", NULL), 0);
	json_object *hit = item(lines_of(trace, "hit", NULL), 0);

	EXPECT_MATCH(stack_names(call, "/kstack"), " vfs_read ksys_read" FRAMES SYSTEM_CALL_ENTRY);
	EXPECT_STREQ(stack_addresses(call, "/kstack"), stack_addresses(hit, "/kstack"));
	EXPECT_JSON(field(call, "/kstack/0"), "{'offset':0,'addr':'%#jx'}",
		    symbol_address("vfs_read", false));
	EXPECT_EQ(symbol_address("ksys_read", false) + number_at(call, "/kstack/1/offset"),
		  number_at(call, "/kstack/1/addr"));
}

TEST(a_call_and_an_entry)
{
	learn_truth();
	EXPECT_TRUE(has_callers(only_call(finish(START_OWN("kwf_leaf"), CHAIN_ONCE), NULL),
				"kwf_leaf", LEAF));
	EXPECT_TRUE(has_callers(only_line(finish(START_OWN("kwf_inner%entry"), CHAIN_ONCE), "hit",
					  NULL), "kwf_inner", INNER));
}

static void expect_whole_chain(struct __test_metadata *_metadata)
{
	struct trace trace = finish(START_OWN("kwf_outer", "kwf_middle", "kwf_middle%entry",
					      "kwf_inner", "kwf_leaf", "kwf_leaf $arg1",
					      "kwf_leaf%entry", "tracepoint:kwf_passing"),
				    CHAIN_ONCE);
	json_object *leaves = lines_of(trace, "call", "kwf_leaf");

	EXPECT_TRUE(has_callers(only_call(trace, "kwf_outer"), "kwf_outer", OUTER));
	EXPECT_TRUE(has_callers(only_call(trace, "kwf_middle"), "kwf_middle", MIDDLE));
	EXPECT_TRUE(has_callers(only_line(trace, "hit", "kwf_middle"), "kwf_middle", MIDDLE));
	EXPECT_TRUE(has_callers(only_call(trace, "kwf_inner"), "kwf_inner", INNER));
	EXPECT_TRUE(has_callers(only_line(trace, "hit", "kwf_passing"), "kwf_inner", INNER));
	EXPECT_TRUE(has_callers(only_line(trace, "hit", "kwf_leaf"), "kwf_leaf", LEAF));
	ASSERT_EQ(2, length_of(leaves));
	EXPECT_TRUE(has_callers(item(leaves, 0), "kwf_leaf", LEAF));
	EXPECT_TRUE(has_callers(item(leaves, 1), "kwf_leaf", LEAF));
}

TEST(callers_that_are_traced_too)
{
	learn_truth();
	expect_whole_chain(_metadata);
}

TEST(callers_that_another_tool_traces)
{
	NEEDS_DISPOSABLE();
	learn_truth();
	shell("cd " TRACEFS "; for f in run_chain kwf_middle kwf_inner kwf_leaf; do "
	      "echo r:kw/$f $f >>kprobe_events; done; echo 1 >events/kw/enable; "
	      "echo 1 >events/kwf_group/enable");
	expect_whole_chain(_metadata);
	shell("cd " TRACEFS "; echo 0 >events/enable; : >kprobe_events");
}

/* Only x86 lets a module see through all of this tracer's trampolines. */
TEST(under_function_graph_no_frame_is_wrong)
{
	struct trace trace;
	const char *pattern = "";
	struct run *run;

	NEEDS_DISPOSABLE();
	SKIP_UNLESS(exists(TRACEFS "set_graph_function"), "there is no function_graph");
	learn_truth();
	/* First, or POWER would refuse a kretprobe. */
	run = START_OWN("kwf_leaf", "kwf_leaf%entry");
	shell("cd " TRACEFS "; echo kwf_middle kwf_inner >set_ftrace_filter; "
	      "echo function_graph >current_tracer");
	trace = finish(run, CHAIN_ONCE);
	shell("cd " TRACEFS "; echo nop >current_tracer; : >set_ftrace_filter");

	for (size_t i = LEAF; i < OUTER; i++)
		pattern = text("%s( %#jx| <unavailable>)?", pattern, (uintmax_t)truth.returns[i]);
	pattern = text(FRAME "(%s|%s <unavailable>%s%s)", callers_of(LEAF), pattern, pattern,
		       callers_of(OUTER));
	EXPECT_MATCH(stack_addresses(only_call(trace, NULL), "/kstack"), "%s", pattern);
	EXPECT_MATCH(stack_addresses(only_line(trace, "hit", NULL), "/kstack"), "%s", pattern);
}

/* What lies between a probed function and kwf_middle(), itself included. */
static bool is_right_inside(json_object *record, const char *before)
{
	return matches(stack_names(record, "/kstack"),
		       text("%s((( kwf_bare)? kwf_choosy| kwf_leaf)? kwf_inner)?" CHAIN FRAMES,
			    before)) &&
	       matches(stack_addresses(record, "/kstack"), text(FRAMES "%s", callers_of(MIDDLE)));
}

static void expect_every_offset(struct __test_metadata *_metadata, uint64_t gap, const char *also)
{
	const char *words[1024] = { "trace", "--json", "--kstack", text("-p%d", getpid()) };
	const char *functions[] = { "kwf_bare", "kwf_choosy", "kwf_leaf", "kwf_middle" };
	size_t count = 4;
	struct run *run;
	json_object *hits;

	learn_truth();
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		add_offsets(functions[i], gap, words, &count);
	words[count] = also;
	run = start_trace(words);
	usleep(gap ? 500000 : 0);
	hits = lines_of(finish(run, CHAIN_ONCE), "hit", NULL);
	EXPECT_GT(length_of(hits), gap ? 15 : 50);
	for (size_t i = 0; i < length_of(hits); i++) {
		EXPECT_STREQ(string_at(item(hits, i), "/probe"),
			     string_at(item(hits, i), "/kstack/0/func"));
		EXPECT_TRUE(is_right_inside(item(hits, i), ""))
			TH_LOG("at offset %s", string_at(item(hits, i), "/kstack/0/offset"));
	}
}

TEST(every_instruction_of_four_functions)
{
	expect_every_offset(_metadata, 0, NULL);
}

/* With room between them, the kernel soon turns the breakpoints into jumps. */
TEST(instructions_that_are_apart)
{
	expect_every_offset(_metadata, 6, NULL);
}

TEST(every_instruction_with_hooked_returns)
{
	expect_every_offset(_metadata, 0, "kwfixture:kwf_*");
}

/* Its probes hide the instructions that show whether a function has made its frame. */
TEST(instructions_that_another_tool_probes)
{
	const char *theirs[256], *words[256] = { "trace", "--json", "--kstack" };
	size_t nr_theirs = 0, count = 3;
	json_object *hits;

	NEEDS_DISPOSABLE();
	learn_truth();
	add_offsets("kwf_middle", 0, theirs, &nr_theirs);
	for (size_t i = 0; i < nr_theirs; i++)
		if (i % 3)
			words[count++] = theirs[i];
		else
			shell("echo p:kw/at%zu %.*s >>" TRACEFS "kprobe_events", i,
			      (int)strcspn(theirs[i], " "), theirs[i]);
	shell("echo 1 >" TRACEFS "events/kw/enable; sleep 0.5");
	hits = lines_of(finish(start_trace(words), CHAIN_ONCE), "hit", NULL);
	shell("cd " TRACEFS "; echo 0 >events/enable; : >kprobe_events");

	EXPECT_GT(length_of(hits), 5);
	for (size_t i = 0; i < length_of(hits); i++)
		EXPECT_MATCH(stack_addresses(item(hits, i), "/kstack"),
			     FRAME "(%s| <unavailable>(%s|%s|%s))", callers_of(MIDDLE),
			     callers_of(MIDDLE), callers_of(OUTER), callers_of(OUTER + 1));
}

TEST(a_tracepoint_with_one_callback_and_with_two)
{
	struct run *first;

	learn_truth();
	EXPECT_TRUE(has_callers(only_line(finish(START_OWN("tracepoint:kwf_passing"), CHAIN_ONCE),
					  "hit", NULL), "kwf_inner", INNER));
	first = START_OWN("tracepoint:kwf_passing");
	EXPECT_TRUE(has_callers(only_line(finish(START_OWN("tracepoint:kwf_passing"), CHAIN_ONCE),
					  "hit", NULL), "kwf_inner", INNER));
	EXPECT_TRUE(has_callers(only_line(stop_trace(first), "hit", NULL), "kwf_inner", INNER));
}

TEST(from_an_interrupt_into_traced_calls)
{
	struct trace trace;

	learn_truth();
	trace = finish(START_OWN("kwf_in_interrupt", "kwf_in_interrupt%entry", "kwf_inner",
				 "kwf_middle"), CHAIN_INTERRUPTED);
	for (int i = 0; i < 2; i++) {
		json_object *record = only_line(trace, i ? "hit" : "call", "kwf_in_interrupt");

		EXPECT_MATCH(stack_names(record, "/kstack"),
			     " kwf_in_interrupt" FRAMES " kwf_inner" CHAIN FRAMES);
		EXPECT_MATCH(stack_addresses(record, "/kstack"), FRAMES "%s", callers_of(INNER));
	}
}

static json_object *sample_chain(const char *also)
{
	const struct itimerspec often = { { 0, 1700000 }, { 0, 1700000 } };
	struct run *run;
	int timer;

	move_to_cpu(0);
	use_live_symbols();
	learn_truth();
	run = also ? START_OWN("tracepoint:hrtimer_expire_entry $pid", also) :
		     START_OWN("tracepoint:hrtimer_expire_entry $pid");
	timer = timerfd_create(CLOCK_MONOTONIC, 0);
	timerfd_settime(timer, 0, &often, NULL);
	return lines_of(finish(run, CHAIN_FOR_A_SECOND), "hit", "hrtimer_expire_entry");
}

TEST(timers_interrupt_anywhere)
{
	json_object *hits = sample_chain(NULL);
	size_t nr_inside = 0;

	for (size_t i = 0; i < length_of(hits); i++) {
		const char *names = stack_names(item(hits, i), "/kstack");

		/* A stub for a far call has no name, but its caller is known. */
		EXPECT_EQ(NULL, strstr(names, "? <unavailable> run_chain"));
		if (!strstr(names, " kwf_") || !strncmp(strstr(names, " kwf_"), " kwf_outer", 10))
			continue;
		nr_inside++;
		EXPECT_MATCH(strstr(names, " kwf_"),
			     "((( kwf_bare)? kwf_choosy| kwf_leaf)? kwf_inner)?" CHAIN FRAMES);
		EXPECT_TRUE(is_right_inside(item(hits, i), FRAMES));
	}
	EXPECT_GT(nr_inside, 10);
}

TEST(timers_interrupt_the_tracer)
{
	const char *foreign[] = { "ftrace", "probe", "rethook", "trampoline", " kw_" };
	/* It is judged at the return. A fast guest's records would not fit in its memory. */
	json_object *hits = sample_chain("kwf_middle $pid if $duration > 60s");
	size_t nr_inside = 0;

	for (size_t i = 0; i < length_of(hits); i++) {
		const char *names = stack_names(item(hits, i), "/kstack");

		if (!strstr(names, " run_chain"))
			continue;
		nr_inside++;
		for (size_t j = 0; j < ARRAY_SIZE(foreign); j++) {
			EXPECT_EQ(NULL, strstr(names, foreign[j]))
				TH_LOG("%s", names);
		}
		/* Only the stubs for the fixture's own far calls have no name. */
		EXPECT_MATCH(names, "[^?]*( \\? (kwf_middle|run_chain)[^?]*)?");
		EXPECT_MATCH(stack_addresses(item(hits, i), "/kstack"), ".*%s",
			     callers_of(OUTER + 1));
	}
	EXPECT_GT(nr_inside, 10);
}

TEST(kernel_threads_and_idle_tasks)
{
	json_object *hits = lines_of(TRACE("--kstack", "-a", "tracepoint:sched_switch $comm", "--",
					   "sleep", "1"), "hit", NULL);
	size_t nr_idle = 0, nr_threads = 0;

	for (size_t i = 0; i < length_of(hits); i++) {
		const char *names = stack_names(item(hits, i), "/kstack");

		EXPECT_MATCH(names, " __schedule( [a-zA-Z_][^ ]*)+");
		/* Without live patching, do_idle() ends in a jump. */
		nr_idle += !!strstr(names, " do_idle cpu_startup_entry") ||
			   !!strstr(names, " schedule_idle cpu_startup_entry");
		nr_threads += !!strstr(names, " kthread ret_from_") ||
			      !!strstr(names, " kthread start_kernel_thread");
	}
	EXPECT_GT(nr_idle, 0);
	EXPECT_GT(nr_threads, 0);
}

TEST(a_stack_that_is_too_deep_says_so)
{
	struct run *run = START_OWN("kwf_bare%entry");

	run_scenario("descent", 260, 0);
	EXPECT_MATCH(stack_names(only_line(stop_trace(run), "hit", NULL), "/kstack"),
		     " kwf_bare( kwf_descend){250,} <truncated>");
}

TEST(lines_come_from_dwarf)
{
	struct trace trace = finish(START_OWN(FIXTURE_DWARF, "kwf_leaf", "tracepoint:kwf_passing"),
				    CHAIN_ONCE);
	json_object *call = only_call(trace, NULL), *hit = only_line(trace, "hit", NULL);
	uint64_t leaf = number_at(call, "/kstack/0/line");

	EXPECT_CONTAINS(string_at(call, "/kstack/1/file"), "chain.c");
	EXPECT_EQ(leaf + 16, number_at(call, "/kstack/1/line"));
	EXPECT_JSON(field(hit, "/kstack/0"), "{'func':'kwf_inner','line':%ju}", leaf + 19);
}

/* The tool is held up, so it sees only the second load. That may have the same addresses. */
TEST(a_module_that_was_replaced_lends_no_names)
{
	json_object *hits;
	struct run *run;

	use_live_symbols();
	/* A debug kernel calls it too, with other sizes. */
	run = START_OWN(text("--if=(u32)$arg2 == %d", CHAIN_MAX - CHAIN_OWN),
			"stack_trace_save%entry $pid");
	learn_truth();
	await_output(run, "\"run_chain\"");
	kill(run->pid, SIGSTOP);
	ASSERT_EQ(0, unload_module("kwfixture"));
	ASSERT_EQ(0, load_module("kwfixture"));
	learn_truth();
	ASSERT_EQ(0, unload_module("kwfixture"));
	ASSERT_EQ(0, load_module("kwfixture"));
	learn_truth();
	kill(run->pid, SIGCONT);
	hits = lines_of(stop_trace(run), "hit", NULL);

	ASSERT_EQ(3, length_of(hits));
	EXPECT_MATCH(stack_names(item(hits, 1), "/kstack"),
		     " stack_trace_save (\\?|run_chain)" FRAMES);
	EXPECT_MATCH(stack_names(item(hits, 2), "/kstack"), " stack_trace_save run_chain" FRAMES);
}

TEST_HARNESS_MAIN
