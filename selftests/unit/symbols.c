// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "kernel/name_index.h"
#include "kselftest_harness.h"

static const char listing[] =
	"0000000000001000 A per_cpu_offset\n"
	"ffffffff81000000 T _stext\n"
	"ffffffff81000100 T best_name\n"
	"ffffffff81000100 t alias\n"
	"ffffffff81000200 T _etext\n"
	"ffffffff81900000 T jiffies\n"
	"ffffffff82000000 T _sinittext\n"
	"ffffffff82000010 T booting\n"
	"ffffffff82000100 T _einittext\n"
	"ffffffffc0002000 t second\t[one]\n"
	"ffffffffc0000000 t first\t[one]\n"
	"ffffffffc0000010 t $x\t[one]\n"
	"ffffffffc0010000 t other\t[two]\n";

static const char *name_at(u64 address)
{
	struct symbols symbols;
	const struct symbol *symbol;

	symbols_parse(&symbols, pool_strdup(listing));
	symbol = symbols_find(&symbols, address);
	return symbol ? symbol->name : "none";
}

TEST(an_address_gets_the_symbol_that_holds_it)
{
	EXPECT_STREQ("best_name", name_at(0xffffffff81000100));
	EXPECT_STREQ("best_name", name_at(0xffffffff810001ff));
	EXPECT_STREQ("first", name_at(0xffffffffc0001800));
	EXPECT_STREQ("second", name_at(0xffffffffc0002010));
}

TEST(no_name_is_guessed)
{
	EXPECT_STREQ("none", name_at(0x1000));
	EXPECT_STREQ("none", name_at(0xffff888000000000));
	EXPECT_STREQ("none", name_at(0xffffffff81800000));
	EXPECT_STREQ("none", name_at(0xffffffff82000010));
	EXPECT_STREQ("none", name_at(0xffffffffc0008000));
	EXPECT_STREQ("none", name_at(0xffffffffc0020000));
}

TEST(code_outside_the_text_is_a_variable)
{
	struct symbols symbols;

	symbols_parse(&symbols, pool_strdup(listing));
	EXPECT_TRUE(symbol_is_function(symbols_find(&symbols, 0xffffffff81000100)));
	EXPECT_TRUE(symbol_is_variable(symbols_find(&symbols, 0xffffffff81900000)));
}

static const char *run_of(const char *prefix)
{
	struct symbols symbols;
	const char *names = "";

	symbols_parse(&symbols, pool_strdup(listing));
	for_each_symbol(symbol, name_index_run(name_index_new(&symbols), prefix))
		names = pool_printf("%s %s", names, symbol->name);
	return names;
}

TEST(the_index_gives_the_run_that_has_a_prefix)
{
	EXPECT_STREQ(" alias", run_of("alias"));
	EXPECT_STREQ(" best_name alias _etext jiffies _sinittext booting", run_of("b"));
	EXPECT_STREQ(" per_cpu_offset", run_of("per"));
	EXPECT_STREQ(" second", run_of("second"));
	EXPECT_STREQ("", run_of("A"));
	EXPECT_STREQ("", run_of("aliases"));
	EXPECT_STREQ("", run_of("z"));
}

TEST_HARNESS_MAIN
