/* SPDX-License-Identifier: GPL-2.0 */
/* Text that many records share: it is formatted once, and from then on copied. */
#ifndef KW_PHRASE_H
#define KW_PHRASE_H

#include "base/put.h"

struct phrase {
	char *text;	/* from malloc() */
	size_t length;
};

/* What is written to this stream until phrase_end() makes up a phrase. These do not nest. */
FILE *phrase_begin(void);
struct phrase phrase_end(void);

static inline void put_phrase(FILE *out, struct phrase phrase)
{
	put_block(out, phrase.text, phrase.length);
}

#endif
