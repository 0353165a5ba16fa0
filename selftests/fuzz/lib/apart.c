// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "base/pool.h"
#include "commands/commands.h"
#include "lib/apart.h"
#include "lib/fuzz.h"

/* Of CPU time, so that a busy machine does not matter. An input takes milliseconds. */
#define HANG_SECONDS 5
#define STATUS_DONE 42

/* The linker's names, for libFuzzer's counters and for --wrap. */
extern u8 counters[] __asm__("__start___sancov_cntrs");
extern u8 counters_end[] __asm__("__stop___sancov_cntrs");
void *real_realloc(void *memory, size_t size) __asm__("__real_realloc");
void *noted_realloc(void *memory, size_t size) __asm__("__wrap_realloc");
void real_free(void *memory) __asm__("__real_free");
void noted_free(void *memory) __asm__("__wrap_free");

const char *input_file(const u8 *data, size_t size)
{
	static char path[32];
	static int file;

	if (!file) {
		file = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	}
	CHECK(!ftruncate(file, (off_t)size) && pwrite(file, data, size, 0) == (ssize_t)size);
	return path;
}

static void on_hang(int signal)
{
	dprintf(STDERR_FILENO, "SUMMARY: no end after %d seconds\n", HANG_SECONDS);
	abort();
}

void run_in_child(void (*work)(const char *path), const char *path)
{
	size_t size = (size_t)(counters_end - counters);
	static u8 *shared;
	int status;
	pid_t child;

	shared = shared ?: mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
	child = fork();
	if (!child) {
		sigaction(SIGPROF, &(struct sigaction) { .sa_handler = on_hang }, NULL);
		setitimer(ITIMER_PROF, &(struct itimerval) { .it_value.tv_sec = HANG_SECONDS },
			  NULL);
		work(path);
		memcpy(shared, counters, size);
		_exit(STATUS_DONE);
	}
	CHECK(child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child);
	CHECK(WIFEXITED(status) && WEXITSTATUS(status) == STATUS_DONE);
	memcpy(counters, shared, size);
}

/* All of the tool's memory comes from realloc(). */
static void **allocated;
static size_t nr_allocated, room;
static bool is_noting;

static void forget(const void *memory)
{
	for (size_t i = memory ? nr_allocated : 0; i--;) {
		if (allocated[i] == memory) {
			allocated[i] = allocated[--nr_allocated];
			return;
		}
	}
}

void *noted_realloc(void *memory, size_t size)
{
	if (!is_noting)
		return real_realloc(memory, size);
	forget(memory);
	if (nr_allocated == room) {
		room = 2 * room + 1024;
		allocated = real_realloc(allocated, room * sizeof(void *));
	}
	return allocated[nr_allocated++] = real_realloc(memory, size);
}

void noted_free(void *memory)
{
	forget(memory);
	real_free(memory);
}

void run_and_free(void (*work)(const char *text), const char *text)
{
	is_noting = true;
	work(text);
	is_noting = false;
	while (nr_allocated)
		real_free(allocated[--nr_allocated]);
}

int run_tool(const char *const *words)
{
	struct options *options = pool_new(struct options);
	static size_t nr_said;
	struct error error = {};
	int count = 0, status;
	static char *said;

	while (words[count])
		count++;
	/* The sanitizers go on writing to the descriptor. */
	stderr = open_memstream(&said, &nr_said);
	stdout = fopen("/dev/null", "w");
	CHECK(parse_options(count, (char **)words, options, &error));
	status = options->verb == VERB_REPORT ? run_report(options) :
		 options->verb == VERB_DEFINE ? run_define(options) : run_list(options);
	fflush(stderr);
	CHECK(status == STATUS_OK || nr_said > strlen("kwitness: ") + 1);
	return status;
}
