/* SPDX-License-Identifier: GPL-2.0 */
/* The System V AMD64 ABI sorts each eight bytes of a value into a class. */
#ifndef KW_X86_64_CLASS_H
#define KW_X86_64_CLASS_H

#include "arch/placement.h"

enum word_class {
	CLASS_NONE,
	CLASS_INTEGER,
	CLASS_SSE,
	CLASS_SSE_UP,	/* more of the same register */
	CLASS_X87,
	CLASS_X87_UP,
	CLASS_MEMORY,
};

/* The number of words in the widest vector. */
#define MAX_CLASSES 8

struct classes {
	enum word_class words[MAX_CLASSES];
};

/* If the value is passed in memory, the first word has CLASS_MEMORY. */
struct classes x86_64_classify(struct placement *used, struct type *type);

/* Whether it is or holds a __float128, and is compiled by a clang that has no class for that. */
bool x86_64_lacks_class(struct placement *used, struct type *type);

#endif
