/* SPDX-License-Identifier: GPL-2.0 */
/* A kernel, module or program as its file has it. Nothing comes from the running machine. */
#ifndef KW_DEFINE_IMAGE_H
#define KW_DEFINE_IMAGE_H

#include "arch/machine.h"
#include "debuginfo/btf.h"
#include "debuginfo/debug_file.h"
#include "kernel/debug_search.h"
#include "kernel/symbols.h"

struct image_symbol {
	u64 address, size;	/* the address is DWARF's */
	const char *name, *section;
	u64 entry;		/* how far in a probe sees every call, and its arguments */
	bool is_function, is_external, is_indirect;
	bool is_thumb;
	bool is_windowed;	/* xtensa: its first instruction turns the register window */
	bool has_namesakes;
};

struct offline_image {
	const char *path;
	struct machine machine;
	Elf *elf;
	bool is_program, is_go, built_by_llvm;
	bool can_move;			/* a library, or a position-independent program */
	const char *module;		/* its name, if it is one */
	struct offline_image *kernel;	/* of a module, if it was given; else NULL */

	struct image_symbol *symbols;	/* by address */
	size_t nr_symbols;
	struct symbols listing;		/* the same, one for one, as kallsyms would have them */

	const struct paths *debug_folders;
	struct debug_file *debug;	/* or NULL, for the reason in @debug_problem */
	const char *debug_problem;
	struct btf_file *btf;		/* only without DWARF; or NULL */
};

/* @is_kernel says so of a file that may not show it. @kernel is for a module, and may be NULL. */
bool image_open(const char *path, bool is_kernel, struct offline_image *kernel,
		const struct paths *debug_folders, struct offline_image **opened,
		struct error *error);

struct lookup image_find_type(const struct offline_image *image, enum type_kind kind,
			      const char *name);
/* The @size bytes at that address, or NULL. */
const u8 *image_bytes(const struct offline_image *image, u64 address, u64 size);
bool image_file_offset(const struct offline_image *image, u64 address, u64 *offset);

/* image_symbols.c */

/* From @path, which is the image's own or its debug file's. */
bool image_read_symbols(struct offline_image *image, const char *path, struct error *error);
/* The function, or else the variable, that has this address in it; or NULL. */
const struct image_symbol *image_symbol_at(const struct offline_image *image, u64 address,
					   bool is_function);
/* NULL unless there is just one. */
const struct image_symbol *image_symbol_named(const struct offline_image *image, const char *name);
/* Whether the kernel frees it after booting or loading, or never loads it. */
bool image_symbol_is_transient(const struct offline_image *image,
			       const struct image_symbol *symbol);

/* image_elf.c */

/* A relocatable file is laid out as debug_file_open() does it. Subtract @bias from addresses. */
struct Dwfl_Module *open_elf_module(const char *path, Elf **elf, u64 *bias, struct error *error);
/* @path, or that of a copy whose DWARF libdwfl relocates correctly; NULL if none can be made. */
const char *path_for_dwarf(const char *path, Elf *elf, const struct machine *machine);

#endif
