/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* KWITNESS_OP_GLOB, for the module and for the filters that run on recordings. */
#ifndef KW_GLOB_H
#define KW_GLOB_H

#include "uapi/kwitness.h"

enum kwitness_match { KWITNESS_MATCH_NO, KWITNESS_MATCH_YES, KWITNESS_MATCH_UNKNOWN };

static inline const char *kwitness_next_character(const char *at, const char *end)
{
	while (++at < end && (*at & 0xc0) == 0x80)
		;
	return at;
}

/* A traced program could choose its text to need the product of the two lengths. */
#define KWITNESS_MAX_GLOB_STEPS 16384

/* If the text @is_cut, more of it follows @end. */
static inline enum kwitness_match kwitness_glob(const char *pattern, const char *pattern_end,
						const char *text, const char *end, _Bool is_cut)
{
	/* Only the last star need ever take more: the pattern after it, and the text after it. */
	const char *after_star = pattern, *resume = text;
	_Bool has_star = 0;

	for (int steps = 0; steps < KWITNESS_MAX_GLOB_STEPS; steps++) {
		_Bool has_more = pattern < pattern_end;
		_Bool is_escaped = pattern_end - pattern > 1 && *pattern == '\\';

		if (has_more && *pattern == '*') {
			has_star = 1;
			after_star = ++pattern;
			resume = text;
			if (pattern == pattern_end)
				return KWITNESS_MATCH_YES;
		} else if (text == end) {
			return is_cut ? KWITNESS_MATCH_UNKNOWN :
			       has_more ? KWITNESS_MATCH_NO : KWITNESS_MATCH_YES;
		} else if (has_more && *pattern == '?') {
			pattern++;
			text = kwitness_next_character(text, end);
		} else if (has_more && pattern[is_escaped] == *text) {
			pattern += 1 + is_escaped;
			text++;
		} else if (has_star) {
			pattern = after_star;
			resume = kwitness_next_character(resume, end);
			text = resume;
		} else {
			return KWITNESS_MATCH_NO;
		}
	}
	return KWITNESS_MATCH_UNKNOWN;
}

#endif
