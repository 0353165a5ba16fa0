// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "recording/places.h"
#include "user/binary.h"

/* Limits of one value: how many parts or strings it has, and where its recorded bytes end. */
#define MAX_PARTS	256
#define MAX_DECODINGS	64
#define MAX_IMAGE_SIZE	(1 << 20)

_Static_assert(ABSENT_FAULT == 1 && ABSENT_UNAVAILABLE == 2 && ABSENT_OPTIMIZED_OUT == 3 &&
	       NAMED_BY_PARAMETER == 1 && NAMED_BY_USER == 2, "recordings hold these numbers");

enum {
	IS_POINT = 1, IS_IN_PROGRAM = 2, LACKS_TYPES = 4, RETURNS_REFERENCE = 8,
	HAS_ERROR_NUMBER = 16, IS_INLINED = 32, IS_INEXACT = 64, IS_SPAN = 128,
	IS_UNFINISHED = 256,
};

enum { IS_DATA = 1, IS_WIDENED = 2 };

static void draft_word(struct draft *draft, struct word word)
{
	draft_number(draft, word.absence);
	draft_number(draft, word.has_slot ? word.slot + 1 : 0);
	draft_number(draft, word.constant);
}

static void draft_value(struct draft *draft, struct type_writer *types, const struct value *value)
{
	draft_text(draft, value->name);
	draft_number(draft, value->naming);
	draft_number(draft, write_type(types, value->type));
	draft_number(draft, value->nr_parts);
	for (size_t i = 0; i < value->nr_parts; i++) {
		const struct part *part = &value->parts[i];

		draft_number(draft, part->offset);
		draft_number(draft, part->size);
		draft_number(draft, part->is_data * IS_DATA | part->is_widened * IS_WIDENED);
		draft_word(draft, part->word);
	}
	draft_number(draft, value->nr_strings);
	for (size_t i = 0; i < value->nr_strings; i++) {
		draft_number(draft, value->strings[i].offset);
		draft_number(draft, value->strings[i].is_inline);
		draft_word(draft, value->strings[i].word);
	}
}

static void draft_list(struct draft *draft, struct type_writer *types,
		       const struct value_list *list)
{
	draft_number(draft, list->count);
	for (size_t i = 0; i < list->count; i++)
		draft_value(draft, types, &list->items[i]);
}

static void draft_decoding(struct draft *draft, struct type_writer *types,
			   const struct decoding *decoding)
{
	draft_number(draft, decoding->nr_guards);
	for (size_t i = 0; i < decoding->nr_guards; i++) {
		draft_word(draft, decoding->guards[i].word);
		draft_number(draft, decoding->guards[i].mask);
		draft_number(draft, decoding->guards[i].wanted);
		draft_number(draft, decoding->guards[i].is_negated);
	}
	draft_number(draft, decoding->is_beside);
	draft_value(draft, types, &decoding->value);
	draft_optional_text(draft, decoding->value.format);
}

static void draft_meanings(struct draft *draft, struct type_writer *types,
			   const struct value_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct value *value = &list->items[i];

		draft_optional_text(draft, value->format);
		draft_number(draft, value->nr_decodings);
		for (size_t j = 0; j < value->nr_decodings; j++)
			draft_decoding(draft, types, &value->decodings[j]);
	}
}

void draft_place(struct draft *draft, struct type_writer *types, const struct place *place)
{
	draft_text(draft, place->name);
	draft_text(draft, place->title);
	draft_optional_text(draft, place->symbol);
	draft_optional_text(draft, place->module);
	draft_optional_text(draft, place->scope);
	draft_optional_text(draft, place->group);
	draft_number(draft, place->address);
	draft_number(draft, place->offset);
	draft_number(draft, place->line);
	draft_number(draft, place->is_point * IS_POINT | (place->binary ? IS_IN_PROGRAM : 0) |
			    place->layout.lacks_types * LACKS_TYPES |
			    place->returns_reference * RETURNS_REFERENCE |
			    place->layout.has_error_number * HAS_ERROR_NUMBER |
			    (place->host ? IS_INLINED : 0) | place->is_inexact * IS_INEXACT |
			    (place->end ? IS_SPAN : 0) | place->is_unfinished * IS_UNFINISHED);
	draft_number(draft, place->counts.hook);
	draft_number(draft, place->nr_slots);
	draft_list(draft, types, &place->layout.values);
	draft_list(draft, types, &place->layout.result);
	draft_list(draft, types, &place->layout.entry_regs);
	draft_list(draft, types, &place->layout.exit_regs);
	draft_meanings(draft, types, &place->layout.values);
	draft_meanings(draft, types, &place->layout.result);
	draft_word(draft, place->layout.has_failed);
	draft_word(draft, place->layout.error_number);
	if (place->host) {
		draft_text(draft, place->host);
		draft_number(draft, place->copies.first_id);
	}
	if (place->end)
		draft_text(draft, place->end);
}

struct layout_reader {
	struct cursor *cursor;
	const struct type_table *types;
	u32 nr_slots;
	bool allows_data;
	u64 nr_pieces;
};

static struct word take_word(const struct layout_reader *reader, bool is_data)
{
	struct word word = { .absence = take_at_most(reader->cursor, ABSENT_OPTIMIZED_OUT) };
	u32 slot = (u32)take_at_most(reader->cursor, reader->nr_slots);

	word.has_slot = slot;
	word.slot = slot ? slot - 1 : 0;
	word.constant = take_number(reader->cursor);
	cursor_check(reader->cursor, !is_data || (reader->allows_data && !word_is_constant(word)),
		     "a value refers to data that no record has");
	return word;
}

static void read_parts(const struct layout_reader *reader, struct value *value)
{
	struct cursor *cursor = reader->cursor;
	u64 end = 0;

	for (u64 left = take_at_most(cursor, MAX_PARTS); left && !cursor->problem; left--) {
		struct part *part = pool_append(value->parts, value->nr_parts);
		u64 flags;

		part->offset = take_at_most(cursor, MAX_TYPE_SIZE);
		part->size = take_at_most(cursor, MAX_TYPE_SIZE);
		flags = take_number(cursor);
		part->is_data = flags & IS_DATA;
		part->is_widened = flags & IS_WIDENED;
		part->word = take_word(reader, part->is_data);
		cursor_check(cursor, part->offset >= end, "the parts of a value overlap");
		end = part->offset + part->size;
		cursor_check(cursor, part->word.absence || end <= MAX_IMAGE_SIZE,
			     "a value is too large");
	}
}

static void read_strings(const struct layout_reader *reader, struct value *value)
{
	struct cursor *cursor = reader->cursor;

	for (u64 left = take_at_most(cursor, MAX_PARTS); left && !cursor->problem; left--) {
		struct pointed_string *string = pool_append(value->strings, value->nr_strings);

		string->offset = take_at_most(cursor, MAX_TYPE_SIZE);
		string->is_inline = take_at_most(cursor, 1);
		string->word = take_word(reader, true);
	}
}

/* A value that is wholly absent is one word in the output, however large its type is. */
static bool is_wholly_absent(const struct value *value)
{
	const struct part *part = value->parts;

	return value->nr_parts == 1 && part->word.absence && !part->offset && part->size &&
	       part->size == type_size(value->type) && !type_is_empty(value->type);
}

static void read_value(struct layout_reader *reader, struct value *value)
{
	struct cursor *cursor = reader->cursor;
	struct stored_type stored;

	value->name = keep_text(cursor);
	value->naming = take_at_most(cursor, NAMED_BY_USER);
	stored = take_type(cursor, reader->types);
	value->type = stored.type;
	read_parts(reader, value);
	read_strings(reader, value);
	reader->nr_pieces += 1 + (is_wholly_absent(value) ? stored.nr_members : stored.nr_pieces);
	cursor_check(cursor, reader->nr_pieces <= MAX_PIECES_SHOWN,
		     "a probe's values have too many members");
}

static void read_list(struct layout_reader *reader, struct value_list *list)
{
	for (size_t left = take_count(reader->cursor, 5); left && !reader->cursor->problem; left--)
		read_value(reader, pool_append(list->items, list->count));
}

static void read_decoding(struct layout_reader *reader, struct decoding *decoding)
{
	struct cursor *cursor = reader->cursor;

	decoding->nr_guards = take_at_most(cursor, MAX_GUARDS);
	for (size_t i = 0; i < decoding->nr_guards; i++) {
		decoding->guards[i].word = take_word(reader, false);
		decoding->guards[i].mask = take_number(cursor);
		decoding->guards[i].wanted = take_number(cursor);
		decoding->guards[i].is_negated = take_at_most(cursor, 1);
	}
	decoding->is_beside = take_at_most(cursor, 1);
	read_value(reader, &decoding->value);
	decoding->value.format = keep_optional_text(cursor);
}

static void read_meanings(struct layout_reader *reader, struct value_list *list)
{
	struct cursor *cursor = reader->cursor;

	for (size_t i = 0; i < list->count; i++) {
		struct value *value = &list->items[i];

		value->format = keep_optional_text(cursor);
		for (u64 left = take_at_most(cursor, MAX_DECODINGS); left && !cursor->problem;
		     left--)
			read_decoding(reader, pool_append(value->decodings, value->nr_decodings));
	}
}

void read_place(struct cursor *cursor, const struct type_table *types, struct place *place)
{
	/* The formats only test this pointer for NULL, so a dummy will do. */
	static struct binary some_program;
	struct layout_reader reader = { .cursor = cursor, .types = types, .allows_data = true };
	struct layout *layout = &place->layout;
	u64 flags;

	place->name = keep_text(cursor);
	place->title = keep_text(cursor);
	place->symbol = keep_optional_text(cursor);
	place->module = keep_optional_text(cursor);
	place->scope = keep_optional_text(cursor);
	place->group = keep_optional_text(cursor);
	place->address = take_number(cursor);
	place->offset = take_number(cursor);
	place->line = take_number(cursor);
	flags = take_number(cursor);
	place->is_point = flags & IS_POINT;
	place->binary = flags & IS_IN_PROGRAM ? &some_program : NULL;
	place->returns_reference = flags & RETURNS_REFERENCE;
	layout->lacks_types = flags & LACKS_TYPES;
	place->counts.hook = (u32)take_at_most(cursor, UINT32_MAX);
	place->nr_slots = (u32)take_at_most(cursor, UINT16_MAX);
	reader.nr_slots = place->nr_slots;
	read_list(&reader, &layout->values);
	read_list(&reader, &layout->result);
	cursor_check(cursor, layout->result.count <= 1, "a function has several results");
	layout->has_aggregates = list_has_aggregates(&layout->values) ||
				 list_has_aggregates(&layout->result);
	/* Registers may not refer to data, because record_is_sound() does not check them. */
	reader.allows_data = false;
	read_list(&reader, &layout->entry_regs);
	read_list(&reader, &layout->exit_regs);
	if (cursor->version < 2)
		return;
	reader.allows_data = true;
	read_meanings(&reader, &layout->values);
	read_meanings(&reader, &layout->result);
	layout->has_error_number = flags & HAS_ERROR_NUMBER;
	layout->has_failed = take_word(&reader, false);
	layout->error_number = take_word(&reader, false);
	if (flags & IS_INLINED) {
		place->host = keep_text(cursor);
		place->copies.first_id = (u32)take_at_most(cursor, UINT32_MAX);
		place->is_inexact = flags & IS_INEXACT;
	}
	place->end = flags & IS_SPAN ? keep_text(cursor) : NULL;
	place->is_unfinished = flags & IS_UNFINISHED;
}

void draft_counts(struct draft *draft, const struct kwitness_counts *counts)
{
	draft_number(draft, counts->state);
	draft_number(draft, counts->hits);
	draft_number(draft, counts->delivered);
	draft_number(draft, counts->filtered);
	draft_number(draft, counts->missed);
	draft_number(draft, KWITNESS_MAX_LOSSES);
	for (unsigned int cause = 0; cause < KWITNESS_MAX_LOSSES; cause++)
		draft_number(draft, counts->lost[cause]);
}

void read_counts(struct cursor *cursor, struct kwitness_counts *counts)
{
	u64 nr_causes;

	counts->state = (u32)take_at_most(cursor, UINT32_MAX);
	counts->hits = take_number(cursor);
	counts->delivered = take_number(cursor);
	counts->filtered = take_number(cursor);
	counts->missed = take_number(cursor);
	nr_causes = take_at_most(cursor, KWITNESS_MAX_LOSSES);
	for (unsigned int cause = 0; cause < nr_causes; cause++)
		counts->lost[cause] = take_number(cursor);
}
