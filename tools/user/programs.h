/* SPDX-License-Identifier: GPL-2.0 */
/* Finds programs and libraries by name, as the processes that are to be traced would. */
#ifndef KW_USER_PROGRAMS_H
#define KW_USER_PROGRAMS_H

#include "user/binary.h"

struct binaries {
	struct binary **items;
	size_t count;
};

/* A selected process, the COMMAND to come, or with neither any process like the tool. */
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
	bool are_members;		/* of a cgroup, which may get others that are like the tool */
	const char *command;		/* or NULL */
	/* Or NULL. Tells which files are one, where overlayfs gives them different numbers. */
	u64 (*identify)(void *context, int descriptor);
	void *context;

	struct view *views;		/* made when first needed */
	size_t nr_views;
	struct binary *opened;
};

/*
 * By path, soname, or name on PATH; "libc" is short for libc.so. Finds at least one: each view may
 * have its own.
 */
bool programs_find(struct programs *programs, const char *name, struct binaries *found,
		   struct error *error);
/* Leaves a cause in @error only if it has a better one than that nothing was found. */
struct binaries programs_find_in(struct programs *programs, const struct view *view,
				 const char *name, struct error *error);

/* The executables, and the libraries that they have or will load at once. Finds at least one. */
bool programs_with_libraries(struct programs *programs, struct binaries *found,
			     struct error *error);

/* Whether programs_find() would take @name for a file that a process has mapped. */
bool programs_name_file(const struct binary *file, const char *name);

/*
 * These two read a file that a process has mapped, and return NULL if it is no program or library.
 * The first leaves @descriptor open, and all that it gives goes with the current pool.
 */
struct binary *programs_peek(struct programs *programs, pid_t pid, int descriptor);
struct binary *programs_adopt_mapped(struct programs *programs, pid_t pid, int descriptor,
				     struct error *error);

/* The executables of the COMMAND or the processes; none if there are neither. */
struct binaries programs_executables(struct programs *programs);

bool programs_have_32_bit(struct programs *programs);

/* Takes over @descriptor. A file that is open already is given again. NULL sets @error. */
struct binary *programs_adopt(struct programs *programs, const struct view *view, const char *path,
			      int descriptor, struct error *error);

/* Returns false if it is NULL, or was there already. */
bool binaries_add(struct binaries *binaries, struct binary *binary);

#endif
