// SPDX-License-Identifier: GPL-2.0
/* The tool's memory does not grow with the number of records. */
#include <sys/prctl.h>

#include "lib/test.h"

#define BURST 2000
#define NR_BURSTS 10
/* The smallest leak, one allocation for each record, would come to nine times this. */
#define SLACK_KIB 64
#define LIMIT_KIB (64 << 10)

/* Asking for a name makes the tool hold all the symbols. */
#define PROBE "kwf_count n=$arg1:u64 at=$arg1:symbol"

struct usage {
	long early, late, peak;		/* in KiB */
};

static long status_field(const struct run *run, const char *name)
{
	const char *at = strstr(slurp(text("/proc/%d/status", run->pid)), name);

	if (!at)
		give_up("the tool's status has no %s", name);
	return strtol(at + strlen(name), NULL, 10);
}

/* khugepaged would add a megabyte at a time, even to a tool that is idle. */
static void use_small_pages(void)
{
	if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0))
		give_up("cannot turn huge pages off: %m");
}

/* A burst fits in the ring, and the next waits until @last_record has been written. */
static struct usage measure(const char *const *words, const char *live, const char *last_record)
{
	struct run *run = start_tool(words, use_small_pages);
	struct usage usage = {};

	await_output(run, live);
	for (long burst = 1; burst <= NR_BURSTS; burst++) {
		run_scenario("count", BURST, (burst - 1) * BURST + 1);
		await_output(run, text("%s%ld,", last_record, burst * BURST));
		usage.late = status_field(run, "RssAnon:");
		usage.early = usage.early ?: usage.late;
	}
	usage.peak = status_field(run, "VmHWM:");
	kill(run->pid, SIGTERM);
	if (finish_tool(run)->status)
		give_up("the tool failed: %s", run->err);
	return usage;
}

#define MEASURE_TEXT(...) measure(WORDS("trace", __VA_ARGS__), "tracing 1 function", "(n=")
#define MEASURE_JSON(...) measure(WORDS("trace", "--json", __VA_ARGS__), "header", "{\"n\":")

/* The peak includes what it has touched of the rings, so the real figure is lower. */
TEST(one_kernel_probe_needs_little)
{
	struct usage usage = MEASURE_TEXT("--buffer=1M", PROBE);

	EXPECT_LE(usage.late, usage.early + SLACK_KIB);
	EXPECT_LT(usage.peak, LIMIT_KIB);
}

/* No limit holds here: they open the kernel's DWARF, if it is installed. */
TEST(kernel_stacks_leave_nothing_behind)
{
	struct usage usage = MEASURE_TEXT("--kstack", PROBE);

	EXPECT_LE(usage.late, usage.early + SLACK_KIB);
}

TEST_HARNESS_MAIN
