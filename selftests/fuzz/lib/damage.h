/* SPDX-License-Identifier: GPL-2.0 */
/* Damage that leaves everything else in its place. */
#ifndef KW_FUZZ_DAMAGE_H
#define KW_FUZZ_DAMAGE_H

#include "base/base.h"

/* Changes one field of up to 8 bytes, at a multiple of @align. @size is not 0. */
void damage_field(u8 *bytes, size_t size, size_t align, u64 *state);

/* Damages a header or a section of an ELF file, or cuts it short. Returns the new size. */
size_t damage_elf(u8 *data, size_t size, unsigned int seed);

#endif
