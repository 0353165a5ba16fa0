// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "user/relocations.h"

bool relocation_is_thread_local(const struct binary *binary, const struct relocation *relocation)
{
	const struct thread_abi *abi = &binary->arch->threads;
	u32 type = relocation->type;

	return type && (type == abi->fixed_type || type == abi->module_type ||
			type == abi->offset_type || type == abi->descriptor_type);
}

static void add_section(struct binary *binary, Elf_Scn *section, Elf_Scn *table)
{
	Elf_Data *entries = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
	struct relocations *all = binary->relocations;
	GElf_Shdr header;
	GElf_Rela entry;

	if (!gelf_getshdr(table, &header))
		return;
	for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
		struct relocation own = {
			.slot = entry.r_offset, .type = (u32)GELF_R_TYPE(entry.r_info),
			.addend = (u64)entry.r_addend,
		};
		int index = (int)GELF_R_SYM(entry.r_info);
		GElf_Sym symbol;

		if (index) {
			if (!gelf_getsym(symbols, index, &symbol))
				continue;
			own.symbol = elf_strptr(binary->elf, header.sh_link, symbol.st_name) ?: "";
			own.is_import = symbol.st_shndx == SHN_UNDEF;
			own.is_weak = GELF_ST_BIND(symbol.st_info) == STB_WEAK;
		}
		if (relocation_is_thread_local(binary, &own) ||
		    (own.is_import && !strncmp(own.symbol, "__", 2)))
			*pool_append(all->items, all->count) = own;
	}
}

const struct relocations *binary_relocations(struct binary *binary)
{
	GElf_Shdr header;

	if (binary->relocations)
		return binary->relocations;
	binary->relocations = pool_new(struct relocations);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    header.sh_flags & SHF_ALLOC)
			add_section(binary, section, elf_getscn(binary->elf, header.sh_link));
	return binary->relocations;
}
