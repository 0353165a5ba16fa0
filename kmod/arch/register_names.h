/* SPDX-License-Identifier: GPL-2.0 */
/* Registers by name, for the front ends that take text. */
#ifndef KW_REGISTER_NAMES_H
#define KW_REGISTER_NAMES_H

#include <linux/types.h>

#define KW_NO_DWARF	U16_MAX
/* tracefs has this name, but at a probe it holds nothing of the probed code's. */
#define KW_MEANINGLESS	U32_MAX

enum kw_holds {
	KW_HOLDS_BITS,
	KW_HOLDS_DOUBLE,	/* even a float is held as one */
	KW_HOLDS_EXTENDED,	/* the x87's 80 bits */
};

/* @count registers called @name and a number from @first; with no count, one called @name. */
struct kw_register_bank {
	const char *name;
	u8 first, count;
	u8 size;
	u8 holds;
	u16 dwarf;	/* of the first */
	u32 number;	/* in the ABI, of the first one's lowest word */
};

/* Each architecture's regs.c has these. The last has no name. */
extern const struct kw_register_bank kw_arch_register_banks[];

struct kw_register {
	u32 number;	/* those of its other words follow */
	u8 size;
	u8 holds;
};

/* These return false if there is no such register on this CPU. "dwarfN" is a name too. */
bool kw_register_named(const char *name, struct kw_register *reg);
bool kw_register_by_dwarf(unsigned int dwarf, struct kw_register *reg);
bool kw_register_of_bank(const struct kw_register_bank *bank, unsigned int index,
			 struct kw_register *reg);

#endif
