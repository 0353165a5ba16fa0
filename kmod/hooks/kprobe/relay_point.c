// SPDX-License-Identifier: GPL-2.0
/* The only file of the module that is built with ftrace sites. */
#include "hooks/kprobe/relay.h"

noinline void kw_relay_point(void *message)
{
	asm volatile("" : : "r" (message) : "memory");
}
