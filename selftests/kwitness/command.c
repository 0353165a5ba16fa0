// SPDX-License-Identifier: GPL-2.0
/* The tool as a command: its text, its files, its statuses and how it ends. */
#include <regex.h>
#include <sys/utsname.h>

#include "lib/test.h"

static bool has_line(const char *output, const char *pattern)
{
	regex_t compiled;

	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB))
		give_up("the test's own pattern is wrong: %s", pattern);
	return !regexec(&compiled, output, 0, NULL, 0) || contains(output, WORDS(pattern));
}

static bool has_control_codes(const char *output)
{
	for (const unsigned char *at = (const unsigned char *)output; *at; at++)
		if ((*at < ' ' && *at != '\n') || *at == 0x7f || *at == 0x9b || *at == 0xff)
			return true;
	return false;
}

TEST(text_has_one_line_for_each_call)
{
	struct run *run = TOOL("trace", FIXTURE_TYPES, "kwf_error*", "kwf_void", "kwf_spill left",
			       "kwf_many%entry a12", WORKLOAD("values"));

	EXPECT_TRUE(has_line(run->out, "^[0-9]+\\.[0-9]{6} workload/[0-9]+ kwf_error\\(code=21\\) "
				       "= -21 EISDIR <[0-9.]+[num]?s>$"));
	EXPECT_TRUE(has_line(run->out, " kwf_many\\(a12=112\\)$"));
	EXPECT_CONTAINS(run->out, " kwf_error_pointer(code=2) = -2 ENOENT <", " kwf_void() <",
			" kwf_spill(left={first=6, second=7}) = {first=14, second=10} <");
	EXPECT_END(run, 0, "6 hits: 6 delivered, 0 filtered, 0 lost; 0 missed");
}

TEST(traced_text_stays_text)
{
	struct run *run = TOOL("trace", FIXTURE_TYPES, "kwf_strings", WORKLOAD("strings"));

	EXPECT_FALSE(has_control_codes(run->out));
	EXPECT_CONTAINS(run->out, "plain=\"caf\xc3\xa9\", null=NULL, wild=<fault>", "xxx\"..., ");

	run = TOOL("trace", "kwf_count $comm", WORKLOAD("rename", "\033]0;x\a\n\xff"));
	EXPECT_FALSE(has_control_codes(run->out));
	EXPECT_CONTAINS(run->out, "]0;x");
	EXPECT_EQ(strchr(run->out, '\n'), strrchr(run->out, '\n'));
}

TEST(json_goes_to_its_file_and_the_commands_output_stays)
{
	struct run *run = TOOL("trace", "--json", "-o", "trace.json", "kwf_count $arg1",
			       WORKLOAD("exit", "7"));
	struct trace trace = parse_trace(slurp("trace.json"));
	struct utsname system;
	struct stat status;

	uname(&system);
	EXPECT_EQ(7, run->status);
	EXPECT_STREQ("printed by the command\n", run->out);
	EXPECT_JSON(item(trace.lines, 0), "{'version':1,'kernel':'%s'}", system.release);
	EXPECT_JSON(only_line(trace, "probe", "kwf_count"), "{'id':1,'addr':'%#jx'}",
		    symbol_address("kwf_count", false));
	ASSERT_EQ(0, stat("trace.json", &status));
	EXPECT_EQ(0600, status.st_mode & 0777);

	EXPECT_END(TOOL("trace", "-o", "trace.json", "kwf_notrace"), 2, "notrace");
	EXPECT_CONTAINS(slurp("trace.json"), "summary");
}

TEST(json_on_standard_output_is_alone_there)
{
	EXPECT_END(TRACE("kwf_count $arg1", WORKLOAD("exit", "0")).run, 0,
		   "printed by the command");
}

TEST(the_status_is_the_commands)
{
	EXPECT_EQ(128 + SIGUSR1,
		  TOOL("trace", "kwf_count", WORKLOAD("raise", text("%d", SIGUSR1)))->status);
	EXPECT_END(TOOL("trace", "kwf_count", "--", "/no/such/program"), 127, "No such file");
	EXPECT_END(TOOL("trace", "kwf_count", "--", "/dev/null"), 126, "Permission denied");
}

TEST(a_refused_probe_keeps_the_command_from_running)
{
	struct run *run = TOOL("trace", "kwf_blacklisted", WORKLOAD("exit", "0"));

	EXPECT_END(run, 125, "blacklisted");
	EXPECT_STREQ("", run->out);
}

TEST(count_delivers_exactly_that_many)
{
	struct run *run = START_TRACE("--count", "3", "kwf_count n=$arg1:u64");
	json_object *calls;

	move_to_cpu(0);
	run_scenario("count", 50, 0);
	calls = lines_of(trace_of(finish_tool(run)), "call", NULL);
	ASSERT_EQ(3, length_of(calls));
	EXPECT_JSON(item(calls, 2), "{'values':{'n':2}}");
}

TEST(time_ends_the_trace)
{
	struct trace trace = TRACE("--time", "300ms", "kwf_count $arg1");

	EXPECT_GE(now_ns(), number_at(item(trace.lines, 0), "/start_ns") + 300000000);
}

TEST(sigterm_ends_the_trace_with_its_summary)
{
	struct run *run = start_tool(WORDS("trace", "kwf_count n=$arg1:u64"), NULL);

	await_output(run, "tracing 1 function");
	run_scenario("count", 1, 77);
	/* A lone record is shown without waiting for more. */
	await_output(run, "n=77");
	kill(run->pid, SIGTERM);
	EXPECT_END(finish_tool(run), 0, "1 hit: 1 delivered");
}

TEST(a_repeated_signal_ends_a_tool_that_is_stuck)
{
	struct run *run;
	int status;

	ASSERT_EQ(0, mkfifo("unread", 0600));
	run = start_tool(WORDS("trace", "-o", "unread", "kwf_count $arg1"), NULL);
	while (!strstr(slurp(text("/proc/%d/wchan", run->pid)), "wait_for_partner") &&
	       !strstr(slurp(text("/proc/%d/wchan", run->pid)), "fifo_open"))
		usleep(20000);
	while (!waitpid(run->pid, &status, WNOHANG)) {
		kill(run->pid, SIGTERM);
		usleep(200000);
	}
	EXPECT_TRUE(WIFSIGNALED(status));
}

static void close_the_reader(void)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) || dup2(ends[1], STDOUT_FILENO) < 0)
		give_up("cannot make a pipe: %m");
}

TEST(output_that_cannot_be_written)
{
	EXPECT_END(TOOL("trace", "--json", "-o", "/dev/full", "kwf_count $arg1"), 1,
		   "No space left");
	EXPECT_END(TOOL("trace", "-o", "/no/such/folder", "kwf_count $arg1"), 1, "/no/such/folder");
	EXPECT_END(finish_tool(start_tool(WORDS("trace", "--json", "kwf_count"), close_the_reader)),
		   0, "");
}

TEST(list_shows_signatures)
{
	struct run *run = TOOL("list", FIXTURE_DWARF, "kwfixture:kwf_*");

	EXPECT_CONTAINS(run->out, "long kwf_touch(struct kwf_object *object, void *opaque)",
			"long kwf_variadic(int count, ...)", "void kwf_void(void)", "[kwfixture]",
			"s16 kwf_twin(const char *word, s16 right)", "twin.c");
	EXPECT_EQ(NULL, strstr(run->out, "kwf_notrace"));
	EXPECT_END(run, 0, "skipped 2 of", "1 notrace", "1 blacklisted");
}

TEST(check_traces_a_call)
{
	struct run *run = TOOL("check");

	EXPECT_EQ(0, run->status);
	EXPECT_TRUE(has_line(run->out, "^ok +trial "));
	EXPECT_TRUE(has_line(run->out, exists(KERNEL_BTF) ? "^ok +types " : " types "));
}

TEST_HARNESS_MAIN
