// SPDX-License-Identifier: GPL-2.0
/* remapper WAY: replaces some of its own code by a copy, as loaders for huge pages do. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))
#define SIZE (2 << 20)
#define RW (PROT_READ | PROT_WRITE)
#define RX (PROT_READ | PROT_EXEC)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)

/* Pages of their own, of any size. */
asm(".pushsection .text; .balign 2097152; moved_code:; .popsection");
extern char moved_code[] __attribute__((visibility("hidden")));

TRACED long moved(long n)
{
	return 7 * n + 1;
}

TRACED long relay(long (*function)(long), long n)
{
	return function(n) + 1;
}

asm(".pushsection .text; .balign 2097152; .popsection");

TRACED long stays(long n)
{
	return n;
}

static void *copy_into(void *memory, const void *from)
{
	memcpy(memory, from, SIZE);
	__builtin___clear_cache(memory, (char *)memory + SIZE);
	return memory;
}

static void *new_copy(void)
{
	return copy_into(mmap(NULL, SIZE, RW, ANONYMOUS, -1, 0), moved_code);
}

static int move_over(void *from, void *to)
{
	return mremap(from, SIZE, SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, to) != to;
}

static int by_mremap(void)
{
	void *copy = new_copy();

	return mprotect(copy, SIZE, RX) || move_over(copy, moved_code);
}

static int by_copying_back(int flags)
{
	void *copy = new_copy();

	copy_into(mmap(moved_code, SIZE, RW | PROT_EXEC, ANONYMOUS | MAP_FIXED | flags, -1, 0),
		  copy);
	return mprotect(moved_code, SIZE, RX);
}

static int by_shared_file(void)
{
	int file = memfd_create("code", 0);

	return write(file, moved_code, SIZE) != SIZE || munmap(moved_code, SIZE) ||
	       mmap(moved_code, SIZE, RX, MAP_SHARED | MAP_FIXED, file, 0) != moved_code;
}

/* As libhugetlbfs does. */
static int by_huge_file(void)
{
	int file = memfd_create("code", MFD_HUGETLB);

	return ftruncate(file, SIZE) ||
	       munmap(copy_into(mmap(NULL, SIZE, RW, MAP_SHARED, file, 0), moved_code), SIZE) ||
	       mmap(moved_code, SIZE, RX, MAP_PRIVATE | MAP_FIXED, file, 0) != moved_code;
}

/* Others rely on the seal, so the file must keep even a breakpoint. */
static int by_sealed_file(void)
{
	int file = memfd_create("code", MFD_ALLOW_SEALING);
	void *copy = new_copy();

	return write(file, copy, SIZE) != SIZE || fcntl(file, F_ADD_SEALS, F_SEAL_FUTURE_WRITE) ||
	       mmap(moved_code, SIZE, RX, MAP_SHARED | MAP_FIXED, file, 0) != moved_code ||
	       memcmp(moved_code, copy, SIZE) != 0;
}

/* Other code comes there, which is all traps and must stay so. */
static int by_other_code(void)
{
	static char traps[SIZE];

	memset(traps, 0xcc, SIZE);
	copy_into(mmap(moved_code, SIZE, RW, ANONYMOUS | MAP_FIXED, -1, 0), traps);
	return mprotect(moved_code, SIZE, RX) || memcmp(moved_code, traps, SIZE) != 0;
}

/* The file's own mapping goes to another address. */
TRACED static int elsewhere(void)
{
	char *to = mmap(NULL, SIZE, RX, ANONYMOUS, -1, 0);
	__typeof__(relay) *relay_there = (void *)(to + ((char *)relay - moved_code));

	return move_over(moved_code, to) || relay_there(stays, 5) != 6;
}

int main(int argc, char **argv)
{
	const char *way = argc > 1 ? argv[1] : "";

	if (moved(1) != 8)
		return 1;
	if (!strcmp(way, "other"))
		return by_other_code();
	if (!strcmp(way, "elsewhere"))
		return elsewhere();
	if (!strcmp(way, "sealed"))
		return by_sealed_file();
	if ((!strcmp(way, "mremap") && by_mremap()) ||
	    (!strcmp(way, "back") && by_copying_back(0)) ||
	    (!strcmp(way, "huge") && by_copying_back(MAP_HUGETLB)) ||
	    (!strcmp(way, "huge-file") && by_huge_file()) ||
	    (!strcmp(way, "shared") && by_shared_file()))
		return 1;
	return moved(2) != 15 || stays(3) != 3;
}
