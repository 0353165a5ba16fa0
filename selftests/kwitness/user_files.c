// SPDX-License-Identifier: GPL-2.0
/* Programs, libraries and debug files as people have them. */
#include <elf.h>
#include <sched.h>
#include <sys/mount.h>

#include "lib/server.h"
#include "lib/test.h"

/* A probe that is accepted by mistake must not run for ever. */
#define BRIEFLY(...) TOOL("trace", "--time=1ms", __VA_ARGS__)
#define SCALED "{'values':{'x':1.5,'n':3},'retval':4.5}"

TEST(a_program_and_its_libraries)
{
	struct trace trace =
		TRACE("user:scale", "libm.so.6:pow $params result=@exit(" FP_RESULT "):f64",
		      "everyday:label text how calls after=@exit(calls)", IN("everyday", "half"),
		      "libplugin.so:rate", "libplugin.so.1:mix", "libc:strlen s=$arg1:string",
		      "libc.so.6:strchr s=$arg1:string", SUBJECT("everyday"));

	EXPECT_CONTAINS(trace.run->err, shell("%s", test_file("everyday")));
	EXPECT_JSON(only_call(trace, "scale"), SCALED);
	EXPECT_JSON(only_line(trace, "probe", "scale"), "{'module':'%s'}", test_file("everyday"));
	EXPECT_JSON(only_call(trace, "pow"),
		    "{'values':{'x':2,'y':10,'result':1024},'retval':1024}");
	EXPECT_JSON(only_call(trace, "label"),
		    "{'values':{'text':'far','how':'scale','calls':7,'after':8},'retval':-8}");
	EXPECT_STREQ("18=9", calls_of(trace, "half", "/values/n"));
	EXPECT_CONTAINS(trace.run->err, "half is also inlined", "in main (everyday.c:");
	EXPECT_CONTAINS(calls_of(trace, "rate", "/values/n"), "100=101", "200=202");
	EXPECT_STREQ("300=320", calls_of(trace, "mix", "/values/n"));
	EXPECT_CONTAINS(calls_of(trace, "strlen", "/values/s"), "a measured text=");
	EXPECT_CONTAINS(calls_of(trace, "strchr", "/values/s"), "a searched text=");
}

TEST(one_version_of_a_symbol)
{
	struct trace trace = TRACE("libplugin.so.1:\"rate@PLUGIN_1\"",
				   "libplugin.so.1:rate@@PLUGIN_2%entry", SUBJECT("everyday"));

	EXPECT_STREQ("100=101", calls_of(trace, "rate", "/values/n"));
	EXPECT_JSON(only_line(trace, "hit", "rate"), "{'values':{'n':200}}");
	EXPECT_END(TOOL("list", IN("libplugin.so.1", "\"rate@PLUGIN_3\"")), 2, "rate@PLUGIN_1");
}

TEST(without_debug_information)
{
	struct trace trace =
		TRACE(IN("everyday-bare", "label text=$arg1:string $retval:s64 calls:s64"),
		      SUBJECT("everyday-bare"));

	EXPECT_JSON(only_call(trace, "label"), "{'values':{'text':'far','$retval':-8,'calls':7}}");
	EXPECT_CONTAINS(trace.run->err, "no debug information", "-g", "--debug-dir");
	EXPECT_END(BRIEFLY(IN("everyday-bare", "label text")), 2, "no debug information");
	shell("cp %s stripped", test_file("everyday-shared"));
	EXPECT_END(BRIEFLY("./stripped:label"), 2, "is stripped",
		   ".build-id/5c/a1ab1e00c0ffee.debug");
}

TEST(a_debug_file_by_its_link)
{
	EXPECT_JSON(only_call(TRACE(IN("everyday-linked", "scale"), SUBJECT("everyday-linked")),
			      "scale"), SCALED);
	shell("mkdir wrong; cp %s wrong/; cp %s wrong/everyday-linked.debug",
	      test_file("everyday-linked"), test_file("everyday"));
	EXPECT_END(TOOL("list", "wrong/everyday-linked:scale"), 2, "from another build");
}

TEST(a_debug_package_by_build_id_with_dwz)
{
	shell("cp %s shared; mkdir -p package/.build-id/5c package/.dwz; "
	      "cp %s package/.build-id/5c/a1ab1e00c0ffee.debug", test_file("everyday-shared"),
	      test_file("everyday-shared.debug"));
	EXPECT_END(BRIEFLY("--debug-dir=package", "./shared:scale x"), 2, "everyday.dwz");
	shell("cp %s package/.dwz/; cp %s .", test_file("everyday.dwz"),
	      test_file("libplugin.so.1"));
	EXPECT_JSON(only_call(TRACE("--debug-dir=package", "./shared:scale", "--", "./shared"),
			      "scale"), SCALED);
}

static void enter_container(void)
{
	if (unshare(CLONE_NEWNS) ||
	    mount("overlay", "root", "overlay", 0, "lowerdir=image:empty") || chdir("root") ||
	    mount(".", "/", "none", MS_MOVE, NULL) || chroot("."))
		give_up("cannot enter the container: %m");
}

TEST(a_process_in_a_container)
{
	struct server server, outsider;
	struct trace trace;
	struct run *run;

	shell("modprobe overlay || true; mkdir -p image/app empty root; cp %s image/app/server; "
	      "for file in $(LD_TRACE_LOADED_OBJECTS=1 image/app/server | grep -o '/[^ ]*'); do "
	      "mkdir -p image${file%%/*}; cp $file image$file; done", test_file("flow"));
	SKIP_UNLESS(strstr(slurp("/proc/filesystems"), "overlay"), "there is no overlayfs");
	server = start_server("/app/server", enter_container);
	outsider = start_server(test_file("flow"), NULL);
	run = START_TRACE(text("-p%d", server.pid), "/app/server:tail", "server:triple",
			  "libc.so.6:strtol s=$arg1:string");
	ask_server(&outsider, 5);
	ask_server(&server, 6);
	trace = stop_trace(run);
	ask_server(&server, 7);

	EXPECT_JSON(only_call(trace, "tail"), "{'pid':%d,'values':{'n':6},'retval':21}",
		    server.pid);
	EXPECT_STREQ("7=21", calls_of(trace, "triple", "/values/n"));
	EXPECT_JSON(only_call(trace, "strtol"), "{'values':{'s':'6\\n'}}");
	stop_server(&outsider);
	stop_server(&server);
}

TEST(a_running_program_that_was_rebuilt)
{
	struct server server;
	struct run *run;

	shell("cp %s program", test_file("flow"));
	server = start_server("./program", NULL);
	shell("rm program; cp %s program", test_file("flow-static"));
	run = START_TRACE(text("-p%d", server.pid), "./program:tail");
	ask_server(&server, 1);
	EXPECT_STREQ("1=6", calls_of(stop_trace(run), "tail", "/values/n"));
	stop_server(&server);
}

TEST(list_shows_signatures)
{
	struct run *run = TOOL("list", IN("shop", "price"), IN("libplugin.so.1", "mix"));

	EXPECT_END(run, 0, "");
	EXPECT_CONTAINS(run->out, "shop::price(double weight)", "shop::price(long", "[fancy_mix]");
	EXPECT_EQ(NULL, strstr(run->out, "choose_mix"));
}

TEST(refusals_name_the_cause)
{
	Elf32_Ehdr header = {
		.e_ident = { 0x7f, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_EXEC, .e_version = EV_CURRENT, .e_ehsize = sizeof(header),
	};
	int small = creat("small", 0755);

	ASSERT_EQ(sizeof(header), write(small, &header, sizeof(header)));
	write_text("script", "#!/bin/sh\n");
	EXPECT_END(BRIEFLY("./small:main"), 2, "32-bit");
	EXPECT_END(BRIEFLY("./script:main"), 2, "is a script");
	EXPECT_END(BRIEFLY("./absent:main"), 2, "No such file");
	EXPECT_END(BRIEFLY("/dev/null:main"), 2, "not a regular file");
	EXPECT_END(BRIEFLY("libabsent.so.1:f"), 2, "no library libabsent.so.1");
	EXPECT_END(BRIEFLY(IN("everyday-linked.debug", "scale")), 2, "debug file");
	EXPECT_END(BRIEFLY(IN("everyday", "scael")), 2, "did you mean scale");
	EXPECT_END(BRIEFLY(IN("everyday", "pow")), 2, "write libm.so.6:pow");
	EXPECT_END(BRIEFLY("scale", SUBJECT("everyday")), 125, "everyday:scale");
	EXPECT_END(BRIEFLY("dlvsym", SUBJECT("everyday")), 125, "write libc.so.6:dlvsym");
	EXPECT_END(BRIEFLY(IN("everyday", "calls")), 2, "is a variable");
	EXPECT_END(BRIEFLY(IN("everyday", "main+1")), 2, "middle of an instruction");
	EXPECT_END(BRIEFLY(IN("everyday", "main+0x10000")), 2, "past the end");
}

TEST_HARNESS_MAIN
