/* SPDX-License-Identifier: GPL-2.0 */
/* The files that traced processes run. Each is held open, and read when a stack first meets it. */
#ifndef KW_MAPPED_FILE_H
#define KW_MAPPED_FILE_H

#include <elfutils/libdw.h>
#include <sys/queue.h>

#include "base/map.h"
#include "base/pool.h"
#include "session/session.h"
#include "user/binary.h"

struct mapped_files {
	struct session *session;
	const struct paths *debug_folders;
	struct map by_identity;
	struct mapped_file *vdso;
	/* The files whose contents have been read. */
	LIST_HEAD(, mapped_file) read;
	u64 clock;		/* counts their uses */
	bool has_read_more;
};

struct mapped_file {
	u64 key;
	u64 device, inode, size, modified_ns;
	int descriptor;		/* or -1 */
	size_t nr_users, nr_running;	/* mappings of it; and those whose process has not ended */
	bool is_vdso;

	LIST_ENTRY(mapped_file) link;
	bool was_read;
	u64 last_use;
	struct pool pool;	/* has all that follows */
	struct binary *binary;	/* NULL if it is of no use, or has been changed */
	GElf_Phdr *code;
	size_t nr_code;
	Dwarf_CFI *tables;
	struct map sites;
};

/* For the mapping that the session gave last. NULL for anonymous memory. */
struct mapped_file *mapped_file_get(struct mapped_files *files,
				    const struct kwitness_mapping *mapping);
/* Closes the files that nothing maps, except those that have been read and may be run again. */
void mapped_files_sweep(struct mapped_files *files);
/* Frees the contents of the oldest files that no process runs, and so their user_sites. */
void mapped_files_trim(struct mapped_files *files);

/* Turns a file offset into an address as linked. Debug files are sought under @pid's root. */
bool mapped_file_address(struct mapped_files *files, struct mapped_file *file, pid_t pid,
			 u64 offset, u64 *linked);

/* Runs @read in the file's pool. Returns false if the file has changed since it was mapped. */
bool mapped_file_read(struct mapped_file *file, void (*read)(void *context), void *context);

#endif
