/* SPDX-License-Identifier: GPL-2.0 */
/* Kprobes that the module sets for its own ends, where the kernel has no tracepoint. */
#ifndef KW_LISTENER_H
#define KW_LISTENER_H

#include <linux/kprobes.h>

/* Starts out zero. Its owner serialises the calls, which sleep. */
struct kw_listener {
	struct kprobe kp;
	bool is_on;
};

int kw_listener_start(struct kw_listener *listener, const char *function,
		      kprobe_pre_handler_t handler);

/* As kw_listener_start(), but succeeds if the compiler has left no such function to hook. */
int kw_listener_try(struct kw_listener *listener, const char *function,
		    kprobe_pre_handler_t handler);

/* False if one cannot be disarmed. Its handler then goes on, and the module stays loaded. */
bool kw_listeners_stop(struct kw_listener *listeners, unsigned int count);

#endif
