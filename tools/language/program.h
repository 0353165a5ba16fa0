/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Builds a fetch program. Every operation gets a slot of its own at first;
 * program_finish() drops what is not needed, and packs the rest.
 */
#ifndef KW_PROGRAM_H
#define KW_PROGRAM_H

#include "base/error.h"
#include "debuginfo/location.h"
#include "uapi/kwitness.h"

/* <elf.h> has an AT_ENTRY of its own, for the auxiliary vector. */
#include <elf.h>
#undef AT_ENTRY

#define COMM_SIZE 16

enum moment { AT_ENTRY, AT_RETURN };

/* A 64-bit number, or a reference to data: a slot plus a constant, or a constant alone. */
struct word {
	enum absence absence;	/* set if it is known now that there is no value */
	bool has_slot;
	u32 slot;
	u64 constant;
};

/* Where a number came from. An address from a traced program is never read as kernel memory. */
enum origin {
	ORIGIN_ANY,
	ORIGIN_SAVED_REGISTERS,		/* it points to a program's saved registers */
	ORIGIN_PROGRAM,
	ORIGIN_KERNEL,			/* in a user probe, it came from $task */
};

struct step {
	struct kwitness_op op;
	u32 a, b;		/* the steps that it reads, if op uses them */
	enum moment moment;
	enum origin origin;
	bool may_shrink;	/* op.size is only the default limit for a string or buffer */
	bool kept;
	bool is_swapped;	/* it is a SWAP, or was calculated from one */
	const char *pattern;	/* of a GLOB */
	size_t pattern_length;
	u32 last_reader;	/* its index plus one; 0 if there is none */
};

bool step_reads_a(const struct step *step);

struct program {
	struct step *steps;
	size_t nr_steps;
	/* In a program or library: the address of the probed instruction, as linked. */
	u64 linked_pc;
	enum origin register_origin;	/* at entry */
	/* It is for "kwitness define", so LOAD_BIAS_REGISTER stays a register. */
	bool is_for_text;
	/* It will run on a recording, whose strings were already cut to their lengths. */
	bool is_for_recording;

	/* The results of program_finish(). */
	struct kwitness_op *ops;
	u32 nr_entry_ops, nr_return_ops, nr_slots;
	u64 record_size;
};

/* The largest program that the module accepts. */
struct program_limits {
	u32 ops, slots, record_size;
};

static inline struct word word_constant(u64 value)
{
	return (struct word) { .constant = value };
}

static inline struct word word_absent(enum absence absence)
{
	return (struct word) { .absence = absence };
}

static inline bool word_is_constant(struct word word)
{
	return !word.has_slot && !word.absence;
}

static inline struct word word_plus(struct word word, u64 amount)
{
	word.constant += amount;
	return word;
}

/* These add steps. A step with an input from the return runs then, whatever @moment says. */
struct word program_source(struct program *program, u16 code, u64 imm, enum moment moment);
/* Adds a step for the kernel or the user stack, which is always delivered. */
struct word program_stack(struct program *program, u16 code, u32 size);
/* A register of the module's ABI, or LOAD_BIAS_REGISTER. */
struct word program_register(struct program *program, u32 number, enum moment moment);
struct word program_load(struct program *program, struct word address, u64 size,
			 enum moment moment);
struct word program_bits(struct program *program, struct word word, unsigned int first,
			 unsigned int count, bool is_signed);
struct word program_binary(struct program *program, u16 code, bool is_signed, struct word a,
			   struct word b);

/* Reverses the lowest @size bytes. */
struct word program_swap(struct program *program, struct word word, u64 size);
/* Whether an address is the kernel's own, and not one that a traced program made up. */
bool program_may_read_kernel(const struct program *program, struct word address);

/* These take and give truth values, 1 or 0. @code is KWITNESS_OP_BOTH or _EITHER. */
struct word program_logic(struct program *program, u16 code, struct word a, struct word b);
struct word program_not(struct program *program, struct word truth);
/* Returns the earliest moment at which @word is known. */
enum moment program_moment(const struct program *program, struct word word);

struct data_request {
	u16 code;		/* of any operation that makes data, but COMM */
	u16 flags;
	struct word address;	/* or whatever else its slot a has */
	struct word length;	/* likewise, b */
	u64 size;
	bool may_shrink;
	enum moment moment;
};

struct word program_data(struct program *program, struct data_request request);
/* program_data_word() gives 8 bytes of @data; in a recording, this offset gives its length. */
#define DATA_LENGTH_OFFSET UINT64_MAX
/* A flag for a read in a recording: it is of a view's text, and never of the view's own bytes. */
#define OF_RECORDED_VIEW (1U << 15)
struct word program_data_word(struct program *program, struct word data, u64 offset,
			      enum moment moment);

/* Gives 1 or 0. @pattern must last until the program is finished. */
struct word program_glob(struct program *program, struct word data, const char *pattern,
			 size_t length, enum moment moment);

/* Adds an operation with no result, such as REQUIRE. An absent @input fails at every hit. */
void program_effect(struct program *program, u16 code, u16 flags, struct word input);

/* The same, and no earlier than @moment. */
void program_effect_at(struct program *program, u16 code, u16 flags, struct word input,
		       enum moment moment);

/* Gives a span's end a word of its start. It is known there at the return. */
struct word program_import(struct program *end, struct program *start, struct word word);
/* Once the start is finished, and before the end is. */
void program_link(struct program *end, const struct program *start);

/* Keeps @word's slot, so that records deliver it. */
void program_keep(struct program *program, struct word word);
bool program_finish(struct program *program, const struct program_limits *limits,
		    struct error *error);

/* After program_finish(), makes a kept word refer to its slot in records. */
void program_resolve(const struct program *program, struct word *word);

#endif
