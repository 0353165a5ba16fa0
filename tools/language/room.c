// SPDX-License-Identifier: GPL-2.0
#include "language/room.h"

/* Bytes of a record: a slot with its status, and the least that a string is cut to. */
#define SLOT_COST	9
#define STRING_COST	(SLOT_COST + 32)

/* The module takes 1024 operations, 256 slots and 4064 bytes. */
static const struct program_limits limits[] = {
	[ROOM_FOR_REFERENT] = { UINT32_MAX, UINT32_MAX, 1536 },
	[ROOM_FOR_ELEMENT] = { 512, 128, 1280 },
	[ROOM_FOR_CONTENTS] = { 832, 208, 3328 },
	[ROOM_FOR_VALUE] = { UINT32_MAX, UINT32_MAX, 3584 },
};

bool program_has_room(const struct program *program, enum fullness purpose, u64 size)
{
	u64 slots = 0;

	for (size_t i = 0; i < program->nr_steps; i++) {
		const struct step *step = &program->steps[i];

		if (step->op.code == KWITNESS_OP_BYTES)
			size += step->op.size;
		if (!step->kept)
			continue;
		size += step->may_shrink ? STRING_COST : SLOT_COST;
		/* A buffer that may be read again keeps its length too. */
		slots += 1 + (step->op.code == KWITNESS_OP_BUFFER &&
			      step->op.flags & KWITNESS_OP_F_RETRY);
	}
	return program->nr_steps <= limits[purpose].ops && slots <= limits[purpose].slots &&
	       size <= limits[purpose].record_size;
}
