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
	bool is_widened;	/* as in struct piece */
};

/* Whether a pointer to char is shown as a string. */
enum char_pointer { STRING_IF_CONST, STRING_ALWAYS, STRING_NEVER };

struct operand {
	struct type *type;
	enum char_pointer char_pointer;
	enum extent extent;
	struct word length;	/* if it is counted */
	unsigned int bit_size;	/* of a bit-field, which arithmetic promotes by its width */
	bool is_referent;	/* it was reached through a reference */
	bool is_view;		/* it stands for one, so NULL is as good as any address */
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
/* An array or struct ends somewhere; anything else in memory is only where to start. */
bool operand_has_end(const struct operand *operand);
/* The @type that lies @offset bytes into it. Only memory has anything past its end. */
struct operand operand_slice(struct program *program, const struct operand *operand, u64 offset,
			     struct type *type);
/* The low end of a number that is at least as wide as @type. */
struct operand operand_narrow(struct program *program, const struct operand *operand,
			      struct type *type);
struct operand operand_member(struct program *program, const struct operand *operand,
			      const struct member *member);

/* Where a view's bytes are, as a pointer that is counted. False if it is no view. */
bool operand_of_view(struct program *program, const struct operand *operand, bool takes_bytes,
		     struct operand *pointer);
/* Makes it counted by @length, unless that is absent. */
void operand_set_length(struct operand *operand, struct word length);
/* For what is computed from @from: it points into the same characters, and has no length. */
void operand_derive(struct operand *operand, const struct operand *from);
/* If it is a reference, makes it what that refers to, as it is at @moment. */
void operand_follow_reference(struct program *program, struct operand *operand, enum moment moment);

/* For an operand of 8 bytes at most: its value, extended by its own sign. */
struct word operand_number(struct program *program, const struct operand *operand);

#endif
