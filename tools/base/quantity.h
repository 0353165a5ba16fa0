/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers as people type them. Each parser is false for anything else, or on overflow. */
#ifndef KW_QUANTITY_H
#define KW_QUANTITY_H

#include "base/base.h"

/* "1000", "1,000", "1_000", "10k", "2M" (powers of ten). */
bool parse_count(const char *text, u64 *count);

/* "4096", "64k", "64M", "1.5 GiB", "64mb" (powers of two). */
bool parse_size(const char *text, u64 *bytes);

/* "5" (seconds), "1.5s", "250us", "10 ms", "2m", "1h". */
bool parse_duration(const char *text, u64 *nanoseconds);

/* Returns "4K", "1G" or the like, or else the plain number. */
const char *size_text(u64 bytes);

#endif
