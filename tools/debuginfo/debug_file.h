/* SPDX-License-Identifier: GPL-2.0 */
/* The DWARF of a vmlinux, a module or a program, matched to the code that is running. */
#ifndef KW_DEBUG_FILE_H
#define KW_DEBUG_FILE_H

#include "arch/call.h"
#include "base/error.h"
#include "debuginfo/lookup.h"

struct debug_file;
struct debug_function;

/* What the file does not know about itself. An address is 0 if it cannot be told. */
struct debug_mapping {
	/* Where a file that is loaded whole is in memory, by any one symbol. */
	const char *anchor;
	u64 anchor_address;
	/* Where each section of a relocatable file is. */
	u64 (*section_address)(void *context, const char *section);
	/* The definition of a struct that a source file only declares. */
	struct lookup (*find_definition)(void *context, enum type_kind kind, const char *name);
	/* A program or library: its addresses are as linked, plus LOAD_BIAS_REGISTER. */
	bool is_program;
	/* The path of the file that dwz moved shared DWARF to, or NULL. @build_id is in hex. */
	const char *(*find_supplement)(void *context, const char *link, const char *build_id);
	void *context;
};

/* Fails for a file with no DWARF, or whose build id is not @build_id (in hex). */
bool debug_file_open(const char *path, const char *build_id, const struct debug_mapping *mapping,
		     struct debug_file **file, struct error *error);
const char *debug_file_path(const struct debug_file *file);

/* The function that this symbol starts. @address, in memory, tells namesakes apart. */
struct debug_function *debug_file_function(struct debug_file *file, const char *symbol,
					   u64 address);

/* In a program: the function whose symbol has this address, as linked, and size. */
struct debug_function *debug_file_function_at(struct debug_file *file, u64 address, u64 size);

/* Whether a function of this name was inlined somewhere. Reads all of the file. */
bool debug_file_has_inlined(struct debug_file *file, const char *name);

/* As btf_file_type(); the first looks only in the function's own source file. */
struct lookup debug_function_type(struct debug_function *function, enum type_kind kind,
				  const char *name);
struct lookup debug_file_type(struct debug_file *file, enum type_kind kind, const char *name);

/* A variable of the function's source file, or an external one. @function may be NULL. */
bool debug_file_global(struct debug_file *file, struct debug_function *function, const char *name,
		       struct variable *global);

struct type *debug_function_prototype(struct debug_function *function);

/* Whether the compiler says that it ignored the calling convention. */
bool debug_function_is_private_call(struct debug_function *function);

/* The file compiled, and the one that has the definition. Either may be NULL. */
const char *debug_function_unit(struct debug_function *function);
const char *debug_function_source(struct debug_function *function);

/* Where the prototype's parameters are, @offset bytes into the function. */
void debug_function_locate(struct debug_function *function, const struct arch *arch, u64 offset,
			   struct variable *parameters);

/* The locals in scope there, innermost first. Returns their number. */
size_t debug_function_locals(struct debug_function *function, const struct arch *arch, u64 offset,
			     struct variable **locals);

#endif
