/* SPDX-License-Identifier: GPL-2.0 */
/* The dynamic linker's view of libraries. @error gets a cause only for a file that will not do. */
#ifndef KW_USER_LIBRARIES_H
#define KW_USER_LIBRARIES_H

#include "user/programs.h"

/* What a running process has mapped as code under this path, name or soname; with NULL, all. */
struct binaries mapped_files(struct programs *programs, const struct view *view, const char *name,
			     struct error *error);

/* By its file's name or its soname. */
bool library_is_named(const struct binary *library, const char *name);

enum mapped { MAPS_NEITHER, MAPS_IT, MAPS_NAMESAKE };

/* Whether a process has that file mapped as code; or another of its name, whose @path it sets. */
enum mapped process_maps(pid_t pid, const struct binary *binary, const char **path);

/* The libraries that the process would load by this name. "libm.so" also finds libm.so.6. */
struct binaries find_libraries(struct programs *programs, const struct view *view,
			       const char *name, struct error *error);

/* A path from /proc, as the process itself would write it. */
const char *view_path(const struct view *view, const char *path);

#endif
