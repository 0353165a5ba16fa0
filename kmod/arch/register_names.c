// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "arch/fp.h"
#include "arch/register_names.h"

bool kw_register_of_bank(const struct kw_register_bank *bank, unsigned int index,
			 struct kw_register *reg)
{
	bool is_vector = bank->number >= KWITNESS_REG_VECTOR(0, 0) &&
			 bank->number != KW_MEANINGLESS;
	u32 step = is_vector ? KWITNESS_REG_VECTOR(1, 0) - KWITNESS_REG_VECTOR(0, 0) : 1;

	if (index >= (bank->count ?: 1))
		return false;
	*reg = (struct kw_register) { bank->number + index * step, bank->size, bank->holds };
	return !is_vector || kw_arch_has_fp_reg(reg->number + (reg->size - 1) / sizeof(u64));
}

bool kw_register_by_dwarf(unsigned int dwarf, struct kw_register *reg)
{
	const struct kw_register_bank *bank;

	for (bank = kw_arch_register_banks; bank->name; bank++)
		if (bank->dwarf != KW_NO_DWARF &&
		    kw_register_of_bank(bank, dwarf - bank->dwarf, reg))
			return true;
	return false;
}

static bool parse_index(const char *digits, unsigned int *index)
{
	return isdigit(digits[0]) && (digits[0] != '0' || !digits[1]) &&
	       !kstrtouint(digits, 10, index);
}

bool kw_register_named(const char *name, struct kw_register *reg)
{
	const struct kw_register_bank *bank;
	unsigned int index;

	if (str_has_prefix(name, "dwarf"))
		return parse_index(name + strlen("dwarf"), &index) &&
		       kw_register_by_dwarf(index, reg);
	for (bank = kw_arch_register_banks; bank->name; bank++) {
		size_t length = str_has_prefix(name, bank->name);

		index = bank->first;
		if (length && (bank->count ? parse_index(name + length, &index) : !name[length]) &&
		    kw_register_of_bank(bank, index - bank->first, reg))
			return true;
	}
	return false;
}
