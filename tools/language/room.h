/* SPDX-License-Identifier: GPL-2.0 */
/* How full a program is. What the user did not ask for must leave room for the rest. */
#ifndef KW_ROOM_H
#define KW_ROOM_H

#include "language/program.h"

enum fullness {
	ROOM_FOR_REFERENT,	/* else a reference stays an address */
	ROOM_FOR_ELEMENT,	/* else a list is cut here */
	ROOM_FOR_CONTENTS,	/* else a vector is unavailable, and a string stays a pointer */
	ROOM_FOR_VALUE,
};

/* Whether there is that much room, even with @size more bytes in the record. */
bool program_has_room(const struct program *program, enum fullness purpose, u64 size);

#endif
