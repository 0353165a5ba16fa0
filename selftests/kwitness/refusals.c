// SPDX-License-Identifier: GPL-2.0
/* Each refusal names its cause and its remedy. Mistakes of syntax are among the unit tests. */
#include "lib/test.h"

#define REFUSE(...) TOOL("trace", "--time=1ms", __VA_ARGS__)

TEST(a_misspelt_function)
{
	EXPECT_END(REFUSE("kernel:vfs_raed count"), 2, "did you mean vfs_read",
		   "    kernel:vfs_raed count\n           ^\n");
	EXPECT_END(REFUSE("kwf_nothing_*"), 2, "no function matches");
}

TEST(a_misspelt_member)
{
	EXPECT_END(REFUSE(FIXTURE_TYPES, "kwf_touch object->countr"), 2, "struct kwf_object",
		   "did you mean counter?",
		   "    kwf_touch object->countr\n                      ^\n");
}

TEST(a_misspelt_register)
{
	EXPECT_END(REFUSE("kwf_count %spp"), 2, "no register %spp", "^");
}

TEST(a_value_outside_the_quotes)
{
	EXPECT_END(REFUSE("kwf_count", "$arg1"), 2, "quote the whole probe: 'kwf_count $arg1'");
}

TEST(places_that_cannot_be_probed)
{
	EXPECT_END(REFUSE("kwf_blacklisted"), 2, "kwf_blacklisted: it is blacklisted", "calls it");
	EXPECT_END(REFUSE("kwf_notrace"), 2, "kwf_notrace: it is notrace", "calls it");
	EXPECT_END(REFUSE("kwf_count+1"), 2, "middle of an instruction", "disassembly");
	EXPECT_END(REFUSE("start_kernel"), 2, "frees after boot");
}

TEST(an_inlined_function)
{
	EXPECT_END(REFUSE(FIXTURE_DWARF, "kwfixture:kwf_inlined"), 2,
		   "cannot probe kwf_inlined in kwf_", "none of the 2 inlined copies");
}

TEST(a_module_that_is_not_loaded)
{
	install_modules("kernel/kw-absent.ko.xz:\n");
	EXPECT_END(REFUSE("kw-absent:anything"), 2, "cannot open", "kw-absent.ko.xz");
	EXPECT_END(REFUSE("exported_by_it"), 2, "not loaded", "kw_absent:exported_by_it",
		   "modprobe kw_absent");
	EXPECT_END(REFUSE("kwfixtur:kwf_count"), 2, "did you mean kwfixture?");
}

TEST(a_line_of_a_file)
{
	write_text("probes", "kwf_count\n\n# comment\nkwf_count %spp\n");
	EXPECT_END(REFUSE("-f", "probes"), 2, "probes:4: ", "no register %spp");
}

TEST(a_pattern_gives_the_reason_that_holds_for_any_value)
{
	struct run *run = REFUSE(FIXTURE_TYPES, "kwf_[nc]o[tu][rn]* sequence");

	EXPECT_END(run, 0, "notrace");
}

TEST(what_is_no_mistake)
{
	struct trace trace = TRACE("syscall:exit_group", "syscall:getppid e=($comm==\"a\\\"b\")",
				   SUBJECT("brief"));

	EXPECT_JSON(summary_of(trace, "exit_group"), "{'hits':1,'delivered':1,'lost':{}}");
	EXPECT_JSON(only_call(trace, "getppid"), "{'values':{'e':0}}");
}

TEST(limits)
{
	EXPECT_END(REFUSE("--buffer=64G", "kwf_count"), 2, "--buffer may be 1G at most");
	EXPECT_END(REFUSE("kwf_count $arg1:bytes[9000]"), 2, "record");
	EXPECT_END(REFUSE("-p", "2147483647", "kwf_count"), 1, "no such process");
}

static void become_nobody(void)
{
	if (setuid(65534))
		give_up("cannot give up root: %m");
}

TEST(not_root)
{
	struct run *run = start_tool(WORDS("trace", "vfs_read"), become_nobody);

	use_live_symbols();
	EXPECT_END(finish_tool(run), 1, "needs root", "sudo");
	run = finish_tool(start_tool(WORDS("list", "vfs_read"), become_nobody));
	EXPECT_END(run, 0, "not checked");
	EXPECT_CONTAINS(run->out, "vfs_read(");
	run = finish_tool(start_tool(WORDS("check"), become_nobody));
	EXPECT_EQ(1, run->status);
	EXPECT_CONTAINS(run->out, "FAILED", "sudo");
}

TEST(kprobes_switched_off)
{
	static const char setting[] = "/sys/kernel/debug/kprobes/enabled";
	struct run *run;

	NEEDS_DISPOSABLE();
	write_text(setting, "0");
	run = REFUSE("kwf_count");
	write_text(setting, "1");
	EXPECT_END(run, 1, "kprobes are switched off", setting);
}

TEST(the_tool_loads_an_installed_module)
{
	/* A busybox modprobe reads the text index; kmod would need depmod. */
	NEEDS_DISPOSABLE();
	ASSERT_EQ(0, unload_module("kwitness"));
	install_modules("");
	EXPECT_END(REFUSE("kwf_count"), 1, "kwitness module is not loaded", "make install");
	install_modules("kwitness.ko:\n");
	EXPECT_END(REFUSE("kwf_count"), 0, "0 hits");
	EXPECT_EQ(EEXIST, load_module("kwitness"));
}

TEST(a_module_of_another_version)
{
	ASSERT_EQ(0, unload_module("kwitness"));
	EXPECT_EQ(0, load_module("kwimpostor"));
	EXPECT_END(REFUSE("kwf_count"), 1, "different versions", "99.0", KW_RELEASE,
		   "rmmod kwitness");
	EXPECT_EQ(0, unload_module("kwimpostor"));
	EXPECT_EQ(0, load_module("kwitness"));
}

TEST_HARNESS_MAIN
