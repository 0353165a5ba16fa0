/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the names that a misspelt one was most likely meant to be. */
#ifndef KW_NEAREST_H
#define KW_NEAREST_H

#include "base/error.h"

#define NEAREST_MAX 4

struct nearest {
	const char *wanted;
	const char *prefix;	/* shown before each name, or NULL */
	const char *names[NEAREST_MAX];
	unsigned int distances[NEAREST_MAX];
	size_t count;
};

/* @name must outlive @nearest. */
void nearest_offer(struct nearest *nearest, const char *name);

/* Adds "did you mean ...?" to the error, if anything came near. Returns whether it did. */
bool nearest_suggest(const struct nearest *nearest, struct error *error);

#endif
