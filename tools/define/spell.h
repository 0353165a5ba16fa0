/* SPDX-License-Identifier: GPL-2.0 */
/* From a fetch to the text of one argument: FETCHARG:TYPE. */
#ifndef KW_DEFINE_SPELL_H
#define KW_DEFINE_SPELL_H

#include "define/fetch.h"
#include "define/sites.h"

struct speller {
	const struct site *site;
	bool for_debugfs;
	bool is_one_return_line;	/* in debugfs, so what is read at entry has to say so */
	struct error *error;
};

struct spelling {
	const char *text;
	enum moment moment;
	u64 size;	/* that it takes in a record */
};

/* @fetch has all the bits of @type. With @is_widened, it is a float that is held as a double. */
bool spell_scalar(const struct speller *speller, struct fetch fetch, struct type *type,
		  bool is_widened, struct spelling *spelling);
/* These start at the fetch's memory, or at the lowest word of its vector register. */
bool spell_array(const struct speller *speller, const struct fetch *fetch, struct type *array,
		 struct spelling *spelling);
bool spell_string(const struct speller *speller, const struct fetch *fetch, bool is_users,
		  struct spelling *spelling);
void spell_comm(const struct speller *speller, enum moment moment, struct spelling *spelling);

/* Fails because only --format debugfs can do @what. */
bool fail_for_tracefs(const struct offline_image *image, const char *what, struct error *error);

#endif
