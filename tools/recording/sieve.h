/* SPDX-License-Identifier: GPL-2.0 */
/* --if, --slower and --errors on recorded calls. They are compiled as for the kernel. */
#ifndef KW_SIEVE_H
#define KW_SIEVE_H

#include "language/question.h"
#include "recording/binding.h"

/* For one place. */
struct sieve {
	struct binding binding;
	struct program program;
	struct cell *cells;	/* one for each step */
	struct image *images;	/* one for each of the binding's values */
	bool cannot_fail;	/* as in struct layout */
};

enum verdict { VERDICT_WANTED, VERDICT_FILTERED, VERDICT_UNREADABLE };

/* @sieve must not move afterwards. */
bool sieve_compile(struct sieve *sieve, const struct place *place, const struct question *question,
		   struct error *error);
enum verdict sieve_judge(struct sieve *sieve, const struct kwitness_record *record);

#endif
