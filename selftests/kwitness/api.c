// SPDX-License-Identifier: GPL-2.0
/* The exported API, by modules that were built against the installed files. */
#include <sys/klog.h>
#include <sys/syscall.h>

#include "fixture/request.h"
#include "lib/device.h"
#include "lib/files.h"
#include "lib/stack.h"
#include "lib/test.h"

#define REPORT "/sys/module/kwclient/parameters/report"

static void load_client(bool may_wrap)
{
	unload_module("kwclient");
	if (load_module("kwclient"))
		give_up("cannot load the client");
	if (may_wrap)
		write_text(REPORT, "wrap");
}

FIXTURE(client) {};
FIXTURE_SETUP(client) {}
FIXTURE_TEARDOWN(client) {}

FIXTURE_VARIANT(client) {
	bool may_wrap;
};

FIXTURE_VARIANT_ADD(client, plain) { false };
FIXTURE_VARIANT_ADD(client, may_wrap) { true };

static const char *unload_client(void)
{
	const char *report = slurp(REPORT);

	if (unload_module("kwclient"))
		give_up("cannot unload the client");
	return report;
}

static const char *line_of(const char *report, const char *title)
{
	const char *at = strstr(report, title);

	if (!at)
		give_up("there is no %s in %s", title, report);
	at += strlen(title);
	return text("%.*s", (int)strcspn(at, "\n"), at);
}

TEST_F(client, only_one_that_vouches_is_wrapped)
{
	const char *last;

	load_client(variant->may_wrap);
	last = strstr(unload_client(), "wrapped: 0 0 0 0\n");
	ASSERT_NE(NULL, last);
	EXPECT_STREQ(variant->may_wrap && has_wrappers() ? "1 0 1 1" : "0 0 0 0",
		     line_of(last + variant->may_wrap, "wrapped: "));
}

TEST_F(client, each_call_has_its_own_zeroed_storage)
{
	load_client(variant->may_wrap);
	for (int i = 0; i < 3; i++)
		run_scenario("nesting", 0, 0);
	EXPECT_CONTAINS(unload_client(), "\n 0=0 1=1 2=3 3=6 4=10 0=0 1=1 2=3 3=6 4=10 0=0 1=1 2=3 "
			"3=6 4=10\ntotals: 15 15 0 0\n");
}

TEST(a_tracepoint_and_what_it_lacks)
{
	load_client(false);
	run_scenario("events", 0, 0);
	EXPECT_STREQ(text("-1 0x10000000000; %d %d %d %d", -ERANGE, -ENODATA, -ENOENT, -ERANGE),
		     line_of(unload_client(), "many: "));
}

TEST(refusals_come_in_words)
{
	load_client(false);
	EXPECT_EQ(EWOULDBLOCK, unload_module("kwitness"));
	EXPECT_CONTAINS(unload_client(), "refused: -2 there is no such function\n",
			"refused: -22 a tracepoint or an offset has no return\n",
			"refused: -22 there is no callback\n", "several symbols have that name");
}

TEST_F(client, stacks_of_a_call_of_registers_and_of_here)
{
	const char *report, *callers = "", *leaf;
	struct fixture_chain truth;

	ASSERT_EQ(0, run_scenario("chain", CHAIN_ONCE, (uintptr_t)&truth));
	for (size_t i = 1; i < truth.count; i++)
		callers = text("%s %#jx", callers, (uintmax_t)truth.returns[i]);
	leaf = text("leaf: @%#jx %#jx%s\n", symbol_address("kwf_leaf", false),
		    (uintmax_t)truth.returns[0], callers);
	load_client(variant->may_wrap);
	run_scenario("chain", CHAIN_ONCE, 0);
	report = unload_client();

	/* At the entry, and at the return. */
	ASSERT_TRUE(contains(report, WORDS(leaf)));
	EXPECT_CONTAINS(strstr(report, "leaf: ") + 1, leaf);
	EXPECT_STREQ(variant->may_wrap ? text("%d", -ENODATA) : line_of(leaf, "leaf: "),
		     line_of(report, "leaf: "));
	EXPECT_MATCH(line_of(strstr(report, leaf), "short:"), " @0x[0-9a-f]+ %#jx <cut>",
		     (uintmax_t)truth.returns[0]);
	EXPECT_MATCH(line_of(report, "stopped:"), " @0x[0-9a-f]+%s", callers);
	EXPECT_MATCH(line_of(report, "here:"), FRAME "%s", line_of(report, "callers:"));
}

static pid_t start_sleeper(void)
{
	pid_t sleeper = fork();

	if (!sleeper)
		_exit(run_scenario("sleep", 1, 0) != 3);
	await_sleepers(1);
	return sleeper;
}

static int wake(pid_t sleeper)
{
	int status = -1;

	run_scenario("wake", 0, 0);
	waitpid(sleeper, &status, 0);
	return status;
}

TEST_F(client, no_callback_runs_after_unregistering)
{
	const char *report;
	pid_t sleeper;

	load_client(variant->may_wrap);
	sleeper = start_sleeper();
	usleep(100000);
	EXPECT_EQ(0, wake(sleeper));
	sleeper = start_sleeper();
	write_text(REPORT, "stop");
	EXPECT_EQ(0, wake(sleeper));
	report = unload_client();
	EXPECT_GE(strtol(line_of(report, "woke after "), NULL, 10), 100);
	EXPECT_EQ(NULL, strstr(strstr(report, "woke") + 1, "woke"));

	load_client(variant->may_wrap);
	sleeper = start_sleeper();
	unload_client();
	EXPECT_EQ(0, wake(sleeper));
}

TEST(the_sample)
{
	enum { READ_ALL = 3, LOG_SIZE = 1 << 16 };
	char *log = calloc(1, LOG_SIZE + 1), byte;
	const char *name = text("measured%d", getpid()), *report;
	int file;

	write_text(name, "12345");
	file = open(name, O_RDONLY);
	ASSERT_EQ(0, load_module("read_latency"));
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(1, syscall_with_double(SYS_read, file, (long)&byte, 1, 1.5));
	ASSERT_EQ(0, unload_module("read_latency"));
	ASSERT_GT(klogctl(READ_ALL, log, LOG_SIZE), 0);

	EXPECT_CONTAINS(log, has_wrappers() ? "by a wrapper\n" : "by a kretprobe\n");
	report = strstr(log, text("read_latency: %s: 3 reads, mean ", name));
	ASSERT_NE(NULL, report);
	EXPECT_MATCH(report, "[^\n]*\n[^\n]*=0x3ff8000000000000\n[^\n]* vfs_read\\+0x0/[^\n]*\n"
		     "[^\n]* ksys_read\\+0x.*");
	free(log);
}

TEST_HARNESS_MAIN
