// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "base/section.h"

Elf_Scn *elf_section_named(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) &&
		    !strcmp(elf_strptr(elf, names, header.sh_name) ?: "", name))
			break;
	return section;
}

Elf_Scn *elf_stored_section(Elf *elf, const char *name)
{
	Elf_Scn *section = elf_section_named(elf, name);
	GElf_Shdr header;

	return gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS ? section : NULL;
}

static void end_elf(void *elf)
{
	elf_end(elf);
}

Elf *elf_adopt(Elf *elf)
{
	return pool_adopt(elf, end_elf);
}

static void end_frames(void *frames)
{
	dwarf_cfi_end(frames);
}

Dwarf_CFI *elf_frames(Elf *elf)
{
	return pool_adopt(dwarf_getcfi_elf(elf), end_frames);
}

bool elf_next_relocation(Elf *elf, struct relocation_walk *walk)
{
	while (!gelf_getrela(walk->data, walk->next++, &walk->entry)) {
		bool is_for_loader;

		walk->section = elf_nextscn(elf, walk->section);
		if (!walk->section)
			return false;
		is_for_loader = gelf_getshdr(walk->section, &walk->header) &&
				walk->header.sh_type == SHT_RELA && (walk->header.sh_flags & SHF_ALLOC);
		walk->data = is_for_loader ? elf_getdata(walk->section, NULL) : NULL;
		walk->next = 0;
	}
	return true;
}
