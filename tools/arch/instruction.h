/* SPDX-License-Identifier: GPL-2.0 */
/* What the flow analysis of a function needs to know about one instruction. */
#ifndef KW_INSTRUCTION_H
#define KW_INSTRUCTION_H

#include "base/base.h"

#define NR_BASE_REGISTERS 32

enum flow {
	FLOW_ON,		/* to the next instruction */
	FLOW_CALL,		/* target is 0 if it is indirect */
	FLOW_JUMP,
	FLOW_BRANCH,		/* to the target, or on */
	FLOW_RETURN,
	FLOW_RETURN_OR_ON,
	FLOW_AWAY,		/* nobody knows where to */
	FLOW_AWAY_OR_ON,
	FLOW_STOP,		/* a trap */
	FLOW_DATA,		/* the code has ended; what follows describes it */
};

/* How it helps to form an address: value, plus the register @from unless that is -1. */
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

/* How an instruction moves a value. Of any other, only what it changes is told. */
struct transfer {
	register_set from;
	register_set to;	/* none for a store or a conversion */
	register_set changed;	/* perhaps more than it does */
	bool narrows;		/* from a double to a float */
};

struct decoder {
	/* False if the bytes are not understood. @instruction comes blank. */
	bool (*decode)(const u8 *bytes, size_t size, u64 address, struct instruction *instruction);
	/* For one that decode() has understood. @transfer comes blank. */
	void (*find_transfer)(const u8 *bytes, size_t size, struct transfer *transfer);
	register_set arguments;
	/* Holds a function's own address when it is called through a pointer; or -1. */
	int entry_register;
};

extern const struct decoder decoder_x86_64, decoder_arm64, decoder_ppc64le;

static inline void instruction_forms(struct instruction *instruction, enum forming forms, int to,
				     int from, u64 value)
{
	instruction->forms = forms;
	instruction->to = to;
	instruction->from = from;
	instruction->value = value;
}

#endif
