// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "output/output.h"

void output_begin(struct output *output)
{
	output->format->begin(output);
	output_announce_places(output);
}

void output_announce_places(struct output *output)
{
	while (output->format->place && output->nr_announced < output->nr_places)
		output->format->place(output, &output->places[output->nr_announced++]);
}

bool place_is_system_call(const struct place *place)
{
	return place->scope && !strcmp(place->scope, "syscall");
}

bool place_is_tracepoint(const struct place *place)
{
	return place->scope && !strcmp(place->scope, "tracepoint");
}

bool place_is_usdt(const struct place *place)
{
	return place->scope && !strcmp(place->scope, "usdt");
}

bool place_is_sample(const struct place *place)
{
	return place->scope && !strcmp(place->scope, "profile");
}

bool place_is_span(const struct place *place)
{
	return place->end || place->span;
}

const char *place_noun(const struct place *place)
{
	if (place->is_unfinished)
		return place->span ? "unfinished span" : "unfinished call";
	if (place->end)
		return "span";
	if (place_is_sample(place))
		return "sample";
	return place->is_point ? "hit" : "call";
}

bool place_is_named_by_offset(const struct place *place)
{
	return place->offset && !place->host && !place_is_usdt(place);
}

const char *loss_name(unsigned int cause)
{
	static const char *const names[] = {
		[KWITNESS_LOSS_BUFFER_FULL] = "buffer_full",
		[KWITNESS_LOSS_RECURSION] = "recursion",
		[KWITNESS_LOSS_ABANDONED] = "abandoned",
		[KWITNESS_LOSS_UNFINISHED] = "unfinished",
		[KWITNESS_LOSS_NO_BUFFER] = "no_buffer",
		[KWITNESS_LOSS_TOO_DEEP] = "too_deep",
		[KWITNESS_LOSS_RETURN_UNSEEN] = "return_unseen",
		[KWITNESS_LOSS_UNREADABLE] = "unreadable",
		[KWITNESS_LOSS_TOO_MANY_KEYS] = "too_many_keys",
		[KWITNESS_LOSS_OVERLOAD] = "overload",
		[KWITNESS_LOSS_SUSPEND] = "suspend",
		[KWITNESS_LOSS_CPU_OFFLINE] = "cpu_offline",
		[KWITNESS_LOSS_TOO_MANY_SPANS] = "too_many_spans",
	};
	static char of_later_module[32];

	if (cause < ARRAY_SIZE(names))
		return names[cause];
	snprintf(of_later_module, sizeof(of_later_module), "cause_%u", cause);
	return of_later_module;
}

const char *context_name(unsigned int context)
{
	if (context == KWITNESS_CONTEXT_TASK)
		return NULL;
	if (context == KWITNESS_CONTEXT_SOFTIRQ)
		return "softirq";
	return context == KWITNESS_CONTEXT_HARDIRQ ? "hardirq" : "unknown";
}

const struct line_plan *make_line_plan(struct output *output, const struct place *place,
				       opening_writer *write_opening)
{
	struct line_plan *plan = pool_element(output->plans, output->nr_plans, place->id - 1);

	write_opening(phrase_begin(), place);
	plan->opening = phrase_end();
	fields_prepare(&plan->fields, &place->layout, &output->renderer);
	return plan;
}
