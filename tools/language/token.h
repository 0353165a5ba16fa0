/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_TOKEN_H
#define KW_TOKEN_H

#include "base/base.h"

enum token_kind {
	TOKEN_END,
	TOKEN_WORD,	/* may hold "::" */
	TOKEN_NUMBER,	/* starts with a digit; not checked further */
	TOKEN_STRING,	/* with its quotes, of either kind; the last may be missing */
	TOKEN_SIGN,	/* one character, "->", one of "<>=&|" twice, or one of "<>!" and "=" */
};

struct token {
	enum token_kind kind;
	const char *at;
	size_t length;
	const char *end;	/* of the whole text */
};

struct token token_first(const char *start, const char *end);
struct token token_after(struct token token);
bool token_is(struct token token, const char *text);
char *token_text(struct token token);

#endif
