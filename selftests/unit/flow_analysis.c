// SPDX-License-Identifier: GPL-2.0
/* Finding a function's returns, and the places where a breakpoint does no harm. */
#include "code/flow_analysis.h"
#include "kselftest_harness.h"

#define START 0x1000
#define CODE(kind, array) { kind, (const u8 *)(array), START, sizeof(array), START }

TEST(a_case_that_loops_to_the_entry)
{
	/* jmp *%rax; ret; jmp START */
	static const u8 x86[] = { 0xff, 0xe0, 0xc3, 0xeb, 0xfb };
	/* bctr; a table of two; blr; b START */
	static const u32 power[] = { 0x4e800420, 8, 12, 0x4e800020, 0x4bfffff0 };
	const struct code codes[] = { CODE(&arch_x86_64, x86), CODE(&arch_ppc64le, power) };

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++) {
		struct flow_analysis analysis = code_analyze_flow(&codes[i]);

		EXPECT_TRUE(analysis.loops_to_entry);
		EXPECT_TRUE(analysis.has_other_exits);
		EXPECT_EQ(0, analysis.returns.count);
	}
}

TEST(a_trap_with_operands_hides_no_return)
{
	/* ud1 %ebx, %eax, whose last byte would read as a ret */
	static const u8 bytes[] = { 0x0f, 0xb9, 0xc3, 0x90 };
	const struct code code = CODE(&arch_x86_64, bytes);

	EXPECT_EQ(0, code_analyze_flow(&code).returns.count);
	EXPECT_FALSE(code_has_instruction(&code, START + 2));
}

TEST(a_jump_into_an_instruction_leaves_the_returns_alone)
{
	/* je START + 3; mov $0xc3, %al; ret */
	static const u8 bytes[] = { 0x74, 0x01, 0xb0, 0xc3, 0xc3 };
	const struct code code = CODE(&arch_x86_64, bytes);
	struct flow_analysis analysis = code_analyze_flow(&code);

	EXPECT_EQ(0, analysis.returns.count);
	EXPECT_TRUE(analysis.has_other_exits);
}

TEST_HARNESS_MAIN
