// SPDX-License-Identifier: GPL-2.0
/*
 * libdw loads a download client with dlopen(), which a static program cannot
 * do safely. The tool never asks libdw for downloads; a static link (--wrap) ends here.
 */
#include <stddef.h>

void *no_library(const char *name, int flags) __asm__("__wrap_dlopen");

void *no_library(const char *name, int flags)
{
	return NULL;
}
