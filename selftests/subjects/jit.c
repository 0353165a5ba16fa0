// SPDX-License-Identifier: GPL-2.0
/* A runtime in small: it copies code to anonymous memory, names it in a perf map, and runs it. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#define SLOT 64

/*
 * Each stub calls its first argument with the second. One links its frame to its caller's, one
 * leaves the link as it is, and one has a number in its place.
 */
#if defined(__x86_64__)
#define RELAY		"mov %rdi, %rax; mov %rsi, %rdi; call *%rax;"
#define LINKED		"push %rbp; mov %rsp, %rbp;" RELAY "pop %rbp; ret;"
#define UNLINKED	"sub $8, %rsp;" RELAY "add $8, %rsp; ret;"
#define MISLINKED	"push %rbp; mov $8, %ebp;" RELAY "pop %rbp; ret;"
#elif defined(__aarch64__)
#define RELAY(link)	"stp x29, x30, [sp, -16]!;" link "mov x9, x0; mov x0, x1; blr x9;" \
			"ldp x29, x30, [sp], 16; ret;"
#define LINKED		RELAY("mov x29, sp;")
#define UNLINKED	RELAY("")
#define MISLINKED	RELAY("mov x29, 8;")
#else
#define RELAY(link)	"mflr 0; std 0, 16(1);" link "stdu 11, -32(1); mr 12, 3; mr 3, 4;" \
			"mtctr 12; bctrl; addi 1, 1, 32; ld 0, 16(1); mtlr 0; blr;"
#define LINKED		RELAY("mr 11, 1;")
#define UNLINKED	RELAY("ld 11, 0(1);")
#define MISLINKED	RELAY("li 11, 8;")
#endif

#define STUB(name, code) \
	extern const char name[] __attribute__((visibility("hidden"))); \
	__asm__(".pushsection .rodata; .balign 64;" #name ":" code ".balign 64; .popsection")

STUB(linked, LINKED);
STUB(unlinked, UNLINKED);
STUB(mislinked, MISLINKED);

static char *memory;
static FILE *map;

static void *compile(size_t slot, const char *stub, const char *name)
{
	char *code = memcpy(memory + slot * SLOT, stub, SLOT);

	__builtin___clear_cache(code, code + SLOT);
	fprintf(map, "%lx %x %s\n", (unsigned long)code, SLOT, name);
	fflush(map);
	return code;
}

static __attribute__((noipa)) long native(void)
{
	return getppid() + 1;
}

static __attribute__((noipa)) long enter(void *outer, void *inner)
{
	return ((long (*)(void *, void *))outer)(inner, native) + 1;
}

/* It goes on as process 1, with a /tmp of its own. */
static void enter_container(void)
{
	int status = 1;

	if (unshare(CLONE_NEWPID | CLONE_NEWNS) || mount("", "/", "", MS_REC | MS_PRIVATE, NULL) ||
	    mount("tmpfs", "/tmp", "tmpfs", 0, NULL))
		exit(1);
	if (fork())
		exit(wait(&status) < 0 || status);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	const char *stub = !strcmp(mode, "unlinked") ? unlinked :
			   !strcmp(mode, "mislinked") ? mislinked : linked;
	char path[32];
	void *outer;

	if (!strcmp(mode, "contained"))
		enter_container();
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(strcmp(mode, "unnamed") ? path : "/dev/null", "w");
	memory = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
		      -1, 0);
	if (!map || memory == MAP_FAILED)
		return 1;
	outer = compile(0, linked, "script:serve");
	enter(outer, compile(1, stub, argc > 2 ? argv[2] : "script:parse"));
	if (!strcmp(mode, "contained") && getchar() == EOF)
		enter(outer, compile(2, linked, "script:reply"));
	if (!strcmp(mode, "reused")) {
		compile(1, linked, "script:reply");
		/* A file's time is only good to a tick. */
		usleep(50000);
		enter(outer, memory + SLOT);
	}
	return 0;
}
