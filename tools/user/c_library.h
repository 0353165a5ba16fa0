/* SPDX-License-Identifier: GPL-2.0 */
/* Finds glibc in the memory of a process, from a probe in another of its files. */
#ifndef KW_USER_C_LIBRARY_H
#define KW_USER_C_LIBRARY_H

#include "user/binary.h"

struct c_library {
	const char *problem;	/* why it cannot be found, or NULL */
	struct binary *file;
	/* From its linked addresses to memory. It fails in a process that has another build. */
	struct piece bias;
	/* Points to the linker's table of generations. It is absent before glibc 2.34. */
	struct piece generations;
};

const struct c_library *c_library_of(struct binary *binary);

#endif
