// SPDX-License-Identifier: GPL-2.0
/* Which calls count. Each start of the tool is slow here, so one asks many things. */
#include <sys/mount.h>
#include <sys/prctl.h>

#include "lib/test.h"

/* The values whose names begin with "yes" must be 1, and those with "no" 0. */
static bool answers_are_right(json_object *call)
{
	bool are_right = true;

	json_object_object_foreach(field(call, "/values"), name, value) {
		const char *answer = json_object_get_string(value);

		if (!strcmp(answer, *name == 'y' ? "1" : "0"))
			continue;
		fprintf(stderr, "# %s: %s is %s\n", string_at(call, "/probe"), name, answer);
		are_right = false;
	}
	return are_right && json_object_object_length(field(call, "/values"));
}

static void count_as(const char *name, uint64_t sequence)
{
	prctl(PR_SET_NAME, name);
	run_scenario("count", 1, sequence);
}

TEST(comparisons_are_those_of_c)
{
	struct run *run = START_TRACE(FIXTURE_TYPES,
		"kwf_widths yes1=a==-5 yes2=b>a yes3=c<0 yes4=d==65535 yes5=e>f yes6=e<(long)f "
		"yes7=f>=4000000000 yes8=$retval==a no1=a==251 no2=f<0 no3=e<1u no4=d<=-1 "
		"no5=!a yes9=a>0||b>0&&!(c>0) no6=(a<0||b<0)&&c>0",
		"kwf_kinds yes1=least<0 yes2=most==-1 yes3=flag==true yes4=colour==KWF_GREEN "
		"yes5=KWF_LOW==level no1=most<least no2=unnamed==KWF_RED",
		"kwf_touch yes1=object->bits.negative<0 yes2=object->bits.low>-1 "
		"yes3=object->name==\"first\" yes4=@exit(object->name)==\"First\" "
		"yes5=object->counter+$retval==44 yes6=object->counter==41&&$retval==2 "
		"no1=object->name==\"firs\" no2=object->name==\"first and more\" "
		"no3=object->next->next&&object->next->next->counter "
		"yes7=object->next->next->counter||1",
		"kwf_strings yes1=plain==\"caf\\xc3\\xa9\" yes2=null!=\"\" yes3=empty==\"\" "
		"yes4=buffer==\"old\" yes5=@exit(buffer)==\"new\" yes6=$retval==\"result\" "
		"yes7=$comm==\"filters\" yes8=plain[0]=='c' no1=null==\"\" "
		"no2=endless==\"xxxxxxxx\" no3=plain==\"caf\" no4=$comm==\"filter\"");
	json_object *calls;

	run_scenario("values", 0, 0);
	run_scenario("object", 0, 0);
	run_scenario("strings", 0, 0);
	calls = lines_of(stop_trace(run), "call", NULL);
	ASSERT_EQ(4, length_of(calls));
	for (size_t i = 0; i < length_of(calls); i++)
		EXPECT_TRUE(answers_are_right(item(calls, i)));
}

TEST(strings_that_come_late_or_never)
{
	struct trace trace = TRACE("--hook=kprobe", "--if",
				   "($arg1 == 'from a file' || $arg1 == 'edge') && "
				   "$retval:s64 != 4",
				   "kwf_user text=$arg1:string", WORKLOAD("user_strings"));

	EXPECT_JSON(only_call(trace, "kwf_user"), "{'values':{'text':'from a file'}}");
	EXPECT_JSON(summary_of(trace, "kwf_user"), "{'filtered':2,'lost':{'unreadable':1}}");
}

TEST(errors)
{
	struct trace trace = TRACE(FIXTURE_TYPES, "--errors", "--if=$retval != -EPROBE_DEFER",
				   "kwf_error*", "kwf_many", "kwf_kinds", "kwf_strings empty",
				   "--", "sh", "-c",
				   text("%1$s values; %1$s strings", test_file("workload")));

	EXPECT_STREQ("21=-21", calls_of(trace, "kwf_error", "/values/code"));
	EXPECT_JSON(only_call(trace, "kwf_error_pointer"), "{'errno':'ENOENT'}");
	EXPECT_JSON(summary_of(trace, "kwf_many"), "{'hits':1,'filtered':1}");
	/* The top bit is set in both of these results. */
	EXPECT_JSON(summary_of(trace, "kwf_kinds"), "{'hits':1,'filtered':1}");
	EXPECT_JSON(summary_of(trace, "kwf_strings"), "{'hits':1,'filtered':1}");
	EXPECT_END(trace.run, 0, "kwf_kinds never tells of an error");
}

static pid_t start_sleeper(uint64_t token, long nr_sleepers)
{
	pid_t pid = fork();

	if (!pid)
		_exit(run_scenario("sleep", token, 0) < 0);
	await_sleepers(nr_sleepers);
	return pid;
}

TEST(slow_calls_and_those_turned_down_at_entry)
{
	struct run *run = START_TRACE(FIXTURE_TYPES, "--slower=200ms", "--if",
				      "$arg1 != 2 && $retval", "kwf_sleep", "kwf_count");
	pid_t slow = start_sleeper(1, 1), unwanted;
	json_object *stalled;
	struct trace trace;

	run_scenario("count", 1, 0);
	usleep(200000);
	run_scenario("wake", 0, 0);
	waitpid(slow, NULL, 0);
	/* It has not returned when tracing ends, so only its entry can have decided. */
	unwanted = start_sleeper(2, 1);
	trace = stop_trace(run);
	run_scenario("wake", 0, 0);
	waitpid(unwanted, NULL, 0);

	EXPECT_STREQ("1=3", calls_of(trace, "kwf_sleep", "/values/token"));
	EXPECT_JSON(summary_of(trace, "kwf_sleep"), "{'hits':2,'filtered':1,'lost':{}}");
	/* A machine can stall in any call, which then is a slow one. */
	stalled = lines_of(trace, "call", "kwf_count");
	EXPECT_JSON(summary_of(trace, "kwf_count"), "{'hits':1,'filtered':%zu}",
		    1 - length_of(stalled));
	if (length_of(stalled))
		EXPECT_GE(number_at(stalled, "/0/duration_ns"), 200000000);
}

TEST(names_and_cgroups_intersect)
{
	struct trace trace;
	json_object *calls;
	struct run *run;

	NEEDS_DISPOSABLE();
	hide_folder("/sys/fs/cgroup");
	ASSERT_EQ(0, mount("none", "/sys/fs/cgroup", "cgroup2", 0, NULL));
	ASSERT_EQ(0, mkdir("/sys/fs/cgroup/kw", 0700));
	ASSERT_EQ(0, mkdir("/sys/fs/cgroup/kw/below", 0700));
	EXPECT_END(TOOL("trace", "--cgroup=/absent", "kwf_count"), 2, "no cgroup /absent");
	run = START_TRACE("--cgroup=/kw", "--comm=a-name-that-is-too-long",
			  "kwf_count n=$arg1:u64");
	count_as("a-name-that-is-too-long", 1);
	write_text("/sys/fs/cgroup/kw/cgroup.procs", "0");
	count_as("a-name-that-is-too-long", 2);
	count_as("a-name-that-is", 3);
	write_text("/sys/fs/cgroup/kw/below/cgroup.procs", "0");
	count_as("a-name-that-is-", 4);
	write_text("/sys/fs/cgroup/cgroup.procs", "0");
	count_as("a-name-that-is-", 5);
	EXPECT_EQ(0, rmdir("/sys/fs/cgroup/kw/below"));
	EXPECT_EQ(0, rmdir("/sys/fs/cgroup/kw"));

	trace = stop_trace(run);
	calls = lines_of(trace, "call", NULL);
	EXPECT_JSON(summary_of(trace, "kwf_count"), "{'hits':2}");
	ASSERT_EQ(2, length_of(calls));
	EXPECT_JSON(item(calls, 0), "{'values':{'n':2}}");
	EXPECT_JSON(item(calls, 1), "{'values':{'n':4}}");
}

TEST_HARNESS_MAIN
