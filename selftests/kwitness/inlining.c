// SPDX-License-Identifier: GPL-2.0
/* Inlined copies, against the calls that the program itself prints. */
#include "lib/test.h"

#define MAX_CALLS 64

struct calls {
	long values[MAX_CALLS];
	size_t count;
};

static struct calls printed_calls(const char *printed, const char *helper)
{
	struct calls calls = {};
	char name[32];
	long value;

	for (int length; sscanf(printed, "%31s %ld%n", name, &value, &length) == 2;
	     printed += length)
		if (!strcmp(name, helper) && calls.count < MAX_CALLS)
			calls.values[calls.count++] = value;
	if (!calls.count)
		give_up("the program never calls %s", helper);
	return calls;
}

static bool take_call(struct calls *calls, long value)
{
	for (size_t i = 0; i < calls->count; i++) {
		if (calls->values[i] != value)
			continue;
		calls->values[i] = calls->values[--calls->count];
		return true;
	}
	return false;
}

static bool is_inexact(struct trace trace, const char *helper)
{
	json_object *places = lines_of(trace, "probe", helper);

	for (size_t i = 0; i < length_of(places); i++)
		if (has_field(item(places, i), "/inexact"))
			return true;
	return false;
}

static bool is_among(const char *word, const char *list)
{
	return strstr(text(" %s ", list), text(" %s ", word));
}

FIXTURE(build) {
	const char *program;
};

/* Which helpers may be called inexact, have marked values, or be gone, on any architecture. */
FIXTURE_VARIANT(build) {
	const char *name, *inexact, *marked, *gone;
};

FIXTURE_VARIANT_ADD(build, gcc_O0) { "gcc-O0", "looping", "", "" };
FIXTURE_VARIANT_ADD(build, gcc_O2) { "gcc-O2", "looping hoisted", "locking repeating", "" };
FIXTURE_VARIANT_ADD(build, gcc_lto) { "gcc-lto", "looping hoisted", "locking repeating", "" };
FIXTURE_VARIANT_ADD(build, clang_O0) { "clang-O0", "looping", "", "" };
FIXTURE_VARIANT_ADD(build, clang_O2) {
	"clang-O2", "looping outer inner by_macro unrolled choosing threaded both",
	"plain locking repeating stepping unrolled", "hoisted"
};

FIXTURE_SETUP(build)
{
	self->program = test_file(text("inlining-%s", variant->name));
}

FIXTURE_TEARDOWN(build)
{
}

TEST_F(build, each_call_is_one_hit_or_the_user_is_told)
{
	static const char *const helpers[] = {
		"plain", "unrolled", "threaded", "looping", "hoisted", "scaled", "locking",
		"repeating", "inner", "outer", "rare", "stepping", "by_macro", "choosing", "both",
	};
	const char *printed = shell("%s", self->program);
	const char *words[ARRAY_SIZE(helpers) + 8] = { "trace", "--json" };
	size_t count = 2;
	struct trace trace;

	for (size_t i = 0; i < ARRAY_SIZE(helpers); i++)
		if (!is_among(helpers[i], variant->gone))
			words[count++] = text("%s:%s%%inlined value", self->program, helpers[i]);
	memcpy(words + count, WORDS("--", "sh", "-c", text("exec %s >/dev/null", self->program)),
	       4 * sizeof(*words));
	trace = trace_of(finish_tool(start_tool(words, NULL)));
	for (size_t i = 0; i < ARRAY_SIZE(helpers); i++) {
		const char *helper = helpers[i];
		json_object *hits = lines_of(trace, "hit", helper);
		struct calls calls = printed_calls(printed, helper);

		if (is_among(helper, variant->gone))
			continue;
		if (is_inexact(trace, helper)) {
			EXPECT_TRUE(is_among(helper, variant->inexact))
				TH_LOG("%s is inexact", helper);
			EXPECT_CONTAINS(trace.run->err, text("kwitness: %s in ", helper));
			continue;
		}
		EXPECT_EQ(calls.count, length_of(hits))
			TH_LOG("in %s", helper);
		for (size_t j = 0; j < length_of(hits); j++) {
			json_object *value = field(item(hits, j), "/values/value");

			EXPECT_TRUE(has_field(value, "/$error") ?
				    is_among(helper, variant->marked) :
				    take_call(&calls, json_object_get_int64(value)))
				TH_LOG("%s: %s", helper, json_object_get_string(value));
		}
	}
}

#define PROGRAM "inlining-gcc-O2"
/* An optimizer may put an instruction ahead of the loop, and the count is then exact. */
#define LOOPING IN("inlining-gcc-O0", "looping")
#define QUIETLY "--", "sh", "-c", \
	text("{ %s; %s; } >/dev/null", test_file(PROGRAM), test_file("inlining-gcc-O0"))

TEST(a_name_without_a_body_means_its_copies)
{
	static const char *const names[] = { "inlining-gcc-O2", "inlining-clang-O2" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct run *run = TOOL("trace", IN(names[i], "plain"), SUBJECT(names[i]));

		EXPECT_END(run, 0, "plain: probing 2 inlined copies", "4 hits: 4 delivered");
		EXPECT_CONTAINS(run->out, " plain(value=42, word=\"first\") in first_host+0x",
				") in second_host+0x");
	}
}

TEST(stat_adds_the_copies_up)
{
	struct trace trace = STAT("--of", "value", IN(PROGRAM, "plain"), LOOPING, QUIETLY);
	struct run *run = TOOL("stat", "--by", "value&1", IN(PROGRAM, "plain"), QUIETLY);

	EXPECT_JSON(only_line(trace, "stat", "plain"), "{'count':4,'sum':345,'copies':2}");
	EXPECT_FALSE(has_field(only_line(trace, "stat", "plain"), "/inexact"));
	EXPECT_JSON(only_line(trace, "stat", "looping"), "{'inexact':true}");
	EXPECT_CONTAINS(run->out, "=0): 3 hits in 2 inlined copies\n", "=1): 1 hit in 2 inlined");
}

/* These two begin at one address, and have the same values there. */
TEST(nested_copies_keep_their_own_hits)
{
	struct trace trace = TRACE(IN(PROGRAM, "outer"), IN(PROGRAM, "inner if value>205"),
				   IN(PROGRAM, "inner"), QUIETLY);

	EXPECT_EQ(2, length_of(lines_of(trace, "hit", "outer")));
	EXPECT_EQ(2 + 4, length_of(lines_of(trace, "hit", "inner")));
}

TEST(a_recording_keeps_hosts_and_doubts)
{
	struct run *run = TOOL("record", "-o", "/tmp/inlining.data", IN(PROGRAM, "plain"),
			       LOOPING, QUIETLY);

	EXPECT_END(run, 0, "is inexact");
	run = TOOL("report", "--if", "value<50", "/tmp/inlining.data");
	EXPECT_CONTAINS(run->out, " plain(value=42, word=\"first\") in first_host+0x",
			" in loop_at_entry+0x", " (inexact)\n");
	EXPECT_EQ(NULL, strstr(run->out, "second_host"));
	unlink("/tmp/inlining.data");
}

TEST(a_body_and_its_copies_are_apart)
{
	struct trace trace = TRACE(IN(PROGRAM, "both"), IN(PROGRAM, "both%inlined"), QUIETLY);

	EXPECT_JSON(only_call(trace, "both"), "{'values':{'value':-1}}");
	EXPECT_JSON(only_line(trace, "hit", "both"), "{'values':{'value':90}}");
	EXPECT_CONTAINS(trace.run->err, "only both%inlined sees these calls: in with_and_without");
}

TEST(names_of_cxx)
{
	static const char *const cases[][2] = {
		{ "basket::add", "1" }, { "add", "2" }, { "twice", "3 4" },
		{ "\"shop::twice<long>\"", "4" }, { "shop::half", "5" }, { "price", "6 7" },
		{ "\"price(int, int)\"", "7" }, { "_ZN4shop5priceEl", "6" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct trace trace = TRACE(IN("inlining-names", cases[i][0]),
					   SUBJECT("inlining-names"));
		json_object *hits = lines_of(trace, "hit", NULL);
		const char *seen = "";

		for (size_t j = 0; j < length_of(hits); j++)
			seen = text("%s%s%d", seen, j ? " " : "",
				    (int)number_at(item(hits, j), "/values/amount"));
		EXPECT_STREQ(cases[i][1], seen);
	}
}

TEST(mistakes_are_explained)
{
	const char *plain = IN(PROGRAM, "plain"), *no_return = "an inlined copy of plain has none";

	EXPECT_END(TOOL("trace", "--errors", plain), 2, no_return);
	EXPECT_END(TOOL("trace", "--slower", "1ms", plain), 2, no_return);
	EXPECT_END(TOOL("trace", IN(PROGRAM, "plain $retval")), 2, no_return);
	EXPECT_END(TOOL("list", IN(PROGRAM, "plain+4")), 2, "inlined everywhere", "no offsets");
	EXPECT_END(TOOL("list", IN(PROGRAM, "main+4%inlined")), 2, "not its copies");
	EXPECT_END(TOOL("list", IN(PROGRAM, "main%inlined")), 2, "main has no inlined copy");
	EXPECT_END(TOOL("list", IN(PROGRAM, "plain@other.c")), 2, "plain is not in other.c");
	EXPECT_END(TOOL("list", IN("locals-clang-bare", "helper%inlined")), 2, "debug information");
	EXPECT_END(TOOL("list", "syscall:read%inlined"), 2, "is for functions");
}

TEST(in_a_module)
{
	struct trace trace = TRACE(FIXTURE_DWARF, "kwfixture:kwf_helper", WORKLOAD("clones"));
	json_object *hits = lines_of(trace, "hit", "kwf_helper");

	ASSERT_EQ(3, length_of(hits));
	EXPECT_JSON(item(hits, 0), "{'values':{'value':42,'word':'first'}}");
	for (int i = 1; i < 3; i++)
		EXPECT_JSON(item(hits, i), "{'values':{'value':%d,'word':'second'}}", 99 + i);
	EXPECT_JSON(item(lines_of(trace, "probe", NULL), number_at(item(hits, 0), "/id") - 1),
		    "{'inlined_in':'kwf_first_host','hook':'kprobe','module':'kwfixture'}");
	EXPECT_CONTAINS(TOOL("list", FIXTURE_DWARF, "kwfixture:kwf_help*%inlined")->out,
			"long kwf_helper(long value, const char *word) in kwf_second_host+0x");
}

/* vfs_read() tells this helper how much it has read. */
TEST(in_the_kernel)
{
	const char *vmlinux = getenv("KWITNESS_VMLINUX");
	struct trace trace;

	SKIP_UNLESS(vmlinux, "KWITNESS_VMLINUX names no vmlinux with DWARF");
	trace = STAT("--vmlinux", vmlinux, "--of", "amt", "kernel:add_rchar if amt == 321", "--",
		     "dd", "if=/dev/zero", "of=/dev/null", "bs=321", "count=7");
	EXPECT_JSON(only_line(trace, "stat", "add_rchar"), "{'count':7,'sum':2247}");
}

TEST_HARNESS_MAIN
