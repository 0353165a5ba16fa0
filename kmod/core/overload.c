// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>
#include <linux/time64.h>

#include "core/overload.h"

#define MAX_DEBT (100 * NSEC_PER_MSEC)
/* A hit that seems longer had its CPU taken away by a hypervisor. */
#define MAX_BILL (5 * NSEC_PER_MSEC)

struct account {
	s64 debt;
	u64 billed_at;
};

static DEFINE_PER_CPU(struct account, accounts);
DEFINE_PER_CPU(u64, kw_paused_until);

bool kw_pause_goes_on(void)
{
	if (kw_now() < raw_cpu_read(kw_paused_until))
		return true;
	raw_cpu_write(kw_paused_until, 0);
	return false;
}

void kw_bill_interrupt(u64 began)
{
	struct account *account = raw_cpu_ptr(&accounts);
	u64 now = kw_now();
	s64 bill = min_t(s64, now - began, MAX_BILL);
	s64 allowance = (s64)(now - account->billed_at) / 2;

	account->debt = max_t(s64, account->debt + bill - allowance, 0);
	account->billed_at = now;
	if (account->debt > MAX_DEBT)
		raw_cpu_write(kw_paused_until, now + 2 * account->debt);
}
