// SPDX-License-Identifier: GPL-2.0
/* kwitness record, and report on what it wrote. The reader's details are among the unit tests. */
#include <sys/resource.h>

#include "lib/test.h"

#define NOBODY 65534
#define SMALL_DISK 8192

/* Only one of two sessions could have a function's wrapper. */
#define PROBES "--hook=kprobe", "kwf_widths", "kwf_kinds", "kwf_by_value", "kwf_error_pointer", \
	"kwf_touch *object after=@exit(object->counter) object->raw:bytes[4]", "kwf_strings%entry"

static void as_nobody(void)
{
	if (setgid(NOBODY) || setuid(NOBODY))
		give_up("cannot give up root: %m");
}

static void with_small_disk(void)
{
	setrlimit(RLIMIT_FSIZE, &(struct rlimit) { SMALL_DISK, SMALL_DISK });
}

/* Two sessions see a call at slightly different times. */
static const char *without_times(json_object *line)
{
	json_object_object_del(line, "start_ns");
	json_object_object_del(line, "start_realtime_ns");
	json_object_object_del(line, "time_ns");
	json_object_object_del(line, "duration_ns");
	return json_object_to_json_string(line);
}

TEST(a_report_is_what_trace_writes)
{
	const char *self = text("--pid=%d", getpid());
	struct run *recorder = start_tool(WORDS("record", FIXTURE_TYPES, self, "--kstack", PROBES),
					  NULL);
	struct run *tracer = START_TRACE(FIXTURE_TYPES, self, "--kstack", PROBES);
	struct trace live, later;
	struct stat status;

	await_output(recorder, "Ctrl-C");
	move_to_cpu(0);
	run_scenario("values", 0, 0);
	run_scenario("object", 0, 0);
	run_scenario("strings", 0, 0);
	kill(recorder->pid, SIGINT);
	live = stop_trace(tracer);
	EXPECT_END(finish_tool(recorder), 0, "6 hits: 6 delivered");
	ASSERT_EQ(0, stat("kwitness.data", &status));
	EXPECT_EQ(0600, status.st_mode & 0777);

	ASSERT_EQ(0, chown("kwitness.data", NOBODY, NOBODY));
	ASSERT_EQ(0, chmod(".", 0755));
	later = trace_of(finish_tool(start_tool(WORDS("report", "--json"), as_nobody)));
	EXPECT_JSON(only_call(later, "kwf_touch"),
		    "{'values':{'*object':{'operation':'kwf_touch'},'after':42}}");
	ASSERT_EQ(length_of(live.lines), length_of(later.lines));
	for (size_t i = 0; i < length_of(live.lines); i++)
		EXPECT_STREQ(without_times(item(live.lines, i)),
			     without_times(item(later.lines, i)));
}

TEST(a_program_and_its_stacks_through_standard_output)
{
	struct run *run = TOOL("record", "-o", "-", "--ustack", IN("flow", "is_even"),
			       SUBJECT("flow", "shapes"));
	const char *path = run->out_path;

	EXPECT_END(run, 0, "3 hits: 3 delivered");
	run = TOOL("report", "--format=folded", "--if=n > 1", path);
	EXPECT_END(run, 0, "3 hits: 2 delivered, 1 filtered");
	EXPECT_CONTAINS(run->out, "flow;", ";main;", ";is_even ");
}

TEST(a_reference_is_never_an_error)
{
	const char *probe = IN("classes-gcc-O2", "refer");

	EXPECT_END(TOOL("trace", "--errors", probe, SUBJECT("classes-gcc-O2")), 0,
		   "never tells of an error", "0 delivered, 1 filtered");
	EXPECT_END(TOOL("record", probe, SUBJECT("classes-gcc-O2")), 0, "1 delivered");
	EXPECT_END(TOOL("report", "--errors"), 0, "never tells of an error",
		   "0 delivered, 1 filtered");
}

TEST(a_full_disk_leaves_every_whole_record)
{
	struct run *run = start_tool(WORDS("record", "-o", "full.data", "kwf_count n=$arg1:u64",
					   WORKLOAD("count", "1000")), with_small_disk);

	EXPECT_END(finish_tool(run), 125, "incomplete", "File too large");
	run = TOOL("report", "full.data");
	EXPECT_END(run, 0, "warning: full.data was cut short");
	EXPECT_CONTAINS(run->out, "kwf_count(n=0)", "kwf_count(n=60)");
}

TEST_HARNESS_MAIN
