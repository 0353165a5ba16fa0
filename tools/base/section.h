/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_SECTION_H
#define KW_SECTION_H

#include <elfutils/libdw.h>
#include <gelf.h>

/* Returns the named section, or NULL. In a debug file it may have a header and no contents. */
Elf_Scn *elf_section_named(Elf *elf, const char *name);

/* As elf_section_named(), but also NULL if the file lacks the section's contents. */
Elf_Scn *elf_stored_section(Elf *elf, const char *name);

/* Has the current pool call elf_end() on @elf, which may be NULL. Returns @elf. */
Elf *elf_adopt(Elf *elf);
/* Returns the unwind rules of .eh_frame, or NULL. The current pool releases them. */
Dwarf_CFI *elf_frames(Elf *elf);

/* A place among the relocations that the loader applies. Begin with a zeroed one. */
struct relocation_walk {
	Elf_Scn *section;
	Elf_Data *data;
	int next;
	GElf_Shdr header;
	GElf_Rela entry;
};

bool elf_next_relocation(Elf *elf, struct relocation_walk *walk);

#endif
