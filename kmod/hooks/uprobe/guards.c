// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>

#include "arch/arch.h"
#include "core/listener.h"
#include "hooks/uprobe/debuggers.h"
#include "hooks/uprobe/guards.h"
#include "hooks/uprobe/semaphore.h"
#include "hooks/uprobe/text_copies.h"

static int on_mapping(struct kprobe *kp, struct pt_regs *regs)
{
	kw_semaphores_on_mapping((void *)*kw_arch_argument(regs, 0));
	return kw_on_mapping(kp, regs);
}

static const struct {
	const char *function;
	kprobe_pre_handler_t handler;
} guards[] = {
	{ "arch_ptrace", kw_on_ptrace },
	{ "mm_access", kw_on_mm_access },
	{ "uprobe_munmap", kw_on_unmapping },
	{ "perf_event_mmap", on_mapping },
	{ "copy_vma", kw_on_move },
};

static struct kw_listener listeners[ARRAY_SIZE(guards)];
static unsigned int nr_users;
static DEFINE_MUTEX(guards_lock);

int kw_guards_get(void)
{
	unsigned int i;
	int err = 0;

	mutex_lock(&guards_lock);
	for (i = 0; !nr_users && !err && i < ARRAY_SIZE(guards); i++)
		err = kw_listener_try(&listeners[i], guards[i].function, guards[i].handler);
	if (err)
		kw_listeners_stop(listeners, ARRAY_SIZE(listeners));
	else
		nr_users++;
	mutex_unlock(&guards_lock);
	return err;
}

void kw_guards_put(void)
{
	mutex_lock(&guards_lock);
	if (!--nr_users) {
		kw_listeners_stop(listeners, ARRAY_SIZE(listeners));
		kw_debuggers_forget();
	}
	mutex_unlock(&guards_lock);
}

/* A follow-up may have outlived the last user. */
void kw_guards_exit(void)
{
	kw_debuggers_forget();
}
