// SPDX-License-Identifier: GPL-2.0
/* Opens any machine's ELF file through libdwfl, and makes up for relocations that it lacks. */
#include <byteswap.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pool.h"
#include "define/image.h"

static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			const char *file, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

static bool is_elf_file(int fd)
{
	char magic[SELFMAG];
	struct stat status;

	return !fstat(fd, &status) && S_ISREG(status.st_mode) &&
	       pread(fd, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
}

Dwfl_Module *open_elf_module(const char *path, Elf **elf, u64 *bias, struct error *error)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_nothing, .section_address = dwfl_offline_section_address
	};
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Dwfl_Module *module;
	Dwfl *session;

	if (fd < 0) {
		error_set(error, NULL, "cannot open %s: %s", path, strerror(errno));
		return NULL;
	}
	if (!is_elf_file(fd)) {
		close(fd);
		error_set(error, NULL, "%s is not an ELF file", path);
		error_add_hint(error, "give the vmlinux, not a boot image; unpack a module first");
		return NULL;
	}
	session = dwfl_begin(&callbacks);
	module = session ? dwfl_report_offline(session, path, path, fd) : NULL;
	*elf = module && !dwfl_report_end(session, NULL, NULL) ? dwfl_module_getelf(module, bias) :
								 NULL;
	if (!*elf)
		error_set(error, NULL, "cannot read %s: %s", path, dwfl_errmsg(-1));
	return *elf ? module : NULL;
}

/* Type 1 is a 32-bit address on both machines. What else DWARF has is already filled in. */
static bool gather_addends(Elf_Data *relocations, const Elf_Data *target, bool is_big_endian)
{
	GElf_Rela entry;

	for (int i = 0; gelf_getrela(relocations, i, &entry); i++) {
		u32 in_place;

		if (GELF_R_TYPE(entry.r_info) != R_SH_DIR32) {
			entry.r_info = GELF_R_INFO(0, R_SH_NONE);
		} else if (target->d_buf && entry.r_offset + sizeof(in_place) <= target->d_size) {
			memcpy(&in_place, (const char *)target->d_buf + entry.r_offset, 4);
			entry.r_addend = (int32_t)((u32)entry.r_addend +
						   (is_big_endian ? bswap_32(in_place) : in_place));
		}
		if (!gelf_update_rela(relocations, i, &entry))
			return false;
	}
	return true;
}

static bool rewrite_relocations(Elf *elf)
{
	GElf_Shdr header, target_header;
	GElf_Ehdr file;

	if (!gelf_getehdr(elf, &file))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		Elf_Data *relocations, *contents;
		Elf_Scn *target;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
			continue;
		target = elf_getscn(elf, header.sh_info);
		relocations = elf_getdata(section, NULL);
		contents = elf_getdata(target, NULL);
		if (!gelf_getshdr(target, &target_header) || !relocations || !contents ||
		    (target_header.sh_flags & SHF_COMPRESSED) ||
		    !gather_addends(relocations, contents, file.e_ident[EI_DATA] == ELFDATA2MSB))
			return false;
	}
	file.e_machine = MACHINE_FOR_ADDENDS_IN_PLACE;
	elf_flagelf(elf, ELF_C_SET, ELF_F_LAYOUT);
	return gelf_update_ehdr(elf, &file) && elf_update(elf, ELF_C_WRITE) > 0;
}

/*
 * On sh and xtensa, a part of each addend is in the place that is relocated, which libdwfl
 * ignores. It has no rules for xtensa at all, so that copy claims to be for sh.
 */
const char *path_for_dwarf(const char *path, Elf *elf, const struct machine *machine)
{
	bool is_rewritten = false;
	char *bytes;
	GElf_Ehdr header;
	size_t size;
	int fd;

	if (!gelf_getehdr(elf, &header) || header.e_type != ET_REL || !machine->has_addends_in_place)
		return path;
	bytes = read_file(path, &size);
	fd = bytes ? memfd_create("relocated", MFD_CLOEXEC) : -1;
	if (fd >= 0 && write(fd, bytes, size) == (ssize_t)size) {
		Elf *copy = elf_begin(fd, ELF_C_RDWR, NULL);

		is_rewritten = copy && rewrite_relocations(copy);
		elf_end(copy);
	}
	free(bytes);
	return is_rewritten ? pool_printf("/proc/self/fd/%d", fd) : NULL;
}
