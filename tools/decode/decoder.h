/* SPDX-License-Identifier: GPL-2.0 */
/* Gives the values that have no :TYPE their decodings, by what their types and functions say. */
#ifndef KW_DECODER_H
#define KW_DECODER_H

#include "language/evaluate.h"
#include "language/layout.h"

enum decoding_depth {
	DECODE_NUMBERS,		/* only what follows from the value alone */
	DECODE_ALL,
};

/*
 * @value has been captured as declared. @variable is the parameter or the result that it is, or
 * NULL; @name is its own, or its member's. What it points to is read at @moment.
 */
void decode_value(const struct evaluator *e, struct value *value, const struct variable *variable,
		  const char *name, enum moment moment, enum decoding_depth depth);

/*
 * If @node is a parameter whose decoding is its contents, gives the request for those. So a
 * condition sees the text that is shown. Where that is not shown, the address is 0.
 */
bool request_decoded(const struct evaluator *e, const struct node *node,
		     struct data_request *request);

/* Makes @value the text that the module answers @request with. */
void value_set_text(struct program *program, struct value *value, struct data_request request,
		    bool is_quoted);

/* The rest is for the decoders. Each gets a copy, to which it can add guards. */
struct decoder {
	const struct evaluator *e;
	struct value *value;
	struct word word;	/* the plain value, which is one number */
	enum moment moment;
	enum decoding_depth depth;
	struct guard guards[MAX_GUARDS];
	size_t nr_guards;
	struct data_request *request;	/* if set, add_text() only fills this in */
};

struct decoder decoder_if(struct decoder d, struct word word, u64 mask, u64 wanted);
struct decoder decoder_unless(struct decoder d, struct word word, u64 mask, u64 wanted);

/* Adds a decoding with @d's guards. Returns its value, which is empty and has this type. */
struct value *add_decoding(struct decoder d, struct type *type, bool is_beside);
/* Adds one that is @d's own word in another type, and one that is text. */
void add_restyled(struct decoder d, struct type *type);
void add_text(struct decoder d, struct data_request request, bool is_beside);

void value_add_part(struct program *program, struct value *value, struct part part);
void value_add_text(struct program *program, struct value *value, u64 offset,
		    struct data_request request);
struct type *text_type(enum type_style style);

/* The decoders of arguments.c, by a word of decode/system_calls.h, and of kernel_objects.c. */
void decode_argument(struct decoder d, const char *meaning);
void decode_kernel_object(struct decoder d);

#endif
