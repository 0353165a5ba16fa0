// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/pool.h"
#include "base/section.h"
#include "user/binary.h"

const struct root own_root = { .descriptor = -1, .prefix = "" };

/* Opening a device or a FIFO can have side effects, so the file's type is checked first. */
int root_open(const struct root *root, const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT };
	int place = *root->prefix ?
		(int)syscall(SYS_openat2, root->descriptor, path, &how, sizeof(how)) :
		open(path, (int)how.flags);
	int descriptor = -1, err = ENOEXEC;
	struct stat status = {};

	if (place < 0)
		return -1;
	if (!fstat(place, &status) && S_ISREG(status.st_mode)) {
		descriptor = open(pool_printf("/proc/self/fd/%d", place), O_RDONLY | O_CLOEXEC);
		err = errno;
	} else if (S_ISDIR(status.st_mode)) {
		err = EISDIR;
	}
	close(place);
	errno = err;
	return descriptor;
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

struct root root_of_process(pid_t pid)
{
	const char *root = pool_printf("/proc/%d/root", pid);

	if (is_same_file(root, "/") &&
	    is_same_file(pool_printf("/proc/%d/ns/mnt", pid), "/proc/self/ns/mnt"))
		return own_root;
	return (struct root) { pool_adopt_descriptor(open(root, O_PATH | O_CLOEXEC)), root };
}

bool binary_segment(const struct binary *binary, u32 type, u64 address, GElf_Phdr *segment)
{
	for (int i = 0; gelf_getphdr(binary->elf, i, segment); i++)
		if (segment->p_type == type &&
		    (type != PT_LOAD || address - segment->p_vaddr < segment->p_filesz))
			return true;
	return false;
}

bool binary_code_offset(const struct binary *binary, u64 address, u64 *offset)
{
	GElf_Phdr segment;

	if (!binary_segment(binary, PT_LOAD, address, &segment) || !(segment.p_flags & PF_X))
		return false;
	*offset = segment.p_offset + address - segment.p_vaddr;
	return true;
}

const u8 *binary_read(const struct binary *binary, u64 address, u64 *size)
{
	GElf_Phdr segment;
	struct stat status;
	u8 *bytes;

	if (!binary_segment(binary, PT_LOAD, address, &segment) ||
	    fstat(binary->descriptor, &status))
		return NULL;
	*size = min_u64(*size, segment.p_vaddr + segment.p_filesz - address);
	if (*size > (u64)status.st_size)
		return NULL;
	bytes = pool_alloc(*size + 1);
	return pread(binary->descriptor, bytes, *size,
		     (off_t)(segment.p_offset + address - segment.p_vaddr)) == (ssize_t)*size ?
		bytes : NULL;
}

bool binary_copy(const struct binary *binary, u64 address, void *to, size_t size)
{
	GElf_Phdr segment;

	return binary_segment(binary, PT_LOAD, address, &segment) &&
	       pread(binary->descriptor, to, size,
		     (off_t)(segment.p_offset + address - segment.p_vaddr)) == (ssize_t)size;
}

static u64 relocated(const struct binary *binary, const GElf_Shdr *table, const GElf_Rela *entry)
{
	Elf_Data *symbols = elf_getdata(elf_getscn(binary->elf, table->sh_link), NULL);
	int index = (int)GELF_R_SYM(entry->r_info);
	GElf_Sym symbol = {};

	if (index && (!gelf_getsym(symbols, index, &symbol) || symbol.st_shndx == SHN_UNDEF ||
		      GELF_ST_TYPE(symbol.st_info) != STT_FUNC))
		return 0;
	return symbol.st_value + (u64)entry->r_addend;
}

u64 binary_pointer_at(const struct binary *binary, u64 address)
{
	u64 pointer = 0;

	for (struct relocation_walk walk = {}; elf_next_relocation(binary->elf, &walk);)
		if (walk.entry.r_offset == address)
			return relocated(binary, &walk.header, &walk.entry);
	return binary_copy(binary, address, &pointer, sizeof(pointer)) ? pointer : 0;
}

/* The start of .eh_frame_hdr, in the one encoding that linkers write. Sorted pairs follow. */
struct unwind_index {
	u8 version, frame_encoding, count_encoding, table_encoding;
	u32 frames, count;
};

static u64 indexed_start(const struct binary *binary, u64 index_address, u64 position)
{
	int32_t start = 0;

	binary_copy(binary, index_address + sizeof(struct unwind_index) + 8 * position, &start,
		    sizeof(start));
	return index_address + (u64)start;
}

u64 binary_function_extent(const struct binary *binary, u64 address)
{
	struct unwind_index index;
	GElf_Phdr segment;
	u64 low = 0, high;

	if (!binary_segment(binary, PT_GNU_EH_FRAME, 0, &segment) ||
	    !binary_copy(binary, segment.p_vaddr, &index, sizeof(index)) || index.version != 1 ||
	    index.count_encoding != DW_EH_PE_udata4 ||
	    index.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return 0;
	for (high = index.count; low < high;) {
		u64 middle = low + (high - low) / 2;

		if (indexed_start(binary, segment.p_vaddr, middle) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || indexed_start(binary, segment.p_vaddr, low - 1) != address)
		return 0;
	/* The table gives no end for the last function, so only its first instruction counts. */
	return low < index.count ? indexed_start(binary, segment.p_vaddr, low) - address : 1;
}

bool binary_is_go(const struct binary *binary)
{
	return elf_stored_section(binary->elf, ".go.buildinfo") ||
	       elf_stored_section(binary->elf, ".gopclntab");
}

static bool mentions_compiler(const struct binary *binary, const char *name)
{
	Elf_Data *data = elf_getdata(elf_stored_section(binary->elf, ".comment"), NULL);

	return data && data->d_buf && memmem(data->d_buf, data->d_size, name, strlen(name));
}

bool binary_may_be_by_llvm(const struct binary *binary)
{
	return mentions_compiler(binary, "clang") ||
	       mentions_compiler(binary, "rustc") ||
	       (elf_stored_section(binary->elf, ".gnu_debugdata") &&
		!elf_stored_section(binary->elf, ".comment"));
}

static void read_dynamic(struct binary *binary)
{
	Elf_Scn *section = elf_stored_section(binary->elf, ".dynamic");
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Shdr header;
	GElf_Dyn entry;

	binary->is_library = binary->header.e_type == ET_DYN;
	for (int i = 0; gelf_getshdr(section, &header) && gelf_getdyn(data, i, &entry); i++) {
		const char *text = elf_strptr(binary->elf, header.sh_link, entry.d_un.d_val);

		if (entry.d_tag == DT_SONAME)
			binary->soname = text;
		else if (entry.d_tag == DT_RPATH)
			binary->rpath = text;
		else if (entry.d_tag == DT_RUNPATH)
			binary->runpath = text;
		else if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
			binary->is_library = false;
		else if (entry.d_tag == DT_NEEDED && text)
			*pool_append(binary->needed.items, binary->needed.count) = text;
	}
	binary->is_static = !binary->is_library && !binary->needed.count;
}

static bool fail_not_elf(const struct binary *binary, struct error *error)
{
	char start[2] = "";

	if (pread(binary->descriptor, start, sizeof(start), 0) > 0 && !memcmp(start, "#!", 2))
		return fail(error, "%s is a script, not a compiled program", binary->path) ||
		       hint(error, "name its interpreter, or the program that it starts");
	return fail(error, "%s is not a program or a library: it is no ELF file", binary->path);
}

static bool check_header(const struct binary *binary, const struct arch *arch, struct error *error)
{
	const GElf_Ehdr *header = &binary->header;
	GElf_Phdr segment;

	if (header->e_ident[EI_CLASS] != ELFCLASS64)
		return fail(error, "%s is a 32-bit program: only its system calls can be traced",
			    binary->path);
	if (header->e_machine != arch->machine || header->e_ident[EI_DATA] != ELFDATA2LSB)
		return fail(error, "%s is for another architecture than %s", binary->path,
			    arch->name);
	if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
		return fail(error, "%s is not linked, so it never runs", binary->path) ||
		       hint(error, "name the program or library; a kernel module goes by its name");
	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    segment.p_filesz == segment.p_memsz)
			return true;
	return fail(error, "%s holds no code: it is a debug file, or damaged", binary->path) ||
	       hint(error, "name the program itself, and give --debug-dir for its debug file");
}

bool binary_load(struct binary *binary, int descriptor, const struct arch *arch,
		 struct error *error)
{
	binary->descriptor = descriptor;
	binary->arch = arch;
	elf_version(EV_CURRENT);
	/* Not mapped: a mapping would get other tracers' breakpoints, and fault if it is cut. */
	binary->elf = elf_begin(descriptor, ELF_C_READ, NULL);
	if (elf_kind(binary->elf) != ELF_K_ELF || !gelf_getehdr(binary->elf, &binary->header)) {
		fail_not_elf(binary, error);
	} else if (check_header(binary, arch, error)) {
		pool_adopt_descriptor(descriptor);
		elf_adopt(binary->elf);
		read_dynamic(binary);
		return true;
	}
	elf_end(binary->elf);
	close(descriptor);
	return false;
}
