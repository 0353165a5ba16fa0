// SPDX-License-Identifier: GPL-2.0
/* Static probes: their arguments, their places, and their semaphores. */
#include <sys/mount.h>

#include "lib/files.h"
#include "lib/server.h"
#include "lib/test.h"

#define GUARDED "usdt:shop:order__placed"
#define GROUP "/sys/fs/cgroup/kw-usdt"

#define values_of(trace, probe) field(only_line(trace, "hit", probe), "/values")

static const char *numbers_of(struct trace trace, const char *probe)
{
	json_object *hits = lines_of(trace, "hit", probe);
	const char *numbers = "";

	for (size_t i = 0; i < length_of(hits); i++)
		numbers = text("%s%s%ld", numbers, i ? " " : "",
			       (long)number_at(item(hits, i), "/values/$arg1"));
	return numbers;
}

FIXTURE(build) {};
FIXTURE_VARIANT(build) { const char *name; };
FIXTURE_VARIANT_ADD(build, gcc_O0) { "usdt-gcc-O0" };
FIXTURE_VARIANT_ADD(build, gcc_O2) { "usdt-gcc-O2" };
FIXTURE_VARIANT_ADD(build, clang_O2) { "usdt-clang-O2" };
FIXTURE_VARIANT_ADD(build, lld) { "usdt-lld" };

FIXTURE_SETUP(build)
{
}

FIXTURE_TEARDOWN(build)
{
}

TEST_F(build, has_every_argument_right)
{
	struct trace trace = TRACE("usdt:*:*", SUBJECT(variant->name));
	json_object *sizes = values_of(trace, "sizes");

	EXPECT_EQ(1, length_of(lines_of(trace, "hit", "none")));
	EXPECT_JSON(sizes, "{'$arg1':-1,'$arg2':255,'$arg3':-2,'$arg4':65534,'$arg5':-3,"
			   "'$arg6':4294967293,'$arg7':-4}");
	EXPECT_STREQ("18446744073709551612", string_at(sizes, "/$arg8"));
	EXPECT_JSON(values_of(trace, "constants"),
		    "{'$arg1':-5,'$arg2':4000000000,'$arg3':200,'$arg4':-6000000000,'$arg5':0}");
	EXPECT_JSON(values_of(trace, "floats"), "{'$arg1':1.5,'$arg2':-0.125,'$arg3':1.375}");
	EXPECT_JSON(values_of(trace, "memory"), "{'$arg1':107,'$arg2':-300,'$arg3':-70000,"
		    "'$arg4':0.25,'$arg5':-2.5,'$arg6':11,'$arg7':13}");
	EXPECT_JSON(values_of(trace, "globals"), "{'$arg1':-70000,'$arg2':12,'$arg3':101,'$arg5':77}");
	EXPECT_JSON(values_of(trace, "twelve"), "{'$arg1':1,'$arg7':7,'$arg11':11,'$arg12':12}");
	EXPECT_STREQ("0 1 2 9", numbers_of(trace, "twice"));
	EXPECT_STREQ("7", numbers_of(trace, "order__placed"));
	EXPECT_STREQ("8", numbers_of(trace, "guarded"));
	EXPECT_JSON(only_line(trace, "probe", "guarded"),
		    "{'scope':'usdt','group':'depot','symbol':'in_library','module':'%s'}",
		    test_file("libdepot.so"));
}

static long semaphore_of(const struct server *server)
{
	return ask_server_for(server, "?");
}

TEST_F(build, raises_the_semaphore_only_in_the_selected_process)
{
	struct server server = start_server(test_file(variant->name), NULL);
	struct server outsider = start_server(test_file(variant->name), NULL);
	struct run *run = START_TRACE(text("-p%d", server.pid), GUARDED);
	struct run *second = START_TRACE(text("-p%d", server.pid), GUARDED);
	struct server latecomer = start_server(test_file(variant->name), NULL);

	EXPECT_NE(0, semaphore_of(&server));
	EXPECT_EQ(0, semaphore_of(&outsider));
	EXPECT_EQ(0, semaphore_of(&latecomer));
	ask_server(&outsider, 1);
	ask_server(&server, 2);
	EXPECT_STREQ("2", numbers_of(stop_trace(run), "order__placed"));
	ask_server(&server, 3);
	EXPECT_STREQ("2 3", numbers_of(stop_trace(second), "order__placed"));
	EXPECT_EQ(0, semaphore_of(&server));
	ask_server(&server, 4);
	stop_server(&latecomer);
	stop_server(&outsider);
	stop_server(&server);
}

TEST_F(build, lowers_it_when_the_tool_is_killed)
{
	struct server early = start_server(test_file(variant->name), NULL), late;
	struct run *run = START_TRACE(text("usdt:%s:shop:order-placed", test_file(variant->name)));

	late = start_server(test_file(variant->name), NULL);
	EXPECT_NE(0, semaphore_of(&early));
	EXPECT_NE(0, semaphore_of(&late));
	kill(run->pid, SIGKILL);
	finish_tool(run);
	EXPECT_EQ(0, semaphore_of(&early));
	EXPECT_EQ(0, semaphore_of(&late));
	ask_server(&late, 1);
	stop_server(&late);
	stop_server(&early);
}

static void join_group(void)
{
	write_text(GROUP "/cgroup.procs", "0");
}

TEST_F(build, raises_it_only_in_the_cgroup)
{
	const char *program = test_file(variant->name);
	struct server member, outsider = start_server(program, NULL);
	struct run *run;

	hide_folder("/sys/fs/cgroup");
	ASSERT_EQ(0, mount("none", "/sys/fs/cgroup", "cgroup2", 0, NULL));
	ASSERT_EQ(0, mkdir(GROUP, 0700));
	member = start_server(program, join_group);
	run = START_TRACE("--cgroup=" GROUP, GUARDED);
	EXPECT_NE(0, semaphore_of(&member));
	EXPECT_EQ(0, semaphore_of(&outsider));
	ask_server(&member, 1);
	ask_server(&outsider, 2);
	write_text(GROUP "/cgroup.procs", text("%d", outsider.pid));
	ask_server(&outsider, 3);
	EXPECT_STREQ("1 3", numbers_of(stop_trace(run), "order__placed"));
	EXPECT_EQ(0, semaphore_of(&outsider));
	stop_server(&member);
	stop_server(&outsider);
	EXPECT_EQ(0, rmdir(GROUP));
}

static void preload_library(void)
{
	setenv("LD_PRELOAD", test_file("libdepot-lld.so"), 1);
}

/* The kernel would count down twice, fail, and leave a breakpoint that later traces do not count. */
TEST(a_library_whose_code_is_mapped_twice)
{
	const char *probe = text("usdt:%s:depot:guarded", test_file("libdepot-lld.so"));
	struct run *run = START_TRACE(probe);
	struct server server = start_server(test_file("usdt-gcc-O2"), preload_library);

	ask_server(&server, 1);
	EXPECT_STREQ("1", numbers_of(stop_trace(run), "guarded"));
	run = START_TRACE(probe);
	ask_server(&server, 2);
	EXPECT_STREQ("2", numbers_of(stop_trace(run), "guarded"));
	stop_server(&server);
}

static const char *defined(const char *format, const char *program)
{
	struct run *run = TOOL("define", text("--format=%s", format),
			       text("usdt:%s:shop:order__placed n=$arg1", test_file(program)));

	if (run->status)
		give_up("define has failed: %s", run->err);
	return run->out;
}

TEST_F(build, is_defined_for_debugfs)
{
	struct server server = start_server(test_file(variant->name), NULL);
	const char *line = defined("debugfs", variant->name);

	reset_ours();
	ASSERT_EQ(0, replace_in(OURS "pids", text("%d", server.pid)));
	add_probe("%s", line);
	EXPECT_NE(0, semaphore_of(&server));
	ask_server(&server, 5);
	EXPECT_STREQ("n=5\n", our_values("order__placed"));
	EXPECT_CONTAINS(slurp(OURS "probes"), strchr(line, ' '));
	reset_ours();
	EXPECT_EQ(0, semaphore_of(&server));
	stop_server(&server);
}

TEST(debugfs_refuses_a_counter_that_is_none)
{
	const char *place = text("p %s:%#lx", test_file("usdt-gcc-O2"),
				 entry_offset("usdt-gcc-O2", "main"));

	reset_ours();
	EXPECT_EQ(EINVAL, append_to(OURS "probes", text("%s(0x10)\n", place)));
	EXPECT_CONTAINS(slurp(OURS "error_log"), "no reference counter there");
	EXPECT_EQ(EINVAL, append_to(OURS "probes", text("%s(0x10\n", place)));
	EXPECT_CONTAINS(slurp(OURS "error_log"), "and then )");
}

TEST(tracefs_shares_the_place_and_the_semaphore)
{
	struct server server = start_server(test_file("usdt-gcc-O2"), NULL);
	const char *enable = THEIRS "events/probe_usdt_gcc_O2/order__placed/enable";
	struct run *run;
	long theirs;

	ASSERT_EQ(0, append_to(THEIRS "uprobe_events", defined("tracefs", "usdt-gcc-O2")));
	ASSERT_EQ(0, replace_in(enable, "1"));
	/* With large pages the data's mapping has the code too, and the kernel counts both. */
	theirs = semaphore_of(&server);
	EXPECT_NE(0, theirs);
	run = START_TRACE(text("-p%d", server.pid), GUARDED);
	ask_server(&server, 6);
	EXPECT_STREQ("6", numbers_of(stop_trace(run), "order__placed"));
	EXPECT_EQ(theirs, semaphore_of(&server));
	EXPECT_CONTAINS(slurp(THEIRS "trace"), "n=6");
	EXPECT_EQ(0, replace_in(enable, "0"));
	EXPECT_EQ(0, replace_in(THEIRS "uprobe_events", ""));
	EXPECT_EQ(0, semaphore_of(&server));
	stop_server(&server);
}

/* The kernel has one counter for a place, so the order of the two probes matters to the module. */
TEST(a_plain_probe_on_the_same_instruction)
{
	json_object *place = only_line(TRACE(GUARDED, SUBJECT("usdt-gcc-O2")), "probe", NULL);
	const char *plain = IN("usdt-gcc-O2", text("fire_guarded+%ld", number_at(place, "/offset")));

	for (int i = 0; i < 2; i++) {
		struct trace trace = TRACE(i ? plain : GUARDED, i ? GUARDED : plain,
					   SUBJECT("usdt-gcc-O2"));

		EXPECT_STREQ("7", numbers_of(trace, "order__placed"));
		EXPECT_EQ(1, length_of(lines_of(trace, "hit", "fire_guarded")));
	}
}

TEST(values_conditions_and_stacks)
{
	struct trace trace = TRACE("--ustack", GUARDED " what=$arg2:string",
				   "usdt:shop:memory high=((struct item *)$arg8)->high totals[3]",
				   "usdt:shop:twice if $arg1 > 1", SUBJECT("usdt-gcc-O2"));

	EXPECT_JSON(values_of(trace, "order__placed"), "{'what':'tea'}");
	EXPECT_JSON(values_of(trace, "memory"), "{'high':-70000,'totals[3]':103}");
	EXPECT_STREQ("2 9", numbers_of(trace, "twice"));
	EXPECT_STREQ("fire_guarded", string_at(only_line(trace, "hit", "order__placed"),
					       "/ustack/0/func"));
	EXPECT_STREQ("main", string_at(only_line(trace, "hit", "order__placed"),
				       "/ustack/1/func"));
}

TEST(a_stripped_program)
{
	struct trace trace = TRACE("usdt:shop:globals", GUARDED, SUBJECT("usdt-stripped"));
	json_object *first = field(values_of(trace, "globals"), "/$arg1");

	EXPECT_STREQ("7", numbers_of(trace, "order__placed"));
	/* Only x86's operands name variables. */
	if (has_field(first, "/$error")) {
		EXPECT_CONTAINS(trace.run->err, "$arg1 of globals is unavailable", "stock");
		return;
	}
	EXPECT_EQ(-70000, json_object_get_int(first));
}

TEST(stat_adds_the_places_up)
{
	struct run *run = TOOL("stat", "--of=$arg1", "usdt:shop:twice", SUBJECT("usdt-gcc-O2"));

	EXPECT_CONTAINS(run->out, "twice: 4 hits\n", "max 9, total 12");
}

TEST(a_recording_reads_as_the_trace)
{
	EXPECT_END(TOOL("record", GUARDED " $arg1 $arg2:string", SUBJECT("usdt-gcc-O2")), 0, "");
	EXPECT_CONTAINS(TOOL("report", "--if=$arg1 == 7")->out,
			" order__placed($arg1=7, $arg2=\"tea\")\n");
}

TEST(list_shows_the_types)
{
	struct server server = start_server(test_file("usdt-gcc-O2"), NULL);

	EXPECT_CONTAINS(TOOL("list", text("-p%d", server.pid), "usdt:*:*")->out,
			"usdt:shop:sizes(s8, u8, s16, u16, s32, u32, s64, u64)\n",
			"usdt:shop:floats(float, double, double)",
			"usdt:depot:guarded(s32)  [in_library]\n");
	stop_server(&server);
}

/* A guest has it in an archive. */
static const char *python(void)
{
	if (!exists(test_file("python.tar")))
		return exists("/usr/bin/python3") ? "/usr/bin/python3" : NULL;
	setenv("LD_LIBRARY_PATH", shell("tar -xf %s; printf %%s $PWD/lib/*-gnu",
					test_file("python.tar")), 1);
	return shell("printf %%s $PWD/bin/python3.*");
}

TEST(debians_python)
{
	const char *program = python();
	struct trace trace;
	json_object *hits;

	SKIP_UNLESS(program, "python3 is not installed");
	write_text("fib.py", "import gc\ndef fib(n):\n  return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
			     "fib(5)\ngc.collect(1)\n");
	/* Python 3.11 tells of functions only while it tells of lines. */
	trace = TRACE("usdt:python:function__entry if $arg2 == 'fib'", "usdt:python:line if 0",
		      "usdt:python:gc__start if $arg1 == 1", "--", program, "-S", "-Xutf8", "fib.py");
	hits = lines_of(trace, "hit", "function__entry");
	ASSERT_EQ(15, length_of(hits));
	EXPECT_JSON(item(hits, 0), "{'values':{'$arg2':'fib','$arg3':2}}");
	EXPECT_CONTAINS(string_at(item(hits, 0), "/values/$arg1"), "/fib.py");
	EXPECT_LE(1, length_of(lines_of(trace, "hit", "gc__start")));
}

TEST(mistakes_are_named)
{
	const char *in_file = text("usdt:%s:shop", test_file("usdt-gcc-O2"));

	EXPECT_END(TOOL("trace", GUARDED), 2, "without -p or a command", "usdt:FILE:PROVIDER:NAME");
	EXPECT_END(TOOL("trace", text("%s:sizs", in_file)), 2, "no USDT probe sizs", "sizes");
	EXPECT_END(TOOL("trace", text("%sp:sizes", in_file)), 2,
		   "no USDT provider shopp", "shop");
	EXPECT_END(TOOL("trace", text("usdt:%s:a:b", test_file("flow"))), 2, "no USDT probes in");
	EXPECT_END(TOOL("trace", text("%s:floats $arg4", in_file)), 2, "takes 3 arguments");
	EXPECT_END(TOOL("trace", text("%s:floats $retval", in_file)), 2, "needs the return");
	EXPECT_END(TOOL("trace", text("%s:floats+4", in_file)), 2, "no source file, line or offset");
	EXPECT_END(TOOL("trace", "module:a:b:c"), 2, "one colon too many");
}

TEST_HARNESS_MAIN
