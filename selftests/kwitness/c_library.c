// SPDX-License-Identifier: GPL-2.0
/* The C library's functions: their standard prototypes, and how they fail. */
#include "lib/test.h"

#define FAILING "opendir", "open", "mkdtemp", "chdir", "mmap", "realloc", "fgets", "fwrite", \
	"getpriority", "strtol", "posix_memalign", "posix_spawn", "pthread_mutex_trylock"
#define ANSWERING "getenv", "strchr", "strcmp", "atoi", "readdir"

static const char *const errors[] = {
	"ENOENT", "ENOENT", "EINVAL", "ENOTDIR", "EBADF", "ENOMEM", "EISDIR", "EBADF",
	"ESRCH", "ERANGE", "EINVAL", "ENOENT", "EBUSY",
};

static struct trace trace_all(const char *option)
{
	const char *const names[] = { FAILING, ANSWERING };
	const char *words[ARRAY_SIZE(names) + 6] = { "trace", "--json", option };
	size_t count = 3;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		words[count++] = text("libc:%s", names[i]);
	words[count++] = "--";
	words[count] = test_file("failing");
	return trace_of(finish_tool(start_tool(words, NULL)));
}

/* The errors of a probe's calls that have one. That of realloc() leaves ENOMEM in mmap() too. */
static const char *errors_of(struct trace trace, const char *probe)
{
	json_object *calls = lines_of(trace, "call", probe);
	const char *all = "";

	for (size_t i = 0; i < length_of(calls); i++) {
		json_object *error = json_object_object_get(item(calls, i), "errno");
		const char *name = json_object_get_string(error) ?: "";

		if (strcmp(probe, "mmap") != 0 || strcmp(name, "ENOMEM") != 0)
			all = text("%s%s", all, name);
	}
	return all;
}

static void check_errors(struct __test_metadata *_metadata, struct trace trace, bool has_only_those)
{
	const char *const failing[] = { FAILING }, *const answering[] = { ANSWERING };

	for (size_t i = 0; i < ARRAY_SIZE(failing); i++) {
		EXPECT_STREQ(errors[i], errors_of(trace, failing[i]))
			TH_LOG("%s", failing[i]);
		if (has_only_those && strcmp(failing[i], "mmap") != 0)
			EXPECT_EQ(1, length_of(lines_of(trace, "call", failing[i])))
				TH_LOG("%s", failing[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(answering); i++) {
		EXPECT_STREQ("", errors_of(trace, answering[i]));
		EXPECT_EQ(has_only_those, !length_of(lines_of(trace, "call", answering[i])))
			TH_LOG("%s", answering[i]);
	}
}

TEST(only_a_failure_has_an_errno)
{
	check_errors(_metadata, trace_all("--max-calls=64"), false);
}

TEST(only_a_failure_passes_as_an_error)
{
	check_errors(_metadata, trace_all("--errors"), true);
}

TEST(in_a_static_program)
{
	struct trace trace = TRACE("--errors", "user:opendir", "user:chdir", "user:strcmp",
				   "user:posix_memalign", SUBJECT("failing-static"));

	EXPECT_JSON(only_call(trace, "opendir"), "{'values':{'name':'/nope'},'errno':'ENOENT'}");
	EXPECT_STREQ("ENOTDIR", errors_of(trace, "chdir"));
	EXPECT_STREQ("EINVAL", errors_of(trace, "posix_memalign"));
	EXPECT_EQ(0, length_of(lines_of(trace, "call", "strcmp")));
}

TEST(a_failure_that_errno_does_not_explain)
{
	struct trace trace = TRACE("--errors", "libc:dlopen", "libc:getpwnam", SUBJECT("failing"));

	EXPECT_EQ(1, length_of(lines_of(trace, "call", "dlopen")));
	EXPECT_STREQ("", errors_of(trace, "dlopen"));
	EXPECT_EQ(0, length_of(lines_of(trace, "call", "getpwnam")));
}

TEST(under_any_name)
{
	const char *const names[] = { "open64", "__open", "__open64" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		EXPECT_STREQ("ENOENT", errors_of(TRACE("--errors", text("libc:%s", names[i]),
						       SUBJECT("failing")), names[i]));
}

TEST(in_text_tallies_and_recordings)
{
	const char *line = "opendir(name=\"/nope\") = 0x0 ENOENT";

	EXPECT_CONTAINS(TOOL("trace", "--errors", "libc:opendir", SUBJECT("failing"))->out, line);
	EXPECT_EQ(0, TOOL("record", "-o", "failing.kw", "libc:opendir", "libc:strcmp",
			  SUBJECT("failing"))->status);
	EXPECT_CONTAINS(TOOL("report", "failing.kw")->out, line);
	EXPECT_CONTAINS(TOOL("stat", "--errors", "--by", "e=@exit(errno)", "libc:chdir",
			     SUBJECT("failing"))->out, text("e=%d", ENOTDIR));
}

TEST(errno_at_the_entry_and_at_the_return)
{
	struct trace trace = TRACE("libc:chdir errno after=@exit(errno)", SUBJECT("failing"));

	EXPECT_JSON(only_call(trace, "chdir"), "{'values':{'errno':%d,'after':%d}}", EXDEV,
		    ENOTDIR);
}

TEST(parameters_by_position_have_their_types)
{
	struct trace trace = TRACE("libc:snprintf n=$arg2 format=$arg3 more=$arg4:s32",
				   "libc:atoi s=$arg1", SUBJECT("failing"));

	EXPECT_JSON(item(lines_of(trace, "call", "snprintf"), 0),
		    "{'values':{'n':8,'format':'%%d','more':42},'retval':2}");
	EXPECT_STREQ("-1=-1", calls_of(trace, "atoi", "/values/s"));
}

TEST_HARNESS_MAIN
