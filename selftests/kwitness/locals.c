// SPDX-License-Identifier: GPL-2.0
/* Source lines, and the variables at a line or an offset, against what the program prints. */
#include "lib/test.h"

#define MAX_WORDS 256

struct command {
	const char *words[MAX_WORDS];
	size_t count;
};

/* A word that is there already is left out. */
static void add_word(struct command *command, const char *word)
{
	for (size_t i = 0; i < command->count; i++)
		if (!strcmp(command->words[i], word))
			return;
	if (command->count + 1 == MAX_WORDS)
		give_up("too many probes");
	command->words[command->count++] = word;
}

static struct trace run_traced(struct command *command, const char *program)
{
	add_word(command, "--");
	add_word(command, program);
	return trace_of(finish_tool(start_tool(command->words, NULL)));
}

static bool is_marked(json_object *value)
{
	return json_object_object_get(value, "$error");
}

static bool is_right_or_marked(json_object *line, const char *path, long right)
{
	return is_marked(field(line, path)) || (long)number_at(line, path) == right;
}

FIXTURE(build) {
	const char *program;
	struct command command;
};

FIXTURE_VARIANT(build) {
	const char *name;
};

FIXTURE_VARIANT_ADD(build, gcc_O0) { "gcc-O0" };
FIXTURE_VARIANT_ADD(build, gcc_O2) { "gcc-O2" };
FIXTURE_VARIANT_ADD(build, clang_O0) { "clang-O0" };
FIXTURE_VARIANT_ADD(build, clang_O2) { "clang-O2" };

FIXTURE_SETUP(build)
{
	self->program = test_file(text("locals-%s", variant->name));
	self->command = (struct command) { { "trace", "--json" }, 2 };
}

FIXTURE_TEARDOWN(build)
{
}

/* Returns what the hits are to hold, in order: one for each line that the program prints. */
static json_object *probe_marked_lines(struct command *command, const char *program)
{
	json_object *expected = json_object_new_array();
	FILE *printed = popen(program, "r");
	char function[32], values[256];
	int line;

	while (printed && fscanf(printed, "%31s %d %255s", function, &line, values) == 3) {
		const char *hit = text("{'probe':'%s','values':%s}", function, values);

		add_word(command, text("%s:%s@locals.c:%d $vars", program, function, line));
		json_object_array_add(expected, json_object_new_string(hit));
	}
	if (!printed || pclose(printed))
		give_up("%s failed", program);
	return expected;
}

static void probe_each_instruction(struct command *command, const char *program)
{
	FILE *listing = fopen(text("%s.code", program), "r");
	char function[32], last[32] = "";
	unsigned long address, start = 0;

	while (listing && fscanf(listing, "%31s %lx", function, &address) == 2) {
		if (strcmp(function, last) != 0)
			start = address;
		snprintf(last, sizeof(last), "%s", function);
		add_word(command,
			 text("%s:%s+%lu given $vars", program, function, address - start));
	}
	if (listing)
		fclose(listing);
}

struct tally {
	size_t hits, numbers, arrays;
};

/* Too early, a slot has the previous call's value; too late, its base register has moved. */
static bool shows_nothing_wrong(json_object *hit, struct tally *tally)
{
	json_object *values = field(hit, "/values");
	json_object *array = json_object_object_get(values, "kept");
	long given = (long)number_at(values, "/given");
	bool has_array = array && !is_marked(array);

	tally->hits++;
	tally->numbers += !is_marked(field(values, "/number"));
	tally->arrays += has_array;
	return is_right_or_marked(values, "/number", given) &&
	       (!has_array || is_right_or_marked(values, "/kept/1", given));
}

struct values {
	size_t known, marked;
};

/* Optimized code may have lost a value. This expects the mark instead, and counts it. */
static const char *allow_marks(const char *expected, json_object *hit, struct values *values)
{
	json_object *wanted = json_tokener_parse(expected), *all = field(wanted, "/values");

	json_object_object_foreach(all, name, value) {
		json_object *shown = field(hit, text("/values/%s", name));
		bool is_lost = is_marked(shown) && !is_marked(value);

		values->marked += is_lost;
		values->known += !is_lost;
		if (is_lost)
			json_object_object_add(all, name, json_object_get(shown));
	}
	return json_object_to_json_string(wanted);
}

TEST_F(build, values_at_lines_and_at_every_instruction)
{
	json_object *expected = probe_marked_lines(&self->command, self->program), *hits;
	struct tally tally = {};
	struct values values = {};
	size_t lines = 0;

	probe_each_instruction(&self->command, self->program);
	hits = lines_of(run_traced(&self->command, self->program), "hit", NULL);
	for (size_t i = 0; i < length_of(hits); i++) {
		json_object *hit = item(hits, i);

		if (json_object_object_get(field(hit, "/values"), "given")) {
			EXPECT_TRUE(shows_nothing_wrong(hit, &tally)) {
				TH_LOG("%s", json_object_to_json_string(hit));
			}
			continue;
		}
		ASSERT_LT(lines, length_of(expected));
		EXPECT_JSON(hit, "%s",
			    allow_marks(json_object_get_string(item(expected, lines)), hit,
					   &values));
		lines++;
	}
	EXPECT_LT(30, lines);
	EXPECT_LE(values.marked, strstr(variant->name, "O0") ? 0 : values.known / 3);
	EXPECT_EQ(length_of(expected), lines);
	EXPECT_LT(tally.hits / 3, tally.numbers);
	EXPECT_LT(0, tally.arrays);
}

TEST(conventions_that_clang_changes_in_silence)
{
	const char *program = test_file("locals-clang-O2");
	struct trace trace = TRACE(text("%s:unchanged", program), text("%s:dead_*", program),
				   text("%s:promoted", program), text("%s:never_passed", program),
				   "--", program);

	EXPECT_JSON(only_call(trace, "unchanged"), "{'values':{'left':6,'right':7},'retval':13}");
	EXPECT_JSON(only_call(trace, "dead_parameter"),
		    "{'values':{'unused':{'$error':'optimized_out'},'used':6},'retval':7}");
	EXPECT_JSON(only_call(trace, "dead_result"),
		    "{'values':{'used':6},'retval':" UNAVAILABLE "}");
	EXPECT_JSON(only_call(trace, "promoted"), "{'values':{'used':6},'retval':13}");
	EXPECT_JSON(only_call(trace, "never_passed"),
		    "{'values':{'unused':{'$error':'optimized_out'},'used':6},'retval':8}");
}

TEST(and_without_debug_information_those_are_marked)
{
	const char *program = test_file("locals-clang-bare");
	struct trace trace = TRACE(text("%s:dead_parameter $arg2", program),
				   text("%s:is_prime $arg1:s64", program), "--", program);

	EXPECT_JSON(only_call(trace, "dead_parameter"), "{'values':{'$arg2':" UNAVAILABLE "}}");
	EXPECT_JSON(item(lines_of(trace, "call", "is_prime"), 0), "{'values':{'$arg1':3}}");
}

TEST(lines_of_a_kernel_function)
{
	long line = run_scenario("line_number", 0, 0);
	json_object *hits = lines_of(TRACE(FIXTURE_DWARF,
					   text("kwf_lines@optimized.c:%ld $vars", line),
					   WORKLOAD("lines", "3")), "hit", "kwf_lines");

	ASSERT_EQ(3, length_of(hits));
	for (int i = 0; i < 3; i++) {
		int sum = 100 + 7 * i;

		EXPECT_JSON(item(hits, i), "{'values':{'count':3,'i':%d,'sum':%d}}", i, sum);
	}
}

TEST_HARNESS_MAIN
