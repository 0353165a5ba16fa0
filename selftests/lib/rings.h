/* SPDX-License-Identifier: GPL-2.0 */
/* A session whose reader has the rings of all CPUs, and keeps to none. */
#ifndef KW_RINGS_H
#define KW_RINGS_H

#include "lib/device.h"

/* Its ring is the first of them. It selects no task yet. */
struct session open_wide_session(uint64_t ring_size);
void close_wide_session(struct session *session);
void select_process(const struct session *session, int pid);

/* Consumes what is there, each record after it has been looked at. Returns how many. */
uint64_t drain_rings(const struct session *session,
		     void (*look_at)(const struct kwitness_record *record));

uint64_t total_lost(const struct kwitness_counts *counts);

#endif
