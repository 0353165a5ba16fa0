// SPDX-License-Identifier: GPL-2.0
/* Builds programs in the ways that change their DWARF, and reads it. Run from the top folder. */
#include "base/pool.h"
#include "debuginfo/debug_file.h"
#include "kselftest_harness.h"

#define SOURCE "selftests/subjects/described.c"
#define FOLDER "build/unit/described"

static const char *supplement;

static const char *find_supplement(void *context, const char *link, const char *build_id)
{
	return supplement;
}

static const char *find_package(void *context, const char **title)
{
	*title = "a.dwp";
	return access(FOLDER "/a.dwp", F_OK) ? NULL : FOLDER "/a.dwp";
}

static void need(bool condition, const char *what)
{
	if (condition)
		return;
	fprintf(stderr, "# failed: %s\n", what);
	abort();
}

/* Runs in an empty folder, with $C and $CXX naming the sources. It is to make "a". */
static void build(const char *command)
{
	/* NOLINTNEXTLINE(cert-env33-c): the commands are the test's own. */
	need(!system(pool_printf("C=$PWD/%s CXX=$PWD/%sc; rm -rf %s && mkdir -p %s && cd %s && %s",
				 SOURCE, SOURCE, FOLDER, FOLDER, FOLDER, command)), command);
}

static bool try_open(const char *name, struct debug_file **file, struct error *error)
{
	struct debug_mapping mapping = {
		.is_program = true, .code_path = FOLDER "/a", .find_supplement = find_supplement,
		.find_package = find_package,
	};

	return debug_file_open(pool_printf(FOLDER "/%s", name), NULL, &mapping, file, error);
}

static struct debug_file *open_built(const char *name)
{
	struct error error = {};
	struct debug_file *file;
	bool opened = try_open(name, &file, &error);

	need(opened, error.cause);
	return file;
}

static struct debug_file *built(const char *command)
{
	build(command);
	return open_built("a");
}

/* The first symbol whose name matches, as nm has it. */
static const char *symbol(const char *pattern, u64 *address, u64 *size)
{
	/* NOLINTNEXTLINE(cert-env33-c) */
	FILE *listing = popen(pool_printf("nm -S " FOLDER "/a | grep -m 1 ' %s$'", pattern), "r");
	char name[256];

	need(listing && fscanf(listing, "%lx %lx %*c %255s", address, size, name) == 3, pattern);
	pclose(listing);
	return pool_strdup(name);
}

static u64 address_of(const char *pattern)
{
	u64 address, size;

	symbol(pattern, &address, &size);
	return address;
}

static struct debug_function *function(struct debug_file *file, const char *pattern)
{
	u64 address, size;
	const char *name = symbol(pattern, &address, &size);
	struct debug_function *found = debug_file_function_named(file, name, address, size);

	need(found, pattern);
	return found;
}

static const char *signature(struct debug_file *file, const char *pattern)
{
	struct type *prototype = debug_function_prototype(function(file, pattern));

	return prototype ? type_declaration(prototype, "f") : "none";
}

static u64 line_of(const char *comment)
{
	FILE *source = fopen(SOURCE, "r");
	char line[256];
	u64 number = 1;

	need(source, SOURCE);
	while (fgets(line, sizeof(line), source) && !strstr(line, pool_printf("/* %s */", comment)))
		number++;
	fclose(source);
	return number;
}

/* The offset of a line that has one place. */
static u64 place(struct debug_function *found, const char *comment)
{
	struct error error = {};
	size_t count = 0;
	u64 *offsets;

	need(debug_function_line(found, "described.c", line_of(comment), &offsets, &count,
				 &error) && count == 1, comment);
	return offsets[0];
}

static struct piece global(struct debug_file *file, struct debug_function *user, const char *name)
{
	struct variable variable;

	need(debug_file_global(file, user, name, &variable), name);
	return variable.location.pieces[0];
}

#define COST "long f(const struct order *order, int discount)"
#define SEPARATE "objcopy --only-keep-debug a debug && strip -g a"
#define DWZ "cp a b && dwz -m shared a b"
/* Another unit comes first, so that no part begins at 0. */
#define PACKAGE(compiler, packer) \
	compiler " -O2 -gsplit-dwarf -Dmain=first -c ${C%/*}/primes.c && " \
	compiler " -O2 -gsplit-dwarf -c $C -o a.o && " \
	"gcc primes.o a.o -o a && " packer " -e a -o a.dwp && rm *.dwo"

FIXTURE(form) {
};

FIXTURE_VARIANT(form) {
	const char *command, *debug;
};

#define FORM(name, ...) FIXTURE_VARIANT_ADD(form, name) { __VA_ARGS__ }

FORM(gcc_4, "gcc -O2 -gdwarf-4 $C -o a");
FORM(gcc_5_static, "gcc -O2 -gdwarf-5 -static $C -o a");
FORM(clang_4, "clang -O2 -gdwarf-4 $C -o a");
FORM(clang_5, "clang -O2 -gdwarf-5 $C -o a");
FORM(compressed, "gcc -O2 -g -gz=zlib $C -o a");
FORM(separate, "gcc -O2 -g $C -o a && " SEPARATE, "debug");
FORM(dwz, "gcc -O2 -g $C -o a && " DWZ);
FORM(split_4, "gcc -O2 -gdwarf-4 -gsplit-dwarf $C -o a");
FORM(split_5, "gcc -O2 -gdwarf-5 -gsplit-dwarf $C -o a");
FORM(split_clang, "clang -O2 -g -gsplit-dwarf -c $C -o a.o && clang a.o -o a");
FORM(package_4, PACKAGE("gcc -gdwarf-4", "dwp"));
FORM(package_5, PACKAGE("clang -gdwarf-5", "llvm-dwp"));
FORM(lto, "gcc -O2 -g -flto -rdynamic $C -o a");

FIXTURE_SETUP(form)
{
	supplement = FOLDER "/shared";
	build(variant->command);
}

FIXTURE_TEARDOWN(form)
{
}

TEST_F(form, has_types_globals_lines_and_inlined_calls)
{
	struct debug_file *file = open_built(variant->debug ?: "a");
	struct debug_function *cost = function(file, "cost");
	struct inlined_call *calls;

	EXPECT_STREQ(COST, signature(file, "cost"));
	EXPECT_STREQ(COST, signature(file, "other_name"));
	EXPECT_STREQ("void f(void)", signature(file, "nothing"));
	EXPECT_TRUE(debug_function_is_in(cost, "subjects/described.c"));
	EXPECT_FALSE(debug_function_is_private_call(cost));
	EXPECT_EQ(32, type_size(debug_file_type(file, TYPE_STRUCT, "order").type));

	EXPECT_EQ(LOAD_BIAS_REGISTER, global(file, NULL, "exported").reg);
	EXPECT_EQ(address_of("exported"), global(file, NULL, "exported").offset);
	EXPECT_EQ(address_of("hidden"), global(file, cost, "hidden").offset);
	EXPECT_EQ(ABSENT_UNAVAILABLE, global(file, cost, "per_thread").absence);

	EXPECT_EQ(0, place(cost, "opening"));
	EXPECT_LT(place(cost, "first call"), place(cost, "second call"));
	EXPECT_EQ(0, debug_function_inlined_calls(cost, &calls));
	ASSERT_EQ(2, debug_function_inlined_calls(function(file, "twice"), &calls));
	EXPECT_STREQ("cost", calls[0].caller);
	EXPECT_STREQ("described.c", basename(calls[0].file));
	EXPECT_EQ(line_of("first call"), calls[0].line);
	EXPECT_EQ(line_of("second call"), calls[1].line);
}

TEST(what_is_missing_is_named)
{
	struct error error = {};
	struct debug_file *file;

	build("gcc -O2 -g $C -o a && " DWZ);
	EXPECT_FALSE(try_open("a", &file, &error));
	EXPECT_NE(NULL, strstr(error.cause, "needs its dwz supplement shared"));

	file = built("gcc -O2 -g -gsplit-dwarf $C -o a && rm *.dwo");
	EXPECT_STREQ("none", signature(file, "cost"));
	EXPECT_NE(NULL, strstr(debug_file_lack(file, address_of("cost")), ".dwo is missing"));

	/* Newer libraries can read it. */
	build("gcc -O2 -g $C -o b && objcopy --compress-debug-sections=zstd b a");
	EXPECT_TRUE(try_open("a", &file, &error) ? !strcmp(COST, signature(file, "cost")) :
						   !!strstr(error.cause, "zstd"));
}

TEST(lines_alone_give_no_prototype)
{
	static const char *const commands[] = {
		"gcc -O2 -g1 $C -o a", "clang -O2 -gline-tables-only $C -o a"
	};

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		struct debug_file *file = built(commands[i]);

		EXPECT_STREQ("none", signature(file, "cost"));
		EXPECT_STREQ("none", signature(file, "nothing"));
		EXPECT_STREQ("none", signature(file, "as_number"));
		EXPECT_NE(NULL, strstr(debug_file_lack(file, address_of("cost")), "no types"));
		EXPECT_LT(0, place(function(file, "cost"), "second call"));
	}
	EXPECT_STREQ("none", signature(built("gcc -S $C -o a.s && gcc -g a.s -o a"), "cost"));
}

TEST(folded_functions_keep_their_own_parameters)
{
	static const char *const linkers[] = { "lld", "gold" };

	for (size_t i = 0; i < ARRAY_SIZE(linkers); i++) {
		struct debug_file *file = built(pool_printf(
			"clang -O2 -g -ffunction-sections -fuse-ld=%s -Wl,--icf=all $C -o a",
			linkers[i]));

		ASSERT_EQ(address_of("as_number"), address_of("as_pointer"));
		EXPECT_STREQ("long f(long number)", signature(file, "as_number"));
		EXPECT_STREQ("char *f(char *pointer)", signature(file, "as_pointer"));
		EXPECT_EQ(NULL, debug_file_function_at(file, address_of("as_number"), 1));
	}
}

TEST(a_librarys_exported_variable_is_read_through_its_got)
{
	struct debug_file *file = built("gcc -O2 -g -fPIC -shared $C -o a");
	struct piece piece = global(file, NULL, "exported");

	ASSERT_NE(NULL, piece.formula);
	EXPECT_EQ(LOAD_BIAS_REGISTER, piece.formula->a.reg);
	/* NOLINTNEXTLINE(cert-env33-c) */
	EXPECT_EQ(0, system(pool_printf("readelf -rW " FOLDER "/a | grep -q '^0*%lx .* exported'",
					piece.formula->a.offset)));
	EXPECT_EQ(address_of("hidden"), global(file, function(file, "cost"), "hidden").offset);
}

TEST(lines_without_optimization)
{
	struct debug_function *cost = function(built("gcc -O0 -g $C -o a"), "cost");
	struct error error = {};
	size_t count;
	u64 *offsets;

	EXPECT_LT(0, place(cost, "opening"));
	EXPECT_EQ(place(cost, "opening"), place(cost, "first call"));
	EXPECT_LT(place(cost, "first call"), place(cost, "loop"));
	ASSERT_FALSE(debug_function_line(cost, "described.c", line_of("no code"), &offsets, &count,
					 &error));
	EXPECT_NE(NULL, strstr(error.hint, pool_printf("%lu and %lu", line_of("first call"),
						       line_of("loop"))));
	EXPECT_FALSE(debug_function_line(cost, "other.c", line_of("loop"), &offsets, &count,
					 &error));
}

TEST(lines_that_share_an_address_have_their_own_values)
{
	struct debug_function *stepped = function(built("gcc -O2 -g $C -o a"), "stepped");
	struct variable step = { .type = type_integer(8, true) };

	ASSERT_EQ(0, place(stepped, "before the step"));
	debug_function_locate(stepped, arch_running(), 0, &step);
	EXPECT_EQ(PRESENT, step.location.pieces[0].absence);
	EXPECT_EQ(0, step.location.pieces[0].offset);
	debug_function_locate(stepped, arch_running(), place(stepped, "after the step"), &step);
	EXPECT_EQ(5, step.location.pieces[0].offset);
}

TEST(namespaces_and_classes)
{
	static const char *const commands[] = {
		"g++ -O1 -g $CXX -o a", "clang++ -O1 -g $CXX -o a", "g++ -O1 -g $CXX -o a && " DWZ
	};

	supplement = FOLDER "/shared";
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		struct debug_file *file = built(commands[i]);
		struct debug_function *total = function(file, "_ZNK4shop6basket5totalEi");

		EXPECT_STREQ("tax", debug_function_prototype(total)->members[1].name);
		EXPECT_NE(NULL, strstr(signature(file, "_ZZ4main.*"), "long captured"));
		EXPECT_EQ(address_of("_ZN4shop5levelE"), global(file, total, "level").offset);
		EXPECT_EQ(address_of("_ZN4shop5levelE"), global(file, NULL, "shop::level").offset);
		EXPECT_EQ(address_of("level"), global(file, total, "::level").offset);
		EXPECT_EQ(address_of("level"),
			  global(file, function(file, "main"), "level").offset);
		EXPECT_EQ(address_of("_ZN4shop5stockE"), global(file, NULL, "stock").offset);
		EXPECT_NE(NULL, debug_file_type(file, TYPE_STRUCT, "basket").type);
		EXPECT_NE(NULL, debug_file_type(file, TYPE_TYPEDEF, "shop::basket").type);
		EXPECT_EQ(NULL, debug_file_type(file, TYPE_STRUCT, "hop::basket").type);
		EXPECT_TRUE(debug_file_has_inlined(file, "shop::rounded"));
		EXPECT_FALSE(debug_file_has_inlined(file, "other::rounded"));
	}
}

TEST_HARNESS_MAIN
