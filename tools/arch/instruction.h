/* SPDX-License-Identifier: GPL-2.0 */
/* What the tool needs to know about an instruction, and each architecture's way to find it out. */
#ifndef KW_INSTRUCTION_H
#define KW_INSTRUCTION_H

#include "base/base.h"

#define NR_BASE_REGISTERS 32

enum flow {
	FLOW_NEXT,		/* to the next instruction */
	FLOW_CALL,		/* the target is 0 if it is indirect */
	FLOW_JUMP,
	FLOW_BRANCH,		/* to the target, or to the next instruction */
	FLOW_RETURN,
	FLOW_RETURN_OR_NEXT,
	FLOW_UNKNOWN,		/* a jump whose target is not known */
	FLOW_UNKNOWN_OR_NEXT,
	FLOW_TRAP,
	FLOW_DATA,		/* the code has ended, and a table about it follows */
};

static inline bool flow_has_target(enum flow flow)
{
	return flow == FLOW_JUMP || flow == FLOW_BRANCH;
}

static inline bool flow_goes_on(enum flow flow)
{
	return flow == FLOW_NEXT || flow == FLOW_CALL || flow == FLOW_BRANCH ||
	       flow == FLOW_RETURN_OR_NEXT || flow == FLOW_UNKNOWN_OR_NEXT;
}

/* How an instruction helps to form an address: @value, plus register @from unless that is -1. */
enum forming {
	FORMS_NOTHING,
	FORMS_BASE,		/* the upper part, into the register @to */
	FORMS_ADDRESS,
	FORMS_SLOT,		/* the address of a pointer that it loads */
};

struct instruction {
	u64 length;
	enum flow flow;
	u64 target;
	bool is_padding;
	bool is_repeated;	/* x86: a single step does one turn, so a uprobe is hit for each */

	enum forming forms;
	int to, from;
	u64 value;

	/* x86: it is VEX-encoded, and changes only this register of the module's ABI; or -1. */
	int only_register;
};

/* A bit for each general register by its DWARF number, and for each vector register. */
#define register_set		unsigned __int128
#define GENERAL_REGISTER(n)	((register_set)1 << (n))
#define VECTOR_REGISTER(n)	GENERAL_REGISTER(NR_BASE_REGISTERS + (n))
#define ALL_REGISTERS		(~(register_set)0)

/* How an instruction copies a value. If it is not a copy, only @changed is set. */
struct transfer {
	register_set from;
	register_set to;	/* none for a store or a conversion */
	register_set changed;	/* may include registers that it does not change */
	bool narrows;		/* from a double to a float */
};

/* What an instruction means for the function's stack frame. */
enum frame_effect {
	NO_EFFECT, CALLS, RETURNS, JUMPS, BRANCHES, JUMPS_ANYWHERE,
	SETS_UP_FRAME, RESTORES_SP, RESTORES_FP,
};

/* The general registers that an instruction reads and then writes, a bit for each. */
struct operands {
	u32 reads, writes;
	bool is_call, is_branch;
	bool is_load;		/* of one register, from @base plus @offset */
	u64 base, offset;
};

struct decoder {
	/* Returns false if the bytes are not understood. The caller has zeroed @instruction. */
	bool (*decode)(const u8 *bytes, size_t size, u64 address, struct instruction *instruction);
	/* For an instruction that decode() has understood. The caller has zeroed @transfer. */
	void (*find_transfer)(const u8 *bytes, size_t size, struct transfer *transfer);
	/* Whether code that follows a call reads the result register. False in case of doubt. */
	bool (*reads_result)(const u8 *bytes, size_t size, bool is_float);
	/* Needed unless arch->llvm_cfi_is_exact. */
	enum frame_effect (*frame_effect)(u32 word, bool of_frame_pointer);
	/* Optional: finds the parameters that old versions of clang leave out of DWARF. */
	struct operands (*find_operands)(u32 word);
	register_set arguments;
	/* Holds a function's own address when it is called through a pointer; or -1. */
	int entry_register;
	/* Bytes that cannot be decoded then hide where the next instruction starts. */
	bool has_variable_length;
};

extern const struct decoder decoder_x86_64, decoder_arm64, decoder_ppc64le;

/* For 32-bit instructions: the four fields in which one may name a register. */
enum { RA = 1, RB = 2, RC = 4, RD = 8 };

/* Which of those fields an encoding reads and writes. A table of them ends with zeros. */
struct encoding {
	u32 mask, bits;
	u8 reads, writes, float_reads, float_writes;
};

/* Whether the code reads register @number first. @shifts are the positions of the fields. */
bool encodings_read(const struct encoding *table, const u8 shifts[4], const u8 *bytes, size_t size,
		    u32 number, bool is_float);

static inline void instruction_forms(struct instruction *instruction, enum forming forms, int to,
				     int from, u64 value)
{
	instruction->forms = forms;
	instruction->to = to;
	instruction->from = from;
	instruction->value = value;
}

#endif
