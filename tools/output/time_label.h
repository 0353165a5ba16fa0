/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_TIME_LABEL_H
#define KW_TIME_LABEL_H

/* Wide enough for any sum. */
struct label {
	char text[48];
};

enum rounding { DOWN, NEAREST, UP };

/* Returns a time in three digits, with a unit. */
struct label time_label(__int128 ns, enum rounding rounding);

#endif
