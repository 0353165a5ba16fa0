/* SPDX-License-Identifier: GPL-2.0 */
/* The files that traced processes run. Each is held open, and read when a stack first meets it. */
#ifndef KW_MAPPED_FILE_H
#define KW_MAPPED_FILE_H

#include <elfutils/libdw.h>

#include "base/map.h"
#include "session/session.h"
#include "user/binary.h"

struct mapped_files {
	struct session *session;
	const struct paths *debug_folders;
	struct map by_identity;
	struct mapped_file *vdso;
};

struct mapped_file {
	u64 key;
	u64 device, inode, size, modified_ns;
	int descriptor;		/* or -1 */
	size_t nr_users;
	bool is_vdso;

	bool was_read;
	struct binary *binary;	/* NULL if it is of no use, or has been changed */
	GElf_Phdr *code;
	size_t nr_code;
	Dwarf_CFI *tables;
	struct map sites;
};

/* For the mapping that the session gave last. NULL for anonymous memory. */
struct mapped_file *mapped_file_get(struct mapped_files *files,
				    const struct kwitness_mapping *mapping);
/* Closes those that nothing has mapped, unless they were read. */
void mapped_files_sweep(struct mapped_files *files);

/* Reads its headers if need be. @pid has it mapped, and shows where its debug file may be. */
bool mapped_file_address(struct mapped_files *files, struct mapped_file *file, pid_t pid,
			 u64 offset, u64 *linked);

/* Runs @read unless the file is no longer what was mapped, and tells whether it still is. */
bool mapped_file_read(struct mapped_file *file, void (*read)(void *context), void *context);

#endif
