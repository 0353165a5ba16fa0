/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel and its modules, with their debug information opened when first needed. */
#ifndef KW_KERNEL_H
#define KW_KERNEL_H

#include "debuginfo/btf.h"
#include "debuginfo/debug_file.h"
#include "kernel/anchors.h"
#include "kernel/debug_search.h"
#include "kernel/module_file.h"
#include "kernel/symbols.h"

struct kernel;

/* The kernel itself, or one module. */
struct object {
	struct kernel *kernel;
	const char *module;	/* NULL for the kernel itself */
	struct object *next;
	const struct module_file *file;	/* if it is known by that, and not as it is loaded */
	const char *own_build_id;	/* a module's, from before all else was read; or NULL */

	bool sought_btf, sought_debug;
	struct btf_file *btf;
	struct debug_file *debug;
	const char *build_id;	/* that @debug was matched by */
	/* Why a file that was found could not be used, or NULL. */
	const char *debug_problem;

	struct known_type *known_types;
	size_t nr_known_types;
	struct known_enumerator *known_enumerators;
	size_t nr_known_enumerators;

	struct anchors anchors;
	/* Once probes follow it: what they ask for, the id of one, and the loads it has seen. */
	const struct module_request *request;
	u32 follower;
	struct kwitness_loads *loads;
};

struct kernel {
	const struct arch *arch;
	struct symbols symbols;	/* as they were when it was opened */
	const struct name_index *index;
	unsigned int nr_lookups;
	u64 modules_fingerprint;
	bool built_by_clang;
	struct debug_search search;
	struct object core;	/* the modules follow it */
	struct object *files;	/* the modules that are known by their files */

	struct known_variable *known_variables;
	size_t nr_known_variables;
};

bool kernel_open(struct kernel *kernel, struct error *error);
/* Fails if @search names a file or folder that is of no use. */
bool kernel_use_debug_search(struct kernel *kernel, const struct debug_search *search,
			     struct error *error);
/* Whether the user said where DWARF is, which then goes before BTF. */
bool kernel_prefers_dwarf(const struct kernel *kernel);

/* A run of its symbols that has all whose names begin so, and perhaps others. */
const struct symbols *kernel_symbols_starting(struct kernel *kernel, const char *prefix);

/* An object that has a file is found only by the very pointer that it and its symbols have. */
struct object *kernel_object(struct kernel *kernel, const char *module);
/* The module in that file, or NULL on failure. */
struct object *kernel_object_of_file(struct kernel *kernel, const char *path, struct error *error);
/* These have all of the object's symbols, or all whose names begin so, and perhaps others. */
const struct symbols *object_symbols(const struct object *object);
const struct symbols *object_symbols_starting(struct object *object, const char *prefix);
const char *object_title(const struct object *object);

/* NULL if there is none. */
struct btf_file *object_btf(struct object *object);
struct debug_file *object_debug(struct object *object);

/* What to do to get DWARF for it. */
const char *object_debug_hint(const struct object *object);

/* These search the object's own types, and then the kernel's; the second only in BTF. */
struct lookup object_find_type(struct object *object, enum type_kind kind, const char *name);
bool object_find_enumerator(struct object *object, const char *name, s64 *value);

#endif
