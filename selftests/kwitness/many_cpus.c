// SPDX-License-Identifier: GPL-2.0
/* A machine that can grow: 128 CPUs, of which two are online, and 2 GiB. */
#include <sys/sysinfo.h>

#include "lib/files.h"
#include "lib/test.h"

#define MIB (1UL << 20)

static uint64_t free_memory(void)
{
	struct sysinfo machine;

	sysinfo(&machine);
	return machine.freeram * machine.mem_unit;
}

/* The kernel frees an earlier trace's memory for a while yet, which would hide a new one's. */
static uint64_t settled_free_memory(void)
{
	uint64_t before, now = free_memory();

	do {
		before = now;
		sleep(1);
		now = free_memory();
	} while (now > before + MIB);
	return now;
}

/* The tool's own memory is part of it. */
static uint64_t memory_of(const char *const *words)
{
	uint64_t before = settled_free_memory(), during;
	struct run *run = start_trace(words);

	during = free_memory();
	stop_trace(run);
	printf("# %s %s: %ju MiB\n", words[0], words[3], (uintmax_t)(before - during) / MIB);
	return before > during ? before - during : 0;
}

#define MEMORY_OF(verb, ...) memory_of(WORDS(verb, "--json", "--comm=nobody", __VA_ARGS__))

TEST(it_is_such_a_machine)
{
	EXPECT_STREQ("0-127\n", slurp("/sys/devices/system/cpu/present"));
	EXPECT_STREQ("0-1\n", slurp("/sys/devices/system/cpu/online"));
}

TEST(one_probe_takes_little)
{
	EXPECT_GT(160 * MIB, MEMORY_OF("trace", "vfs_read"));
	EXPECT_GT(160 * MIB, MEMORY_OF("trace", "--hook=kprobe", "vfs_read"));
	EXPECT_GT(160 * MIB, MEMORY_OF("trace", "--ustack", "--kstack", "vfs_read"));
	EXPECT_GT(160 * MIB, MEMORY_OF("stat", "--by=$comm", "vfs_read"));
}

TEST(debugfs_takes_little)
{
	uint64_t before = settled_free_memory();

	reset_ours();
	add_probe("r:rd vfs_read");
	EXPECT_LT(before, free_memory() + 32 * MIB);
	reset_ours();
}

TEST(hundreds_of_kretprobes_fit)
{
	struct trace trace = TRACE("--hook=kprobe", "tcp_*", "kwf_recurse", WORKLOAD("nesting"));

	EXPECT_LT(300, length_of(lines_of(trace, "probe", NULL)));
	EXPECT_EQ(5, length_of(lines_of(trace, "call", "kwf_recurse")));
}

static void call_on(int cpu)
{
	const char *online = text("/sys/devices/system/cpu/cpu%d/online", cpu);

	write_text(online, "1");
	move_to_cpu(cpu);
	run_scenario("count", 1, 0);
	move_to_cpu(0);
	write_text(online, "0");
}

TEST(a_later_cpu_is_traced_or_counted)
{
	struct run *tracing, *counting;
	struct trace traced, counted;

	NEEDS_DISPOSABLE();
	tracing = START_TRACE(FIXTURE_TYPES, "kwf_count");
	counting = start_trace(WORDS("stat", "--json", "kwf_count"));
	call_on(2);
	call_on(100);
	traced = stop_trace(tracing);
	counted = stop_trace(counting);
	EXPECT_JSON(only_call(traced, "kwf_count"), "{'cpu':2}");
	EXPECT_JSON(summary_of(traced, "kwf_count"), "{'hits':2,'lost':{'no_buffer':1}}");
	EXPECT_JSON(summary_of(counted, "kwf_count"), "{'hits':2,'lost':{'no_buffer':1}}");
}

TEST_HARNESS_MAIN
