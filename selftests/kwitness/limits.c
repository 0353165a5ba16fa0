// SPDX-License-Identifier: GPL-2.0
/* Each limit is named when it is met, and the caller's cgroup pays for the memory. */
#include <sys/mount.h>
#include <sys/sysinfo.h>

#include "lib/files.h"
#include "lib/test.h"

#define MIB (1LL << 20)
#define GROUPS "/sys/fs/cgroup/"
#define GROUP GROUPS "kwitness-limits/"

static const char *repeated(const char *piece, size_t count)
{
	char *all = calloc(count * strlen(piece) + 1, 1), *end = all;

	while (count--)
		end = stpcpy(end, piece);
	return all;
}

TEST(the_tool_names_each_limit)
{
	const char *const cases[][3] = {
		{ "--all", text("kwf_count%s", repeated(" $pid", 129)), "128 values" },
		{ "--all", text("kwf_count %s1%s", repeated("(", 65), repeated(")", 65)),
		  "64 level" },
		{ "--all", text("kwf_count %s1", repeated(" ", 16384)), "16384 bytes" },
		{ "--string-size=5000", "kwf_count", "4064" },
		{ "--max-calls=65537", "kwf_count", "65536" },
		{ "--stack-size=2M", "kwf_count", "1M" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_END(TOOL("trace", "--time=1ms", "--ustack", cases[i][0], cases[i][1]), 2,
			   cases[i][2], "at most");
}

TEST(debugfs_names_each_limit)
{
	const char *const cases[][2] = {
		{ text("p kwf_count%s", repeated(" $arg1", 129)), "128 values at most" },
		{ text("p kwf_count %s$arg1%s", repeated("+0(", 33), repeated(")", 33)),
		  "32 deep" },
		{ text("p:%s kwf_count", repeated("n", 64)), "63 bytes" },
		{ text("p kwf_count%s", repeated(" +0($arg1):string[64]", 5)), "256 slots" },
		{ text("p kwf_count%s", repeated(" +0($arg1):u64[64]", 8)), "4064 bytes" },
	};

	SKIP_UNLESS(exists(OURS), "debugfs is not mounted");
	NEEDS_DISPOSABLE();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(0, replace_in(OURS "error_log", ""));
		EXPECT_NE(0, append_to(OURS "probes", text("%s\n", cases[i][0])));
		EXPECT_CONTAINS(slurp(OURS "error_log"), cases[i][1]);
	}
	EXPECT_EQ(EINVAL, replace_in("/sys/module/kwitness/parameters/buffer_kb", "1048577"));
}

TEST(half_of_the_machine_is_the_most)
{
	struct sysinfo machine;

	ASSERT_EQ(0, sysinfo(&machine));
	SKIP_UNLESS(machine.totalram * machine.mem_unit < 2048 * MIB * get_nprocs(),
		    "the largest buffers would fit");
	EXPECT_END(TOOL("trace", "--buffer=1G", "kwf_count"), 1, "half of the machine's memory");
}

FIXTURE(cgroup) {};

FIXTURE_SETUP(cgroup)
{
	NEEDS_DISPOSABLE();
	hide_folder(GROUPS);
	ASSERT_EQ(0, mount("none", GROUPS, "cgroup2", 0, NULL));
	SKIP_UNLESS(strstr(slurp(GROUPS "cgroup.controllers"), "memory"), "no memory controller");
	write_text(GROUPS "cgroup.subtree_control", "+memory");
	ASSERT_TRUE(!mkdir(GROUP, 0700) || errno == EEXIST);
	write_text(GROUP "memory.max", text("%lld", 64 * MIB));
	write_text(GROUP "cgroup.procs", "0");
}

FIXTURE_TEARDOWN(cgroup)
{
	if (!exists(GROUP))
		return;
	write_text(GROUPS "cgroup.procs", "0");
	rmdir(GROUP);
}

static long long charged(void)
{
	return strtoll(slurp(GROUP "memory.current"), NULL, 10);
}

/* The kernel keeps some pages of each cgroup's charge in hand. */
#define SLACK (128LL * getpagesize())

TEST_F(cgroup, pays_for_rings_and_tallies)
{
	struct kwitness_setup setup = { .ring_size = 8 * MIB, .tally_size = 8 * MIB };
	long long before = charged(), size = 16 * MIB * get_nprocs();
	int device = open_device();

	SKIP_UNLESS(get_nprocs() <= 2, "its sizes are meant for two CPUs");
	ASSERT_EQ(0, SEND(device, SETUP, &setup));
	EXPECT_GT(charged(), before + size - SLACK);
	close(device);
	EXPECT_LT(charged(), before + size / 2 + SLACK);
}

TEST_F(cgroup, is_refused_more_than_its_limit)
{
	struct kwitness_setup setup = { .ring_size = 64 * MIB };

	EXPECT_REFUSAL(open_device(), SETUP, &setup, ENOMEM, CGROUP_LIMIT, 0);
	EXPECT_END(TOOL("trace", "--buffer=64M", "kwf_count"), 1, "memory.max", "--buffer");
	EXPECT_CONTAINS(slurp(GROUP "memory.events"), "oom_kill 0");
}

TEST_F(cgroup, is_refused_more_calls_than_it_can_hold)
{
	EXPECT_END(TOOL("trace", "--time=1ms", "--max-calls=65536", "--string-size=4000",
			"kwf_count $arg1:string"), 1, "memory.max");
	EXPECT_CONTAINS(slurp(GROUP "memory.events"), "oom_kill 0");
}

/* The kernel charges nobody for these. Each takes more than half of the limit. */
TEST_F(cgroup, has_its_kretprobes_counted_over_all_sessions)
{
	const struct kwitness_op ops[] = { CONSTANT(0, 0), OP(BYTES, .dst = 1, .size = 3900) };
	struct kwitness_probe first = probe_with(ops, 2, 2), second;
	struct session one = open_session(), other = open_session();

	first.request.flags = 0;
	first.max_calls = 9000;
	second = first;
	ASSERT_EQ(0, SEND(one.device, ADD, &first));
	EXPECT_REFUSAL(other.device, ADD, &second, ENOMEM, CGROUP_LIMIT, 0);
	close_session(&one);
	EXPECT_EQ(0, SEND(other.device, ADD, &second));
}

/* The task that loads the module is outside the cgroup, and must not pay in its place. */
TEST_F(cgroup, is_held_to_its_limit_when_a_module_comes)
{
	struct run *run = START_TRACE("--hook=kprobe", "--max-calls=65536", "--string-size=4000",
				      IN("kwlate.ko", "kwl_start device->name"));

	write_text(GROUPS "cgroup.procs", "0");
	EXPECT_EQ(0, load_module("kwlate"));
	await_unloading("kwlate");
	EXPECT_JSON(summary_of(stop_trace(run), "kwl_start"), "{'hits':0,'stayed_out':'refused'}");
}

TEST_F(cgroup, is_held_to_its_limit_in_debugfs)
{
	SKIP_UNLESS(exists(OURS), "debugfs is not mounted");
	EXPECT_EQ(ENOMEM, append_to(OURS "probes", "r65536 kwf_count @entry(+0($arg1)):string\n"));
	EXPECT_CONTAINS(slurp(OURS "error_log"), "memory.max");
	EXPECT_EQ(0, replace_in(OURS "error_log", ""));
}

/* The kretprobe takes over half of the limit, so the reserves meet it before the kernel does. */
TEST_F(cgroup, has_its_reserves_for_forks_counted)
{
	uint64_t offset = entry_offset("flow", "triple");
	int lines = 0, err = 0;

	SKIP_UNLESS(strstr(slurp("/proc/version"), "PREEMPT_RT"), "only PREEMPT_RT needs them");
	SKIP_UNLESS(exists(OURS), "debugfs is not mounted");
	reset_ours();
	add_probe("r9000 kwf_count @entry(+0($arg1)):u8[64] %s",
		  repeated(" @entry(+0($arg1)):u64[64]", 7));
	while (!err && lines++ < 10)
		err = append_to(OURS "probes",
				text("r:line%d %s:%#jx\n", lines, test_file("flow"), offset));
	EXPECT_GT(lines, 1);
	EXPECT_EQ(ENOMEM, err);
	EXPECT_CONTAINS(slurp(OURS "error_log"), "memory.max");
	reset_ours();
}

TEST_HARNESS_MAIN
