// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "arch/arch.h"
#include "base/pool.h"

const struct arch *arch_running(void)
{
	struct utsname system;

	uname(&system);
	if (!strcmp(system.machine, "x86_64"))
		return &arch_x86_64;
	if (!strcmp(system.machine, "aarch64"))
		return &arch_arm64;
	return strcmp(system.machine, "ppc64le") ? NULL : &arch_ppc64le;
}

u32 arch_register_from_dwarf(const struct arch *arch, u64 dwarf)
{
	for (size_t i = 0; dwarf < NO_REGISTER && i < arch->nr_regs; i++)
		if (arch->regs[i].dwarf == dwarf)
			return arch->regs[i].number;
	return NO_REGISTER;
}

unsigned int arch_find_register(const struct arch *arch, const char *name, u32 *number)
{
	char *alias = pool_printf("|%s|", name), *lower = pool_strdup(name), *end;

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
	if (!strncmp(lower, "dwarf", 5) && isdigit((u8)lower[5])) {
		*number = arch_register_from_dwarf(arch, strtoull(lower + 5, &end, 10));
		return *end || *number == NO_REGISTER ? 0 : POINTER_SIZE;
	}
	return arch->find_part ? arch->find_part(lower, number) : 0;
}
