/* SPDX-License-Identifier: GPL-2.0 */
/* How to find a probe's values in its records. It is all that output needs. */
#ifndef KW_LAYOUT_H
#define KW_LAYOUT_H

#include "language/program.h"

/* Some of a value's bytes. */
struct part {
	u64 offset, size;
	/* The word refers to data in the record; otherwise it is the bytes. */
	bool is_data;
	struct word word;
	bool is_widened;	/* the word is a double, and the bytes are those of a float */
};

/* The text of the pointer, the string_view or the counted array at @offset in a value. */
struct pointed_string {
	u64 offset;
	struct word word;
	/* The characters are the value itself, so there is no pointer that could be NULL. */
	bool is_inline;
};

/* Where a value's name comes from. A parameter's value is the same at entry and at the return. */
enum naming { NAMED_BY_EXPRESSION, NAMED_BY_PARAMETER, NAMED_BY_USER };

enum stack_key { NO_STACK, KERNEL_STACK, USER_STACK };

struct value {
	const char *name;
	enum stack_key stack;	/* a key of stat that is a stack has nothing else but a void type */
	enum naming naming;
	struct type *type;
	struct part *parts;
	size_t nr_parts;
	struct pointed_string *strings;
	size_t nr_strings;
	bool may_be_counted;	/* text that may have a length, so it is shown as an address */
	const char *format;	/* the :TYPE whose text it is, "contents", or NULL */
	/* The first whose guards all hold is the form in which people see it. */
	struct decoding *decodings;
	size_t nr_decodings;
};

/* It holds if the word was read, and its bits under @mask are as @wanted; or if not, as told. */
struct guard {
	struct word word;
	u64 mask, wanted;
	bool is_negated;
};

#define MAX_GUARDS 4

/* What a value means: the names of its flags, or the path of a descriptor. */
struct decoding {
	struct guard guards[MAX_GUARDS];
	size_t nr_guards;
	bool is_beside;		/* text shows it after the plain value, and not in its place */
	struct value value;	/* has no decodings of its own */
};

struct value_list {
	struct value *items;
	size_t count;
};

/* What a tally adds up. */
struct measure {
	enum { MEASURE_NOTHING, MEASURE_DURATION, MEASURE_VALUE } kind;
	const char *name;
	bool is_signed;
	struct word word;	/* of a value, where the tool adds it up */
};

struct layout {
	struct value_list values;
	struct value_list result;	/* empty for a void function and for a point */
	struct value_list entry_regs, exit_regs;
	struct word load_bias;		/* has a slot only if a program's symbols are shown */
	struct word kernel_stack, user_stack;	/* have slots if they are asked for */
	struct measure measure;		/* in stat, whose keys are the values */
	/* For a function that fails through errno: 1 if it has failed, and the error's number. */
	bool has_error_number;
	struct word has_failed, error_number;
	bool has_aggregates;		/* a value or the result is a struct, union or array */
	bool lacks_types;		/* the function's prototype is not known */
	bool cannot_fail;		/* for --errors: the result's type cannot be an error */
};

static inline bool list_has_aggregates(const struct value_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (type_is_record(list->items[i].type) ||
		    type_bare(list->items[i].type)->kind == TYPE_ARRAY ||
		    (list->items[i].nr_decodings &&
		     type_is_record(list->items[i].decodings->value.type)))
			return true;
	return false;
}

#endif
