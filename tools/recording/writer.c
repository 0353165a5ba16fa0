// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "recording/places.h"
#include "recording/stacks.h"
#include "recording/writer.h"

static struct writer {
	struct draft draft;
	struct type_writer types;
	struct site_writer sites;
	/* It writes to nowhere, only to learn which addresses a value wants names for. */
	struct renderer rehearsal;
	bool *shows_symbols;	/* for each place */
	size_t nr_places;
} writer;

static ssize_t discard(void *cookie, const char *bytes, size_t size)
{
	return (ssize_t)size;
}

/* Names go with each record, since an address's name depends on the process and the time. */
static const char *draft_symbol(void *context, u64 address, u64 *offset)
{
	const struct renderer *live = context;
	const char *name = live->find_symbol(live->context, address, offset);

	if (name) {
		draft_optional_text(&writer.draft, name);
		draft_number(&writer.draft, address);
		draft_number(&writer.draft, *offset);
	}
	return name;
}

static bool is_shown_as_symbol(struct type *bare)
{
	return number_form_of(bare) == FORM_SYMBOL || number_form_of(bare) == FORM_FUNCTION;
}

static bool list_shows_symbols(const struct value_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (type_holds(list->items[i].type, is_shown_as_symbol))
			return true;
	return false;
}

static void begin(struct output *output)
{
	FILE *out = output->renderer.out;
	struct draft *draft = &writer.draft;

	writer = (struct writer) {
		.types.out = out,
		.sites.out = out,
		.rehearsal = {
			.out = fopencookie(NULL, "w", (cookie_io_functions_t) { .write = discard }),
			.find_symbol = draft_symbol,
			.context = &output->renderer,
		},
	};
	if (!writer.rehearsal.out)
		exit_out_of_memory();
	write_signature(out);
	draft_text(draft, KW_RELEASE);
	draft_text(draft, output->arch);
	draft_text(draft, output->kernel);
	draft_number(draft, output->start_ns);
	draft_number(draft, output->nr_places);
	draft_number(draft, output->start_realtime_ns);
	write_chunk(out, CHUNK_SESSION, draft);
}

static void write_place(struct output *output, const struct place *place)
{
	draft_place(&writer.draft, &writer.types, place);
	write_chunk(output->renderer.out, CHUNK_PLACE, &writer.draft);
	*pool_append(writer.shows_symbols, writer.nr_places) =
		list_shows_symbols(&place->layout.values) || list_shows_symbols(&place->layout.result);
}

/* Leaves out a kernel stack's raw words at the end, since the stack is stored with names. */
static u32 useful_size(const struct place *place, const struct kwitness_record *record)
{
	const u64 *words = NULL;
	size_t count = place->layout.kernel_stack.has_slot ?
		       record_kernel_stack(record, &place->layout, &words) : 0;

	if (count && (const u8 *)(words + count) == (const u8 *)record + record->size)
		return record->size - (u32)(count * sizeof(*words));
	return record->size;
}

static void rehearse(const struct value_list *list, const struct kwitness_record *record)
{
	for (size_t i = 0; i < list->count; i++)
		render_value(&writer.rehearsal, &list->items[i], record);
}

static void write_record(struct output *output, const struct place *place,
			 const struct kwitness_record *record)
{
	struct kwitness_record header = *record;
	struct draft *draft = &writer.draft;

	header.size = useful_size(place, record);
	header.probe = place->id;
	draft_bytes(draft, &header, sizeof(header));
	draft_bytes(draft, record->slots, header.size - sizeof(header));
	if (writer.shows_symbols[place->id - 1]) {
		rehearse(&place->layout.values, record);
		rehearse(&place->layout.result, record);
	}
	draft_optional_text(draft, NULL);
	draft_stack(draft, &writer.sites, output->kernel_stack);
	draft_stack(draft, &writer.sites, output->user_stack);
	write_chunk(output->renderer.out, CHUNK_RECORD, draft);
}

static void write_lost(struct output *output, const struct place *place, unsigned int cause,
		       u64 count)
{
	draft_number(&writer.draft, place->id);
	draft_number(&writer.draft, cause);
	draft_number(&writer.draft, count);
	write_chunk(output->renderer.out, CHUNK_LOST, &writer.draft);
	text_format.lost(output, place, cause, count);
}

static void write_summary(struct output *output)
{
	FILE *out = output->renderer.out;

	for (size_t i = 0; i < output->nr_places; i++) {
		draft_counts(&writer.draft, &output->places[i].counts);
		write_chunk(out, CHUNK_COUNTS, &writer.draft);
	}
	write_chunk(out, CHUNK_END, &writer.draft);
	if (!fflush(out) && !ferror(out))
		text_format.summary(output);
}

const struct format recording_format = {
	.begin = begin, .place = write_place, .record = write_record, .lost = write_lost,
	.summary = write_summary
};
