// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "output/phrase.h"

static FILE *draft;
static char *draft_text;
static size_t draft_length;

FILE *phrase_begin(void)
{
	draft = draft ?: open_memstream(&draft_text, &draft_length);
	if (!draft)
		exit_out_of_memory();
	return draft;
}

struct phrase phrase_end(void)
{
	struct phrase phrase;

	if (fflush(draft) || ferror(draft))
		exit_out_of_memory();
	phrase.length = draft_length;
	phrase.text = must_realloc(NULL, draft_length + PUT_BLOCK);
	memset(mempcpy(phrase.text, draft_text, draft_length), 0, PUT_BLOCK);
	fseek(draft, 0, SEEK_SET);
	return phrase;
}
