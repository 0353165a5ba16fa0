// SPDX-License-Identifier: GPL-2.0
/* Register names and DWARF numbers, against the ABI documents. */
#include "base/pool.h"
#include "kselftest_harness.h"
#include "language/compile.h"

#define VECTOR KWITNESS_REG_VECTOR

static struct probe_syntax syntax;
static struct program program;
static struct layout layout;
static struct error error;

static bool compile(const struct arch *arch, const char *value)
{
	const struct compile_options options = { .limits = { 1024, 256, 4064 } };
	const struct scope scope = { .function = "f", .arch = arch };

	error = (struct error) {};
	return parse_probe(pool_printf("f%%entry %s", value), &syntax, &error) &&
	       compile_probe(&syntax, &scope, &options, &program, &layout, &error);
}

TEST(names_read_the_right_words_and_no_memory)
{
	static const struct {
		const struct arch *arch;
		const char *value;
		u32 first, words, size;
	} cases[] = {
		{ &arch_x86_64, "%xmm15", VECTOR(15, 0), 2, 16 },
		{ &arch_x86_64, "%YMM3", VECTOR(3, 0), 4, 32 },
		{ &arch_x86_64, "%zmm31", VECTOR(31, 0), 8, 64 },
		{ &arch_x86_64, "%dwarf17:f32", VECTOR(0, 0), 1, 4 },
		{ &arch_x86_64, "%dwarf68", VECTOR(17, 0), 2, 16 },
		{ &arch_x86_64, "%st", KWITNESS_REG_X87(0, 0), 2, 10 },
		{ &arch_x86_64, "%st(1)", KWITNESS_REG_X87(1, 0), 2, 10 },
		{ &arch_x86_64, "%dwarf40", KWITNESS_REG_X87(7, 0), 2, 10 },
		{ &arch_x86_64, "%dwarf64", KWITNESS_REG_X86_MXCSR, 1, 4 },
		{ &arch_arm64, "%q31", VECTOR(31, 0), 2, 16 },
		{ &arch_arm64, "%dwarf65", VECTOR(1, 0), 2, 16 },
		{ &arch_arm64, "%d2:bytes[8]", VECTOR(2, 0), 1, 8 },
		{ &arch_arm64, "%s2:u16[2]", VECTOR(2, 0), 1, 4 },
		{ &arch_arm64, "%b0", VECTOR(0, 0), 1, 1 },
		{ &arch_arm64, "%fp", 29, 1, 8 },
		{ &arch_ppc64le, "%dwarf32", VECTOR(0, 1), 1, 8 },
		{ &arch_ppc64le, "%f31:f32[2]", VECTOR(31, 1), 1, 8 },
		{ &arch_ppc64le, "%vr2", VECTOR(34, 0), 2, 16 },
		{ &arch_ppc64le, "%vs63", VECTOR(63, 0), 2, 16 },
		{ &arch_ppc64le, "%dwarf108", VECTOR(63, 0), 2, 16 },
		{ &arch_ppc64le, "%dwarf110", KWITNESS_REG_PPC_VSCR, 1, 4 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_TRUE(compile(cases[i].arch, cases[i].value)) {
			TH_LOG("%s: %s", cases[i].value, error.cause);
		}
		EXPECT_EQ(cases[i].size, type_size(layout.values.items[0].type));
		ASSERT_EQ(cases[i].words, program.nr_entry_ops);
		for (u32 word = 0; word < cases[i].words; word++) {
			EXPECT_EQ(KWITNESS_OP_REG, program.ops[word].code);
			EXPECT_EQ(cases[i].first + word, program.ops[word].imm);
		}
	}
}

TEST(mistakes_are_explained)
{
	ASSERT_FALSE(compile(&arch_x86_64, "%xmm32"));
	EXPECT_NE(NULL, strstr(error.hint, "ymm0-31"));
	ASSERT_FALSE(compile(&arch_arm64, "%fpsrr"));
	EXPECT_NE(NULL, strstr(error.hint, "did you mean %fpsr"));
	ASSERT_FALSE(compile(&arch_x86_64, "%st0:f64"));
	EXPECT_NE(NULL, strstr(error.cause, "80-bit"));
	EXPECT_FALSE(compile(&arch_x86_64, "%st(8)"));
	EXPECT_FALSE(compile(&arch_x86_64, "%dwarf4294967295"));
	EXPECT_FALSE(compile(&arch_x86_64, "%dwarf4294967313"));
	EXPECT_FALSE(compile(&arch_arm64, "*%d0"));
	EXPECT_FALSE(compile(&arch_ppc64le, "%vs64"));
}

TEST(dwarf_locations)
{
	static const struct {
		const struct arch *arch;
		u32 dwarf, size;
		bool is_float;
		u32 first, pieces;
		bool is_widened;
	} cases[] = {
		{ &arch_x86_64, 5, 4, false, 5, 1, false },
		{ &arch_x86_64, 5, 16, false, 0, 0, false },
		{ &arch_x86_64, 18, 32, false, VECTOR(1, 0), 4, false },
		{ &arch_x86_64, 33, 16, true, 0, 0, false },
		{ &arch_x86_64, 64, 4, false, 0, 0, false },
		{ &arch_arm64, 64, 4, true, VECTOR(0, 0), 1, false },
		{ &arch_arm64, 95, 32, false, 0, 0, false },
		{ &arch_ppc64le, 33, 4, true, VECTOR(1, 1), 1, true },
		{ &arch_ppc64le, 33, 8, true, VECTOR(1, 1), 1, false },
		{ &arch_ppc64le, 33, 16, false, VECTOR(1, 0), 2, false },
		{ &arch_ppc64le, 79, 4, true, VECTOR(34, 1), 1, true },
		{ &arch_ppc64le, 79, 16, true, VECTOR(34, 0), 2, false },
		{ &arch_ppc64le, 108, 8, false, 0, 0, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct location location = {};

		EXPECT_EQ(cases[i].pieces != 0,
			  arch_add_dwarf_register(cases[i].arch, &location, cases[i].dwarf,
						  cases[i].size, cases[i].is_float));
		EXPECT_EQ(cases[i].pieces, location.nr_pieces);
		EXPECT_EQ(cases[i].first, location.pieces[0].reg);
		EXPECT_EQ(cases[i].is_widened, location.pieces[0].is_widened);
	}
}

TEST(a_full_location_takes_no_more)
{
	struct location location = { .nr_pieces = MAX_PIECES - 1 };

	EXPECT_FALSE(arch_add_dwarf_register(&arch_arm64, &location, 64, 16, false));
	EXPECT_EQ(MAX_PIECES - 1, location.nr_pieces);
}

TEST_HARNESS_MAIN
