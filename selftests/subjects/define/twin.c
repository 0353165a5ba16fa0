// SPDX-License-Identifier: GPL-2.0
#include "calls.h"

static probed void kwd_twin(int second)
{
	use(second);
}

/* The kernel finds a static function by the distance from a symbol before it. */
void kwd_run_twin(void)
{
	kwd_twin(22);
	use(0);
}
