/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's memory, from an ELF core file such as /proc/kcore. */
#ifndef KW_KCORE_H
#define KW_KCORE_H

#include <elf.h>

#include "base/base.h"

struct kcore {
	int file;
	Elf64_Phdr *segments;
	size_t nr_segments;
	const char *facts;	/* the VMCOREINFO note */
};

/* False if it cannot be read, or says nothing about the kernel. Close it either way. */
bool kcore_open(struct kcore *kcore, const char *path);
void kcore_close(struct kcore *kcore);

/* One of the few addresses that the kernel publishes for debuggers, or 0. */
u64 kcore_symbol(const struct kcore *kcore, const char *name);

/* Returns how many of @size bytes there were. Memory that is not mapped may read as zeros. */
size_t kcore_read_some(const struct kcore *kcore, u64 address, void *to, size_t size);
bool kcore_read(const struct kcore *kcore, u64 address, void *to, size_t size);

#endif
