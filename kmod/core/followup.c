// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/sched/task.h>

#include "core/followup.h"

/* A handler cannot allocate on a real-time kernel. A slot is taken until its work begins. */
#define NR_SLOTS 512

static struct slot {
	struct callback_head work;
	struct kw_followup followup;
} slots[NR_SLOTS];

static DECLARE_BITMAP(taken, NR_SLOTS);
static bool was_used;

static void run(struct callback_head *work)
{
	struct slot *slot = container_of(work, struct slot, work);
	struct kw_followup followup = slot->followup;

	clear_bit_unlock(slot - slots, taken);
	if (!(current->flags & PF_EXITING))
		followup.run(&followup);
	if (followup.other)
		put_task_struct(followup.other);
	module_put(THIS_MODULE);
}

/* As task_work_add(), which is not exported. Only an exit closes the list. */
static void add_work(struct task_struct *task, struct callback_head *work)
{
	work->next = READ_ONCE(task->task_works);
	while (!try_cmpxchg(&task->task_works, &work->next, work))
		cpu_relax();
	set_tsk_thread_flag(task, TIF_NOTIFY_RESUME);
}

bool kw_followup_add_to(struct task_struct *task, const struct kw_followup *followup)
{
	/* Work that holds tasks up may pile up, and must leave room for the rest. */
	unsigned int i = followup->may_wait ? NR_SLOTS / 4 * 3 : 0;

	if (task->flags & (PF_EXITING | PF_KTHREAD) || !try_module_get(THIS_MODULE))
		return false;
	for_each_clear_bit_from(i, taken, NR_SLOTS) {
		if (test_and_set_bit_lock(i, taken))
			continue;
		slots[i] = (struct slot) { .work.func = run, .followup = *followup };
		if (followup->other)
			get_task_struct(followup->other);
		WRITE_ONCE(was_used, true);
		add_work(task, &slots[i].work);
		return true;
	}
	module_put(THIS_MODULE);
	return false;
}

void kw_followups_exit(void)
{
	/* For a task that has put the module, and not yet left its code. */
	if (was_used)
		synchronize_rcu_tasks();
}
