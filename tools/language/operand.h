/* SPDX-License-Identifier: GPL-2.0 */
/* A typed value on its way to being read: in registers, in memory, or some of each. */
#ifndef KW_OPERAND_H
#define KW_OPERAND_H

#include "debuginfo/extent.h"
#include "language/program.h"

struct chunk {
	u64 size;
	bool in_memory;
	/* The address, or else the bytes themselves; bits above @size are then arbitrary. */
	struct word word;
	enum moment moment;	/* when the memory is to be read */
	bool is_widened;	/* a float that is held as a double */
};

/* Whether a pointer to char is shown as a string. */
enum char_pointer { STRING_IF_CONST, STRING_ALWAYS, STRING_NEVER };

struct operand {
	struct type *type;
	enum char_pointer char_pointer;
	enum extent extent;
	struct word length;	/* of the text, if @extent is EXTENT_COUNTED */
	bool is_dentry_name;	/* a qstr whose text also ends with a NUL, which others may not */
	unsigned int bit_size;	/* of a bit-field, which arithmetic promotes by its width */
	bool is_referent;	/* it was reached through a reference */
	bool is_view;		/* the pointer of a string_view, which may be NULL if empty */
	/* When to read what a reference of Rust, or the pointer of a string's owner, leads to. */
	bool has_moment;
	enum moment referent_moment;
	size_t nr_chunks;
	struct chunk chunks[MAX_PIECES];
};

struct operand operand_of_word(struct type *type, struct word word);
struct operand operand_in_memory(struct type *type, struct word address, enum moment moment);

/* The variable as it is at @moment; an indirect one's address is taken at entry. */
struct operand operand_of_variable(struct program *program, const struct variable *variable,
				   enum moment moment);

/* Whether it has an address, which is then chunks[0].word. */
bool operand_is_in_memory(const struct operand *operand);

/* Whether it is a pointer, or an integer that could be one. */
bool operand_is_address(const struct operand *operand);
/* Whether its size bounds a read. In memory, only an array or a struct does. */
bool operand_has_end(const struct operand *operand);
/* Returns the @type that lies @offset bytes into it. Only one in memory has bytes past its end. */
struct operand operand_slice(struct program *program, const struct operand *operand, u64 offset,
			     struct type *type);
/* Returns the low bits of a number that is at least as wide as @type. */
struct operand operand_narrow(struct program *program, const struct operand *operand,
			      struct type *type);
/* The first leaves out what other members tell: its length, or that it is not in use. */
struct operand operand_plain_member(struct program *program, const struct operand *operand,
				    const struct member *member);
struct operand operand_member(struct program *program, const struct operand *operand,
			      const struct member *member);

/* Makes @pointer the counted text of a string_view or its like. False if @operand is none. */
bool operand_of_view(struct program *program, const struct operand *operand, bool takes_bytes,
		     struct operand *pointer);
/* Gives text the length @length. If that is absent, where the text ends is in doubt. */
void operand_set_length(struct operand *operand, struct word length);
/* For a pointer computed from @from: it points into the same text, but the length is lost. */
void operand_derive(struct operand *operand, const struct operand *from);
/* If it is a reference, makes it what that refers to, as it is at @moment. */
void operand_follow_reference(struct program *program, struct operand *operand, enum moment moment);

/* Returns the string or sequence that a reference of Rust leads to; any other operand as it is. */
struct operand operand_behind_borrow(struct program *program, const struct operand *operand,
				     enum moment moment);

/* Returns @word where @truth is 1. Elsewhere it is unavailable, so nothing is read through it. */
struct word word_only_if(struct program *program, struct word word, struct word truth);

/* Returns the value of an operand of 8 bytes at most, extended to 64 bits by its own sign. */
struct word operand_number(struct program *program, const struct operand *operand);

#endif
