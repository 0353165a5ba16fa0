/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What starts, ends and held calls do with the table of sinks/spans.h. A start's record is delivered
 * to that table. An end has a hit only if it finds its span there, and then makes the record.
 */
#ifndef KW_CORE_SPAN_H
#define KW_CORE_SPAN_H

#include "core/call.h"

/* Whether the table has room for each record of a start, or of a held call. */
bool kw_span_has_room(const struct kw_probe *probe);

/* Under the recursion guard, for a finished record. It counts it. */
void kw_span_open(struct kw_probe *probe, struct kwitness_record *record, const struct kw_hit *hit);

/* With the guard free. @point is the CPU's, and is theirs only once they have taken that. */
void kw_span_open_for_other(struct kw_probe *probe, struct kw_call *point, const struct kw_hit *hit);
void kw_span_close(struct kw_probe *probe, struct kw_call *point, const struct kw_hit *hit);
void kw_span_close_sleeping(struct kw_probe *probe, const struct kw_hit *hit);

/*
 * Keeps a copy of a call's record from its entry on. Only a hit that may sleep comes without the
 * guard. Returns false, with the loss counted, if there is no room.
 */
bool kw_span_hold(struct kw_probe *probe, struct kwitness_record *record, const struct kw_hit *hit);
/* Under the guard. */
void kw_span_let_go(struct kw_probe *probe, const struct kwitness_record *record);

#endif
