/* SPDX-License-Identifier: GPL-2.0 */
/* The slots in which the dynamic linker tells a file where things are. */
#ifndef KW_USER_RELOCATIONS_H
#define KW_USER_RELOCATIONS_H

#include "user/binary.h"

struct relocation {
	u64 slot;		/* as linked */
	u32 type;
	const char *symbol;	/* or NULL for the file's own thread-local block */
	u64 addend;
	bool is_import, is_weak;
};

struct relocations {
	struct relocation *items;
	size_t count;
};

/* Only those of thread-local variables, and of imports whose names begin with "__". */
const struct relocations *binary_relocations(struct binary *binary);

bool relocation_is_thread_local(const struct binary *binary, const struct relocation *relocation);

#endif
