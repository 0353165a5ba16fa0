// SPDX-License-Identifier: GPL-2.0
/* The table of the C library's functions, against the library's own headers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "debuginfo/extent.h"
#include "kselftest_harness.h"
#include "user/standard.h"
#include "user/standard_table.h"

/* With GNU's extensions, the first two headers declare some int parameters as enums. */
static const char prelude[] =
	"#include <features.h>\n#undef __USE_GNU\n"
	"#include <sys/resource.h>\n#include <sys/time.h>\n#define __USE_GNU 1\n"
	"typedef void (*routine_t)(void), (*destructor_t)(void *), *(*start_routine_t)(void *);\n";

static const char *const headers[] = {
	"arpa/inet", "assert", "ctype", "dirent", "dlfcn", "fcntl", "fnmatch", "getopt", "grp",
	"iconv", "ifaddrs", "inttypes", "locale", "malloc", "netdb", "poll", "pthread", "pwd",
	"regex", "sched", "semaphore", "signal", "spawn", "stdio", "stdlib", "string", "strings",
	"syslog", "termios", "time", "unistd", "utime", "wchar", "sys/epoll", "sys/eventfd",
	"sys/file", "sys/inotify", "sys/ioctl", "sys/mman", "sys/mount", "sys/prctl", "sys/random",
	"sys/sendfile", "sys/shm", "sys/signalfd", "sys/socket", "sys/stat", "sys/statfs",
	"sys/statvfs", "sys/sysinfo", "sys/timerfd", "sys/uio", "sys/utsname", "sys/wait",
	"sys/xattr", "libgen",
};

typedef void visitor(struct __test_metadata *test, const char *name, const char *declaration,
		     FILE *out);

static void visit_all(struct __test_metadata *_metadata, visitor *visit, FILE *out)
{
	for (const struct standard_group *group = standard_groups; group->declarations; group++) {
		for (const char *const *text = group->declarations; *text; text++) {
			const char *first = declaration_names(*text);

			for (char *names = pool_strndup(first, strcspn(first, "(")); names;)
				visit(_metadata, strsep(&names, "|"), *text, out);
		}
	}
}

/* A struct of a 64-bit variant has 64 in its name. A number must be what the tool takes it for. */
static void check_type(const char *name, struct type *type, FILE *out)
{
	struct type *bare = type_bare(type), *target = bare->kind == TYPE_POINTER ?
							type_bare(bare->target) : bare;
	const char *text = type_declaration(type, "");

	if (target->kind == TYPE_STRUCT && strstr(name, "64") && !strstr(text, "FILE") &&
	    !strstr(text, "DIR") && !strstr(text, "iovec"))
		target->name = pool_printf("%s64", target->name);
	if (bare->kind == TYPE_INT)
		fprintf(out, "_Static_assert(sizeof(%s) == %d && ((%s)-1 < 0) == %d, \"%s\");\n",
			text, (int)bare->size, text, bare->is_signed, text);
}

static void redeclare(struct __test_metadata *_metadata, const char *name, const char *declaration,
		      FILE *out)
{
	struct type *prototype = standard_function_named(name)->prototype;

	check_type(name, prototype->target, out);
	for (size_t i = 0; i < prototype->nr_members; i++) {
		struct member *parameter = &prototype->members[i];

		check_type(name, parameter->type, out);
		if (strstr(declaration, pool_printf("const char %s[]", parameter->name)))
			parameter->type = type_pointer(type_new(TYPE_CONST, NULL, 0,
								type_builtin("char")));
	}
	/* Headers give the __isoc names only to the assembler. The compiler knows some itself. */
	if (strncmp(name, "__isoc", 6) != 0)
		fprintf(out, "#undef %s\n#if !__has_builtin(__builtin_%s)\n"
			"_Static_assert(sizeof(&%s), \"\");\n#endif\n", name, name, name);
	fprintf(out, "extern %s;\n", type_declaration(prototype, name));
}

TEST(the_headers_agree)
{
	FILE *compiler = popen("gcc -D_GNU_SOURCE -D_FORTIFY_SOURCE=2 -O2 -fsyntax-only -Werror "
			       "-Wno-deprecated-declarations -xc -", "w");

	ASSERT_NE(NULL, compiler);
	fputs(prelude, compiler);
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++)
		fprintf(compiler, "#include <%s.h>\n", headers[i]);
	visit_all(_metadata, redeclare, compiler);
	EXPECT_EQ(0, pclose(compiler));
}

static bool has_parameter(const struct type *prototype, const char *name)
{
	for (size_t i = 0; i < prototype->nr_members; i++)
		if (!strcmp(prototype->members[i].name, name))
			return true;
	return false;
}

static void check_names(struct __test_metadata *_metadata, const char *name,
			const char *declaration, FILE *out)
{
	const struct standard_function *function = standard_function_named(name);
	const struct type *prototype = function->prototype;
	struct failure failure = function->failure;
	size_t length;

	/* Else the name is in the table twice. */
	EXPECT_EQ(0, strncmp(declaration_names(declaration), function->name,
			     strlen(function->name)));
	EXPECT_TRUE(failure.proof != PROOF_STREAM || has_parameter(prototype, "stream"));
	EXPECT_TRUE(failure.proof != PROOF_SIZE || has_parameter(prototype, "size"));
	EXPECT_TRUE(failure.result != FAILS_BY_SHORT_COUNT || has_parameter(prototype, "nmemb"));
	for (size_t i = 0; i < prototype->nr_members; i++) {
		struct type *type = prototype->members[i].type;

		if (type_is_char_pointer(type) && type_is_const(type_bare(type)->target))
			EXPECT_EQ(EXTENT_TO_NUL, parameter_extent(prototype, i, &length))
				TH_LOG("%s of %s", prototype->members[i].name, name);
	}
}

/* Text is given a length, and a failure its proof, by the names of parameters. */
TEST(names_mean_what_they_are_taken_to)
{
	visit_all(_metadata, check_names, NULL);
}

static const char *declared(const char *name)
{
	const struct standard_function *function = standard_function_named(name);

	return function ? type_declaration(function->prototype, function->name) : "";
}

TEST(declarations_are_read)
{
	EXPECT_STREQ("int open(const char *pathname, int flags, ...)", declared("open64"));
	EXPECT_STREQ("int execv(const char *pathname, char *const *argv)", declared("execv"));
	EXPECT_STREQ("int strncmp(char *s1, char *s2, size_t n)", declared("strncmp"));
	EXPECT_STREQ("pid_t fork(void)", declared("fork"));
	EXPECT_STREQ("float powf(float x, float y)", declared("powf"));
	EXPECT_STREQ("", declared("open|open64"));
	EXPECT_STREQ("", declared("ope"));
}

TEST_HARNESS_MAIN
