/* SPDX-License-Identifier: GPL-2.0 */
/* One record as one line of text. */
#ifndef KW_PRINT_H
#define KW_PRINT_H

#include <linux/seq_buf.h>

#include "frontends/debugfs/definition.h"

void kw_print_record(struct seq_buf *out, const struct kw_definition *definition,
		     const struct kwitness_record *record);

/* The length of the character there if a terminal only shows it; else 0. */
size_t kw_plain_length(const char *text, size_t length);

#endif
