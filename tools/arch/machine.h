/* SPDX-License-Identifier: GPL-2.0 */
/* What an ELF header tells about the machine that runs the file, and about its tracefs. */
#ifndef KW_MACHINE_H
#define KW_MACHINE_H

#include <gelf.h>

#include "arch/arch.h"
#include "base/error.h"

struct machine {
	const struct arch *arch;
	struct data_model model;
	/* The size of every instruction, or 0 if that varies. */
	unsigned int instruction_size;
	/* The register that tracefs's $retval always is, or NULL. */
	const char *retval;
	bool has_local_entries;		/* POWER's ELF v2 */
	bool has_dot_symbols;		/* POWER's ELF v1: the code of "f" is at ".f" */
	bool has_thumb;			/* bit 0 of a function's address marks Thumb code */
	bool has_window_entry;		/* xtensa: "entry" may rotate the registers at the start */
	bool has_addends_in_place;	/* a relocation also adds what is in its target */
	bool lacks_probes;		/* Linux has neither kprobes nor uprobes for it */
	/* User and kernel addresses overlap, so a kprobe must be told which kind it reads. */
	bool has_separate_spaces;
};

/* libdwfl has no relocations for xtensa, and those of this machine are the same for DWARF. */
#define MACHINE_FOR_ADDENDS_IN_PLACE EM_SH

bool machine_of(const GElf_Ehdr *header, bool is_kernel, const char *path, struct machine *machine,
		struct error *error);

#endif
