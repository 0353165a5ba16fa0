/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_ARCH_GO_H
#define KW_ARCH_GO_H

#include "debuginfo/location.h"

/* Mends a location that Go's DWARF has given, or else makes the variable unavailable. */
void go_restore_padding(struct variable *variable);

#endif
