/* SPDX-License-Identifier: GPL-2.0 */
/* Layer 0: the split units of a file, from their .dwo files or from a DWARF package (.dwp). */
#ifndef KW_DWARF_PACKAGE_H
#define KW_DWARF_PACKAGE_H

#include <elfutils/libdw.h>

#include "base/base.h"

/* Has @dwarf's units looked for in @elf first, for as long as the current pool lasts. */
void package_attach(struct Dwarf *dwarf, Elf *elf, const char *path);

/* The split unit of a skeleton; its address is NULL if it is missing. */
Dwarf_Die split_unit_of(Dwarf_Die *skeleton);

/* Why @dwarf's package has not given a unit, or NULL if it has no package. */
const char *package_problem(struct Dwarf *dwarf);

#endif
