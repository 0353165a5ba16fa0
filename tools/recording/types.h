/* SPDX-License-Identifier: GPL-2.0 */
/* Types in a recording. Each refers only to earlier ones, so none can hold itself. */
#ifndef KW_RECORDING_TYPES_H
#define KW_RECORDING_TYPES_H

#include "base/map.h"
#include "debuginfo/type.h"
#include "recording/chunk.h"

/* Larger than any object, yet too small for arithmetic on sizes to overflow. */
#define MAX_TYPE_SIZE (1ULL << 40)
/* A few nested unions could otherwise make one value take years to write. */
#define MAX_PIECES_SHOWN (1 << 20)

struct type_writer {
	FILE *out;
	struct map written;
	u64 count;
};

/* Writes @type and the types within it, each only once. Returns its number. */
u64 write_type(struct type_writer *writer, struct type *type);

struct stored_type {
	struct type *type;
	unsigned int height;
	u64 nr_members;		/* at any depth */
	u64 nr_pieces;		/* likewise, with each element; at most MAX_PIECES_SHOWN + 1 */
};

struct type_table {
	struct stored_type *items;
	size_t count;
};

void read_type(struct cursor *cursor, struct type_table *table);
/* Takes a type's number, and returns that type; or void, after a problem. */
struct stored_type take_type(struct cursor *cursor, const struct type_table *table);

#endif
