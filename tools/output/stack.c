// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "output/stack.h"

static const struct source nothing_known;
const struct frame_site nameless_site = { .sources = &nothing_known, .nr_sources = 1 };

static const struct {
	const char *name, *meaning;
} gaps[] = {
	[GAP_UNAVAILABLE] = { "unavailable", "the callers here cannot be told for certain" },
	[GAP_TRUNCATED] = { "truncated", "the rest was not copied" },
	[GAP_NO_UNWIND_INFO] = { "no_unwind_info", "this code has no unwind tables" },
	[GAP_UNKNOWN_CODE] = { "unknown_code", "this code is from no file that can be read" },
	[GAP_LOST] = { "lost", "too many calls were in progress" },
};

/* The texts follow the sources. */
struct counted_site {
	struct frame_site site;
	size_t nr_holders;
	struct source sources[];
};

static size_t size_of_text(const char *text)
{
	return text ? strlen(text) + 1 : 0;
}

static const char *copy_text(char **room, const char *text)
{
	const char *copy = text ? *room : NULL;

	if (text)
		*room = mempcpy(*room, text, size_of_text(text));
	return copy;
}

const struct frame_site *site_copy(const struct frame_site *site)
{
	size_t size = sizeof(struct counted_site) + size_of_text(site->module);
	struct counted_site *copy;
	static u64 last_serial;
	char *room;

	for (size_t i = 0; i < site->nr_sources; i++)
		size += sizeof(struct source) + size_of_text(site->sources[i].function) +
			size_of_text(site->sources[i].file);
	copy = must_realloc(NULL, size);
	room = (char *)(copy->sources + site->nr_sources);
	copy->nr_holders = 1;
	copy->site = (struct frame_site) {
		copy_text(&room, site->module), site->offset, copy->sources, site->nr_sources,
		++last_serial
	};
	for (size_t i = 0; i < site->nr_sources; i++) {
		copy->sources[i] = site->sources[i];
		copy->sources[i].function = copy_text(&room, site->sources[i].function);
		copy->sources[i].file = copy_text(&room, site->sources[i].file);
	}
	return &copy->site;
}

void site_hold(const struct frame_site *site)
{
	if (site && site->serial)
		((struct counted_site *)site)->nr_holders++;
}

void site_put(const struct frame_site *site)
{
	if (site && site->serial && !--((struct counted_site *)site)->nr_holders)
		free((void *)site);
}

void stack_add(struct stack *stack, const struct frame_site *site, u64 address)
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
