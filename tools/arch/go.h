/* SPDX-License-Identifier: GPL-2.0 */
/* Go's own calling convention, as far as results go. Its DWARF tells where parameters are. */
#ifndef KW_GO_H
#define KW_GO_H

#include "arch/arch.h"

/* For the register ABI, from Go 1.17 or 1.18 on. A result on the stack is unavailable. */
void go_place_result(const struct arch *arch, struct variable *result);

#endif
