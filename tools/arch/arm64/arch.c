// SPDX-License-Identifier: GPL-2.0
/* arm64: its registers, and the struct arch that ties this folder together. */
#include <ctype.h>
#include <elf.h>
#include <stdlib.h>

#include "arch/arm64/decode.h"
#include "arch/assembly.h"
#include "arch/call.h"
#include "arch/unwind.h"
#include "uapi/kwitness.h"

#define X(n) { "x" #n, NULL, n, n }

static const struct reg regs[] = {
	X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9),
	X(10), X(11), X(12), X(13), X(14), X(15), X(16), X(17), X(18), X(19),
	X(20), X(21), X(22), X(23), X(24), X(25), X(26), X(27), X(28),
	{ "x29", "|fp|", FP, FP },
	{ "x30", "|lr|", LR, LR },
	{ "sp", NULL, SP, SP },
	{ "pc", NULL, KWITNESS_REG_PC, 32 },
	{ "pstate", NULL, KWITNESS_REG_FLAGS, NO_REGISTER },
};

#define VIEW(name, size, dwarf) \
	{ name, 0, 32, size, KWITNESS_REG_VECTOR(0, 0), dwarf, HOLDS_LOW_BITS }

static const struct fp_bank banks[] = {
	VIEW("v", 16, 64), VIEW("q", 16, NO_REGISTER), VIEW("d", 8, NO_REGISTER),
	VIEW("s", 4, NO_REGISTER), VIEW("h", 2, NO_REGISTER), VIEW("b", 1, NO_REGISTER),
	{ "fpsr", 0, 0, 4, KWITNESS_REG_ARM64_FPSR, NO_REGISTER, HOLDS_LOW_BITS },
	{ "fpcr", 0, 0, 4, KWITNESS_REG_ARM64_FPCR, NO_REGISTER, HOLDS_LOW_BITS },
	{ "tpidr_el0", 0, 0, 8, KWITNESS_REG_ARM64_TPIDR, NO_REGISTER, HOLDS_LOW_BITS },
};

static bool add_fp_value(struct location *location, struct fp_register reg, u64 size, bool is_float)
{
	return size <= reg.bank->size &&
	       location_add_words(location, fp_register_number(reg), size);
}

static unsigned int find_part(const char *name, u32 *number)
{
	unsigned long index;
	char *end;

	if (name[0] != 'w' || !isdigit((u8)name[1]))
		return 0;
	index = strtoul(name + 1, &end, 10);
	*number = (u32)index;
	return !*end && index <= LR ? 4 : 0;
}

const struct arch arch_arm64 = {
	.name = "arm64",
	.uname = "aarch64",
	.triplet = "aarch64-linux-gnu",
	.machine = EM_AARCH64,
	.regs = regs,
	.nr_regs = ARRAY_SIZE(regs),
	.banks = banks,
	.nr_banks = ARRAY_SIZE(banks),
	.stack_pointer = SP,
	.frame = { FP, 0, 0x1ff, 64, 8 },
	.syscalls = {
		"__arm64_sys_", 0, { 0, 8, 16, 24, 32, 40 },
		"__arm64_compat_sys_", "__arm64_sys_", { 0, 8, 16, 24, 32, 40 },
	},
	.go = { { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 }, 16, 0, 16, false },
	.threads = {
		.pointer = KWITNESS_REG_ARM64_TPIDR, .control_size = 16,
		.fixed_type = R_AARCH64_TLS_TPREL, .module_type = R_AARCH64_TLS_DTPMOD,
		.offset_type = R_AARCH64_TLS_DTPREL, .descriptor_type = R_AARCH64_TLSDESC,
		/* ldr x0, [x0, #8]; ret */
		.fixed_resolver = 0xd65f03c0f9400400, .fixed_resolver_size = 8,
	},
	.long_double = FLOAT_IEEE,
	.unwind = &unwind_arm64,
	.decoder = &decoder_arm64,
	.convention = &convention_arm64,
	.find_part = find_part,
	.read_operand = read_operand_arm64,
	.add_fp_value = add_fp_value,
};
