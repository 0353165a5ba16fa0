/* SPDX-License-Identifier: GPL-2.0 */
/* The code that each traced process has mapped, kept in step with the records that are read. */
#ifndef KW_SPACES_H
#define KW_SPACES_H

#include "stack/generated.h"
#include "stack/mapped_file.h"

struct region {
	u64 start, end, offset;
	u64 since_ns;
	struct mapped_file *file;	/* NULL for anonymous memory */
};

struct space {
	u64 process;
	u32 image;
	pid_t pid;
	u64 exit_ns;		/* or 0 */
	struct region *regions;	/* in order */
	size_t count;
	struct generated *generated;	/* or NULL */
};

struct spaces {
	struct mapped_files files;
	struct map by_process;
	/* A change that has been read, but is later than the records so far. */
	struct kwitness_mapping next;
	struct mapped_file *next_file;
	/* The caller clears it whenever it has more records. */
	bool is_drained;
	u64 swept_ns;
	u64 nr_resets;
};

/* Applies the changes up to that time. */
void spaces_advance(struct spaces *spaces, u64 time_ns);

/* Both return NULL if nothing is known. */
const struct space *spaces_find(const struct spaces *spaces, u32 process, u32 image);
const struct region *space_region(const struct space *space, u64 address, u64 time_ns);

#endif
