// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>
#include <string.h>

#include "base/word_list.h"
#include "lib/damage.h"
#include "lib/fuzz.h"

struct region {
	u64 offset, size, align;
};

static u64 weight_of(const char *section)
{
	if (is_listed(section, "|.debug_info|.BTF|.gopclntab|.noptrdata|.gnu_debugdata|"
			       ".debug_cu_index|.note.stapsdt|"))
		return 16;
	return strstr(section, ".debug_") == section ? 3 : 1;
}

/* A table of headers, or a section. */
static struct region choose_region(Elf *elf, u64 *state)
{
	struct region chosen = { 0, sizeof(Elf64_Ehdr), 1 };
	GElf_Shdr header;
	GElf_Ehdr file;
	u64 total = 0;

	if (!gelf_getehdr(elf, &file) || !pick(state, 32))
		return chosen;
	if (file.e_phnum && !pick(state, 24))
		return (struct region) { file.e_phoff, (u64)file.e_phnum * file.e_phentsize, 4 };
	if (!pick(state, 10))
		return (struct region) { file.e_shoff, (u64)file.e_shnum * file.e_shentsize, 4 };
	for (Elf_Scn *at = NULL; gelf_getshdr(at = elf_nextscn(elf, at), &header);) {
		const char *name = elf_strptr(elf, file.e_shstrndx, header.sh_name) ?: "";
		bool has_words = header.sh_entsize > 1 || !strcmp(name, ".BTF");

		total += weight_of(name);
		if (pick(state, total) < weight_of(name))
			chosen = (struct region) { header.sh_offset, header.sh_size,
						   has_words ? 4 : 1 };
	}
	return chosen;
}

size_t damage_elf(u8 *data, size_t size, unsigned int seed)
{
	u64 state = seed;
	struct region region;
	Elf *elf;

	if (!size || !pick(&state, 100))
		return pick(&state, size + 1);
	elf_version(EV_CURRENT);
	elf = elf_memory((char *)data, size);
	region = choose_region(elf, &state);
	elf_end(elf);
	if (region.offset >= size || region.size - 1 >= size - region.offset)
		region = (struct region) { 0, size, 1 };
	for (u64 left = 1 + pick(&state, 3); left; left--)
		damage_field(data + region.offset, region.size, region.align, &state);
	return size;
}
