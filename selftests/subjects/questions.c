// SPDX-License-Identifier: GPL-2.0
/* questions ACTION [NUMBER]: each action has a known answer to some everyday question. */
#include <netdb.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define TRACED __attribute__((noinline))
#else
#define TRACED __attribute__((noipa))
#endif
#define MILLISECOND 1000
#define NR_THREADS 4

int SSL_write(void *connection, const void *buffer, int size);
int SSL_read(void *connection, void *buffer, int size);
int SSL_write_ex(void *connection, const void *buffer, size_t size, size_t *written);
int SSL_read_ex(void *connection, void *buffer, size_t size, size_t *got);

static long number;
static void *volatile kept;
static volatile long sink;
static jmp_buf escape;

TRACED int begin_job(long id, const char *name)
{
	return (int)(sink = id) * 10;
}

TRACED void retry_job(long id)
{
	sink = -id;
}

TRACED void end_job(long id, int status)
{
	sink = id + status;
}

TRACED void cancel_job(int id, const char *name)
{
	sink = id + *name;
}

static void *end_first_job(void *unused)
{
	end_job(1, -5);
	return NULL;
}

/* 1 and 2 overlap, 3 starts twice, 4 is cancelled, 5 never ends and 6 never starts. */
static void jobs(void)
{
	pthread_t thread;

	begin_job(1, "slow");
	begin_job(2, "quick");
	end_job(2, 0);
	usleep(200 * MILLISECOND);
	pthread_create(&thread, NULL, end_first_job, NULL);
	pthread_join(thread, NULL);
	begin_job(3, "first try");
	retry_job(3);
	end_job(3, 7);
	begin_job(4, "unwanted");
	cancel_job(4, "by the user");
	begin_job(5, "forgotten");
	end_job(6, 0);
}

/* The child ends a job that has the number of its parent's. */
static void job_of_parent(void)
{
	begin_job(1, "parent's");
	if (!fork()) {
		end_job(1, 1);
		_exit(0);
	}
	wait(NULL);
	end_job(1, 2);
}

/* Begins NUMBER jobs, and then ends them. */
static void backlog(void)
{
	for (long id = 0; id < number; id++)
		begin_job(id, "");
	for (long id = 0; id < number; id++)
		end_job(id, 0);
}

/* Each thread ends the jobs that its neighbour has begun. */
static void *relay_jobs(void *index)
{
	static pthread_barrier_t barrier;
	long own = (long)index, other = (own + 1) % NR_THREADS;

	if (own == NR_THREADS) {
		pthread_barrier_init(&barrier, NULL, NR_THREADS);
		return NULL;
	}
	for (long i = 0; i < number; i++)
		begin_job(i * NR_THREADS + own, "");
	pthread_barrier_wait(&barrier);
	for (long i = 0; i < number; i++)
		end_job(i * NR_THREADS + other, 0);
	return NULL;
}

static void relay(void)
{
	pthread_t threads[NR_THREADS];

	relay_jobs((void *)NR_THREADS);
	for (long i = 0; i < NR_THREADS; i++)
		pthread_create(&threads[i], NULL, relay_jobs, (void *)i);
	for (long i = 0; i < NR_THREADS; i++)
		pthread_join(threads[i], NULL);
}

TRACED void lose_small(void)
{
	kept = malloc(24);
}

TRACED void lose_large(void)
{
	kept = realloc(calloc(10, 10), 5000);
}

TRACED void lose_aligned(void)
{
	void *block;

	sink = posix_memalign(&block, 64, 700);
}

TRACED void tidy(size_t size)
{
	kept = realloc(malloc(size), 2 * size);
	free(kept);
	free(calloc(size, 1));
}

static void leak(void)
{
	for (long i = 0; i < number; i++) {
		tidy(16 + (size_t)i % 500);
		if (i % (number / 5) == 0)
			lose_small();
	}
	lose_large();
	lose_aligned();
}

TRACED void nap(void)
{
	usleep(MILLISECOND);
}

TRACED void await_lock(void)
{
	usleep(600 * MILLISECOND);
}

static void waits(void)
{
	for (int i = 0; i < 60; i++) {
		nap();
		if (i % 20 == 0)
			await_lock();
	}
}

static long own_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

TRACED void burn(long milliseconds)
{
	for (long end = own_milliseconds() + milliseconds; own_milliseconds() < end;)
		for (int i = 0; i < 100000; i++)
			sink += i;
}

TRACED void hot(void)
{
	burn(1500);
}

TRACED void warm(void)
{
	burn(500);
}

static void spin(void)
{
	hot();
	warm();
}

TRACED int step(int id)
{
	sink = getppid();
	return id;
}

static void *step_in_thread(void *unused)
{
	step(99);
	return NULL;
}

/* 2 fails, 3 is left by longjmp(), and 4 calls 2. Another thread makes a step during each. */
TRACED int request(int id)
{
	pthread_t thread;

	step(10 * id);
	pthread_create(&thread, NULL, step_in_thread, NULL);
	pthread_join(thread, NULL);
	if (id == 3)
		longjmp(escape, 1);
	if (id == 4)
		request(2);
	step(10 * id + 1);
	return id == 2 ? -1 : 0;
}

static void requests(void)
{
	step(0);
	request(1);
	request(2);
	if (!setjmp(escape))
		request(3);
	step(1);
	request(4);
	request(5);
	step(2);
}

TRACED void wait_for(const char *what, unsigned int seconds)
{
	if (!seconds)
		longjmp(escape, 1);
	printf("waiting for %s\n", what);
	fflush(stdout);
	sleep(seconds);
}

static void hang(void)
{
	if (!setjmp(escape))
		wait_for("nothing", 0);
	wait_for("a moment", 1);
	wait_for("ever", 1000);
}

/* Under the name bash, this is the shell's. */
TRACED char *readline(const char *prompt)
{
	static char line[] = "ls -l /etc";

	return line;
}

static void converse(void)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST }, *found;
	char buffer[64];
	size_t size;

	kept = readline("$ ");
	sink = getaddrinfo("127.0.0.9", NULL, &hints, &found);
	SSL_write(NULL, memcpy(buffer, "GET /x", 7), 6);
	SSL_read(NULL, buffer, 1);
	SSL_read(NULL, buffer, sizeof(buffer));
	SSL_write_ex(NULL, memcpy(buffer, "PUT /y", 7), 6, &size);
	SSL_read_ex(NULL, buffer, sizeof(buffer), &size);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} actions[] = {
		{ "jobs", jobs }, { "job_of_parent", job_of_parent }, { "backlog", backlog },
		{ "relay", relay }, { "leak", leak }, { "waits", waits }, { "spin", spin },
		{ "requests", requests }, { "hang", hang }, { "converse", converse },
	};

	number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	for (size_t i = 0; argc > 1 && i < sizeof(actions) / sizeof(*actions); i++) {
		if (!strcmp(argv[1], actions[i].name)) {
			actions[i].run();
			return 0;
		}
	}
	return 2;
}
