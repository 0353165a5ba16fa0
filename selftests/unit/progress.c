// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <pty.h>

#include "base/error.h"
#include "base/progress.h"
#include "kselftest_harness.h"

static const char *slow_work(int reader, int writer)
{
	static char seen[256];
	int kept = dup(STDERR_FILENO);

	dup2(writer, STDERR_FILENO);
	progress_show("work", 0, 4);
	usleep(600000);
	progress_show("work", 1, 4);
	notice("done");
	dup2(kept, STDERR_FILENO);
	for (size_t got = 0; !strchr(seen, '\n');)
		got += read(reader, seen + got, 1);
	return seen;
}

TEST(a_terminal_gets_a_line_that_the_next_message_replaces)
{
	int outside, inside;

	ASSERT_EQ(0, openpty(&outside, &inside, NULL, NULL, NULL));
	EXPECT_STREQ("kwitness: work: 25%\r                   \rkwitness: done\r\n",
		     slow_work(outside, inside));
}

TEST(a_pipe_gets_none)
{
	int ends[2];

	ASSERT_EQ(0, pipe(ends));
	EXPECT_STREQ("kwitness: done\n", slow_work(ends[0], ends[1]));
}

TEST_HARNESS_MAIN
