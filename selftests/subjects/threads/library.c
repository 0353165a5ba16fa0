// SPDX-License-Identifier: GPL-2.0
/* Thread-local variables in a library. One with much ROOM cannot join a thread's first blocks. */
#include <errno.h>

#include "library.h"

#ifndef ROOM
#define ROOM 1
#endif

__thread char room[ROOM];
__thread int exported = 5;
/* The program has one too, which takes the place of this. */
__thread int contested = 6;
static __thread volatile long inner = 7;

TRACED int peek(int step)
{
	return step;
}

TRACED int poke(int value)
{
	exported = value;
	inner = value + 1;
	contested = value + 2;
	errno = EDOM;
	return value + room[0];
}
