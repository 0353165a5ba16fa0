// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/pool.h"
#include "recording/stacks.h"

#define MAX_FRAMES (1 << 20)
/* Past this many, sites are written again when they next come. */
#define MAX_SITES_REMEMBERED (1 << 17)

_Static_assert(GAP_UNAVAILABLE == 0 && GAP_TRUNCATED == 1 && GAP_NO_UNWIND_INFO == 2 &&
	       GAP_UNKNOWN_CODE == 3 && GAP_LOST == 4, "recordings hold these numbers");

struct written_site {
	u64 key;
	u64 number;	/* from 1 */
};

static bool forget(void *written, void *context)
{
	free(written);
	return true;
}

static u64 write_site(struct site_writer *writer, const struct frame_site *site)
{
	struct written_site *written = map_find(&writer->written, site_key(site));
	struct draft *draft = &writer->draft;

	if (written)
		return written->number;
	draft_optional_text(draft, site->module);
	draft_number(draft, site->offset);
	draft_number(draft, site->nr_sources);
	for (size_t i = 0; i < site->nr_sources; i++) {
		draft_optional_text(draft, site->sources[i].function);
		draft_optional_text(draft, site->sources[i].file);
		draft_number(draft, site->sources[i].line);
	}
	write_chunk(writer->out, CHUNK_SITE, draft);
	if (map_count(&writer->written) == MAX_SITES_REMEMBERED)
		map_sweep(&writer->written, forget, NULL);
	written = must_realloc(NULL, sizeof(*written));
	*written = (struct written_site) { site_key(site), ++writer->nr_written };
	map_put(&writer->written, written);
	return written->number;
}

void draft_stack(struct draft *draft, struct site_writer *sites, const struct stack *stack)
{
	u64 previous = 0;

	draft_number(draft, stack ? stack->count + 1 : 0);
	for (size_t i = 0; stack && i < stack->count; i++) {
		const struct frame *frame = &stack->frames[i];

		draft_number(draft, frame->site ? write_site(sites, frame->site) : 0);
		/* Neighbouring frames share their upper bits, which the XOR makes zero. */
		draft_number(draft, frame->site ? frame->address ^ previous : frame->gap);
		if (frame->site)
			previous = frame->address;
	}
}

void read_site(struct cursor *cursor, struct site_table *table)
{
	struct frame_site *site = pool_new(struct frame_site);
	struct source *sources;

	site->module = keep_optional_text(cursor);
	site->offset = take_number(cursor);
	site->nr_sources = take_count(cursor, 3);
	cursor_check(cursor, site->nr_sources, "a frame has no function");
	sources = pool_alloc(site->nr_sources * sizeof(*sources));
	for (size_t i = 0; i < site->nr_sources; i++) {
		sources[i].function = keep_optional_text(cursor);
		sources[i].file = keep_optional_text(cursor);
		sources[i].line = take_number(cursor);
	}
	site->sources = sources;
	*pool_append(table->items, table->count) = (struct stored_site) { site };
}

const struct stack *take_stack(struct cursor *cursor, const struct site_table *table,
			       struct stack *stack)
{
	u64 count = take_number(cursor), address = 0, nr_shown = 0;

	stack->count = 0;
	for (u64 i = 1; i < count && !cursor->problem; i++) {
		u64 number = take_at_most(cursor, table->count);
		const struct frame_site *site = number ? table->items[number - 1].site : NULL;

		if (site)
			address ^= take_number(cursor);
		stack_add(stack, site, address);
		if (!site)
			stack->frames[stack->count - 1].gap = take_at_most(cursor, GAP_LOST);
		nr_shown += site ? site->nr_sources : 1;
		cursor_check(cursor, nr_shown <= MAX_FRAMES, "a stack is too deep");
	}
	return count ? stack : NULL;
}
