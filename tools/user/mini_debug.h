/* SPDX-License-Identifier: GPL-2.0 */
/* MiniDebugInfo: the symbols that Fedora and RHEL keep compressed in .gnu_debugdata. */
#ifndef KW_USER_MINI_DEBUG_H
#define KW_USER_MINI_DEBUG_H

#include <gelf.h>

/* The file in that section, which the pool releases; or NULL, with *@problem if there is one. */
Elf *mini_debug_open(Elf *elf, const char **problem);

#endif
