/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the CPUs' rings as one stream, in which a thread's records keep their order. */
#ifndef KW_RINGS_H
#define KW_RINGS_H

#include "session/session.h"

struct ring {
	struct kwitness_ring *shared;
	const u8 *data;
	u64 tail;
	u64 due;	/* this batch must read up to here */
	u64 head;	/* and may read up to here */
};

struct rings {
	struct ring *all;
	size_t count;
	u64 size;
	u64 lost;
};

typedef void record_handler(void *context, const struct kwitness_record *record);

bool rings_map(struct rings *rings, const struct session *session, struct error *error);

/* Hands over at least every record that was there when it began. False if a ring is damaged. */
bool rings_drain(struct rings *rings, record_handler *handle, void *context);

/* Whether a ring has dropped a record since the last call. */
bool rings_have_lost(struct rings *rings);

#endif
