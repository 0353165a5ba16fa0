// SPDX-License-Identifier: GPL-2.0
/* Spans between two probes. */
#include <sys/mman.h>

#include "lib/stack.h"
#include "lib/test.h"

#define Q(probe) IN("questions", probe)
#define SPAN(start, end) text("%s => %s", Q(start), Q(end))
#define BY_ID SPAN("begin_job key=id name", "end_job key=id status")
#define SEVERAL text("%s; %s => %s; %s", Q("begin_job key=id n=id"), Q("retry_job key=id n=-id"), \
		     Q("end_job key=id"), Q("cancel_job key=id name"))
#define JOBS SUBJECT("questions", "jobs")
#define MILLISECOND 1000000

TEST(a_key_pairs_them_across_threads)
{
	struct trace trace = TRACE("--ustack", BY_ID, JOBS);
	json_object *spans = lines_of(trace, "call", "begin_job"), *slow = item(spans, 1);

	ASSERT_EQ(3, length_of(spans));
	EXPECT_JSON(item(spans, 0), "{'values':{'key':2,'name':'quick','status':0},'retval':20}");
	EXPECT_JSON(slow, "{'values':{'key':1,'name':'slow','status':-5},'retval':10}");
	EXPECT_GE(number_at(slow, "/duration_ns"), 200 * MILLISECOND);
	EXPECT_LT(number_at(slow, "/time_ns"), number_at(item(spans, 0), "/time_ns"));
	EXPECT_EQ(number_at(slow, "/pid"), number_at(slow, "/tid"));
	EXPECT_MATCH(stack_names(slow, "/ustack"), " begin_job jobs main" FRAMES);
	EXPECT_JSON(only_line(trace, "probe", NULL), "{'end':'end_job','span':1}");
	EXPECT_JSON(summary_of(trace, "begin_job"), "{'hits':5,'delivered':3,'lost':{'unfinished':2}}");
}

TEST(without_a_key_the_thread_does)
{
	struct trace trace = TRACE(SPAN("begin_job", "end_job"), JOBS);
	json_object *spans = lines_of(trace, "call", NULL);

	ASSERT_EQ(3, length_of(spans));
	EXPECT_JSON(item(spans, 0), "{'values':{'id':2,'name':'quick','@exit(id)':2,'status':0}}");
	EXPECT_JSON(item(spans, 2), "{'values':{'id':5,'@exit(id)':6}}");
	EXPECT_JSON(summary_of(trace, "begin_job"), "{'hits':5,'lost':{'abandoned':2}}");
}

TEST(several_starts_and_ends)
{
	struct trace trace = TRACE(SEVERAL, JOBS);
	json_object *begun = lines_of(trace, "call", "begin_job"), *stat;

	ASSERT_EQ(3, length_of(begun));
	EXPECT_JSON(item(begun, 2), "{'values':{'key':4,'n':4,'name':'by the user'}}");
	EXPECT_JSON(only_call(trace, "retry_job"), "{'values':{'key':3,'n':-3}}");
	EXPECT_JSON(summary_of(trace, "begin_job"), "{'lost':{'abandoned':1,'unfinished':1}}");
	stat = only_line(STAT("--of", "n", SEVERAL, JOBS), "stat", NULL);
	EXPECT_JSON(stat, "{'count':4,'sum':4,'min':-3,'max':4}");
}

TEST(a_programs_keys_are_its_own_unless_they_are_global)
{
	struct trace trace = TRACE(BY_ID, SUBJECT("questions", "job_of_parent"));

	EXPECT_JSON(only_call(trace, NULL), "{'values':{'status':2}}");
	trace = TRACE(SPAN("begin_job global_key=id", "end_job global_key=id status"),
		      SUBJECT("questions", "job_of_parent"));
	EXPECT_JSON(only_call(trace, NULL), "{'values':{'status':1}}");
}

static const char *keys_with(const char *option, const char *argument)
{
	return calls_of(TRACE(option, argument, BY_ID, JOBS), NULL, "/values/key");
}

TEST(filters_see_both_sides)
{
	EXPECT_STREQ("1=10", keys_with("--slower", "200ms"));
	EXPECT_STREQ("1=10", keys_with("--if", "$duration >= 200000000 && id < 3"));
	EXPECT_STREQ("2=20", keys_with("--if", "name == \"quick\""));
	EXPECT_STREQ("3=30", keys_with("--if", "status > key"));
	EXPECT_STREQ("1=10 3=30", keys_with("--if", "name ~ \"s*\" || $retval + status == 37"));
	EXPECT_STREQ("2=20", keys_with("--if", "@exit($tid) == $tid && !status"));
}

/* The second start fails the filter, and must still end the first one's claim on the end. */
TEST(a_start_that_is_filtered_takes_its_own_end)
{
	struct trace trace = TRACE("--if", "id == 4", SPAN("begin_job", "end_job"), JOBS);

	EXPECT_EQ(0, length_of(lines_of(trace, "call", NULL)));
	trace = TRACE(SPAN("begin_job if id == 1", "end_job if status < 0"), JOBS);
	EXPECT_EQ(0, length_of(lines_of(trace, "call", NULL)));
	trace = TRACE(SPAN("begin_job if id == 1", "end_job if status == 7"), JOBS);
	EXPECT_JSON(only_call(trace, NULL), "{'values':{'id':1,'status':7}}");
}

TEST(stat_counts_by_either_side)
{
	struct trace trace = STAT("--by", "name, status, $comm", "--of", "id * 100 + status", BY_ID,
				  JOBS);
	json_object *rows = lines_of(trace, "stat", NULL);

	ASSERT_EQ(3, length_of(rows));
	EXPECT_JSON(item(rows, 0), "{'key':['first try',7,'questions'],'count':1,'sum':307}");
	EXPECT_JSON(item(rows, 2), "{'key':['slow',-5,'questions'],'sum':95}");
	EXPECT_CONTAINS(TOOL("stat", BY_ID, JOBS)->out, "begin_job => end_job: 3 spans");
}

TEST(a_full_table_is_a_counted_loss)
{
	struct trace trace = STAT("--max-spans=100", BY_ID, SUBJECT("questions", "backlog", "5000"));
	json_object *counts = summary_of(trace, "begin_job");

	EXPECT_GE(number_at(counts, "/delivered"), 100);
	EXPECT_EQ(5000 - number_at(counts, "/delivered"), number_at(counts, "/lost/too_many_spans"));
	trace = STAT(BY_ID, SUBJECT("questions", "backlog", "5000"));
	EXPECT_JSON(summary_of(trace, "begin_job"), "{'hits':5000,'delivered':5000}");
}

TEST(threads_end_each_others_spans_at_once)
{
	struct trace trace = STAT("--max-spans=8000", "--of", "id - @exit(id)", BY_ID,
				  SUBJECT("questions", "relay", "2000"));

	EXPECT_JSON(only_line(trace, "stat", NULL), "{'count':8000,'min':0,'max':0}");
}

TEST(in_the_kernel_with_the_starts_stack)
{
	struct trace trace = TRACE("--kstack", "syscall:openat filename key=$retval => "
				   "syscall:close key=fd", "--", "head", "-c0", "/proc/version");
	json_object *spans = lines_of(trace, "call", "openat");
	json_object *last = item(spans, length_of(spans) - 1);

	EXPECT_STREQ("/proc/version", string_at(last, "/values/filename"));
	EXPECT_MATCH(stack_names(last, "/kstack"), " [a-z0-9_]*sys_openat" FRAMES);
}

/* The end comes in whichever task has the CPU. */
TEST(selection_is_for_the_start_alone)
{
	struct trace trace;

	NEEDS_KERNEL_TYPES();
	trace = TRACE("--slower=500ms", "tracepoint:sched_switch key=prev->pid => "
		      "tracepoint:sched_switch key=next->pid by=prev->pid",
		      SUBJECT("questions", "waits"));
	ASSERT_GE(length_of(lines_of(trace, "call", NULL)), 3);
	EXPECT_STREQ("questions", string_at(item(lines_of(trace, "call", NULL), 0), "/comm"));
}

TEST(task_names_whose_span_it_is)
{
	const char *span = "tracepoint:sched_wakeup key=p->pid task=p => "
			   "tracepoint:sched_switch key=next->pid";
	json_object *spans;

	NEEDS_KERNEL_TYPES();
	spans = lines_of(TRACE(span, SUBJECT("questions", "waits")), "call", NULL);
	EXPECT_GE(length_of(spans), 50);
	for (size_t i = 0; i < length_of(spans); i++)
		EXPECT_JSON(item(spans, i), "{'comm':'questions','tid':%d}",
			    (int)number_at(item(spans, i), "/values/key"));
	EXPECT_END(TOOL("stat", "--by=$comm", span), 2, "another task", "task->comm");
	EXPECT_END(TOOL("trace", "--kstack", span), 2, "has no stacks");
}

TEST(a_recording_reads_as_the_trace_did)
{
	struct run *run = TOOL("record", SEVERAL, JOBS);

	ASSERT_EQ(0, run->status);
	EXPECT_CONTAINS(TOOL("report")->out,
			"begin_job => cancel_job(key=4, n=4, name=\"by the user\") = 40 <");
	EXPECT_JSON(only_call(trace_of(TOOL("report", "--json", "--if", "n < 0")), NULL),
		    "{'probe':'retry_job'}");
	EXPECT_CONTAINS(TOOL("report", "--format=chrome")->out, "\"ph\":\"b\",\"id\":4,",
			"\"ph\":\"e\",\"id\":4,");
}

TEST(wrong_spans_are_refused)
{
	const char *const wrong[][2] = {
		{ "syscall:read =>", "where the span ends" },
		{ " => syscall:read", "where the span starts" },
		{ "syscall:read;; syscall:write => syscall:close", "where the span starts" },
		{ "syscall:read => syscall:write => syscall:close", "a span has one =>" },
		{ "syscall:read key=fd => syscall:close", "each side of a span has key=, or none" },
		{ "syscall:read key=fd => syscall:close global_key=fd", "each side" },
		{ "syscall:read key=buf:string => syscall:close key=fd", "not text" },
		{ "syscall:read => syscall:close $retval", "ends a span at its entry" },
		{ "syscall:read => syscall:clsoe", "clsoe" },
		{ "syscall:read%entry => syscall:read", "both end and start" },
		{ "syscall:read key=fd task=$task => syscall:close key=fd", "a point in the kernel" },
		{ "syscall:* => syscall:*", "256 pairs at most" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		EXPECT_END(TOOL("trace", "--time=1s", wrong[i][0]), 2, wrong[i][1]);
	EXPECT_END(TOOL("list", "vfs_read => vfs_write"), 2, "not a span");
	EXPECT_END(TOOL("trace", "--max-spans=1000M", "syscall:read => syscall:close"), 1,
		   "--max-spans may be");
}

static __u32 add(const struct session *session, struct kwitness_probe probe)
{
	if (SEND(session->device, ADD, &probe))
		give_up("a probe is refused for reason %u", probe.request.reason);
	return probe.id;
}

/* Each call of kwf_count() ends the span that the one before it has opened. */
TEST(the_device_pairs_by_thread_and_bounds_what_an_end_copies)
{
	const struct kwitness_op of_start[] = { CONSTANT(0, 42), CONSTANT(1, -1) };
	const struct kwitness_op of_end[] = {
		OP(START), OP(START, .dst = 1, .imm = 2), OP(START_DATA, .dst = 2, .size = 8, .imm = 1)
	};
	struct session session = {
		.device = open_device(),
		.setup = { .ring_size = TEST_RING_SIZE, .max_spans = 4, .span_size = 96 },
	};
	struct kwitness_probe start = probe_with(of_start, 2, 2), end;
	__u64 room[32];
	struct kwitness_unfinished open = { .buffer = (uintptr_t)room, .size = sizeof(room) };
	const struct kwitness_record *record;

	move_to_cpu(0);
	ASSERT_EQ(0, SEND(session.device, SETUP, &session.setup));
	session.ring = mmap(NULL, session.setup.map_size, PROT_READ | PROT_WRITE, MAP_SHARED,
			    session.device, 0);
	start.role = KWITNESS_ROLE_START;
	EXPECT_REFUSAL(session.device, ADD, &start, EINVAL, FIELD, offsetof(typeof(start), span));
	end = (struct kwitness_probe) {
		.kind = KWITNESS_PROBE_KERNEL_POINT, .symbol = start.symbol, .nr_slots = 3,
		.return_ops = (uintptr_t)of_end, .nr_return_ops = 3, .role = KWITNESS_ROLE_END,
		.span = 9,
	};
	start.span = 9;
	add(&session, start);
	add(&session, end);
	start_session(&session);
	ASSERT_EQ(0, run_scenario("count", 3, 0));
	EXPECT_REFUSAL(session.device, UNFINISHED, &open, EBADFD, ORDER, 0);
	stop_session(&session);
	record = next_record(&session);
	ASSERT_NE(NULL, record);
	EXPECT_EQ(42, record->slots[0]);
	EXPECT_EQ(KWITNESS_STATUS_UNAVAILABLE, status_of(record, 1));
	EXPECT_EQ(KWITNESS_STATUS_UNAVAILABLE, status_of(record, 2));
	EXPECT_EQ(3, counts_of(&session, 1).delivered);
	EXPECT_EQ(2, counts_of(&session, 2).hits);
	ASSERT_EQ(0, SEND(session.device, UNFINISHED, &open));
	record = (const void *)room;
	EXPECT_EQ(record->size, open.size);
	EXPECT_EQ(KWITNESS_RECORD_UNFINISHED, record->type);
	open.size = sizeof(room);
	ASSERT_EQ(0, SEND(session.device, UNFINISHED, &open));
	EXPECT_EQ(0, open.size);
	close_session(&session);
}

TEST(the_device_refuses_a_role_that_was_not_set_up)
{
	struct session session = open_session();

	for (__u32 role = KWITNESS_ROLE_HELD; role <= KWITNESS_ROLE_INNER; role++) {
		struct kwitness_probe probe = probe_with(NULL, 0, 0);

		probe.role = role;
		EXPECT_REFUSAL(session.device, ADD, &probe, EBADFD, ORDER, 0);
	}
	close_session(&session);
}

TEST_HARNESS_MAIN
