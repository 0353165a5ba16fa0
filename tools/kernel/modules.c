// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pool.h"
#include "kernel/modules.h"

const char *kernel_release(void)
{
	static struct utsname system;

	if (!system.release[0])
		uname(&system);
	return system.release;
}

char *module_normal_name(const char *name)
{
	char *normal = pool_strdup(name);

	for (char *dash = strchr(normal, '-'); dash; dash = strchr(dash, '-'))
		*dash = '_';
	return normal;
}

bool module_is_file_of(const char *name, const char *path)
{
	const char *file = basename(path);

	for (; *name; name++, file++)
		if (*name != *file && !(*name == '_' && *file == '-'))
			return false;
	return !strncmp(file, ".ko", 3) && (!file[3] || file[3] == '.');
}

bool module_is_loaded(const char *name)
{
	return !access(pool_printf("/sys/module/%s/initstate", name), F_OK);
}

u64 module_section_address(const char *name, const char *section)
{
	char path[512];
	char *text;
	u64 address;

	snprintf(path, sizeof(path), "/sys/module/%s/sections/%s", name, section);
	text = read_file(path, NULL);
	address = text ? strtoull(text, NULL, 16) : 0;
	free(text);
	return address;
}

static char *read_index(const char *index)
{
	return read_file(pool_printf("/lib/modules/%s/%s", kernel_release(), index), NULL);
}

/* Each line of these indexes starts with a module's file. */
static const char *find_in_index(const char *index, const char *name)
{
	char *file = read_index(index), *rest = file;
	const char *found = NULL;

	while (rest && !found) {
		char *line = strsep(&rest, "\n");

		*strchrnul(line, ':') = '\0';
		if (module_is_file_of(name, line))
			found = pool_strdup(line);
	}
	free(file);
	return found;
}

bool module_is_built_in(const char *name)
{
	return find_in_index("modules.builtin", name);
}

const char *module_installed_path(const char *name)
{
	const char *path = find_in_index("modules.dep", name);

	if (!path || path[0] == '/')
		return path;
	return pool_printf("/lib/modules/%s/%s", kernel_release(), path);
}

const char *module_exporting(const char *symbol)
{
	const char *alias = pool_printf("alias symbol:%s ", symbol), *module = NULL;
	char *file = read_index("modules.symbols");
	const char *at = file ? strstr(file, alias) : NULL;

	if (at) {
		at += strlen(alias);
		module = pool_strndup(at, strcspn(at, "\n"));
	}
	free(file);
	return module;
}

u64 modules_fingerprint(void)
{
	char *file = read_file("/proc/modules", NULL);
	unsigned int field = 0;
	u64 hash = 0;

	/* "NAME SIZE USERS DEPENDANTS STATE ADDRESS": the third and fourth change all the time. */
	for (const char *at = file; at && *at; at++) {
		field = *at == '\n' ? 0 : field + (*at == ' ');
		if (field != 2 && field != 3)
			hash = hash * 1000003 + (u8)*at;
	}
	free(file);
	return hash;
}
