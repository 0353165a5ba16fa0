/* SPDX-License-Identifier: GPL-2.0 */
/* Why the hits at the start of an inlined copy may not be one for each call in the source. */
#ifndef KW_COPY_DOUBT_H
#define KW_COPY_DOUBT_H

enum copy_doubt {
	COPY_IS_EXACT,
	COPY_LOOPS,		/* a loop of its own leads back to its start */
	COPY_IS_SHARED,		/* other paths join at its start */
	COPY_IS_SCATTERED,	/* parts of it were moved or duplicated */
	COPY_IS_UNCHECKED,	/* the instructions could not be read */
	NR_COPY_DOUBTS
};

#endif
