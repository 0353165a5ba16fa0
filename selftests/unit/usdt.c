// SPDX-License-Identifier: GPL-2.0
/* The operands of USDT probes that the compilers of the guests' tests do not happen to write. */
#include "debuginfo/formula.h"
#include "site/usdt.h"

#include "kselftest_harness.h"

#define BIAS		0x7000000
#define TOTAL		0x4f10
#define THREAD		0x900000
#define COUNT		(THREAD - 16)
/* What register n holds: a number whose low 32 bits are negative. */
#define REG(n)		(((n) + 1ULL) << 40 | 0xffffff00)

static bool find_symbol(void *context, const char *name, bool is_thread_local,
			struct piece *address)
{
	*address = is_thread_local ? formula_number(COUNT) : formula_linked(TOTAL);
	return !strcmp(name, is_thread_local ? "count" : "total");
}

static u64 value_of(struct piece piece)
{
	const struct formula *step = piece.formula;
	u64 a = step ? value_of(step->a) : 0, b = step ? value_of(step->b) : 0;
	const u64 results[] = {
		[KWITNESS_OP_ADD] = a + b, [KWITNESS_OP_SUB] = a - b, [KWITNESS_OP_MUL] = a * b,
		[KWITNESS_OP_AND] = a & b, [KWITNESS_OP_XOR] = a ^ b,
		[KWITNESS_OP_SHL] = a << b % 64, [KWITNESS_OP_SHR] = a >> b % 64,
	};

	return piece.offset + (step ? results[step->code] : piece.reg == NO_REGISTER ? 0 :
			       piece.reg == LOAD_BIAS_REGISTER ? BIAS :
			       piece.reg == KWITNESS_REG_X86_FS_BASE ? THREAD : REG(piece.reg));
}

/* Each argument as its size, and "=VALUE", "@ADDRESS" or "?". */
static const char *places_of(const struct arch *arch, const char *arguments)
{
	struct usdt_note note = { .provider = "a", .name = "b", .arguments = arguments };
	struct scope scope = { .arch = arch };
	const char *text = "";

	usdt_describe(&note, (struct assembly) { .find_symbol = find_symbol }, &scope);
	for (size_t i = 0; i < scope.nr_variables; i++) {
		struct piece piece = scope.variables[i].location.pieces[0];

		text = pool_printf("%s%s%d%s", text, i ? " " : "", (int)piece.size,
				   piece.absence ? "?" :
				   pool_printf("%c%llx", piece.in_memory ? '@' : '=',
					       (unsigned long long)value_of(piece)));
	}
	return text;
}

#define EXPECT_PLACES(arch, arguments, format, ...) \
	EXPECT_STREQ(pool_printf(format, ##__VA_ARGS__), places_of(&arch_##arch, arguments))

TEST(on_x86_64)
{
	EXPECT_PLACES(x86_64, "1@%bh 2@%r9w -4@%rdx %rsi", "1=%llx 2=%llx 4=%llx 8=%llx",
		      REG(3) >> 8, REG(9), REG(1), REG(4));
	EXPECT_PLACES(x86_64, "8f@%xmm3", "8=%llx", REG(KWITNESS_REG_VECTOR(3, 0)));
	EXPECT_PLACES(x86_64, "4@-0x10(,%rcx,4) 4@(%rax,%rbx) 24@8(%rsp)", "4@%llx 4@%llx 24@%llx",
		      4 * REG(2) - 16, REG(0) + REG(3), REG(7) + 8);
	EXPECT_PLACES(x86_64, "4@8+total(%rip) 4@total-4(%rip) 8@$total+2 4@total(,%rax,8) 4@total",
		      "4@%x 4@%x 8=%x 4@%llx 4@%x", BIAS + TOTAL + 8, BIAS + TOTAL - 4,
		      BIAS + TOTAL + 2, BIAS + TOTAL + 8 * REG(0), BIAS + TOTAL);
	EXPECT_PLACES(x86_64, "4@%fs:4+count@tpoff 4@%fs:(%rax) 4@count@tpoff(%rdx)",
		      "4@%x 4@%llx 4@%llx", COUNT + 4, THREAD + REG(0), REG(1) - 16);
}

TEST(on_arm64)
{
	EXPECT_PLACES(arm64, "-4@[sp, #-12] 8@xzr 4@w3 -4@#7", "4@%llx 8=0 4=%llx 4=7",
		      REG(31) - 12, REG(3));
	EXPECT_PLACES(arm64, "8@[x0, x1, lsl 3] 4@[x0, w1, sxtw 2] 1@[x0, w1, uxtw] 1@[x2,x3]",
		      "8@%llx 4@%llx 1@%llx 1@%llx", REG(0) + 8 * REG(1), REG(0) - 0x400,
		      REG(0) + 0xffffff00, REG(2) + REG(3));
	EXPECT_PLACES(arm64, "4@[x4, #:lo12:total+4] 8f@d2", "4@%llx 8=%llx", REG(4) + 0xf14,
		      REG(KWITNESS_REG_VECTOR(2, 0)));
}

TEST(on_ppc64le)
{
	EXPECT_PLACES(ppc64le, "8@0 -4@i-1 4@-8(31) 4@0,9 4@9, 10 8@%r3 8@16(r1)",
		      "8=%llx 4=ffffffffffffffff 4@%llx 4@%llx 4@%llx 8=%llx 8@%llx", REG(0),
		      REG(31) - 8, REG(9), REG(9) + REG(10), REG(3), REG(1) + 16);
}

TEST(what_is_not_certain_is_marked_and_the_rest_stays_in_its_place)
{
	EXPECT_PLACES(x86_64, "8f@.LC0(%rip) 16@%rax 4@8(%rip) 4@(%eax) 4@%gs:8 0@%rax 4@$1",
		      "8? 16? 4? 4? 4? 8? 4=1");
	EXPECT_PLACES(x86_64, "-4@DWORD PTR [rbp-4] 8@rdi -4@5", "4? 8? 4?");
	EXPECT_PLACES(arm64, "4@[x0, 8]! 4@[x0, w1] 4@[x1, #:lo12:.LANCHOR0] 4@1", "4? 4? 4? 4=1");
	EXPECT_PLACES(ppc64le, "4@total@toc@l(9) 8@32 4@i1", "4? 8? 4=1");
}

TEST_HARNESS_MAIN
