/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_SECTION_H
#define KW_SECTION_H

#include <elfutils/libdw.h>
#include <gelf.h>

/* The section of that name, or NULL. In a debug file it may have a header and no contents. */
Elf_Scn *elf_section_named(Elf *elf, const char *name);

/* NULL also if the file does not have its contents. */
Elf_Scn *elf_stored_section(Elf *elf, const char *name);

/* It ends with the current pool. @elf may be NULL. */
Elf *elf_adopt(Elf *elf);
/* Its .eh_frame, or NULL. That ends with the current pool too. */
Dwarf_CFI *elf_frames(Elf *elf);

#endif
