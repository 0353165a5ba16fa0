// SPDX-License-Identifier: GPL-2.0
/* The same definitions, in the kernel's own tracefs and in ours, give the same values. */
#include "lib/files.h"
#include "lib/server.h"
#include "lib/test.h"

#if defined(__x86_64__)
#define FIRST "%di"
#define OTHERS "%si %dx %cx %bx %bp %r8 %r12 %r15 %sp %cs %ss"
#elif defined(__aarch64__)
#define FIRST "%x0"
#define OTHERS "%x1 %x2 %x8 %x19 %x28 %x29 %sp %pc"
#else
#define FIRST "%r3"
/* Its tracefs has no $argN. */
#define ARGUMENT FIRST
#define OTHERS "%gpr4 %r5 %r1 %r2 %r13 %r30 %xer %ccr"
#endif
#ifndef ARGUMENT
#define ARGUMENT "$arg1"
#endif

static struct sample {
	int64_t wide;
	uint8_t bytes[8];
	const char *names[3];
	const struct sample *self;
	char inside[8];
	void *function;
} sample = { -0x1122334455667788, { 0x80, 0xff, 3, 4, 0xa5, 0x5a, 7, 8 }, { "one", "two", "three" },
	     &sample, "within", NULL };

FIXTURE(both) {};

FIXTURE_SETUP(both)
{
	if (!exists(OURS) || !exists(THEIRS "kprobe_events"))
		SKIP(return, "debugfs or tracefs is not mounted");
	NEEDS_DISPOSABLE();
	reset_ours();
	replace_in(THEIRS "trace", "");
}

FIXTURE_TEARDOWN(both)
{
	if (exists(OURS) && is_disposable())
		shell("cd " THEIRS "; echo 0 >events/enable; : >kprobe_events; : >uprobe_events; "
		      "cd " OURS "; : >probes; : >pids; : >trace");
}

/* An ! stands for the first argument. */
static bool try_in_both(const char *their_file, const char *line)
{
	for (const char *at; (at = strchr(line, '!'));)
		line = text("%.*s%s%s", (int)(at - line), line, ARGUMENT, at + 1);
	if (append_to(text(THEIRS "%s", their_file), text("%s\n", line))) {
		printf("# %s", slurp(THEIRS "error_log"));
		return false;
	}
	add_probe("%s", line);
	return true;
}

#define define_in_both(their_file, line) \
	SKIP_UNLESS(try_in_both(their_file, line), "this kernel's tracefs refuses a line")

static void enable_theirs(void)
{
	write_text(THEIRS "events/same/enable", "1");
}

#define EXPECT_SAME(event) do {							\
	EXPECT_STRNE("", our_values(event));					\
	EXPECT_STREQ(values_in(slurp(THEIRS "trace"), event), our_values(event));	\
} while (0)

TEST_F(both, types_and_dereferences)
{
	static const char *const values[] = {
		"a=! " FIRST " " FIRST ":u8 " FIRST ":s16 " FIRST ":x32 " FIRST ":b5@3/64",
		"a=+0(!):u8 +0(!):u16 +0(!):u32 +0(!):u64 +0(!):s8 +0(!):s16 "
		"+0(!):s32 +0(!):s64 +0(!):x8 +0(!):x16 +0(!):x32 +0(!)",
		"+8(!):b1@7/8 +8(!):b9@4/16 +12(!):b12@4/32 +0(!):b64@0/64",
		"+8(!):u8[8] +8(!):s16[3] +0(!):x64[2] +8(!):b4@4/8[4] +8(!):u8[1]",
		"+0(+16(!)):string +u0(+u24(!)):string +1(+0x20(!)):ustring "
		"+060(+40(+40(!))):string -4(+40(!)):u8 +16(!):string[3]",
		"\\1234 \\-5:s32 \\0x7f:u8 \\+010 text=\\\"quoted\" $comm name=$COMM:string",
		"$stack $stack0 $stack1 $stack3:u32 +8($stack) +0($stack):x32[4]",
		"+56(!):symbol +56(!):symbol[1] +56(!):symstr",
		OTHERS,
	};

	sample.function = (void *)(uintptr_t)(symbol_address("vfs_read", false) + 8);
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		define_in_both("kprobe_events", text("p:same/e%zu kwf_count %s", i, values[i]));
	enable_theirs();
	run_scenario("count", 1, (uintptr_t)&sample);
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		EXPECT_SAME(text("e%zu", i));
	EXPECT_CONTAINS(our_values("e4"), "\"one\"", "\"hree\"", "{\"one\",\"two\",\"three\"}");
}

TEST_F(both, symbols_and_addresses)
{
	define_in_both("kprobe_events",
		       text("p:same/code kwf_count @ksys_write+8:x32 @ksys_write-4:x8[4] @%#jx:u16",
			    symbol_address("ksys_write", false) + 32));
	if (symbol_address("init_uts_ns", false))
		define_in_both("kprobe_events", "p:same/data kwf_count @linux_banner:x8[5] "
			       "@kwf_global:s32 +0(@saved_command_line):string");
	enable_theirs();
	run_scenario("count", 1, 0);
	EXPECT_SAME("code");
	if (symbol_address("init_uts_ns", false))
		EXPECT_SAME("data");
}

/* perf names a place in the kernel by its distance from the start of the code. */
TEST_F(both, places_as_perf_writes_them)
{
	uint64_t start = symbol_address("_stext", false);
	uint64_t entry = symbol_address("ksys_sync", false);

#ifdef __powerpc64__
	entry += 8;
#endif
	define_in_both("kprobe_events", text("p:same/text _stext+%ju who=$comm", entry - start));
	define_in_both("kprobe_events", text("p:same/raw %#jx who=$comm", entry));
	define_in_both("kprobe_events", "p:same/module kwfixture:kwf_count+0 n=" FIRST ":u64");
	define_in_both("kprobe_events", "r:same/back kwfixture:kwf_count+0 $retval");
	define_in_both("kprobe_events", "p:same/suffix kwf_recurse%return sum=$retval:s64");
	define_in_both("kprobe_events", "r20:same/limited kwf_recurse $retval:u8");
	define_in_both("kprobe_events", "p:same/two kwf_callee v=!:s32");
	define_in_both("kprobe_events", "p:same/two kwf_tail_caller v=!:s32");
	define_in_both("kprobe_events", "p:same/ kwf_recurse n=!");
	enable_theirs();
	sync();
	run_scenario("count", 2, 5);
	run_scenario("nesting", 0, 0);
	for (const char *const *event = WORDS("text", "raw", "module", "back", "suffix", "limited",
					      "two", "p_kwf_recurse_0"); *event; event++)
		EXPECT_SAME(*event);
}

TEST_F(both, user_probes)
{
	const char *place = text("%s:%#jx", test_file("flow"), entry_offset("flow", "triple"));
	struct server server;

	define_in_both("uprobe_events", text("p:same/in %s n=%s:s64 $stack $stack1 $comm "
					     "start=@+0:x8[3] %s", place, FIRST, OTHERS));
	/* Some kernels' tracefs adds this offset twice. */
	add_probe("p:same/array %s magic=@+1:x8[3]", place);
	define_in_both("uprobe_events", text("r:same/out %s $retval:s64 @+0:x32", place));
	define_in_both("uprobe_events", text("p:same/late %s%%return $retval", place));
	enable_theirs();
	server = start_server(test_file("flow"), NULL);
	ask_server(&server, 1);
	ask_server(&server, -9);
	stop_server(&server);
	EXPECT_SAME("in");
	EXPECT_SAME("out");
	EXPECT_SAME("late");
	EXPECT_CONTAINS(our_values("in"), "n=-8 ", "start={0x7f,0x45,0x4c} ");
	EXPECT_CONTAINS(our_values("array"), "magic={0x45,0x4c,0x46}");
}

TEST_HARNESS_MAIN
