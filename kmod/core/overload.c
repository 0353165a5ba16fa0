// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>
#include <linux/time64.h>

#include "core/overload.h"

#define MAX_DEBT (100 * NSEC_PER_MSEC)
#define MAX_OVERTIME NSEC_PER_SEC
/* A hit that seems longer had its CPU taken away by a hypervisor. */
#define MAX_BILL (5 * NSEC_PER_MSEC)

struct account {
	s64 debt;
	u64 billed_at;
};

/* What hits have taken since the task was asked to yield. */
struct overtime {
	pid_t task;
	unsigned long switches;
	u64 spent;
};

static DEFINE_PER_CPU(struct account, accounts);
static DEFINE_PER_CPU(struct overtime, overtimes);
DEFINE_PER_CPU(u64, kw_paused_until);

bool kw_pause_goes_on(void)
{
	if (kw_now() < raw_cpu_read(kw_paused_until))
		return true;
	raw_cpu_write(kw_paused_until, 0);
	return false;
}

static u64 *current_overtime(void)
{
	struct overtime *overtime = raw_cpu_ptr(&overtimes);
	unsigned long switches = current->nvcsw + current->nivcsw;

	if (overtime->task != current->pid || overtime->switches != switches)
		*overtime = (struct overtime) { current->pid, switches };
	return &overtime->spent;
}

bool kw_task_is_overdue(void)
{
	return *current_overtime() > MAX_OVERTIME;
}

/* Stolen time earns no allowance, or a busy host would keep its guest from ever pausing. */
static void bill_interrupt(s64 bill, s64 stolen, u64 now)
{
	struct account *account = raw_cpu_ptr(&accounts);
	s64 allowance = max_t(s64, now - account->billed_at - stolen, 0) / 2;

	account->debt = max_t(s64, account->debt + bill - allowance, 0);
	account->billed_at = now;
	if (account->debt > MAX_DEBT)
		raw_cpu_write(kw_paused_until, now + 2 * account->debt);
}

void kw_bill(enum kwitness_context context, u64 began)
{
	u64 now = kw_now();
	s64 bill = clamp_t(s64, now - began, 0, MAX_BILL);

	if (context == KWITNESS_CONTEXT_TASK)
		*current_overtime() += bill;
	else
		bill_interrupt(bill, max_t(s64, now - began - bill, 0), now);
}
