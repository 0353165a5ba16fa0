/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A queue of the changes to the code that the selected processes have mapped. It keeps
 * each file at hand until the reader has seen it, however soon the process is gone.
 */
#ifndef KW_MAPPINGS_H
#define KW_MAPPINGS_H

#include <linux/path.h>

#include "core/refusal.h"

struct kw_mappings;
struct kw_tasks;

/* All of these sleep, and the caller serialises them. An ERR_PTR on failure. */
struct kw_mappings *kw_mappings_new(const struct kw_tasks *tasks);
void kw_mappings_free(struct kw_mappings *mappings);

/* No more changes are added; those in the queue can still be read. */
void kw_mappings_stop(struct kw_mappings *mappings);

/* Has the reader told again of all that the selected processes have mapped already. */
void kw_mappings_rescan(struct kw_mappings *mappings);

/* Fills in all but the request. */
void kw_mappings_next(struct kw_mappings *mappings, struct kwitness_mapping *next);

/* False if that change had no file. Else the caller must open the path, which gives it up. */
bool kw_mappings_last_path(struct kw_mappings *mappings, struct path *path);
/* Needs no lock, and may wait for a file system. An ERR_PTR on failure. */
struct file *kw_mappings_open(struct path *path);

#endif
