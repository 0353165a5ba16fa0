/* SPDX-License-Identifier: GPL-2.0 */
/* Reads an operand as the assembler would. That is how a USDT probe tells where an argument is. */
#ifndef KW_ASSEMBLY_H
#define KW_ASSEMBLY_H

#include "arch/arch.h"

struct assembly {
	const char *at;		/* what is left to read */
	const struct arch *arch;
	/* Of the value. */
	u64 size;
	bool is_float;
	struct location *location;	/* starts empty */
	/* False unless just one variable has that name. */
	bool (*find_symbol)(void *context, const char *name, bool is_thread_local,
			    struct piece *address);
	void *context;
};

/* A sum of numbers and at most one symbol. */
struct displacement {
	struct piece value;
	bool has_symbol, is_thread_local;
};

/* Each architecture's. False if the operand is not understood; it may leave some text unread. */
bool read_operand_x86_64(struct assembly *assembly);
bool read_operand_arm64(struct assembly *assembly);
bool read_operand_ppc64le(struct assembly *assembly);

/* These skip spaces, and take nothing if they fail. */
bool assembly_take(struct assembly *assembly, const char *text);
bool assembly_take_number(struct assembly *assembly, u64 *number);
/* Returns a register's or a symbol's name, or "". */
const char *assembly_take_name(struct assembly *assembly);

bool assembly_take_sum(struct assembly *assembly, struct displacement *sum);

struct piece assembly_sum(struct piece a, struct piece b);

/* These fill in the location. The first takes a value that is, or fits in, a general register. */
bool assembly_is_number(struct assembly *assembly, struct piece value);
bool assembly_is_in_memory(struct assembly *assembly, struct piece address);
/* A general or an FP register, by any of its names. */
bool assembly_is_in_register(struct assembly *assembly, const char *name);

#endif
