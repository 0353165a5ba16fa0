// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "arch/arch.h"
#include "base/pool.h"
#include "uapi/kwitness.h"

static const struct arch *const supported[] = { &arch_x86_64, &arch_arm64, &arch_ppc64le };

const struct arch *arch_running(void)
{
	struct utsname system;

	uname(&system);
	for (size_t i = 0; i < ARRAY_SIZE(supported); i++)
		if (!strcmp(system.machine, supported[i]->uname))
			return supported[i];
	return NULL;
}

const struct arch *arch_of_machine(u16 machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(supported); i++)
		if (machine == supported[i]->machine)
			return supported[i];
	return NULL;
}

u32 arch_register_from_dwarf(const struct arch *arch, u64 dwarf)
{
	for (size_t i = 0; dwarf < NO_REGISTER && i < arch->nr_regs; i++)
		if (arch->regs[i].dwarf == dwarf)
			return arch->regs[i].number;
	return NO_REGISTER;
}

/* The number after @prefix, if @name is just those two; else NO_REGISTER. */
static u64 number_after(const char *name, const char *prefix)
{
	size_t length = strlen(prefix);
	char *end;
	u64 number;

	if (strncasecmp(name, prefix, length) != 0 || !isdigit((u8)name[length]))
		return NO_REGISTER;
	number = strtoull(name + length, &end, 10);
	return *end ? NO_REGISTER : number;
}

unsigned int arch_find_register(const struct arch *arch, const char *name, u32 *number)
{
	char *alias = pool_printf("|%s|", name), *lower = pool_strdup(name);

	for (char *letter = lower; *letter; letter++)
		*letter = (char)tolower((u8)*letter);
	for (size_t i = 0; i < arch->nr_regs; i++) {
		const struct reg *reg = &arch->regs[i];

		if (!strcmp(reg->name, lower) ||
		    (reg->aliases && strcasestr(reg->aliases, alias))) {
			*number = reg->number;
			return POINTER_SIZE;
		}
	}
	*number = arch_register_from_dwarf(arch, number_after(name, "dwarf"));
	if (*number != NO_REGISTER)
		return POINTER_SIZE;
	return arch->find_part ? arch->find_part(lower, number) : 0;
}

static struct fp_register fp_register_from_dwarf(const struct arch *arch, u64 dwarf)
{
	for (size_t i = 0; dwarf < NO_REGISTER && i < arch->nr_banks; i++) {
		const struct fp_bank *bank = &arch->banks[i];

		if (dwarf - bank->dwarf < (bank->count ?: 1))
			return (struct fp_register) { bank, (u32)dwarf - bank->dwarf };
	}
	return (struct fp_register) {};
}

struct fp_register arch_find_fp_register(const struct arch *arch, const char *name)
{
	for (size_t i = 0; i < arch->nr_banks; i++) {
		const struct fp_bank *bank = &arch->banks[i];
		u64 index = number_after(name, bank->name) - bank->first;

		if (index < bank->count)
			return (struct fp_register) { bank, (u32)index };
		if (!bank->count && !strcasecmp(name, bank->name))
			return (struct fp_register) { bank, 0 };
	}
	return fp_register_from_dwarf(arch, number_after(name, "dwarf"));
}

u32 fp_register_number(struct fp_register reg)
{
	return reg.bank->number + KWITNESS_REG_VECTOR(reg.index, 0) - KWITNESS_REG_VECTOR(0, 0);
}

bool location_add_words(struct location *location, u32 number, u64 size)
{
	if (size > (MAX_PIECES - location->nr_pieces) * sizeof(u64))
		return false;
	for (u64 done = 0; done < size; done += sizeof(u64))
		location_add_register(location, number++, min_u64(size - done, sizeof(u64)));
	return true;
}

bool arch_add_dwarf_register(const struct arch *arch, struct location *location, u64 dwarf,
			     u64 size, bool is_float)
{
	struct fp_register reg = fp_register_from_dwarf(arch, dwarf);
	u32 general = arch_register_from_dwarf(arch, dwarf);

	if (!size)
		return false;
	if (general != NO_REGISTER)
		return size <= POINTER_SIZE && location_add_words(location, general, size);
	return reg.bank && reg.bank->count && arch->add_fp_value(location, reg, size, is_float);
}
