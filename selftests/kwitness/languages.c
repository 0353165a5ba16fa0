// SPDX-License-Identifier: GPL-2.0
/* The strings, sequences, enums and errors of C++, Rust and Go, as their compilers lay them out. */
#include "lib/test.h"

#define SENTENCE "a string that is too long to be short"
#define RECORDING "/tmp/languages.data"

#define PROBE(probe) IN(variant->program, probe)
#define RUN SUBJECT(variant->program)
#define CALL(trace, probe, index) item(lines_of(trace, "call", probe), index)

/* What the value at @path of each call was, as JSON with ' for "; null if there is none. */
static const char *all_of(struct trace trace, const char *type, const char *probe, const char *path)
{
	json_object *lines = lines_of(trace, type, probe);
	char *all = text("%s", "");

	for (size_t i = 0; i < length_of(lines); i++) {
		json_object *value = NULL;

		json_pointer_get(item(lines, i), path, &value);
		all = text("%s%s%s", all, i ? " " : "",
			   json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN));
	}
	for (char *quote = strchr(all, '"'); quote; quote = strchr(quote, '"'))
		*quote = '\'';
	return all;
}

#define EXPECT_ALL(trace, probe, path, expected) \
	EXPECT_STREQ(expected, all_of(trace, "call", probe, path))

static struct trace reported(const char *condition)
{
	return trace_of(TOOL("report", "--json", RECORDING, "--if", condition));
}

FIXTURE(cxx) {};
FIXTURE_VARIANT(cxx) { const char *program; };
FIXTURE_VARIANT_ADD(cxx, gcc_O0) { "containers-gcc-O0" };
FIXTURE_VARIANT_ADD(cxx, gcc_O2) { "containers-gcc-O2" };
FIXTURE_VARIANT_ADD(cxx, libcxx_O0) { "containers-libcxx-O0" };
FIXTURE_VARIANT_ADD(cxx, libcxx_O2) { "containers-libcxx-O2" };
FIXTURE_SETUP(cxx) {}
FIXTURE_TEARDOWN(cxx) {}

TEST_F(cxx, values)
{
	struct trace trace = TRACE(PROBE("strings"), PROBE("vectors"), PROBE("spans"),
				   PROBE("nested"), PROBE("make_string"), PROBE("make_vector"),
				   PROBE("lengthy"), PROBE("unlike"), PROBE("unreadable"),
				   PROBE("crowded"), RUN);
	json_object *call;

	EXPECT_ALL(trace, "strings", "/values",
		   "{'brief':'ab\\u0000c','lengthy':'" SENTENCE "','view':'public','empty':''}");
	EXPECT_ALL(trace, "vectors", "/values",
		   "{'numbers':[1,-2,3],'points':[{'x':1,'y':2},{'x':3,'y':4}],"
		   "'words':['one','" SENTENCE "',''],'none':[]}");
	EXPECT_ALL(trace, "spans", "/values", "{'some':[4,5,6],'two':[5,6],'letters':[104,105]}");
	EXPECT_ALL(trace, "nested", "/values",
		   "{'o':{'id':7,'name':'tea','sizes':[1,2],'tags':['hot','green']},"
		   "'rows':[[1],[],[2,3]],'t':{'value':1,'children':[{'value':2,'children':[]}]}}");
	EXPECT_ALL(trace, "nested", "/truncated", "null");
	EXPECT_ALL(trace, "make_string", "/retval", "'xxx' 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxx'");
	EXPECT_ALL(trace, "make_vector", "/retval", "[8,9]");
	EXPECT_ALL(trace, "unreadable", "/values", "{'numbers':" FAULT ",'words':[" FAULT "]}");

	EXPECT_ALL(trace, "lengthy", "/truncated", "['numbers','words']");
	EXPECT_ALL(trace, "lengthy", "/values/words", "['w','w','w','w','w','w','w','w']");
	EXPECT_ALL(trace, "lengthy", "/values/numbers/99", "9");
	EXPECT_ALL(trace, "crowded", "/truncated", "['a','b','c','d','e','f']");
	EXPECT_ALL(trace, "crowded", "/values/a/2/tags", "['hot','green']");
	EXPECT_ALL(trace, "crowded", "/values/last", "42");

	call = only_call(trace, "unlike");
	EXPECT_TRUE(json_object_is_type(field(call, "/values/bits"), json_type_object));
	EXPECT_TRUE(json_object_is_type(field(call, "/values/wide"), json_type_object));
	EXPECT_EQ(12, number_at(call, "/values/mine/end_") -
		  number_at(call, "/values/mine/begin_"));
}

TEST_F(cxx, filters_and_recordings)
{
	struct trace trace = TRACE(PROBE("tally numbers"), "--if", "word == \"tea\"", RUN);

	EXPECT_ALL(trace, "tally", "/values/numbers", "[5] [5] [5] [5]");
	ASSERT_EQ(0, TOOL("record", "-o", RECORDING, PROBE("nested o"), RUN)->status);
	EXPECT_ALL(reported("o.name == \"tea\" && o.id == 7"), "nested", "/values/o",
		   "{'id':7,'name':'tea','sizes':[1,2],'tags':['hot','green']}");
	EXPECT_ALL(reported("o.name == \"te\""), "nested", "/values/o", "");
}

TEST(cxx_keys)
{
	const char *program = "containers-libcxx-O2";
	struct trace trace = STAT(IN(program, "tally"), "--by", "word", "--by", "numbers",
				  SUBJECT(program));

	EXPECT_STREQ("['tea',[5]] ['" SENTENCE "',[5,5]]", all_of(trace, "stat", NULL, "/key"));
	EXPECT_STREQ("4 2", all_of(trace, "stat", NULL, "/count"));
}

TEST(cxx_plain_views)
{
	const char *program = "containers-gcc-O2";
	struct trace trace = TRACE(IN(program, "vectors numbers:raw numbers._M_impl._M_start"),
				   IN(program, "spans letters:string"), SUBJECT(program));
	json_object *call = only_call(trace, "vectors");

	EXPECT_EQ(12, number_at(call, "/values/numbers/_M_impl/_M_finish") -
		  number_at(call, "/values/numbers._M_impl._M_start"));
	EXPECT_ALL(trace, "spans", "/values/letters", "'hi'");
}

TEST(an_index_is_checked)
{
	const char *program = "containers-libcxx-O2";
	struct trace trace = TRACE(IN(program, "vectors a=numbers[1] b=points[numbers[0]].y "
						"c=numbers[3] d=numbers[-1] e=words[0]"),
				   SUBJECT(program));

	EXPECT_JSON(only_call(trace, "vectors"),
		    "{'values':{'a':-2,'b':4,'c':" UNAVAILABLE ",'d':" UNAVAILABLE ",'e':'one'}}");
}

TEST(cxx_text)
{
	const char *program = "containers-gcc-O2";

	EXPECT_CONTAINS(TOOL("trace", "--string-size=10", IN(program, "lengthy"),
			     IN(program, "vectors"), SUBJECT(program))->out,
			"(numbers=[9, 9]..., words=[\"w\", ", "\"w\"]...)",
			"points=[{x=1, y=2}]..., ",
			"words=[\"one\", \"a string t\"..., \"\"], none=[])");
}

TEST(cxx_strings_that_are_only_declared)
{
	for (const char *const *name = WORDS("declared-clang", "declared-libcxx"); *name; name++)
		EXPECT_ALL(TRACE(IN(*name, "declared"), SUBJECT(*name)), "declared", "/values",
			   "{'brief':'tea','lengthy':'" SENTENCE "','last':42}");
}

#define NEEDS_RUST() SKIP_UNLESS(exists(test_file("enums-O0")), \
				 "rustc has no standard library for this architecture")

FIXTURE(rust) {};
FIXTURE_VARIANT(rust) { const char *program; bool is_optimized; };
FIXTURE_VARIANT_ADD(rust, O0) { "enums-O0", false };
FIXTURE_VARIANT_ADD(rust, O2) { "enums-O2", true };
FIXTURE_SETUP(rust) {}
FIXTURE_TEARDOWN(rust) {}

TEST_F(rust, parameters)
{
	struct trace trace;

	NEEDS_RUST();
	trace = TRACE(PROBE("enums::strings"), PROBE("enums::slices"), PROBE("enums::views"),
		      PROBE("enums::nested *order"), PROBE("enums::options"),
		      PROBE("enums::niches"), PROBE("enums::results"), PROBE("enums::shapes"),
		      PROBE("enums::impossible"), PROBE("enums::grow text after=@exit(text)"), RUN);
	EXPECT_ALL(trace, "enums::strings", "/values",
		   "{'view':'public','borrowed':'lent','owned':'mine','last':42}");
	EXPECT_ALL(trace, "enums::slices", "/values",
		   "{'numbers':[1,-2,3],'points':[{'x':1,'y':2},{'x':3,'y':4}],"
		   "'words':['one',''],'bytes':[104,105]}");
	EXPECT_ALL(trace, "enums::views", "/values/words", "['a','bc']");
	EXPECT_ALL(trace, "enums::nested", "/values/*order",
		   "{'id':7,'name':'tea','sizes':[1,2],'note':{'Some':'hot'}}");
	EXPECT_ALL(trace, "enums::options", "/values",
		   "{'number':{'Some':3},'text':{'Some':'x'},'owned':{'Some':'y'}} "
		   "{'number':'None','text':'None','owned':'None'}");
	EXPECT_JSON(CALL(trace, "enums::niches", 0), "{'values':{'pointer':'None'}}");
	EXPECT_JSON(CALL(trace, "enums::niches", 1), "{'values':{'nonzero':'None'}}");
	EXPECT_ALL(trace, "enums::niches", "/values/truth", "{'Some':false} 'None'");
	EXPECT_ALL(trace, "enums::niches", "/values/order", "{'Some':'Less'} 'None'");
	EXPECT_ALL(trace, "enums::niches", "/text/twice", "{'Some':'None'} {'Some':{'Some':4}}");
	EXPECT_ALL(trace, "enums::results", "/text/result", "{'Ok':'x'} {'Err':-2}");
	EXPECT_NE(0, number_at(CALL(trace, "enums::results", 0), "/values/result"));
	EXPECT_ALL(trace, "enums::shapes", "/values/all",
		   "['Empty',{'Circle':1.5},{'Line':[1,2]},{'Label':{'text':'hi','size':9}}]");
	EXPECT_ALL(trace, "enums::grow", "/values",
		   "{'text':'some','after':'some and a good deal more'}");
	/* Optimized, DWARF may not tell where these are. */
	if (variant->is_optimized)
		return;
	EXPECT_JSON(only_call(trace, "enums::views"), "{'values':{'boxed':[5,6],'text':'boxed'}}");
	EXPECT_ALL(trace, "enums::impossible", "/text", "{'sure':{'Ok':1},'gap':{'Flag':false}}");
}

static bool is_right_or_marked(const char *actual, const char *expected)
{
	return !strcmp(actual, expected) || !strcmp(actual, UNAVAILABLE) ||
	       !strcmp(actual, UNAVAILABLE " " UNAVAILABLE) ||
	       !strcmp(actual, "{'$error':'optimized_out'}");
}

/* Optimized code may have left its convention, and may then have no result to show. */
TEST_F(rust, results)
{
	static const char *const cases[][3] = {
		{ "make_option", "/retval", "{'Some':3} 'None'" },
		{ "make_pair", "/retval", "{'Ok':3} {'Err':7}" },
		{ "make_small", "/retval", "{'Ok':300} {'Err':7}" },
		{ "make_result", "/retval", "{'Ok':'x'} {'Err':-2}" },
		{ "make_byte", "/retval", "{'Some':2} 'None'" },
		{ "make_float", "/retval", "{'Some':1.5} 'None'" },
		{ "make_unit", "/retval", "{'Ok':[]} {'Err':-1}" },
		{ "make_maybe", "/retval", "{'Some':'pub'} 'None'" },
		{ "make_view", "/retval", "'public'" },
		{ "make_vector", "/retval", "[8,9]" },
		{ "late", "/values/owned", "'mine'" },
	};
	struct trace trace;

	NEEDS_RUST();
	trace = TRACE(PROBE("enums::make_*"), PROBE("enums::late"), PROBE("enums::of_c"), RUN);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *probe = text("enums::%s", cases[i][0]);
		const char *all = all_of(trace, "call", probe, cases[i][1]);

		if (!variant->is_optimized || !is_right_or_marked(all, cases[i][2]))
			EXPECT_STREQ(cases[i][2], all);
	}
	EXPECT_TRUE(is_right_or_marked(all_of(trace, "call", "enums::of_c", "/values/last"), "3"));
	EXPECT_ALL(trace, "enums::of_c", "/retval", UNAVAILABLE);
}

TEST(rust_filters_and_keys)
{
	struct trace trace;

	NEEDS_RUST();
	trace = TRACE(IN("enums-O2", "enums::strings last"), "--if",
		      "borrowed == \"lent\" && owned == \"mine\" && borrowed->vec.len == 4",
		      SUBJECT("enums-O2"));
	EXPECT_ALL(trace, "enums::strings", "/values/last", "42");
	trace = TRACE(IN("enums-O2", "enums::options n=number.Some.__0"),
		      IN("enums-O2", "enums::slices bytes:string bytes.length"),
		      SUBJECT("enums-O2"));
	EXPECT_ALL(trace, "enums::options", "/values/n", "3 " UNAVAILABLE);
	EXPECT_ALL(trace, "enums::slices", "/values", "{'bytes':'hi','bytes.length':2}");
	trace = STAT(IN("enums-O2", "enums::tally"), "--by", "number", SUBJECT("enums-O2"));
	EXPECT_STREQ("{'Some':1} 'None'", all_of(trace, "stat", NULL, "/key"));
	EXPECT_STREQ("4 2", all_of(trace, "stat", NULL, "/count"));
}

TEST(rust_text_from_a_recording)
{
	NEEDS_RUST();
	ASSERT_EQ(0, TOOL("record", "-o", RECORDING, IN("enums-O0", "enums::options"),
			  IN("enums-O0", "enums::results"), IN("enums-O0", "enums::shapes"),
			  IN("enums-O0", "enums::make_unit"), SUBJECT("enums-O0"))->status);
	EXPECT_CONTAINS(TOOL("report", RECORDING)->out,
			"(number=Some(3), text=Some(\"x\"), owned=Some(\"y\"))",
			"(number=None, text=None, owned=None)", "(result=Ok(\"x\"))",
			"(result=Err(-2))", "(n=3) = Ok(())",
			"(all=[Empty, Circle(1.5), Line(1, 2), Label{text=\"hi\", size=9}])");
}

FIXTURE(go) {};
FIXTURE_VARIANT(go) { const char *program; bool is_optimized; };
FIXTURE_VARIANT_ADD(go, O0) { "slices-O0", false };
FIXTURE_VARIANT_ADD(go, O2) { "slices-O2", true };
FIXTURE_SETUP(go) {}
FIXTURE_TEARDOWN(go) {}

TEST_F(go, values)
{
	const char *gappy = "{'flag':true,'large':5,'small':6,'list':[8]}", *padded;
	struct trace trace = TRACE(PROBE("main.slices"), PROBE("main.mixed"), PROBE("main.padded"),
				   PROBE("main.named t r bytes:string r.len"),
				   PROBE("main.nested o->sizes o->err none"), PROBE("main.divide"),
				   PROBE("main.split"), PROBE("main.deferring"),
				   PROBE("main.spilled"), PROBE("main.blank"),
				   PROBE("main.attempt"), PROBE("main.partly"), RUN);
	json_object *blanks = lines_of(trace, "call", "main.blank");

	EXPECT_ALL(trace, "main.slices", "/values",
		   "{'numbers':[1,-2,3],'points':[{'x':1,'y':2},{'x':3,'y':4}],"
		   "'words':['one','']}");
	EXPECT_ALL(trace, "main.named", "/values", "{'t':'sir','r':[4,5],'bytes':'hi','r.len':2}");
	EXPECT_JSON(only_call(trace, "main.nested"),
		    "{'values':{'o->sizes':[1,2],'o->err':{'message':'cold'},'none':[]}}");
	EXPECT_JSON(only_call(trace, "main.mixed"),
		    "{'values':{'o':{'id':7,'name':'tea','sizes':[1,2]},'last':'end'}}");
	EXPECT_TRUE(is_right_or_marked(all_of(trace, "call", "main.partly", "/values/last"),
				       "'end'"));
	padded = all_of(trace, "call", "main.padded", "/values/g");
	if (variant->is_optimized || !is_right_or_marked(padded, gappy))
		EXPECT_STREQ(gappy, padded);
	EXPECT_ALL(trace, "main.padded", "/retval", "{'flag':true,'large':6,'small':6,'list':[8]}");

	EXPECT_ALL(trace, "main.divide", "/retval", "[3,1]");
	EXPECT_ALL(trace, "main.split", "/retval", "[[8,9],0.5,true]");
	EXPECT_ALL(trace, "main.deferring", "/retval", "[2,true]");
	EXPECT_ALL(trace, "main.spilled", "/retval", "[" UNAVAILABLE ",[3],4]");
	EXPECT_JSON(item(blanks, length_of(blanks) - 1), "{'retval':[5,true]}");

	EXPECT_JSON(CALL(trace, "main.attempt", 0),
		    "{'retval':['done',{'tab':'0x0','data':'0x0'}]}");
	EXPECT_ALL(trace, "main.attempt", "/retval/1/type",
		   "null '*errors.errorString' '*fmt.wrapError' '*main.failure' 'syscall.Errno'");
	EXPECT_ALL(trace, "main.attempt", "/retval/1/message",
		   "null 'plain' 'wrapped: plain' null null");
	EXPECT_EQ(ENOENT, number_at(CALL(trace, "main.attempt", 4), "/retval/1/errno"));
}

TEST(go_text_and_filters_from_a_recording)
{
	ASSERT_EQ(0, TOOL("record", "-o", RECORDING, IN("slices-O2", "main.attempt"),
			  SUBJECT("slices-O2"))->status);
	EXPECT_CONTAINS(TOOL("report", RECORDING)->out, "(n=0) = (\"done\", nil)",
			"(n=1) = (\"\", error(\"plain\"))", "(n=3) = (\"\", *main.failure(0x",
			"(n=4) = (\"\", syscall.Errno(2))");
	EXPECT_ALL(reported("$retval.r1.tab != 0"), "main.attempt", "/values/n", "1 2 3 4");
	EXPECT_ALL(reported("$retval.r0 == \"done\""), "main.attempt", "/values/n", "0");

	ASSERT_EQ(0, TOOL("record", "-o", RECORDING, IN("slices-O2", "main.named"),
			  SUBJECT("slices-O2"))->status);
	EXPECT_ALL(reported("t == \"sir\" && bytes == \"hi\" && r.len == 2"), "main.named",
		   "/values/r", "[4,5]");
	EXPECT_ALL(reported("bytes == \"h\""), "main.named", "/values/r", "");
}

TEST_HARNESS_MAIN
