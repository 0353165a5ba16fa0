/* SPDX-License-Identifier: GPL-2.0 */
/* Finds programs and libraries by name, as the processes that are to be traced would. */
#ifndef KW_USER_PROGRAMS_H
#define KW_USER_PROGRAMS_H

#include "user/binary.h"

struct binaries {
	struct binary **items;
	size_t count;
};

/* A process that -p names, the COMMAND to come, or with neither any process like the tool. */
struct view {
	pid_t pid;			/* or 0 */
	struct root root;
	struct binary *program;		/* or NULL */
	struct error program_problem;	/* why there is none, if it was found */
	const char *path_variable, *library_variable;
};

struct programs {
	const struct arch *arch;
	struct paths debug_folders;
	const pid_t *pids;
	size_t nr_pids;
	const char *command;		/* or NULL */

	struct view *views;		/* made when first needed */
	size_t nr_views;
	struct binary *opened;
};

/* By path, soname, or name on PATH. Finds at least one: each view may have its own. */
bool programs_find(struct programs *programs, const char *name, struct binaries *found,
		   struct error *error);

/* The executables of the COMMAND or the processes; none if there are neither. */
struct binaries programs_executables(struct programs *programs);

bool programs_have_32_bit(struct programs *programs);

/* Takes over @descriptor. A file that is open already is given again. NULL sets @error. */
struct binary *programs_adopt(struct programs *programs, const struct root *root, const char *path,
			      int descriptor, struct error *error);

void binaries_add(struct binaries *binaries, struct binary *binary);

#endif
