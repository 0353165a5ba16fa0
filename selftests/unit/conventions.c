// SPDX-License-Identifier: GPL-2.0
/* What the calling conventions must leave unplaced. The guests check what they do place. */
#include "arch/placement.h"
#include "base/pool.h"
#include "kselftest_harness.h"

#define GCC "GNU C17 12.2.0 -g"

static struct type *vector_of_doubles(u64 length)
{
	struct type *type = type_array(type_builtin("double"), length);

	type->is_vector = true;
	return type;
}

/* For "RESULT f(long, MIDDLE, long, double)": + for a value that has a place, else -. */
static const char *placed(const struct arch *arch, const char *compiler, struct type *result,
			  struct type *middle)
{
	struct producer producer = producer_parse(compiler ?: "");
	struct variable all[] = {
		{ .type = result }, { .type = type_builtin("long") }, { .type = middle },
		{ .type = type_builtin("long") }, { .type = type_builtin("double") },
	};
	char *signs = pool_alloc(ARRAY_SIZE(all) + 1);

	producer.is_c = true;
	result->role.producer = compiler ? &producer : NULL;
	arch_place_call(arch, all, all + 1, ARRAY_SIZE(all) - 1);
	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		signs[i] = all[i].location.pieces[0].absence ? '-' : '+';
	return signs;
}

TEST(only_programs_have_values_in_fp_registers)
{
	const struct arch *arches[] = { &arch_x86_64, &arch_arm64, &arch_ppc64le };

	for (size_t i = 0; i < ARRAY_SIZE(arches); i++) {
		struct type *integer = type_builtin("int"), *real = type_builtin("float");

		EXPECT_STREQ("+++++", placed(arches[i], GCC, type_builtin("double"), real));
		EXPECT_STREQ("++---", placed(arches[i], NULL, integer, real));
		EXPECT_STREQ("++---", placed(arches[i], GCC " -msoft-float", integer, real));
		EXPECT_EQ('-', *placed(arches[i], NULL, real, integer));
	}
}

TEST(a_wide_vector_needs_avx_on_record)
{
	struct type *integer = type_builtin("int"), *wide = vector_of_doubles(4);

	EXPECT_STREQ("+++++", placed(&arch_x86_64, GCC " -march=haswell", integer, wide));
	EXPECT_STREQ("+++++", placed(&arch_x86_64, GCC " -mavx2", integer, wide));
	/* It would move no integer. */
	EXPECT_STREQ("++-+-", placed(&arch_x86_64, GCC, integer, wide));
	EXPECT_STREQ("++-+-", placed(&arch_x86_64, GCC " -mavx -mno-avx", integer, wide));
	EXPECT_STREQ("++-+-", placed(&arch_x86_64, "clang version 14.0.6", integer, wide));
	EXPECT_STREQ("----+", placed(&arch_x86_64, GCC, vector_of_doubles(4), integer));
}

TEST(what_is_not_understood_may_move_the_rest)
{
	struct type *integer = type_builtin("int");
	struct type *strange = type_new(TYPE_UNKNOWN, NULL, 8, NULL);

	EXPECT_STREQ("++---", placed(&arch_arm64, GCC, integer, strange));
	EXPECT_STREQ("-++++", placed(&arch_arm64, GCC, strange, integer));
	EXPECT_STREQ("-----", placed(&arch_ppc64le, GCC, strange, integer));
	EXPECT_STREQ("-----", placed(&arch_x86_64, GCC " -mabi=ms", integer, type_builtin("int")));
}

TEST(a_scalar_of_an_impossible_size_is_not_understood)
{
	static const enum type_kind kinds[] = { TYPE_INT, TYPE_BOOL, TYPE_ENUM, TYPE_POINTER };
	static const u64 sizes[] = { 3, 12, 24, 32 };
	struct type *integer = type_builtin("int");

	for (size_t i = 0; i < ARRAY_SIZE(kinds) * ARRAY_SIZE(sizes); i++) {
		struct type *odd = type_new(kinds[i % ARRAY_SIZE(kinds)], "odd",
					    sizes[i / ARRAY_SIZE(kinds)], integer);

		EXPECT_STREQ("++---", placed(&arch_x86_64, GCC, integer, odd));
		EXPECT_STREQ("++---", placed(&arch_arm64, GCC, integer, odd));
		EXPECT_STREQ("++---", placed(&arch_ppc64le, GCC, integer, odd));
		EXPECT_STREQ("-----", placed(&arch_x86_64, GCC, odd, type_builtin("int")));
	}
}

TEST(an_array_outside_a_struct_is_not_understood)
{
	struct type *array = type_array(type_builtin("long"), 4);

	EXPECT_STREQ("++---", placed(&arch_arm64, GCC, type_builtin("int"), array));
	EXPECT_STREQ("-----", placed(&arch_x86_64, NULL, array, type_builtin("int")));
}

TEST(a_struct_that_holds_itself_is_not_understood)
{
	struct type *loop = type_new(TYPE_STRUCT, "loop", 8, NULL);

	for (int i = 0; i < 4; i++)
		pool_append(loop->members, loop->nr_members)->type = loop;
	EXPECT_STREQ("++---", placed(&arch_x86_64, GCC, type_builtin("int"), loop));
}

TEST_HARNESS_MAIN
