/* SPDX-License-Identifier: GPL-2.0 */
/* From a target's SCOPE to the file that it means. */
#ifndef KW_DEFINE_FILES_H
#define KW_DEFINE_FILES_H

#include "define/image.h"
#include "language/probe.h"

struct files {
	struct debug_search search;
	struct offline_image *kernel;	/* that of --vmlinux, or NULL */
	struct opened_file *opened;
	size_t nr_opened;
};

bool files_init(struct files *files, const struct debug_search *search, struct error *error);

/* One for each kind of scope. */
bool files_find_kernel(struct files *files, const struct probe_syntax *probe,
		       struct offline_image **image, struct error *error);
bool files_find_vmlinux(struct files *files, const struct probe_syntax *probe,
			struct offline_image **image, struct error *error);
bool files_find_named(struct files *files, const struct probe_syntax *probe,
		      struct offline_image **image, struct error *error);
bool files_find_module(struct files *files, const struct probe_syntax *probe,
		       struct offline_image **image, struct error *error);
bool files_find_program(struct files *files, const struct probe_syntax *probe,
			struct offline_image **image, struct error *error);
bool files_find_usdt(struct files *files, const struct probe_syntax *probe,
		     struct offline_image **image, struct error *error);
bool files_refuse_syscall(struct files *files, const struct probe_syntax *probe,
			  struct offline_image **image, struct error *error);
bool files_refuse_samples(struct files *files, const struct probe_syntax *probe,
			  struct offline_image **image, struct error *error);

#endif
