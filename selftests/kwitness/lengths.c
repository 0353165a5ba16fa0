// SPDX-License-Identifier: GPL-2.0
/* Text that comes with a length is cut there, and where that may be so it is not read at all. */
#include "lib/stack.h"
#include "lib/test.h"

#define BUFFERS(probe) IN("buffers", probe)
#define POINTER "^0x[0-9a-f]+$"

static json_object *call_at(struct trace trace, const char *probe, size_t index)
{
	return item(lines_of(trace, "call", probe), index);
}

TEST(system_calls)
{
	struct trace trace =
		TRACE("syscall:write", "syscall:write all=buf:raw", SUBJECT("buffers"));

	EXPECT_JSON(call_at(trace, "write", 0), "{'values':{'buf':'public','count':6}}");
	EXPECT_JSON(call_at(trace, "write", 1), "{'values':{'all':'public|private'}}");
	EXPECT_JSON(call_at(trace, "write", 2), "{'values':{'buf':'ab\\u0000cd'}}");
}

TEST(the_kernels_functions)
{
	struct trace trace;

	NEEDS_KERNEL_TYPES();
	trace = TRACE("vfs_write buf", "syscall:connect *uservaddr", SUBJECT("buffers"));
	EXPECT_STREQ("public=6 ab=5", calls_of(trace, "vfs_write", "/values/buf"));
	EXPECT_CONTAINS(trace.run->out, "\"ab\\u0000cd\"");
	/* The port's first byte is 0, so there is more to sa_data than its string. */
	EXPECT_JSON(only_call(trace, "connect"), "{'truncated':['*uservaddr']}");
}

TEST(a_programs_parameters_and_members)
{
	struct trace trace = TRACE(BUFFERS("counted"), BUFFERS("by_name"), BUFFERS("bounded"),
				   BUFFERS("terminated"), BUFFERS("in_structs *token *range"),
				   SUBJECT("buffers"));

	EXPECT_JSON(call_at(trace, "counted", 0), "{'values':{'buf':'public'}}");
	EXPECT_JSON(call_at(trace, "counted", 1), "{'values':{'buf':'ab\\u0000cd'}}");
	EXPECT_JSON(call_at(trace, "counted", 2), "{'values':{'buf':null}}");
	EXPECT_JSON(only_call(trace, "by_name"), "{'values':{'key':'pub'}}");
	EXPECT_MATCH(string_at(only_call(trace, "bounded"), "/values/b"), POINTER);
	EXPECT_JSON(only_call(trace, "terminated"), "{'values':{'name':'public|private'}}");
	EXPECT_JSON(only_call(trace, "in_structs"), "{'values':{'*token':{'text':'public'}}}");
	EXPECT_MATCH(string_at(only_call(trace, "in_structs"), "/values/*range/begin"), POINTER);
	EXPECT_CONTAINS(trace.run->err, ":string[");
}

TEST(a_length_that_is_given)
{
	struct trace trace = TRACE(BUFFERS("fill got=@exit(to):string[$retval]"),
				   BUFFERS("bounded a:string[n+1]"), SUBJECT("buffers"));

	EXPECT_JSON(call_at(trace, "fill", 0), "{'values':{'got':''},'retval':-1}");
	EXPECT_JSON(call_at(trace, "fill", 1), "{'values':{'got':'ab\\u0000c'}}");
	EXPECT_JSON(only_call(trace, "bounded"), "{'values':{'a':'pub'}}");
}

TEST(an_untyped_failure_is_no_length)
{
	struct trace trace = TRACE(IN("buffers-bare", "fill got=@exit($arg1):bytes[$retval]"),
				   SUBJECT("buffers-bare"));

	EXPECT_JSON(call_at(trace, "fill", 0), "{'values':{'got':''}}");
	EXPECT_JSON(call_at(trace, "fill", 1), "{'values':{'got':'61620063'}}");
}

TEST(conditions_keys_and_recordings)
{
	struct trace trace = TRACE("--if=buf == 'public'", BUFFERS("counted"), SUBJECT("buffers"));

	EXPECT_JSON(summary_of(trace, "counted"), "{'delivered':1,'filtered':2}");
	trace = STAT("--by=buf", "syscall:write", SUBJECT("buffers"));
	EXPECT_CONTAINS(trace.run->out, "\"public\"", "\"ab\\u0000cd\"");
	EXPECT_EQ(0, TOOL("record", "-o", "data", BUFFERS("counted"), SUBJECT("buffers"))->status);
	trace = trace_of(TOOL("report", "--json", "--if=buf == 'public'", "data"));
	EXPECT_JSON(only_call(trace, "counted"), "{'values':{'buf':'public','len':6}}");
}

TEST(the_strings_of_cxx_and_go)
{
	struct trace trace = TRACE(IN("views", "measure"), SUBJECT("views"));

	EXPECT_JSON(only_call(trace, "measure"),
		    "{'values':{'view':'public','owned':'ab\\u0000cd'}}");
	trace = TRACE(IN("routines", "main.greet name asked=name:string"), SUBJECT("routines"));
	EXPECT_JSON(only_call(trace, "main.greet"),
		    "{'values':{'name':'public','asked':'public'}}");
}

TEST_HARNESS_MAIN
