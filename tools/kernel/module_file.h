/* SPDX-License-Identifier: GPL-2.0 */
/* A module as its file has it, whether it is loaded or not. */
#ifndef KW_MODULE_FILE_H
#define KW_MODULE_FILE_H

#include "debuginfo/btf.h"
#include "kernel/symbols.h"

/* A section that the kernel loads. */
struct module_section {
	const char *name;
	u64 start, size;
	bool is_code, is_init;
};

/* Its addresses are made up, with each section far from the next. They are never shown. */
struct module_file {
	const char *path, *name, *build_id;
	u16 machine;
	struct module_section *sections;
	size_t nr_sections;
	struct symbols symbols;		/* each has @name itself as its module */
	const char *btf;		/* or NULL */
	size_t btf_size;
	bool has_dwarf;
	/* Where ftrace can hook it, in order. A site may lie so much before its function. */
	struct symbols sites;
	u64 site_lead;
};

/* Whether @path ends as a module's does: in .ko, or that and a compressor's suffix. */
bool is_module_path(const char *path);

/* The file may be compressed. Returns NULL on failure. */
struct module_file *module_file_open(const char *path, struct error *error);

/* Its BTF, or NULL if it has none that was made for the kernel whose BTF is @base. */
struct btf_file *module_file_btf(const struct module_file *file, struct btf_file *base);

/* Whether that one of its functions is certainly notrace. */
bool module_file_lacks_site(const struct module_file *file, const struct symbol *function);

/* The section that has @address, or NULL. */
const struct module_section *module_file_section_at(const struct module_file *file, u64 address);
/* The start of the only section of that name, or 0. */
u64 module_file_section_address(const struct module_file *file, const char *name);

#endif
