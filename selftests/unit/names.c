// SPDX-License-Identifier: GPL-2.0
/* The names of a program's functions, as people type them. */
#include "language/probe.h"
#include "user/names.h"
#include "kselftest_harness.h"

#define FIT(typed, symbol) name_fit(typed, false, symbol, false)

TEST(qualified_and_not)
{
	EXPECT_EQ(FIT_EXACT, FIT("shop::price", "_ZN4shop5priceEl"));
	EXPECT_EQ(FIT_UNQUALIFIED, FIT("price", "_ZN4shop5priceEl.isra.0"));
	EXPECT_EQ(FIT_NONE, FIT("::price", "_ZN4shop5priceEl"));
	EXPECT_EQ(FIT_EXACT, FIT("::price", "_Z5pricel"));
}

TEST(signatures)
{
	EXPECT_EQ(FIT_EXACT, FIT("twice<int>(int)", "_Z5twiceIiET_S0_"));
	EXPECT_EQ(FIT_NONE, FIT("twice<int>(long)", "_Z5twiceIiET_S0_"));
	EXPECT_EQ(FIT_EXACT, FIT("basket::total()", "_ZNK6basket5totalEv"));
	EXPECT_EQ(FIT_EXACT, FIT("basket::total() const", "_ZNK6basket5totalEv"));
	EXPECT_EQ(FIT_NONE, FIT("basket::total() const", "_ZN6basket5totalEv"));
}

TEST(the_word_operator_in_a_name)
{
	EXPECT_EQ(FIT_EXACT, FIT("apply_operator", "_Z14apply_operatorIiET_S0_"));
	EXPECT_EQ(FIT_EXACT, FIT("operator_table::get", "_ZN14operator_tableIiE3getEv"));
	EXPECT_EQ(FIT_EXACT, FIT("box::operator()", "_ZN3boxIiEclEv"));
}

TEST(clones_of_c_code_in_a_go_program)
{
	EXPECT_STREQ(".constprop.0", source_name_of("scale.constprop.0", true).suffix);
	EXPECT_STREQ(".cold", source_name_of("x_cgo_munmap.cold", true).suffix);
	EXPECT_STREQ("main.colder", source_name_of("main.colder", true).plain);
	EXPECT_STREQ("main.part.func1", source_name_of("main.part.func1", true).plain);
	EXPECT_FALSE(name_looks_like_go("scale"));
}

TEST(after_a_scope)
{
	struct probe_syntax probe;
	struct error error = {};

	ASSERT_TRUE(parse_probe("./a.out:::price", &probe, &error));
	EXPECT_STREQ("./a.out", probe.target.scopes[0]);
	EXPECT_STREQ("::price", probe.target.function);
	ASSERT_FALSE(parse_probe("./a.out:price(long)", &probe, &error));
	EXPECT_NE(NULL, strstr(error.cause, "double quotes"));
}

TEST_HARNESS_MAIN
