// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>

#include "arch/trail.h"

void kw_trail_take(struct kw_trail *trail, const struct kw_hit *hit)
{
	bool is_whole;

	trail->count = 0;
	trail->is_cut = false;
	if (hit->may_sleep)
		return;
	if (!hit->in_tracepoint)
		kw_trail_add_exact(trail,
				   hit->at_entry || hit->at_return ? hit->function : hit->pc);
	is_whole = kw_arch_unwind(trail, hit);
	if (trail->is_cut)
		trail->words[trail->count++] = KWITNESS_FRAME_CUT;
	else if (!is_whole)
		trail->words[trail->count++] = KWITNESS_FRAME_UNKNOWN;

	/* With several callbacks, or no static calls, a loop of the tracepoint's calls ours. */
	if (hit->in_tracepoint && trail->count &&
	    trail->words[0] - hit->iterator < hit->iterator_size)
		memmove(trail->words, trail->words + 1, --trail->count * sizeof(*trail->words));
}
