// SPDX-License-Identifier: GPL-2.0
/* The only file of the module that is built with ftrace sites. */
#include "hooks/kprobe/kprobe_batch.h"

noinline void kw_kprobe_batch_point(void *message)
{
	asm volatile("" : : "r" (message) : "memory");
}
