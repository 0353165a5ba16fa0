/* SPDX-License-Identifier: GPL-2.0 */
/* For the short pieces of a record, where a call into stdio costs more than the bytes do. */
#ifndef KW_PUT_H
#define KW_PUT_H

#include <stdio.h>

static inline void put_char(FILE *out, char character)
{
	putc_unlocked(character, out);
}

static inline void put_text(FILE *out, const char *text)
{
	while (*text)
		putc_unlocked(*text++, out);
}

#endif
