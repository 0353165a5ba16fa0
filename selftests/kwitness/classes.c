// SPDX-License-Identifier: GPL-2.0
/* C++ values. What they should be is written in subjects/classes/caller.cc. */
#include "lib/test.h"

#define BUILDS "gcc-O0 gcc-O2 clang-O0 clang-O2"

static const char *const probes[] = {
	"inherit $params item.b hiding.id hiding.name hiding.Named.id",
	"dynamic $params square.sides",
	"too_large $params huge.items[999] last=$retval.items[999]",
	"refer $params point.y link.target &number added=@exit(number)-number",
	"refer_far $params named=opaque &huge huge.items[999]",
	"Point::scaled $params this->x",
	"Square::Square", "by_*", "disputed", "unclear", "pack*", "odd", "ignore*",
};

static json_object *call_named(struct trace trace, const char *part, size_t index)
{
	json_object *calls = lines_of(trace, "call", NULL);

	for (size_t i = 0; i < length_of(calls); i++)
		if (strstr(string_at(item(calls, i), "/probe"), part) && !index--)
			return item(calls, i);
	give_up("a call of %s is missing from %s", part, trace.run->out);
}

static void check_bases(struct __test_metadata *_metadata, struct trace trace)
{
	json_object *call = only_call(trace, "inherit");

	EXPECT_JSON(call, "{'values':{'item':{'name':'nut','id':1,'a':2.5,'b':3.5,'stock':4},"
		    "'hiding':{'Named':{'name':'bolt','id':5},'id':6},'tagged':{'a':7.5,'b':8.5},"
		    "'empty':{},'after':9,'item.b':3.5,'hiding.id':6,'hiding.name':'bolt',"
		    "'hiding.Named.id':5},'retval':{'name':'nut','stock':5}}");
	call = only_call(trace, "dynamic");
	EXPECT_JSON(call, "{'values':{'shape':{'sides':3},'square':{'edge':5,'Shape':%s},"
		    "'after':2,'square.sides':%s}}", UNAVAILABLE, UNAVAILABLE);
	EXPECT_NE(0, number_at(call, "/values/shape/_vptr.Shape"));
}

static void check_passing(struct __test_metadata *_metadata, struct trace trace, bool is_clang)
{
	EXPECT_JSON(only_call(trace, "by_address"),
		    "{'values':{'a':{'n':1},'b':{'n':2},'c':{'n':3},'d':{'n':4},'e':{'n':5},"
		    "'f':{'inner':[{'n':6}]},'g':{'n':7},'h':{'n':8},'after':9},"
		    "'retval':{'n':36}}");
	EXPECT_JSON(only_call(trace, "by_value"),
		    "{'values':{'a':{'n':1},'b':{'n':2.5},'after':3},'retval':{'n':3}}");
	EXPECT_JSON(only_call(trace, "disputed"), "{'values':{'a':{'inner':{'n':1}},'after':2}}");
	EXPECT_JSON(only_call(trace, "unclear"), "{'values':{'before':1,'a':%s,'after':%s}}",
		    is_clang ? "{'n':2}" : UNAVAILABLE, is_clang ? "3" : UNAVAILABLE);
	EXPECT_JSON(only_call(trace, "too_large"),
		    "{'values':{'huge':%s,'after':2,'huge.items[999]':11,'last':13},'retval':%s}",
		    UNAVAILABLE, UNAVAILABLE);
}

static void check_unused(struct __test_metadata *_metadata, json_object *call)
{
	bool is_described = json_object_object_get(field(call, "/values"), "unused");

	EXPECT_JSON(call, "{'values':{'before':1,'after':%s},'retval':3}",
		    is_described ? "3" : UNAVAILABLE);
}

static void check_references(struct __test_metadata *_metadata, struct trace trace)
{
	json_object *call = only_call(trace, "refer");

	EXPECT_JSON(call, "{'values':{'number':7,'point':{'x':1.5,'y':-2},'moved':{'x':3,'y':4},"
		    "'letter':65,'point.y':-2,'link.target':7,'added':4},'retval':11}");
	EXPECT_EQ(number_at(call, "/values/&number"), number_at(call, "/values/link/target"));
	EXPECT_EQ(2, json_object_object_length(field(call, "/values/point")));
	call = only_call(trace, "refer_far");
	EXPECT_JSON(call, "{'values':{'opaque':'0x1230','named':'0x1230','elsewhere':{'right':12},"
		    "'nowhere':%s,'huge.items[999]':11}}", FAULT);
	EXPECT_EQ(number_at(call, "/values/&huge"), number_at(call, "/values/huge"));
}

static void check_hidden_parameters(struct __test_metadata *_metadata, struct trace trace)
{
	EXPECT_JSON(call_named(trace, "scaled", 0),
		    "{'values':{'by':4,'plus':3,'this->x':1.5},'retval':9}");
	/* The second constructs a base, and takes a table of virtual tables too. */
	EXPECT_JSON(call_named(trace, "Square", 0), "{'values':{'edge':5,'unused':0.25}}");
	EXPECT_JSON(call_named(trace, "Square", 1), "{'values':{'edge':6,'unused':0.5}}");
	EXPECT_JSON(call_named(trace, "pack", 0),
		    "{'values':{'first':1,'$arg2':2.5,'$arg3':3},'retval':3}");
}

static void check_odd_types(struct __test_metadata *_metadata, struct trace trace)
{
	EXPECT_JSON(only_call(trace, "odd"),
		    "{'values':{'field':8,'method':{'ptr':'Point::scaled','adj':0},'null':'0x0',"
		    "'colour':'red','after':5},'retval':'green'}");
}

static struct trace trace_all_builds(void)
{
	const char *words[4 * ARRAY_SIZE(probes) + 8] = { "trace", "--json" }, **next = words + 2;
	const char *program = test_file("classes");

	for (char *builds = text(BUILDS); builds;) {
		const char *build = strsep(&builds, " ");

		for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
			*next++ = text("%s-%s:%s", program, build, probes[i]);
	}
	*next++ = "--";
	*next++ = "sh";
	*next++ = "-c";
	*next++ = "for b in " BUILDS "; do \"$0-$b\" || exit; done";
	*next++ = program;
	return trace_of(finish_tool(start_tool(words, NULL)));
}

/* Takes those of the next process from @calls. */
static struct trace next_process(struct trace trace, json_object *calls)
{
	uint64_t pid = number_at(calls, "/0/pid");

	trace.lines = json_object_new_array();
	while (length_of(calls) && number_at(calls, "/0/pid") == pid) {
		json_object_array_add(trace.lines, json_object_get(item(calls, 0)));
		json_object_array_del_idx(calls, 0, 1);
	}
	return trace;
}

TEST(from_both_compilers)
{
	struct trace all = trace_all_builds();
	json_object *calls = lines_of(all, "call", NULL);

	for (char *builds = text(BUILDS); builds;) {
		const char *build = strsep(&builds, " ");
		struct trace trace = next_process(all, calls);

		TH_LOG("%s", build);
		check_bases(_metadata, trace);
		check_passing(_metadata, trace, strstr(build, "clang"));
		check_unused(_metadata, only_call(trace, "ignore"));
		check_unused(_metadata, only_call(trace, "ignore_in_c"));
		check_references(_metadata, trace);
		check_hidden_parameters(_metadata, trace);
		check_odd_types(_metadata, trace);
	}
}

TEST_HARNESS_MAIN
