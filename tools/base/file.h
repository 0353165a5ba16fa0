/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_FILE_H
#define KW_FILE_H

#include "base/base.h"

/*
 * Reads a whole file, also from /proc and /sys, and adds a NUL. Returns memory
 * to free(), or NULL with errno set. @size may be NULL.
 */
char *read_file(const char *path, size_t *size);

/* Whether the file can be read and holds @text. */
bool file_contains(const char *path, const char *text);

/* Returns the path of the program that a shell would run by this name, or NULL. */
const char *find_program(const char *name);

/* Each file that a traced process runs may be held open. A child would inherit the new limit. */
void allow_many_files(void);

#endif
