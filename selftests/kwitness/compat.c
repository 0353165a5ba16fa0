// SPDX-License-Identifier: GPL-2.0
/* A 32-bit program uses the device through the same header, and its system calls are traced. */
#include <spawn.h>

#include "lib/test.h"
#include "subjects/compat/report.h"

#define WIDE 0x1122334455667788ULL

/* Returns 0 or an errno. */
static int start_caller(pid_t *pid, int *to, int *from)
{
	char *words[] = { (char *)test_file("caller-32"), NULL };
	posix_spawn_file_actions_t actions;
	int input[2], output[2], err;

	if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC))
		give_up("cannot make a pipe: %m");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
	err = posix_spawn(pid, words[0], &actions, NULL, words, environ);
	close(input[0]);
	close(output[1]);
	*to = input[1];
	*from = output[0];
	return err;
}

TEST(a_32_bit_caller_runs_a_whole_session)
{
	struct kwitness_info own = module_info();
	struct kwitness_record record;
	struct compat_report report;
	int to, from, err, status;
	char ready;
	pid_t pid;

	SKIP_UNLESS(exists(test_file("caller-32")), "ppc64le has no 32-bit programs in Debian");
	move_to_cpu(0);
	err = start_caller(&pid, &to, &from);
	SKIP_UNLESS(err != ENOEXEC, "this machine does not run 32-bit programs");
	ASSERT_EQ(0, err);
	EXPECT_EQ(1, read(from, &ready, 1));
	run_scenario("count", 3, WIDE);
	close(to);
	ASSERT_EQ(pid, waitpid(pid, &status, 0));
	ASSERT_EQ(0, status)
		TH_LOG("it failed in line %d", WEXITSTATUS(status));
	ASSERT_EQ(sizeof(report), read(from, &report, sizeof(report)));

	EXPECT_EQ(0, memcmp(&own, &report.info, offsetof(struct kwitness_info, module_loaded_ns)));
	EXPECT_EQ(sizeof(own), report.info.request.size);
	/* A pointer's upper half is not dropped. */
	EXPECT_EQ(KWITNESS_REASON_POINTER, report.with_wild_pointer.request.reason);
	EXPECT_EQ(offsetof(struct kwitness_probe, entry_ops),
		  report.with_wild_pointer.request.index);
	EXPECT_EQ(symbol_address("kwf_count", false), report.probe.address);
	EXPECT_EQ(3, report.counts.hits);
	EXPECT_EQ(3, report.counts.delivered);
	EXPECT_EQ(3 * sizeof(report.record), report.head);
	memcpy(&record, report.record, sizeof(record));
	EXPECT_EQ(getpid(), record.pid);
	EXPECT_EQ(WIDE, report.record[offsetof(struct kwitness_record, slots[0]) / 8]);
	EXPECT_EQ(~WIDE, report.record[offsetof(struct kwitness_record, slots[1]) / 8]);
}

TEST(its_system_calls_have_their_arguments)
{
	struct trace trace;

	SKIP_UNLESS(exists(test_file("opener-32")), "ppc64le has no 32-bit programs in Debian");
	trace = TRACE("syscall:openat", "syscall:pread64", "syscall:write", "syscall:exit",
		      SUBJECT("opener-32"));
	EXPECT_JSON(only_call(trace, "openat"),
		    "{'values':{'dfd':-100,'filename':'/dev/zero','flags':2}}");
	EXPECT_JSON(only_call(trace, "pread64"), "{'values':{'pos':4294967301},'retval':3}");
	EXPECT_JSON(only_call(trace, "write"), "{'values':{'buf':'/dev','count':4},'retval':4}");
	EXPECT_JSON(only_line(trace, "hit", "exit"), "{'values':{'error_code':0}}");
	trace = STAT("--if=dfd < 0", "syscall:openat", SUBJECT("opener-32"));
	EXPECT_JSON(summary_of(trace, "openat"), "{'hits':1,'delivered':1}");
}

TEST_HARNESS_MAIN
