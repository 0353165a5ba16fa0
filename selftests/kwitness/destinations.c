// SPDX-License-Identifier: GPL-2.0
/* The output harms no file, and nothing that the command writes. */
#include "lib/test.h"

#define NR_FILES 200

/* As cat does. It takes the file's position without the lock that write() takes. */
TEST(a_file_that_the_command_shares_gets_both_whole)
{
	const char *tool = test_file("kwitness"), *workload = test_file("workload");

	shell("seq 1000 >numbers");
	shell("%s trace 'syscall:copy_file_range n=1' -- %s copy %d >out 2>&1", tool, workload,
	      NR_FILES);
	EXPECT_EQ(1000 * NR_FILES, strtol(shell("grep -c '^[0-9]*$' out"), NULL, 10));
	EXPECT_EQ(NR_FILES, strtol(shell("grep -c '^[0-9.]* workload/.*(n=1) = 3893 <' out"), NULL,
				   10));
	EXPECT_CONTAINS(shell("tail -1 out"), text("%d delivered", NR_FILES));
	EXPECT_STREQ("", shell("ls -A | grep kwitness- || true"));
}

TEST(a_command_that_does_not_start_leaves_the_old_output)
{
	write_text("old", "precious");
	EXPECT_END(TOOL("record", "-o", "old", "kwf_count", "--", "./typo"), 127, "cannot run");
	EXPECT_END(TOOL("trace", "-o", "old", "kwf_count", "--", "./typo"), 127, "cannot run");
	EXPECT_STREQ("precious", slurp("old"));
	EXPECT_END(TOOL("record", "-o", "new", "kwf_count", "--", "./typo"), 127, "cannot run");
	EXPECT_FALSE(exists("new"));
	EXPECT_STREQ("", shell("ls -A | grep kwitness- || true"));
	EXPECT_EQ(0, TOOL("trace", "--json", "-o", "old", "kwf_count",
			  WORKLOAD("count", "1"))->status);
	only_call(parse_trace(slurp("old")), "kwf_count");
}

TEST(what_is_read_or_run_is_not_written_over)
{
	shell("cp %s program; ln -s program link", test_file("brief"));
	write_text("probes", "kwf_count\n");
	EXPECT_END(TOOL("record", "-o", "./program", "kwf_count", "--", "./program"), 125,
		   "the command itself");
	EXPECT_END(TOOL("trace", "-o", "link", "./program:main"), 2, "a program");
	EXPECT_END(TOOL("trace", "-o", "probes", "-f", "probes"), 2, "the file of probes");
	EXPECT_END(TOOL("stat", "-o", "probes", "kwf_count", "--", "cat", "probes"), 125,
		   "an argument of the command");
	TOOL("record", "-o", "data", "kwf_count", WORKLOAD("count", "1"));
	EXPECT_END(TOOL("report", "-o", "program", "data"), 1, "a program");
	shell("cmp program %s", test_file("brief"));
	EXPECT_STREQ("kwf_count\n", slurp("probes"));
}

TEST_HARNESS_MAIN
