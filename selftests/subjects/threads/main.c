// SPDX-License-Identifier: GPL-2.0
/* Gives thread-local variables other values in each of two threads. Opens the libraries named. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#include "library.h"

__thread int counter = 1;
static __thread volatile struct {
	short low, high;
} pair __attribute__((aligned(64)));
#ifndef ALONE
__thread int contested = 3;
#endif
__thread void *volatile own_pointer;
/* Nothing uses this, so the linker drops it. */
__thread int dropped = 9;

static TRACED int look(int step)
{
	counter++;
	errno = ERANGE;
	return step + exported;
}

static void *work(void *argument)
{
	int base = *(int *)argument;

#ifdef __powerpc64__
	asm("mr %0, 13" : "=r" (own_pointer));
#else
	own_pointer = __builtin_thread_pointer();
#endif
	counter = base;
	pair.low = (short)(base + 1);
	pair.high = (short)(base + 2);
	peek(base);
	poke(base + 3);
	errno = base;
	peek(base + 1);
	look(base);
	return NULL;
}

#ifndef ALONE
static int (*late_peek)(int step), (*late_poke)(int value);

static void *use(void *argument)
{
	int base = *(int *)argument;

	late_peek(base);
	late_poke(base + 3);
	late_peek(base + 1);
	return NULL;
}

/* The second time, the library gets the number of the first, whose block this thread still has. */
static int open_twice(const char *path)
{
	for (int base = 10; base <= 20; base += 10) {
		void *library = dlopen(path, RTLD_LAZY | RTLD_DEEPBIND);
		pthread_t thread;

		if (!library)
			return 1;
		late_peek = dlsym(library, "peek");
		late_poke = dlsym(library, "poke");
		use(&base);
		if (base == 20 && !pthread_create(&thread, NULL, use, &(int) { 30 }))
			pthread_join(thread, NULL);
		dlclose(library);
	}
	return 0;
}
#endif

int main(int argc, char **argv)
{
	int first = 10, second = 20;
	pthread_t thread;

#ifndef ALONE
	if (argc > 1)
		return open_twice(argv[1]);
#endif
	work(&first);
	return pthread_create(&thread, NULL, work, &second) || pthread_join(thread, NULL);
}
