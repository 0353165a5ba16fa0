/* SPDX-License-Identifier: GPL-2.0 */
#ifndef THREADS_LIBRARY_H
#define THREADS_LIBRARY_H

#define TRACED __attribute__((noipa))

extern __thread int exported;

/* The first touches no variable, so it does not make the thread allocate them. */
int peek(int step);
int poke(int value);

#endif
