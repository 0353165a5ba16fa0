// SPDX-License-Identifier: GPL-2.0
/* Perf maps as runtimes and others may leave them. Each test is a process, and uses its own. */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/pool.h"
#include "kselftest_harness.h"
#include "stack/generated.h"

#define LATER (clock_ns(CLOCK_REALTIME) + NS_PER_SECOND)

FIXTURE(file) {
	const char *path, *other;
	struct kwitness_mapping process;
	struct generated *generated;
	u64 nr_hits;
};

FIXTURE_SETUP(file)
{
	self->path = pool_printf("/tmp/perf-%d.map", getpid());
	self->other = pool_printf("%s.other", self->path);
	self->process = (struct kwitness_mapping) {
		.change = KWITNESS_MAPPING_ANONYMOUS, .pid = getpid(), .own_pid = getpid(),
		.uid = geteuid(), .started_ns = clock_ns(CLOCK_REALTIME),
	};
	unlink(self->path);
}

FIXTURE_TEARDOWN(file)
{
	generated_free(self->generated);
	unlink(self->path);
	unlink(self->other);
}

static void put(const char *path, const char *mode, const char *text)
{
	FILE *file = fopen(path, mode);

	if (!file || fputs(text, file) < 0 || fclose(file))
		abort();
}

static const char *name_then(FIXTURE_DATA(file) * self, u64 address, u64 time_ns)
{
	struct named_code *code;

	self->generated = generated_note(self->generated, &self->process);
	if (!generated_update(self->generated, ++self->nr_hits))
		return "no map";
	code = generated_code_at(self->generated, address, time_ns);
	return code ? code->name : "none";
}

#define NAME(address) name_then(self, address, LATER)

TEST_F(file, lines_of_each_runtime_and_of_none)
{
	EXPECT_STREQ("no map", NAME(0x1000));
	put(self->path, "w", "1000 10 JS:*f a.js:1:2\n"
	    "0x0000000000002000 0x0000000000000020 int A.b(int)\n"
	    "3000 0 empty\n-4000 10 negative\nffffffffffffffff 2 wraps\n"
	    "10000000000005000 10 huge\n6000 10\nrubbish\n\n");
	EXPECT_STREQ("JS:*f a.js:1:2", NAME(0x100f));
	EXPECT_STREQ("none", NAME(0x1010));
	EXPECT_STREQ("int A.b(int)", NAME(0x2000));
	for (u64 address = 0x3000; address <= 0x6000; address += 0x1000)
		EXPECT_STREQ("none", NAME(address));
	EXPECT_STREQ("none", NAME(-0x4000ULL));
	EXPECT_STREQ("none", NAME(UINT64_MAX));
}

TEST_F(file, a_line_counts_once_it_is_whole)
{
	put(self->path, "w", "1000 10 first\n2000 10 sec");
	EXPECT_STREQ("none", NAME(0x2000));
	put(self->path, "a", pool_printf("ond\n3000 10 %0100000d\n4000 10 last\n", 0));
	EXPECT_STREQ("second", NAME(0x2000));
	EXPECT_STREQ("0...", NAME(0x3000) + PERF_MAP_LONGEST_LINE - strlen("3000 10 0"));
	unlink(self->path);
	EXPECT_STREQ("last", NAME(0x4000));
}

TEST_F(file, a_reused_address_has_a_name_only_afterwards)
{
	u64 before = clock_ns(CLOCK_REALTIME);

	put(self->path, "w", "1000 100 old\n2000 10 same\n1040 10 new\n2000 10 same\n1080 8 next\n");
	EXPECT_STREQ("new", NAME(0x1040));
	EXPECT_STREQ("none", NAME(0x1000));
	EXPECT_STREQ("none", name_then(self, 0x1040, before));
	EXPECT_STREQ("none", name_then(self, 0x1080, before));
	EXPECT_STREQ("same", name_then(self, 0x2000, before));
}

TEST_F(file, it_may_be_written_anew)
{
	u64 before = clock_ns(CLOCK_REALTIME);

	put(self->path, "w", "1000 10 first\n");
	EXPECT_STREQ("first", NAME(0x1000));
	put(self->path, "w", "2000 10 other\n3000 10 longer\n");
	EXPECT_STREQ("none", NAME(0x1000));
	EXPECT_STREQ("other", NAME(0x2000));
	EXPECT_STREQ("none", name_then(self, 0x2000, before));
	put(self->other, "w", "2000 10 renamed\n");
	ASSERT_EQ(0, rename(self->other, self->path));
	EXPECT_STREQ("renamed", NAME(0x2000));
}

TEST_F(file, an_earlier_processes_is_not_used)
{
	const struct timespec past[2] = { { time(NULL) - 2, 0 }, { time(NULL) - 2, 0 } };

	put(self->path, "w", "1000 10 stale\n");
	ASSERT_EQ(0, utimensat(AT_FDCWD, self->path, past, 0));
	EXPECT_STREQ("no map", NAME(0x1000));
	put(self->path, "w", "1000 10 fresh\n");
	EXPECT_STREQ("fresh", NAME(0x1000));
}

TEST_F(file, nor_is_another_users)
{
	put(self->path, "w", "1000 10 planted\n");
	if (!geteuid())
		ASSERT_EQ(0, chown(self->path, 1000, 0));
	self->process.uid = (geteuid() ?: 1000) + 1;
	EXPECT_STREQ("no map", NAME(0x1000));
	self->process.uid--;
	EXPECT_STREQ("planted", NAME(0x1000));
}

TEST_F(file, nor_a_link_or_a_fifo)
{
	put(self->other, "w", "1000 10 secret\n");
	ASSERT_EQ(0, symlink(self->other, self->path));
	EXPECT_STREQ("no map", NAME(0x1000));
	ASSERT_EQ(0, unlink(self->path) || link(self->other, self->path));
	EXPECT_STREQ("no map", NAME(0x1000));
	ASSERT_EQ(0, unlink(self->path) || mkfifo(self->path, 0600));
	EXPECT_STREQ("no map", NAME(0x1000));
}

TEST_F(file, nor_one_that_is_too_large)
{
	put(self->path, "w", "1000 10 first\n");
	EXPECT_STREQ("first", NAME(0x1000));
	ASSERT_EQ(0, truncate(self->path, 2LL << 30));
	EXPECT_STREQ("no map", NAME(0x1000));
}

TEST_F(file, nor_that_of_a_later_process_in_a_container)
{
	put(self->path, "w", "1000 10 first\n");
	self->process.has_own_root = true;
	EXPECT_STREQ("first", NAME(0x1000));
	generated_free(self->generated);
	self->generated = NULL;
	self->process.started_ns -= 60 * NS_PER_SECOND;
	EXPECT_STREQ("no map", NAME(0x1000));
}

TEST_HARNESS_MAIN
