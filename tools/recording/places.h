/* SPDX-License-Identifier: GPL-2.0 */
/* A place in a recording: its names, the layout of its records, and its counts. */
#ifndef KW_RECORDING_PLACES_H
#define KW_RECORDING_PLACES_H

#include "output/output.h"
#include "recording/types.h"

/* Also writes a chunk for each type that the place needs. */
void draft_place(struct draft *draft, struct type_writer *types, const struct place *place);
/* Unless this sets a problem, any record that record_is_sound() passes is safe to show. */
void read_place(struct cursor *cursor, const struct type_table *types, struct place *place);

void draft_counts(struct draft *draft, const struct kwitness_counts *counts);
void read_counts(struct cursor *cursor, struct kwitness_counts *counts);

#endif
