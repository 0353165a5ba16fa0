// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/leftovers.h"
#include "lib/machine.h"

const char *hooked_functions(void)
{
	return text("%s%s", slurp("/sys/kernel/debug/kprobes/list"),
		    slurp("/sys/kernel/tracing/enabled_functions"));
}

/* A caller that is in no module any more is shown as a number. @format finds it in a line. */
static const char *lines_with_nameless_caller(const char *path, const char *format)
{
	char *contents = slurp(path), caller[3];
	const char *found = "";

	for (char *line = strtok(contents, "\n"); line; line = strtok(NULL, "\n"))
		/* NOLINTNEXTLINE(cert-err34-c): no number is kept. */
		if (sscanf(line, format, caller) == 1 && !strcmp(caller, "0x"))
			found = text("%s%s: %s\n", found, path, line);
	free(contents);
	return found;
}

const char *orphaned_memory(void)
{
	const char *found = lines_with_nameless_caller("/proc/vmallocinfo", "%*s %*u %2s");
	glob_t slabs = {};

	glob("/sys/kernel/debug/slab/kmalloc-*/alloc_traces", 0, NULL, &slabs);
	for (size_t i = 0; i < slabs.gl_pathc; i++)
		found = text("%s%s", found,
			     lines_with_nameless_caller(slabs.gl_pathv[i], "%*u%*[ ]%2s"));
	globfree(&slabs);
	return found;
}
