/* SPDX-License-Identifier: GPL-2.0 */
/* -f FILE: a probe on each line, as any editor saves it. */
#ifndef KW_PROBE_FILE_H
#define KW_PROBE_FILE_H

#include "commands/options.h"

/* Appends the file's probes to those of @options. "-" is standard input. */
bool take_probe_file(struct options *options, const char *path, struct error *error);

#endif
