/* SPDX-License-Identifier: GPL-2.0 */
/* Prometheus's labels. Each is written with a comma before it. */
#ifndef KW_LABELS_H
#define KW_LABELS_H

#include "output/output.h"

void write_label(FILE *out, const char *name, const char *text);
void write_key_labels(struct output *output, const struct value_list *keys,
		      const struct kwitness_record *record);

#endif
