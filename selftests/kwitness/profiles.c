// SPDX-License-Identifier: GPL-2.0
/* Samples, stacks as keys, weights, and the tables of stat. */
#include "lib/chores.h"
#include "lib/stack.h"
#include "lib/test.h"

#define Q(probe) IN("questions", probe)
#define SPIN SUBJECT("questions", "spin")
#define WAITS SUBJECT("questions", "waits")
#define REQUESTS SUBJECT("questions", "requests")
#define MILLISECOND 1000000

/* The sum of the folded stacks that have @part. */
static uint64_t weight_of(const char *folded, const char *part)
{
	uint64_t sum = 0;

	for (char *rest = text("%s", folded), *line; (line = strsep(&rest, "\n")) && *line;)
		sum += strstr(line, part) ? strtoull(strrchr(line, ' '), NULL, 10) : 0;
	return sum;
}

/* The program measures its own time, so a slow machine changes nothing. */
TEST(samples_find_the_hot_spot_without_frame_pointers)
{
	struct run *run = TOOL("stat", "--format=folded", "profile:199hz", SPIN);
	uint64_t hot = weight_of(run->out, ";main;spin;hot;burn");
	uint64_t warm = weight_of(run->out, ";main;spin;warm;burn");

	EXPECT_END(run, 0, " 0 lost");
	EXPECT_GT(warm, 20);
	EXPECT_GT(hot, 2 * warm);
	EXPECT_LT(hot, 5 * warm);
	EXPECT_EQ(hot + warm, weight_of(run->out, ";burn"));
	EXPECT_EQ(weight_of(run->out, ""), weight_of(run->out, "questions;"));
}

TEST(a_sample_in_the_kernel_has_both_stacks)
{
	json_object *samples = lines_of(TRACE("--kstack", "--ustack", "profile:499hz",
					      WORKLOAD("count", "3000000")), "hit", "499hz");
	size_t nr_whole = 0;

	for (size_t i = 0; i < length_of(samples); i++) {
		const char *kernel = stack_names(item(samples, i), "/kstack");

		EXPECT_EQ(NULL, strstr(kernel, "on_timer"));
		nr_whole += strstr(kernel, " run_count") && !strchr(kernel, '<') &&
			    strstr(stack_names(item(samples, i), "/ustack"), " run_scenario");
	}
	EXPECT_GT(nr_whole, 0);
}

TEST(a_task_that_sleeps_gives_none)
{
	struct run *run = TOOL("stat", "--format=folded", "profile:99hz", WAITS);

	EXPECT_LT(weight_of(run->out, ";await_lock"), 20);
}

TEST(a_cpu_that_comes_back_is_sampled_again)
{
	struct run *run;

	NEEDS_DISPOSABLE();
	run = START_TRACE("--comm=questions", "profile:99hz");
	replug_cpu();
	move_to_cpu((int)sysconf(_SC_NPROCESSORS_ONLN) - 1);
	shell("%s spin", test_file("questions"));
	EXPECT_GT(length_of(lines_of(stop_trace(run), "hit", NULL)), 50);
}

TEST(wrong_rates_are_refused)
{
	EXPECT_END(TOOL("trace", "profile:99"), 2, "as in profile:99hz");
	EXPECT_END(TOOL("trace", "profile:hz:99"), 2, "as in profile:99hz");
	EXPECT_END(TOOL("trace", "profile:0hz"), 2, "from 1hz to 10000hz");
	EXPECT_END(TOOL("trace", "profile:10001hz"), 2, "from 1hz to 10000hz");
	EXPECT_END(TOOL("trace", "--slower=1ms", "profile:99hz"), 2, "one point");
	EXPECT_END(TOOL("define", "profile:99hz"), 2, "cannot take samples");
}

TEST(few_long_waits_outweigh_many_naps)
{
	const char *probe = "syscall:clock_nanosleep";
	const char *by_count = TOOL("stat", "--format=folded", probe, WAITS)->out, *by_time;

	EXPECT_EQ(60, weight_of(by_count, ";waits;nap;"));
	EXPECT_EQ(3, weight_of(by_count, ";waits;await_lock;"));
	by_time = TOOL("stat", "--format=folded", "--weight=duration", probe, WAITS)->out;
	EXPECT_GE(weight_of(by_time, ";await_lock;"), 1800 * MILLISECOND);
	EXPECT_GE(weight_of(by_time, ";nap;"), 60 * MILLISECOND);
	EXPECT_LT(weight_of(by_time, ";nap;"), weight_of(by_time, ";await_lock;"));
}

TEST(a_value_is_a_weight_in_stat_and_in_report)
{
	const char *folded = TOOL("stat", "--format=folded", "--weight=id", Q("step"), REQUESTS)->out;

	EXPECT_EQ(41, weight_of(folded, "request;request;step"));
	EXPECT_EQ(3, weight_of(folded, "requests;step"));
	ASSERT_EQ(0, TOOL("record", "--ustack", Q("step"), REQUESTS)->status);
	EXPECT_STREQ(folded, TOOL("report", "--format=folded", "--weight=$retval")->out);
	EXPECT_CONTAINS(TOOL("report", "--format=flamegraph", "--weight=id")->out, "the sum of id");
	EXPECT_END(TOOL("report", "--format=folded", "--weight=di"), 2, "no integer called 'di'");
	EXPECT_END(TOOL("stat", "--format=folded", "--weight=$retval", Q("request"), REQUESTS), 0,
		   "2 left out: the weight is negative");
}

TEST(stacks_are_keys)
{
	json_object *rows = lines_of(STAT("--by=$kstack, $comm, $ustack", "syscall:clock_nanosleep",
					  WAITS), "stat", NULL);

	ASSERT_EQ(2, length_of(rows));
	EXPECT_EQ(60, number_at(item(rows, 0), "/count"));
	EXPECT_MATCH(stack_names(item(rows, 0), "/key/0"), " [a-z0-9_]*nanosleep" FRAMES);
	EXPECT_STREQ("questions", string_at(item(rows, 0), "/key/1"));
	EXPECT_MATCH(stack_names(item(rows, 1), "/key/2"), FRAMES " await_lock waits main" FRAMES);
	EXPECT_MATCH(TOOL("stat", "--by=$ustack", Q("await_lock"), WAITS)->out,
		     "await_lock: 3 calls\n    u await_lock .*\n  duration: min 6.*");
	EXPECT_END(TOOL("trace", "vfs_read $kstack"), 2, "give trace --kstack");
	EXPECT_END(TOOL("stat", "--format=prometheus", "--by=$kstack", "vfs_read"), 2, "a label");
}

TEST(a_table_ranks_the_keys_of_all_probes)
{
	EXPECT_STREQ("COUNT  TOTAL  MEAN  MAX  PROBE\n"
		     "    6    594    99   99  step(id=99)\n"
		     "    2      4     2    2  request(id=2)\n"
		     "... and 13 more, beyond --top\n",
		     TOOL("stat", "--table", "--top=2", "--by=id", "--of=id",
			  Q("request"), Q("step if id != 20 && id != 21"), REQUESTS)->out);
	EXPECT_CONTAINS(TOOL("stat", "--table", "--top=1", "--sort=max", Q("nap"), Q("await_lock"),
			     WAITS)->out, "  await_lock\n... and 1 more");
	EXPECT_END(TOOL("stat", "--sort=mean", "vfs_read"), 2, "count, sum or max");
	EXPECT_END(TOOL("stat", "--weight=duration", "vfs_read"), 2, "--sort sum");
}

TEST_HARNESS_MAIN
