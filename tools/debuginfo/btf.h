/* SPDX-License-Identifier: GPL-2.0 */
/* Types and prototypes from BTF. It knows functions by name only, not by address. */
#ifndef KW_BTF_H
#define KW_BTF_H

#include "debuginfo/lookup.h"

struct btf_file;

/* NULL, with errno set, if it cannot be read. A module's file needs the kernel's as @base. */
struct btf_file *btf_file_open(const char *path, struct btf_file *base);
/* The same, from the .BTF section of an ELF file. @base must have been opened this way too. */
struct btf_file *btf_file_open_elf(const char *path, struct btf_file *base);
/* The same, from memory that outlasts it. */
struct btf_file *btf_file_of(const char *data, size_t size, struct btf_file *base);
/* Whether a module's file was made for its base, which it does not say itself. */
bool btf_file_fits_base(const struct btf_file *file);

/* This file's own entries for functions of that name. Returns their number. */
size_t btf_file_functions(struct btf_file *file, const char *name, const u32 **ids);
/* NULL if the entry is damaged. */
struct type *btf_file_prototype(struct btf_file *file, u32 id);
/* The functions listed just before and after that one, in order. Returns their number. */
size_t btf_file_neighbours(struct btf_file *file, u32 own, size_t each_side, const char **names);

/* Looks among this file's own types. TYPE_TYPEDEF stands for any name without a keyword. */
struct lookup btf_file_type(struct btf_file *file, enum type_kind kind, const char *name);
/* Finds one among this file's own enums. Returns 0, 1, or more if they disagree on its value. */
size_t btf_file_enumerator(struct btf_file *file, const char *name, s64 *value);

#endif
