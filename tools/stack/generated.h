/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a process's /tmp/perf-PID.map, decides whether to believe it, and keeps up with it. */
#ifndef KW_GENERATED_H
#define KW_GENERATED_H

#include "stack/perf_map.h"
#include "uapi/kwitness.h"

struct generated;

/* From any mapping or fork of the process. @known is NULL at first; the result takes its place. */
struct generated *generated_note(struct generated *known, const struct kwitness_mapping *change);
void generated_free(struct generated *generated);

/* Reads what has been added, unless that was done for a later hit. False if there is no map. */
bool generated_update(struct generated *generated, u64 hit_ns);

/* As perf_map_find(), after an update. */
struct named_code *generated_code_at(const struct generated *generated, u64 address, u64 time_ns);
/* As the process has it. */
const char *generated_path(const struct generated *generated);

#endif
