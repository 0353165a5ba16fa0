/* SPDX-License-Identifier: GPL-2.0 */
/* Short lists of words, written as one string: "|read|write|". */
#ifndef KW_WORD_LIST_H
#define KW_WORD_LIST_H

#include <stdbool.h>
#include <string.h>

static inline bool is_listed(const char *word, const char *list)
{
	size_t length = strlen(word);

	for (const char *at = list; length && (at = strstr(at, word)); at++)
		if (at > list && at[-1] == '|' && at[length] == '|')
			return true;
	return false;
}

#endif
