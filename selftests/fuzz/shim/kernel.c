// SPDX-License-Identifier: GPL-2.0
#include "shim/kernel.h"

unsigned int allocations_until_failure;

bool may_allocate(void)
{
	return !allocations_until_failure || --allocations_until_failure;
}

size_t str_has_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? 0 : strlen(prefix);
}

void strscpy(char *to, const char *from, size_t size)
{
	if (size)
		*(char *)mempcpy(to, from, strnlen(from, size - 1)) = '\0';
}

int kstrtou64(const char *text, unsigned int base, u64 *number)
{
	char *end;
	u64 value;

	errno = 0;
	value = strtoull(text, &end, (int)base);
	if (!isalnum(*text) || *end || errno)
		return -EINVAL;
	*number = value;
	return 0;
}

int kstrtouint(const char *text, unsigned int base, unsigned int *number)
{
	u64 value;

	if (kstrtou64(text, base, &value) || value > UINT_MAX)
		return -EINVAL;
	*number = (unsigned int)value;
	return 0;
}

void sprint_symbol(char *to, unsigned long address)
{
	sprintf(to, "name+%#lx/0x100%s", address & 0xff, address & 1 ? " [module]" : "");
}
