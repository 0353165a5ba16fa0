// SPDX-License-Identifier: GPL-2.0
#include <linux/workqueue.h>

#include "hooks/uprobe/errand.h"

struct errand {
	struct work_struct work;
	int (*task)(void *data);
	void *data;
	int err;
};

static void run_errand(struct work_struct *work)
{
	struct errand *errand = container_of(work, struct errand, work);

	errand->err = errand->task(errand->data);
}

int kw_in_worker(int (*task)(void *data), void *data)
{
	struct errand errand = { .task = task, .data = data };

	if (current_work())
		return task(data);
	INIT_WORK_ONSTACK(&errand.work, run_errand);
	queue_work(system_long_wq, &errand.work);
	flush_work(&errand.work);
	destroy_work_on_stack(&errand.work);
	return errand.err;
}
