// SPDX-License-Identifier: GPL-2.0
/* Programs with no symbol table, against the same ones with it. */
#include "lib/stack.h"
#include "lib/test.h"

TEST(names_from_gnu_debugdata)
{
	struct trace trace = TRACE("--ustack", IN("stacks-mini", "descend $arg1"),
				   SUBJECT("stacks-mini", "deep"));
	json_object *calls = lines_of(trace, "call", "descend");

	ASSERT_EQ(41, length_of(calls));
	EXPECT_MATCH(stack_names(item(calls, 39), "/ustack"), "( descend){2} main" FRAMES);
	/* Nothing tells which compiler made it, and clang changes a static function's parameters. */
	EXPECT_JSON(item(calls, 0), "{'values':{'$arg1':" UNAVAILABLE "}}");
}

FIXTURE(go) {
};

FIXTURE_VARIANT(go) {
	const char *program;
};

FIXTURE_VARIANT_ADD(go, plain) { "routines-stripped" };
FIXTURE_VARIANT_ADD(go, with_cgo) { "routines-cgo" };

FIXTURE_SETUP(go)
{
}

FIXTURE_TEARDOWN(go)
{
}

/* Each frame's function, file and line. The last one's line differs between kinds of build. */
static const char *sources_of(const char *program)
{
	struct trace trace = TRACE("--ustack", IN(program, "main.risky"), SUBJECT(program));
	json_object *stack = field(item(lines_of(trace, "call", NULL), 0), "/ustack");
	const char *all = "";

	for (size_t i = 0; i < length_of(stack); i++) {
		json_object *frame = item(stack, i);
		const char *name = string_at(frame, "/func");

		all = text("%s %.*s@%s:%d", all,
			   (int)((strstr(name, ".abi0") ?: strchr(name, 0)) - name), name,
			   string_at(frame, "/file"),
			   i + 1 < length_of(stack) ? (int)number_at(frame, "/line") : 0);
	}
	return all;
}

TEST_F(go, calls_are_counted_once)
{
	struct trace trace = TRACE(IN(variant->program, "main.descend"),
				   IN(variant->program, "main.risky"), SUBJECT(variant->program));

	EXPECT_CONTAINS(trace.run->err, "total 650");
	EXPECT_JSON(summary_of(trace, "main.descend"), "{'hits':63,'delivered':63}");
	EXPECT_JSON(summary_of(trace, "main.risky"), "{'hits':3,'delivered':2}");
}

TEST_F(go, stacks_are_those_that_dwarf_gives)
{
	const char *stack = sources_of(variant->program);

	EXPECT_MATCH(stack, " main.risky@[^ ]*/routines.go:21 main.attempt@[^ ]*:30 main.main@.*");
	EXPECT_STREQ(sources_of("routines"), stack);
}

/* The client is a stand-in here; unit/debuginfod.c has the real one, and a server. */
TEST(a_modules_debug_file_is_fetched_only_on_request)
{
	write_text("debuginfod-find", text("#!/bin/sh\necho $* >>asked\necho %s\n",
					   test_file("kwfixture.ko")));
	chmod("debuginfod-find", 0755);
	setenv("PATH", text(".:%s", getenv("PATH")), 1);
	setenv("DEBUGINFOD_URLS", "http://127.0.0.1:1", 1);
	EXPECT_END(TOOL("trace", "kwf_twin@twin.c", WORKLOAD("clones")), 125, "--debuginfod");
	EXPECT_FALSE(exists("asked"));
	EXPECT_JSON(only_call(TRACE("--debuginfod", "kwf_twin@twin.c", WORKLOAD("clones")),
			      "kwf_twin"), "{'values':{'word':'other'}}");
	EXPECT_MATCH(slurp("asked"), "-v debuginfo [0-9a-f]{40}\n");
}

TEST_HARNESS_MAIN
