// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "core/listener.h"

/* This many kprobes are unregistered in one grace period. */
#define BATCH 8

int kw_listener_start(struct kw_listener *listener, const char *function,
		      kprobe_pre_handler_t handler)
{
	int err;

	if (listener->is_on)
		return 0;
	listener->kp = (struct kprobe) { .symbol_name = function, .pre_handler = handler };
	err = register_kprobe(&listener->kp);
	listener->is_on = !err;
	return err;
}

int kw_listener_try(struct kw_listener *listener, const char *function,
		    kprobe_pre_handler_t handler)
{
	int err = kw_listener_start(listener, function, handler);

	if (!err || err == -ENOMEM)
		return err;
	pr_info_ratelimited("kwitness: cannot hook %s (%d), and does without\n", function, err);
	return 0;
}

/* Unregistering would not say that it has failed, and left the probe armed. */
static bool disarm(struct kw_listener *listener)
{
	if (!disable_kprobe(&listener->kp))
		return true;
	pr_err("kwitness: cannot unhook %s; the module must stay loaded\n",
	       listener->kp.symbol_name);
	__module_get(THIS_MODULE);
	return false;
}

bool kw_listeners_stop(struct kw_listener *listeners, unsigned int count)
{
	struct kprobe *batch[BATCH];
	unsigned int i, size = 0;
	bool has_stopped = true;

	for (i = 0; i < count; i++) {
		if (listeners[i].is_on && disarm(&listeners[i])) {
			listeners[i].is_on = false;
			batch[size++] = &listeners[i].kp;
		}
		has_stopped &= !listeners[i].is_on;
		if (size == BATCH || i == count - 1) {
			unregister_kprobes(batch, size);
			size = 0;
		}
	}
	return has_stopped;
}
