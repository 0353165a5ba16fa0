/* SPDX-License-Identifier: GPL-2.0 */
/* The DWARF of a vmlinux, a module or a program, matched to the code that is running. */
#ifndef KW_DEBUG_FILE_H
#define KW_DEBUG_FILE_H

#include "arch/call.h"
#include "base/error.h"
#include "debuginfo/copy_doubt.h"
#include "debuginfo/lookup.h"
#include "debuginfo/source.h"

struct debug_file;
struct debug_function;

/* What DWARF tells of a variable that may be thread-local. */
struct thread_local_clues {
	const char *name;	/* as in the source */
	/* If it has no offset: its mangled name, and for a static one the file compiled. */
	const char *symbol, *unit;
	u64 offset;		/* in the file's block */
};

/* What the caller knows about where the file is loaded. An address is 0 if it is not known. */
struct debug_mapping {
	/* Where a file that is loaded whole is in memory, by any one symbol. */
	const char *anchor;
	u64 anchor_address;
	/* Where each section of a relocatable file is. */
	u64 (*section_address)(void *context, const char *section);
	/* Or NULL. Gives an address in one of those so that it holds wherever they are put. */
	struct piece (*movable_address)(void *context, u64 address);
	/* The definition of a struct that a source file only declares. */
	struct lookup (*find_definition)(void *context, enum type_kind kind, const char *name);
	/* A program or library: its addresses are as linked, plus LOAD_BIAS_REGISTER. */
	bool is_program;
	/*
	 * With a separate debug file, the program itself: only it has the call frame
	 * information, the code and the GOT. It is opened before debug_file_open() returns.
	 */
	const char *code_path;
	/* The path of the file that dwz moved shared DWARF to, or NULL. @build_id is in hex. */
	const char *(*find_supplement)(void *context, const char *link, const char *build_id);
	/* Or NULL. The path of the package of its split units, or NULL; and a name for messages. */
	const char *(*find_package)(void *context, const char **title);
	/* Or NULL. Gives the address in the thread at a hit; false if there is no such one. */
	bool (*find_thread_local)(void *context, const struct thread_local_clues *clues,
				  struct piece *address);
	void *context;
	/*
	 * Set if nothing runs the file. A kernel's addresses are then a program's: as linked, or
	 * as libdwfl lays out a relocatable file, plus LOAD_BIAS_REGISTER.
	 */
	const struct arch *offline_arch;
};

/*
 * Fails for a file with no DWARF, or whose build id is not @build_id (in hex; NULL for any).
 * It is closed with the current pool, and may only be used while that is the current one.
 */
bool debug_file_open(const char *path, const char *build_id, const struct debug_mapping *mapping,
		     struct debug_file **file, struct error *error);
const char *debug_file_path(const struct debug_file *file);

/* The function that starts at this symbol. @address, in memory, chooses among several. */
struct debug_function *debug_file_function(struct debug_file *file, const char *symbol,
					   u64 address);

/*
 * In a program: the function whose symbol has this address, as linked, and size; a new
 * object each time. Where several were folded into one, only the (mangled) @symbol can choose.
 */
struct debug_function *debug_file_function_named(struct debug_file *file, const char *symbol,
						 u64 address, u64 size);
struct debug_function *debug_file_function_at(struct debug_file *file, u64 address, u64 size);

/* As debug_file_function_at(), but of several that were folded it takes the one with the code. */
struct debug_function *debug_file_function_holding(struct debug_file *file, u64 address, u64 size);

struct debug_symbol {
	const char *name;
	u64 address, size;	/* as DWARF has it */
	u64 loaded;		/* its address in memory, or 0 if that is not known */
	bool is_transient;	/* in a section that the kernel frees or discards */
};

/* Finds the kernel's function that has this DWARF address in it. */
bool debug_file_symbol_around(struct debug_file *file, u64 address, struct debug_symbol *symbol);

/* Finds the DWARF address of a kernel's symbol. @address, in memory, chooses among several. */
bool debug_file_symbol(struct debug_file *file, const char *symbol, u64 address, u64 *start);

/*
 * The inlined functions at an address, from the innermost out; and last, with no
 * name, the one that holds them. Returns their number. @file may be NULL.
 */
size_t debug_file_sources(struct debug_file *file, u64 address, struct source **sources);
/* The source line of the function's first instruction. @function may be NULL. */
struct source debug_function_beginning(struct debug_function *function);

/* Returns the CFI in the file's .debug_frame, or NULL. */
struct Dwarf_CFI_s *debug_file_frames(struct debug_file *file);

/* Why there is no function or no prototype at this address, if the file shows why; or NULL. */
const char *debug_file_lack(struct debug_file *file, u64 address);

/* Whether a function of this plain or qualified name was inlined. Reads all of the file. */
bool debug_file_has_inlined(struct debug_file *file, const char *name);

/* As btf_file_type(); the first looks only in the function's own source file. */
struct lookup debug_function_type(struct debug_function *function, enum type_kind kind,
				  const char *name);
struct lookup debug_file_type(struct debug_file *file, enum type_kind kind, const char *name);

/* A variable of the function's source file, or an external one. @function may be NULL. */
bool debug_file_global(struct debug_file *file, struct debug_function *function, const char *name,
		       struct variable *global);

/* NULL if only its lines are known: in assembler, or with -g1 or -gline-tables-only. */
struct type *debug_function_prototype(struct debug_function *function);

enum debug_language {
	LANGUAGE_C,	/* also C++, and others that follow the platform's calling convention */
	LANGUAGE_RUST,
	LANGUAGE_GO,
	LANGUAGE_OTHER,
};

enum debug_language debug_function_language(struct debug_function *function);

/* Whether the compiler may have left the calling convention, without renaming the symbol. */
bool debug_function_is_private_call(struct debug_function *function);

/* For a private call: whether the result is still certain to be where the convention has it. */
bool debug_function_keeps_result(struct debug_function *function);

/*
 * Checks the entry locations that the convention gave against DWARF and the code. Returns false if
 * those contradict it, and then marks the values that are in doubt as unavailable.
 */
bool debug_function_check_entry(struct debug_function *function, const struct arch *arch,
				struct type *prototype, struct variable *result,
				struct variable *parameters);

/* Sets the offset at which calls enter (ppc64le's local entry). Call it before those below. */
void debug_function_set_entry(struct debug_function *function, u64 offset);

/*
 * The offsets from the symbol at which a source line begins; as s64, one in a cold part may be
 * negative. From then on @function stands for that line, since several may share an address:
 * use the same object for the locals, which exist even if the offset is that of the entry.
 */
bool debug_function_line(struct debug_function *function, const char *file, u64 line, u64 **offsets,
			 size_t *count, struct error *error);

/* The size of the function's symbol, which leaves out any cold part. */
u64 debug_function_size(const struct debug_function *function);

struct inlined_call {
	const char *caller;	/* the function whose source has the call */
	const char *file;	/* or NULL */
	u64 line;
};

/* The calls that do not go through this code, because they were inlined. Returns their number. */
size_t debug_function_inlined_calls(struct debug_function *function, struct inlined_call **calls);

/* Where the compiler put a function's body into another's. */
struct inlined_copy {
	const char *name;	/* qualified */
	const char *symbol;	/* mangled, or NULL */
	bool is_go;
	u64 host;		/* the address of the function that it is in */
	const struct instance *instance;
};

/*
 * Finds the copies in all of the file, for the unqualified names that @wants accepts. Returns how
 * many. Those of one host are together.
 */
size_t debug_file_inlined_copies(struct debug_file *file,
				 bool (*wants)(const void *context, const char *name),
				 const void *context, struct inlined_copy **copies);
/* As debug_function_is_in(). */
bool inlined_copy_is_in(const struct inlined_copy *copy, const char *file);

/* Where a copy begins. It has several if the compiler duplicated it, as in an unrolled loop. */
struct copy_entry {
	const struct inlined_copy *copy;
	u64 address;
	u32 view;		/* tells apart the copies that begin at one address */
	u64 offset;		/* to probe, from the host's symbol */
	u64 spare_offset;	/* of a neighbour that runs just as often; or else @offset */
	bool is_instruction;	/* or else a breakpoint there would corrupt the code */
	bool is_marked;		/* by the compiler, and not inferred */
	bool has_values;
	enum copy_doubt doubt;
};

struct copy_entries {
	struct copy_entry *items;
	size_t count;
};

/* The entries of @copies, which are in @host and in the order in which they were found. */
struct copy_entries debug_function_copy_entries(struct debug_function *host,
						const struct inlined_copy *copies, size_t count);
/* Returns @host anew, standing for that entry as after debug_function_line(). */
struct debug_function *debug_function_enter_copy(struct debug_function *host,
						 const struct copy_entry *entry);
/* Whether the line or entry that @host stands for, at @offset, is of that copy. */
bool debug_function_is_at_copy(struct debug_function *host, u64 offset,
			       const struct inlined_copy *copy);
/* Returns the prototype of the copy at @offset, and its variables with the parameters first. */
struct type *debug_function_copy_variables(struct debug_function *host, const struct arch *arch,
					   u64 offset, struct variable **variables, size_t *count);

/* Whether the line table shows that an instruction begins there. */
bool debug_function_has_row(struct debug_function *function, u64 offset);
/* The offset after the prologue of a function that is not optimized; else 0. */
u64 debug_function_plain_body(struct debug_function *function);

/* The file compiled, and the one that has the definition. Either may be NULL. */
const char *debug_function_unit(struct debug_function *function);
const char *debug_function_source(struct debug_function *function);

/* Whether @file, such as "open.c" or "fs/open.c", names the function's unit or its source. */
bool debug_function_is_in(struct debug_function *function, const char *file);

/* Where the prototype's parameters are, @offset bytes into the function. */
void debug_function_locate(struct debug_function *function, const struct arch *arch, u64 offset,
			   struct variable *parameters);

/* As debug_function_locate(), but by DWARF alone, even where the convention would know more. */
void debug_function_described(struct debug_function *function, const struct arch *arch,
			      u64 offset, struct variable *parameters);

/* Finds the locals in scope at @offset, innermost first. Returns their number. */
size_t debug_function_locals(struct debug_function *function, const struct arch *arch, u64 offset,
			     struct variable **locals);

#endif
