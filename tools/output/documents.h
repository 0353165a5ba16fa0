/* SPDX-License-Identifier: GPL-2.0 */
/* Formats that need a finish_*() call at the end. Losses and the summary are told as in text. */
#ifndef KW_DOCUMENTS_H
#define KW_DOCUMENTS_H

#include "output/output.h"

static inline void tell_lost(struct output *output, const struct place *place, unsigned int cause,
			     u64 count)
{
	text_format.lost(output, place, cause, count);
}

static inline void tell_summary(struct output *output)
{
	text_format.summary(output);
}

/* Trace events, for Perfetto and chrome://tracing. */
extern const struct format chrome_format;
void finish_chrome(struct output *output);

/* This format only counts each stack's records. Either function below then writes the counts. */
extern const struct format profile_format;
void finish_folded(struct output *output);
void finish_flame_graph(struct output *output);

#endif
