/* SPDX-License-Identifier: GPL-2.0 */
/* A program or library on disk. It stays open, so that what is probed is what was read. */
#ifndef KW_USER_BINARY_H
#define KW_USER_BINARY_H

#include <gelf.h>
#include <sys/types.h>

#include "base/error.h"
#include "debuginfo/debug_file.h"
#include "kernel/debug_search.h"

/* Where a process's paths start. */
struct root {
	int descriptor;
	const char *prefix;	/* reaches it from the tool's own root; "" if they are the same */
};

extern const struct root own_root;
/* Its descriptor is -1 if the process has gone. */
struct root root_of_process(pid_t pid);

struct view;

struct binary_symbol {
	const char *name;	/* mangled, and without its version */
	const char *version;	/* or NULL */
	const char *unit;	/* of a local one: the file compiled, if that is told */
	const char *title;	/* see binary_name_at() */
	u64 address, size;
	u8 kind, binding;	/* STT_*, STB_* */
	u8 entry;		/* from the address to ppc64le's local entry */
	bool is_default;	/* the version that new programs are linked with, or has none */
};

struct binary_symbols {
	struct binary_symbol *items;
	size_t count;
};

struct binary {
	struct binary *next;
	const char *path;	/* as the process that uses it has it */
	const struct root *root;
	int descriptor;
	dev_t device;
	ino_t inode;
	u64 identity;		/* by the module, or 0 */
	Elf *elf;
	GElf_Ehdr header;
	const struct arch *arch;
	/* In which its libraries are found; or NULL. */
	struct programs *programs;
	const struct view *view;

	bool is_library, is_static;
	/* From its dynamic section; each may be NULL. */
	const char *soname, *rpath, *runpath;
	struct paths needed;

	/* The rest is filled when first needed, by the files of this folder. */
	const struct paths *debug_folders;
	bool sought_symbols, sought_debug_path, sought_debug, sought_go_table, sought_unwinders;
	struct binary_symbols symbols, thread_locals;
	bool has_local_names;
	const char *names_problem;	/* why a stripped file's own table of names is of no use */
	struct go_table *go_table;
	struct relocations *relocations;
	struct c_library *c_library;
	const char *told_problem;	/* the last one with a thread-local variable */
	const char *debug_path;
	struct debug_file *debug;
	const char *debug_problem, *debug_hint;
};

/* The pool takes @descriptor over. Fails for all but a program or library of @arch. */
bool binary_load(struct binary *binary, int descriptor, const struct arch *arch,
		 struct error *error);

/* The first segment of that type; for PT_LOAD, the one that has @address in the file. */
bool binary_segment(const struct binary *binary, u32 type, u64 address, GElf_Phdr *segment);

/* Where code at this linked address is in the file. False if it is not code. */
bool binary_code_offset(const struct binary *binary, u64 address, u64 *offset);

/* Up to *@size bytes as they are in the file, which no tracer's breakpoint changes; or NULL. */
const u8 *binary_read(const struct binary *binary, u64 address, u64 *size);
bool binary_copy(const struct binary *binary, u64 address, void *to, size_t size);

/* The linked address that the pointer at @address will hold, if it is one in this file; or 0. */
u64 binary_pointer_at(const struct binary *binary, u64 address);

/* The distance from a function's start to the next one's, by the unwind table; or 0. */
u64 binary_function_extent(const struct binary *binary, u64 address);

bool binary_is_go(const struct binary *binary);
/* Whether clang or rustc has left its name in the file; or all names are gone, as in Fedora. */
bool binary_may_be_by_llvm(const struct binary *binary);

/* Opens a regular file for reading. Links do not lead out of @root. Returns -1 and sets errno. */
int root_open(const struct root *root, const char *path);

#endif
