/* SPDX-License-Identifier: GPL-2.0 */
/* Where the characters behind a pointer end. C's types do not say, so the names must. */
#ifndef DEBUGINFO_EXTENT_H
#define DEBUGINFO_EXTENT_H

#include "debuginfo/view.h"

enum extent {
	EXTENT_TO_NUL,
	EXTENT_COUNTED,
	EXTENT_DOUBTED,		/* it may have a length, but which value that is is unclear */
};

/* For EXTENT_COUNTED, these set @length to the parameter or member that has the length. */
enum extent parameter_extent(const struct type *prototype, size_t index, size_t *length);
enum extent member_extent(struct type *record, const struct member *member, struct member *length);
enum extent result_extent(const struct type *prototype);
enum extent local_extent(const char *name);

/* Whether its name, in lower case and without underscores, is in the @list of is_listed(). */
bool member_is_called(const struct member *member, const char *list);
bool member_can_count(const struct member *member);

/* Whether it is a char array in which what follows a NUL may be part of the value. */
bool member_allows_nuls(const struct member *member);

#endif
