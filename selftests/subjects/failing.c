// SPDX-License-Identifier: GPL-2.0
/* Calls the C library so that it fails, and so that it only seems to. errno is stale throughout. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <pwd.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static volatile long sink;
static volatile size_t huge = SIZE_MAX / 2;

#define CALL(call) (errno = EXDEV, sink = (long)(call))

static void fail(void)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	FILE *folder = fopen("/", "r");
	char line[8];
	void *memory;
	pid_t pid;

	CALL(opendir("/nope"));
	CALL(open("/nope/file", O_RDONLY));
	CALL(mkdtemp((char[]) { "short" }));
	CALL(chdir("/dev/null"));
	CALL(mmap(NULL, 4096, PROT_READ, MAP_SHARED, 999, 0));
	CALL(realloc(NULL, huge));
	CALL(fgets(line, sizeof(line), folder));
	CALL(fwrite("abc", 1, 3, folder));
	CALL(getpriority(PRIO_PROCESS, INT32_MAX));
	CALL(strtol("99999999999999999999", NULL, 10));
	CALL(posix_memalign(&memory, 3, 8));
	CALL(posix_spawn(&pid, "/nope", NULL, NULL, (char *[]) { "nope", NULL }, environ));
	CALL(pthread_mutex_trylock(&mutex));
	CALL(pthread_mutex_trylock(&mutex));
#ifndef ALONE
	CALL(dlopen("/nope.so", RTLD_NOW));
#endif
}

static void seem_to_fail(void)
{
	FILE *empty = fopen("/dev/null", "r");
	DIR *folder = opendir("/");
	char line[8];

	CALL(getenv("KWITNESS_HAS_NO_SUCH_VARIABLE"));
	CALL(strchr("abc", 'x'));
	CALL(strcmp("a", "b"));
	CALL(strncmp("abc", "abd", 2));
	CALL(atoi("-1"));
	CALL(realloc(malloc(1), 0));
	CALL(fgets(line, sizeof(line), empty));
	CALL(fwrite("abc", 0, 3, empty));
	CALL(setpriority(PRIO_PROCESS, 0, -1));
	CALL(getpriority(PRIO_PROCESS, 0));
	CALL(snprintf(line, sizeof(line), "%d", 42));
	while (CALL(readdir(folder)))
		;
#ifndef ALONE
	CALL(getpwnam("kwitness-has-no-such-user"));
#endif
}

int main(void)
{
	fail();
	seem_to_fail();
	return 0;
}
