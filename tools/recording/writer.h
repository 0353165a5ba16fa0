/* SPDX-License-Identifier: GPL-2.0 */
/* A trace as a recording. Losses and the summary are also told, as with text. */
#ifndef KW_RECORDING_WRITER_H
#define KW_RECORDING_WRITER_H

#include "output/output.h"

extern const struct format recording_format;

/* Returns a descriptor, or -1. NULL is standard output. A file is new, and its owner's alone. */
int recording_create(const char *path, struct error *error);

#endif
