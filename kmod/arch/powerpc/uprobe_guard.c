// SPDX-License-Identifier: GPL-2.0
/*
 * Uprobes emulate the probed instruction on the way back to user space, after
 * r14 to r31 have been reloaded, so a write to one of those is lost. Kernels
 * that sanitize registers reload them again; the others do so only if a signal
 * seems to be pending. So one is made to seem so.
 */
#include <linux/kprobes.h>
#include <linux/mutex.h>
#include <linux/sched/signal.h>
#include <linux/uprobes.h>
#include <asm/uprobes.h>

#include "arch/user.h"

#define LOSES_WRITES (!IS_ENABLED(CONFIG_INTERRUPT_SANITIZE_REGISTERS))

static void keep_writes(u32 word)
{
	unsigned int opcode = word >> 26;
	bool is_branch = opcode == 16 || opcode == 18 || opcode == 19;

	/* A result goes to one of two fields; a prefix has them in the next word. */
	if (opcode == 1 || (!is_branch && ((word >> 21 & 31) >= 13 || (word >> 16 & 31) >= 14)))
		set_thread_flag(TIF_SIGPENDING);
}

void kw_arch_uprobe_hit(const struct kw_instruction *own)
{
	if (LOSES_WRITES)
		keep_writes(own->words[0]);
}

/* While a uprobe is being removed, it is still hit, and no handler is called. */
static int on_emulation(struct kprobe *kp, struct pt_regs *regs)
{
	keep_writes(((const struct arch_uprobe *)regs->gpr[3])->insn[0]);
	return 0;
}

static DEFINE_MUTEX(guard_lock);
static struct kprobe guard;
static bool is_guarded;

int kw_arch_uprobes_prepare(void)
{
	int err = 0;

	mutex_lock(&guard_lock);
	if (LOSES_WRITES && !is_guarded) {
		guard = (struct kprobe) {
			.symbol_name = "arch_uprobe_skip_sstep", .pre_handler = on_emulation
		};
		err = register_kprobe(&guard);
		is_guarded = !err;
	}
	mutex_unlock(&guard_lock);
	return err;
}

void kw_arch_uprobes_exit(void)
{
	if (!is_guarded)
		return;
	/* For a task that had trapped, and has not run since. */
	synchronize_rcu_tasks();
	unregister_kprobe(&guard);
}
