// SPDX-License-Identifier: GPL-2.0
/*
 * Text, with each call above those that it made. A record comes when its call ends, and does
 * not tell whether another is still open around it. So calls wait a while for their caller.
 */
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/map.h"
#include "base/pool.h"
#include "output/text.h"

#define WAIT_ON_TERMINAL	NS_PER_SECOND
#define WAIT_ELSEWHERE		(10 * NS_PER_SECOND)
#define MAX_WAITING_BYTES	(32 << 20)
#define MAX_INDENT		40

TAILQ_HEAD(calls, call);

struct call {
	u64 start_ns, end_ns;
	const struct place *place;
	struct thread *thread;
	struct call *caller;
	struct calls callees;

	TAILQ_ENTRY(call) beside;	/* among its caller's, or else its thread's */
	TAILQ_ENTRY(call) waiting;
	bool lacks_callees;
	size_t origin_length, length;
	char text[];
};

struct thread {
	u64 key;
	struct calls outermost;
	u64 written_start_ns, written_end_ns;	/* of the last outermost call written */
};

struct tree {
	struct map threads;
	struct calls waiting;		/* all that have no caller yet, by their ends */
	size_t bytes;
	u64 wait_ns;
	u32 *ranks, nr_ranked;		/* of each place, by when its first record came */
	size_t nr_ranks;
	FILE *draft;
	char *draft_text;
	size_t draft_length;
};

static void begin(struct output *output)
{
	struct tree *tree = pool_new(struct tree);

	text_format.begin(output);
	TAILQ_INIT(&tree->waiting);
	tree->wait_ns = isatty(fileno(output->renderer.out)) ? WAIT_ON_TERMINAL : WAIT_ELSEWHERE;
	tree->draft = open_memstream(&tree->draft_text, &tree->draft_length);
	if (!tree->draft)
		exit_out_of_memory();
	output->tree = tree;
}

static void indent(FILE *out, size_t depth)
{
	fprintf(out, "%*s", 2 * (int)min_u64(depth, MAX_INDENT), "");
}

static void write_call(FILE *out, const struct call *call, size_t depth)
{
	const char *at = call->text + call->origin_length, *end = call->text + call->length;

	put_bytes(out, call->text, call->origin_length);
	indent(out, depth);
	if (depth > MAX_INDENT)
		fprintf(out, " [%zu]", depth);
	while (at < end) {
		const char *next = (const char *)memchr(at, '\n', (size_t)(end - at)) + 1;

		put_bytes(out, at, (size_t)(next - at));
		at = next;
		if (at < end)
			indent(out, depth);
	}
	if (call->lacks_callees) {
		put_bytes(out, call->text, call->origin_length);
		indent(out, depth + 1);
		put_text(out, " ... its earlier calls are above\n");
	}
}

/* This does not recurse, because a traced recursion may be deeper than the tool's stack. */
static void write_and_free(struct tree *tree, FILE *out, struct call *call)
{
	size_t depth = 0;

	write_call(out, call, depth);
	while (call) {
		struct call *callee = TAILQ_FIRST(&call->callees), *caller = call->caller;

		if (callee) {
			TAILQ_REMOVE(&call->callees, callee, beside);
			write_call(out, callee, ++depth);
			call = callee;
		} else {
			tree->bytes -= sizeof(*call) + call->length;
			free(call);
			call = caller;
			depth--;
		}
	}
}

static void write_until(struct output *output, u64 end_ns)
{
	struct tree *tree = output->tree;

	for (struct call *call = TAILQ_FIRST(&tree->waiting), *next;
	     call && (call->end_ns <= end_ns || tree->bytes > MAX_WAITING_BYTES); call = next) {
		next = TAILQ_NEXT(call, waiting);
		TAILQ_REMOVE(&tree->waiting, call, waiting);
		TAILQ_REMOVE(&call->thread->outermost, call, beside);
		call->thread->written_start_ns = call->start_ns;
		call->thread->written_end_ns = call->end_ns;
		write_and_free(tree, output->renderer.out, call);
	}
}

static void pass_time(struct output *output, u64 now_ns)
{
	write_until(output, now_ns - min_u64(now_ns, output->tree->wait_ns));
}

/* Each CPU's idle task has the id 0, and so has any task of another namespace. */
static struct thread *thread_of(struct tree *tree, const struct kwitness_record *record)
{
	u64 key = record->tid ?: (u64)(record->cpu + 1) << 32;
	struct thread *thread = map_find(&tree->threads, key);

	if (!thread) {
		thread = pool_new(struct thread);
		thread->key = key;
		TAILQ_INIT(&thread->outermost);
		map_put(&tree->threads, thread);
	}
	return thread;
}

static bool is_one_task(const struct kwitness_record *record)
{
	return record->tid || !strncmp(record->comm, "swapper/", strlen("swapper/"));
}

/* With a coarse clock, a call that ends just as @call begins may have come before it. */
static bool encloses(const struct call *call, u64 start_ns, u64 end_ns)
{
	return start_ns >= call->start_ns && end_ns > call->start_ns;
}

/* A call's probes give their records in a fixed order; the reverse order means a recursion. */
static bool is_same_call(const struct tree *tree, const struct call *earlier,
			 const struct call *call)
{
	const struct place *a = earlier->place, *b = call->place;

	return tree->ranks[a->id - 1] < tree->ranks[b->id - 1] && a->address == b->address &&
	       !a->is_point && !b->is_point && !strcmp(a->module ?: "", b->module ?: "") &&
	       (a->address || !strcmp(a->title, b->title));
}

static void adopt(struct tree *tree, struct call *call)
{
	struct thread *thread = call->thread;
	struct call *callee = TAILQ_LAST(&thread->outermost, calls);

	if (callee && is_same_call(tree, callee, call))
		return;
	while ((callee = TAILQ_LAST(&thread->outermost, calls)) &&
	       encloses(call, callee->start_ns, callee->end_ns)) {
		TAILQ_REMOVE(&thread->outermost, callee, beside);
		TAILQ_REMOVE(&tree->waiting, callee, waiting);
		TAILQ_INSERT_HEAD(&call->callees, callee, beside);
		callee->caller = call;
	}
	call->lacks_callees = encloses(call, thread->written_start_ns, thread->written_end_ns);
}

static struct call *draft_call(struct output *output, const struct place *place,
			       const struct kwitness_record *record)
{
	struct tree *tree = output->tree;
	FILE *out = output->renderer.out;
	size_t origin_length;
	struct call *call;

	rewind(tree->draft);
	output->renderer.out = tree->draft;
	text_write_origin(output, record);
	origin_length = (size_t)ftell(tree->draft);
	text_write_call(output, place, record);
	output->renderer.out = out;
	if (fflush(tree->draft) || ferror(tree->draft))
		exit_out_of_memory();

	call = must_realloc(NULL, sizeof(*call) + tree->draft_length);
	*call = (struct call) {
		.start_ns = record->time_ns,
		.end_ns = record->time_ns + record->duration_ns,
		.place = place,
		.thread = thread_of(tree, record),
		.origin_length = origin_length,
		.length = tree->draft_length,
	};
	TAILQ_INIT(&call->callees);
	memcpy(call->text, tree->draft_text, call->length);
	tree->bytes += sizeof(*call) + call->length;
	return call;
}

static void add_record(struct output *output, const struct place *place,
		       const struct kwitness_record *record)
{
	struct call *call = draft_call(output, place, record);
	u32 *rank = pool_element(output->tree->ranks, output->tree->nr_ranks, place->id - 1);

	*rank = *rank ?: ++output->tree->nr_ranked;
	/* What a task does during a span is not a part of it. */
	if (is_one_task(record) && !place->end)
		adopt(output->tree, call);
	TAILQ_INSERT_TAIL(&call->thread->outermost, call, beside);
	TAILQ_INSERT_TAIL(&output->tree->waiting, call, waiting);
	pass_time(output, call->end_ns);
}

static void write_lost(struct output *output, const struct place *place, unsigned int cause,
		       u64 count)
{
	text_format.lost(output, place, cause, count);
}

static void write_summary(struct output *output)
{
	write_until(output, UINT64_MAX);
	text_format.summary(output);
}

const struct format tree_format = {
	.begin = begin,
	.record = add_record,
	.lost = write_lost,
	.summary = write_summary,
	.pass_time = pass_time,
};
