// SPDX-License-Identifier: GPL-2.0
/* remapper WAY: replaces some of its own code by a copy, as loaders for huge pages do. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))
#define SIZE (64 << 10)
#define RW (PROT_READ | PROT_WRITE)
#define RX (PROT_READ | PROT_EXEC)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)

/* Pages of their own, of any size. */
asm(".pushsection .text; .balign 65536; moved_code:; .popsection");
extern char moved_code[] __attribute__((visibility("hidden")));

TRACED long moved(long n)
{
	return 7 * n + 1;
}

TRACED long relay(long (*function)(long), long n)
{
	return function(n) + 1;
}

asm(".pushsection .text; .balign 65536; .popsection");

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

static int by_copying_back(void)
{
	void *copy = new_copy();

	copy_into(mmap(moved_code, SIZE, RW | PROT_EXEC, ANONYMOUS | MAP_FIXED, -1, 0), copy);
	return mprotect(moved_code, SIZE, RX);
}

static int by_shared_file(void)
{
	int file = memfd_create("code", 0);

	return write(file, moved_code, SIZE) != SIZE || munmap(moved_code, SIZE) ||
	       mmap(moved_code, SIZE, RX, MAP_SHARED | MAP_FIXED, file, 0) != moved_code;
}

/* Other code comes there, which is all traps and must stay so. */
static int by_other_code(void)
{
	static const char traps[SIZE] = { [0 ... SIZE - 1] = (char)0xcc };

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
	if (!strcmp(way, "mremap") ? by_mremap() :
	    !strcmp(way, "back") ? by_copying_back() : by_shared_file())
		return 1;
	return moved(2) != 15 || stays(3) != 3;
}
