// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/note.h"
#include "base/pool.h"
#include "kernel/kcore.h"

#define MAX_NOTES_SIZE (1 << 20)

static bool read_at(const struct kcore *kcore, u64 offset, void *to, size_t size)
{
	return pread(kcore->file, to, size, (off_t)offset) == (ssize_t)size;
}

static const char *read_facts(const struct kcore *kcore, const Elf64_Phdr *segment)
{
	const char *facts = NULL;
	size_t length;
	char *notes;

	if (segment->p_type != PT_NOTE || segment->p_filesz > MAX_NOTES_SIZE)
		return NULL;
	notes = pool_alloc(segment->p_filesz + 1);
	if (read_at(kcore, segment->p_offset, notes, segment->p_filesz))
		facts = note_find(notes, segment->p_filesz, "VMCOREINFO", 0, &length);
	return facts ? pool_strndup(facts, length) : NULL;
}

bool kcore_open(struct kcore *kcore, const char *path)
{
	Elf64_Ehdr header;

	*kcore = (struct kcore) { .file = open(path, O_RDONLY | O_CLOEXEC) };
	if (kcore->file < 0 || !read_at(kcore, 0, &header, sizeof(header)) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
	    header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_phentsize != sizeof(Elf64_Phdr))
		return false;
	kcore->nr_segments = header.e_phnum;
	kcore->segments = pool_alloc(kcore->nr_segments * sizeof(Elf64_Phdr));
	if (!read_at(kcore, header.e_phoff, kcore->segments,
		     kcore->nr_segments * sizeof(Elf64_Phdr)))
		return false;
	for (size_t i = 0; i < kcore->nr_segments && !kcore->facts; i++)
		kcore->facts = read_facts(kcore, &kcore->segments[i]);
	return kcore->facts;
}

void kcore_close(struct kcore *kcore)
{
	if (kcore->file >= 0)
		close(kcore->file);
}

u64 kcore_symbol(const struct kcore *kcore, const char *name)
{
	const char *key = pool_printf("\nSYMBOL(%s)=", name), *at = strstr(kcore->facts, key);

	return at ? strtoull(at + strlen(key), NULL, 16) : 0;
}

size_t kcore_read_some(const struct kcore *kcore, u64 address, void *to, size_t size)
{
	for (size_t i = 0; i < kcore->nr_segments; i++) {
		const Elf64_Phdr *segment = &kcore->segments[i];
		u64 inside = address - segment->p_vaddr;

		if (segment->p_type != PT_LOAD || inside >= segment->p_filesz)
			continue;
		size = min_u64(size, segment->p_filesz - inside);
		return read_at(kcore, segment->p_offset + inside, to, size) ? size : 0;
	}
	return 0;
}

bool kcore_read(const struct kcore *kcore, u64 address, void *to, size_t size)
{
	return kcore_read_some(kcore, address, to, size) == size;
}
