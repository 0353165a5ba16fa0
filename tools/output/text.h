/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a line of text, for formats that arrange them. */
#ifndef KW_TEXT_H
#define KW_TEXT_H

#include "output/output.h"

/* Writes the start of a line: the time and the task. */
void text_write_origin(struct output *output, const struct kwitness_record *record);
/* Writes the rest of the line, from a space on, and the lines of its registers and stacks. */
void text_write_call(struct output *output, const struct place *place,
		     const struct kwitness_record *record);
/* For an inlined copy, writes " in HOST+OFFSET". */
void text_write_host(FILE *out, const struct place *place);
/* Writes the lines of the stacks of the record that is being written. */
void text_write_stacks(struct output *output);

#endif
