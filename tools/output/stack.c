// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "output/stack.h"

static const struct source nothing_known;
const struct site nameless_site = { .sources = &nothing_known, .nr_sources = 1 };

static const struct {
	const char *name, *meaning;
} gaps[] = {
	[GAP_UNAVAILABLE] = { "unavailable", "the callers here cannot be told for certain" },
	[GAP_TRUNCATED] = { "truncated", "the rest was not copied" },
	[GAP_NO_UNWIND_INFO] = { "no_unwind_info", "this code has no unwind tables" },
	[GAP_UNKNOWN_CODE] = { "unknown_code", "this code is from no file that can be read" },
	[GAP_LOST] = { "lost", "too many calls were in progress" },
};

void stack_add(struct stack *stack, const struct site *site, u64 address)
{
	if (stack->count == stack->capacity) {
		stack->capacity = max_u64(2 * stack->capacity, 16);
		stack->frames = must_realloc(stack->frames,
					     stack->capacity * sizeof(*stack->frames));
	}
	stack->frames[stack->count++] = (struct frame) { .site = site, .address = address };
}

void stack_add_gap(struct stack *stack, enum gap gap)
{
	if (!stack->count || stack->frames[stack->count - 1].site)
		stack_add(stack, NULL, 0);
	stack->frames[stack->count - 1].gap = gap;
}

const char *gap_name(enum gap gap)
{
	return gaps[gap].name;
}

const char *gap_meaning(enum gap gap)
{
	return gaps[gap].meaning;
}
