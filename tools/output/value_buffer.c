// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/escape.h"
#include "base/pool.h"
#include "debuginfo/extent.h"
#include "output/decoding.h"
#include "output/float.h"
#include "output/value_buffer.h"

static u8 status_of(const struct kwitness_record *record, struct word word)
{
	return word.has_slot ? record_statuses(record)[word.slot] : 0;
}

static enum absence absence_of(const struct kwitness_record *record, struct word word)
{
	switch (status_of(record, word) & KWITNESS_STATUS_MASK) {
	case KWITNESS_STATUS_OK:
		return word.absence;
	case KWITNESS_STATUS_FAULT:
	case KWITNESS_STATUS_NULL:
		return ABSENT_FAULT;
	default:
		return ABSENT_UNAVAILABLE;
	}
}

static const char *data_of(const struct kwitness_record *record, struct word word, size_t *length)
{
	*length = KWITNESS_SLOT_LENGTH(record->slots[word.slot]);
	return (const char *)record + KWITNESS_SLOT_OFFSET(record->slots[word.slot]);
}

static bool data_is_sound(const struct kwitness_record *record, struct word word)
{
	u64 slot;

	if (absence_of(record, word))
		return true;
	slot = record->slots[word.slot];
	return (u64)KWITNESS_SLOT_OFFSET(slot) + KWITNESS_SLOT_LENGTH(slot) <= record->size;
}

static bool value_is_sound(const struct kwitness_record *record, const struct value *value)
{
	for (size_t i = 0; i < value->nr_parts; i++)
		if (value->parts[i].is_data && !data_is_sound(record, value->parts[i].word))
			return false;
	for (size_t i = 0; i < value->nr_strings; i++)
		if (!data_is_sound(record, value->strings[i].word))
			return false;
	for (size_t i = 0; i < value->nr_decodings; i++)
		if (!value_is_sound(record, &value->decodings[i].value))
			return false;
	return true;
}

static bool list_is_sound(const struct kwitness_record *record, const struct value_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (!value_is_sound(record, &list->items[i]))
			return false;
	return true;
}

bool record_is_sound(const struct kwitness_record *record, const struct layout *layout,
		     u32 nr_slots)
{
	return record_has_slots(record, nr_slots) &&
	       list_is_sound(record, &layout->values) && list_is_sound(record, &layout->result) &&
	       (!layout->kernel_stack.has_slot || data_is_sound(record, layout->kernel_stack));
}

static bool value_has_data(const struct value *value)
{
	bool has = value->nr_strings;

	for (size_t i = 0; i < value->nr_parts; i++)
		has |= value->parts[i].is_data;
	for (size_t i = 0; i < value->nr_decodings; i++)
		has |= value_has_data(&value->decodings[i].value);
	return has;
}

static bool list_has_data(const struct value_list *list)
{
	bool has = false;

	for (size_t i = 0; i < list->count; i++)
		has |= value_has_data(&list->items[i]);
	return has;
}

bool layout_has_data(const struct layout *layout)
{
	return list_has_data(&layout->values) || list_has_data(&layout->result) ||
	       layout->kernel_stack.has_slot;
}

size_t record_kernel_stack(const struct kwitness_record *record, const struct layout *layout,
			   const u64 **words)
{
	size_t length = 0;

	if (!absence_of(record, layout->kernel_stack))
		*words = (const u64 *)data_of(record, layout->kernel_stack, &length);
	return length / sizeof(u64);
}

u64 record_user_stack(const struct kwitness_record *record, const struct layout *layout,
		      bool *is_shared)
{
	*is_shared = status_of(record, layout->user_stack) & KWITNESS_STATUS_F_SHARED;
	return absence_of(record, layout->user_stack) ? 0 : record->slots[layout->user_stack.slot];
}

bool record_has_flag(const struct kwitness_record *record, u8 flag)
{
	const u8 *statuses = record_statuses(record);
	u8 all = 0;

	for (size_t i = 0; i < record->nr_slots; i++)
		all |= statuses[i];
	return all & flag;
}

bool value_has_flag(const struct value *value, const struct kwitness_record *record, u8 flag)
{
	for (size_t i = 0; i < value->nr_parts; i++)
		if (!absence_of(record, value->parts[i].word) &&
		    status_of(record, value->parts[i].word) & flag)
			return true;
	for (size_t i = 0; i < value->nr_strings; i++)
		if (!absence_of(record, value->strings[i].word) &&
		    status_of(record, value->strings[i].word) & flag)
			return true;
	return false;
}

enum absence value_absence(const struct value *value, const struct kwitness_record *record)
{
	enum absence absence = PRESENT;

	for (size_t i = 0; i < value->nr_parts; i++) {
		absence = absence_of(record, value->parts[i].word);
		if (!absence)
			return PRESENT;
	}
	return !value->nr_parts && value->nr_strings ? record_text(record, value->strings).absence :
						       absence;
}

enum absence record_word(const struct kwitness_record *record, struct word word, u64 *number)
{
	*number = word.constant + (word.has_slot ? record->slots[word.slot] : 0);
	return absence_of(record, word);
}

bool value_is_number(const struct value *value, struct slot_number *where)
{
	const struct type *bare = type_bare(value->type);
	const struct part *part = value->parts;

	if (value->nr_parts != 1 || value->nr_strings || part->is_data || part->offset ||
	    part->size != bare->size || part->size - 1 >= sizeof(u64) ||
	    (bare->kind != TYPE_INT && bare->kind != TYPE_POINTER) || !part->word.has_slot ||
	    part->word.absence || bare->style > STYLE_NULL)
		return false;
	*where = (struct slot_number) {
		.slot = part->word.slot,
		.constant = part->word.constant,
		.mask = UINT64_MAX >> (64 - 8 * part->size),
		.top_bit = 1ULL << (8 * part->size - 1),
	};
	where->sign_bit = bare->is_signed ? where->top_bit : 0;
	return true;
}

bool value_is_string(const struct value *value)
{
	return type_bare(value->type)->kind == TYPE_POINTER && value->nr_strings == 1 &&
	       !value->strings->offset;
}

static void fill_part(struct value_buffer *buffer, const struct part *part)
{
	const struct kwitness_record *record = buffer->record;
	u64 number = part->word.constant;
	const void *from = &number;
	size_t length = sizeof(number);

	if (part->is_data)
		from = data_of(record, part->word, &length);
	else if (part->word.has_slot)
		number += record->slots[part->word.slot];
	if (part->is_widened)
		number = float_narrowed(number);
	length = min_u64(length, part->size);
	memcpy(buffer->bytes + part->offset, from, length);
	if (part->is_data && length < part->size && !type_is_record(buffer->value->type))
		buffer->size = part->offset + length;
}

void value_buffer_fill(struct value_buffer *buffer, const struct value *value,
		       const struct kwitness_record *record)
{
	u64 needed = 0;

	buffer->value = value;
	buffer->record = record;
	buffer->size = type_size(value->type);
	/* An absent value may be far larger than any record. */
	for (size_t i = 0; i < value->nr_parts; i++)
		if (!value->parts[i].word.absence)
			needed = max_u64(needed, value->parts[i].offset + value->parts[i].size);
	if (needed >= buffer->capacity) {
		buffer->capacity = needed + 1;
		buffer->bytes = must_realloc(buffer->bytes, buffer->capacity);
	}
	memset(buffer->bytes, 0, needed);
	for (size_t i = 0; i < value->nr_parts; i++)
		if (!absence_of(record, value->parts[i].word))
			fill_part(buffer, &value->parts[i]);
}

static u64 overlap(const struct part *part, u64 offset, u64 size)
{
	u64 start = max_u64(part->offset, offset),
	    end = min_u64(part->offset + part->size, offset + size);

	return start < end ? end - start : 0;
}

enum absence value_buffer_absence(const struct value_buffer *buffer, u64 offset, u64 size)
{
	u64 found = 0;

	for (size_t i = 0; i < buffer->value->nr_parts; i++) {
		const struct part *part = &buffer->value->parts[i];
		u64 shared = overlap(part, offset, size);

		if (shared && absence_of(buffer->record, part->word))
			return absence_of(buffer->record, part->word);
		/* The elements of a sequence end where their data does. */
		if (shared && part->is_data && type_is_record(buffer->value->type) &&
		    min_u64(offset + size - part->offset, part->size) >
		    KWITNESS_SLOT_LENGTH(buffer->record->slots[part->word.slot]))
			return ABSENT_UNAVAILABLE;
		found += shared;
	}
	return found == size ? PRESENT : ABSENT_UNAVAILABLE;
}

enum absence value_buffer_total_absence(const struct value_buffer *buffer, u64 offset, u64 size)
{
	enum absence first = value_buffer_absence(buffer, offset, size);

	for (size_t i = 0; first && i < buffer->value->nr_parts; i++) {
		const struct part *part = &buffer->value->parts[i];

		if (overlap(part, offset, size) && absence_of(buffer->record, part->word) != first)
			return PRESENT;
	}
	return first;
}

u64 value_buffer_bits(const struct value_buffer *buffer, u64 first, unsigned int count,
		      bool is_signed)
{
	unsigned __int128 window = 0;

	memcpy(&window, buffer->bytes + first / 8, (first % 8 + count + 7) / 8);
	return take_bits((u64)(window >> (first % 8)), 0, count, is_signed);
}

enum absence value_buffer_member(const struct value_buffer *buffer, const struct member *member,
				 u64 offset, u64 *number)
{
	u64 start = offset + member->bit_offset / 8, size = type_size(member->type);
	enum absence absence = size && size <= sizeof(u64) ?
			       value_buffer_absence(buffer, start, size) : ABSENT_UNAVAILABLE;

	*number = absence ? 0 : value_buffer_bits(buffer, 8 * start, 8 * (u32)size, false);
	return absence;
}

enum absence value_buffer_variant(const struct value_buffer *buffer, const struct type *type,
				  u64 offset, const struct member **variant)
{
	u64 tag = 0, nr_untagged = 0;
	enum absence absence = type_size(type->members->type) ?
			       value_buffer_member(buffer, type->members, offset, &tag) : PRESENT;

	for (size_t i = 1; i < type->nr_members && !absence; i++) {
		const struct member *member = &type->members[i];

		if (member->has_tag && member->tag != tag)
			continue;
		*variant = member;
		if (member->has_tag)
			return PRESENT;
		nr_untagged++;
	}
	return absence ?: nr_untagged == 1 ? PRESENT : ABSENT_UNAVAILABLE;
}

struct member sequence_element(const struct type *type, u64 index)
{
	struct member element = type->members[type->shape == SHAPE_LIST ? 1 + index : 1];

	if (type->shape == SHAPE_SEQUENCE) {
		element.type = type_bare(element.type)->target;
		element.bit_offset += 8 * index * type_size(element.type);
	}
	return element;
}

static enum absence element_absence(const struct value_buffer *buffer, const struct type *type,
				    u64 offset, u64 index)
{
	struct member element = sequence_element(type, index);

	return value_buffer_absence(buffer, offset + element.bit_offset / 8,
				    type_size(element.type));
}

struct sequence value_buffer_sequence(const struct value_buffer *buffer, const struct type *type,
				      u64 offset)
{
	struct sequence sequence = {};
	u64 count;

	sequence.absence = value_buffer_member(buffer, type->members, offset, &count);
	/* Only an object that is not yet constructed has a negative length. */
	if (sequence.absence || (s64)count < 0)
		return (struct sequence) { .absence = sequence.absence ?: ABSENT_UNAVAILABLE };
	if (type->shape == SHAPE_LIST) {
		sequence.nr_read = min_u64(count, type->nr_members - 1);
	} else if (count) {
		const struct member *array = &type->members[1];
		u64 most = min_u64(count, type_bare(array->type)->length);
		u64 start = offset + array->bit_offset / 8, size = type_size(array->type);

		sequence.absence = value_buffer_total_absence(buffer, start, size);
		while (sequence.nr_read < most &&
		       !element_absence(buffer, type, offset, sequence.nr_read))
			sequence.nr_read++;
	}
	sequence.is_cut = !sequence.absence && sequence.nr_read < count;
	return sequence;
}

struct text record_text(const struct kwitness_record *record, const struct pointed_string *string)
{
	u8 status = status_of(record, string->word);
	struct text text = {
		.is_null = (status & KWITNESS_STATUS_MASK) == KWITNESS_STATUS_NULL &&
			   !string->is_inline,
		.is_truncated = status & KWITNESS_STATUS_F_TRUNCATED,
	};

	if (text.is_null)
		return text;
	text.absence = absence_of(record, string->word);
	if (text.absence)
		return text;
	text.characters = data_of(record, string->word, &text.length);
	if (text.is_truncated)
		text.length = utf8_whole_length(text.characters, text.length);
	return text;
}

bool take_listed_string(struct text *list, struct text *item)
{
	const char *nul = list->length > 1 ? memchr(list->characters + 1, 0, list->length - 1) :
					     NULL;

	if (!nul)
		return false;
	*item = (struct text) {
		.absence = *list->characters & KWITNESS_STATUS_MASK ? ABSENT_FAULT : PRESENT,
		.is_truncated = *list->characters & KWITNESS_STATUS_F_TRUNCATED,
		.characters = list->characters + 1,
		.length = (size_t)(nul - list->characters - 1),
	};
	list->length -= item->length + 2;
	list->characters = nul + 1;
	if (item->is_truncated)
		item->length = utf8_whole_length(item->characters, item->length);
	return true;
}

bool value_buffer_string(const struct value_buffer *buffer, u64 offset, struct text *text)
{
	for (size_t i = 0; i < buffer->value->nr_strings; i++) {
		if (buffer->value->strings[i].offset == offset) {
			*text = record_text(buffer->record, &buffer->value->strings[i]);
			return true;
		}
	}
	return false;
}

bool value_buffer_inline_string(const struct value_buffer *buffer, u64 offset, struct text *text)
{
	for (size_t i = 0; i < buffer->value->nr_strings; i++)
		if (buffer->value->strings[i].offset == offset &&
		    buffer->value->strings[i].is_inline)
			return value_buffer_string(buffer, offset, text);
	return false;
}

bool value_buffer_array_goes_on(const struct value_buffer *buffer, u64 offset, u64 size)
{
	const char *bytes = (const char *)buffer->bytes + offset;

	for (u64 at = strnlen(bytes, size); at < size; at++)
		if (bytes[at])
			return true;
	return false;
}

static bool has_cut_array(const struct value_buffer *buffer, struct type *type, u64 offset,
			  bool allows_nuls, unsigned int depth);

static bool is_cut_sequence(const struct value_buffer *buffer, struct type *type, u64 offset,
			    unsigned int depth)
{
	struct sequence sequence = value_buffer_sequence(buffer, type, offset);

	for (u64 i = 0; i < sequence.nr_read && !sequence.is_cut; i++) {
		struct member element = sequence_element(type, i);

		sequence.is_cut = type_is_record(element.type) &&
				  has_cut_array(buffer, element.type,
						offset + element.bit_offset / 8, false, depth + 1);
	}
	return sequence.is_cut;
}

static bool has_cut_array(const struct value_buffer *buffer, struct type *type, u64 offset,
			  bool allows_nuls, unsigned int depth)
{
	const struct member *variant;
	struct string_view view;
	struct text text;
	bool has = false;

	type = type_whole(type);
	if (depth >= TYPE_MAX_DEPTH ||
	    value_buffer_total_absence(buffer, offset, type_size(type)) ||
	    (type_is_view(type, &view) && value_buffer_inline_string(buffer, offset, &text)))
		return false;
	if (type->shape == SHAPE_SEQUENCE || type->shape == SHAPE_LIST)
		return is_cut_sequence(buffer, type, offset, depth);
	if (type->shape == SHAPE_VARIANTS)
		return !value_buffer_variant(buffer, type, offset, &variant) &&
		       has_cut_array(buffer, variant->type, offset + variant->bit_offset / 8, false,
				     depth + 1);
	if (type->kind == TYPE_ARRAY && type_is_char(type->target))
		return allows_nuls && !type->is_vector &&
		       !value_buffer_absence(buffer, offset, type->length) &&
		       !value_buffer_inline_string(buffer, offset, &text) &&
		       value_buffer_array_goes_on(buffer, offset, type->length);
	for (u64 i = 0; type->kind == TYPE_ARRAY && type_is_record(type->target) &&
	     type_size(type->target) && i < type->length && !has; i++)
		has = has_cut_array(buffer, type->target, offset + i * type_size(type->target),
				    false, depth + 1);
	for (size_t i = 0; type_is_record(type) && i < type->nr_members && !has; i++) {
		const struct member *member = &type->members[i];

		has = !member->is_virtual && type_size(member->type) &&
		      has_cut_array(buffer, member->type, offset + member->bit_offset / 8,
				    member_allows_nuls(member), depth + 1);
	}
	return has;
}

bool value_is_cut(struct value_buffer *buffer, const struct value *value,
		  const struct kwitness_record *record)
{
	const struct decoding *decoding = decoding_of(value, record);
	struct type *type = type_bare(value->type);

	if (value_has_flag(value, record, KWITNESS_STATUS_F_TRUNCATED) ||
	    (decoding && type_bare(decoding->value.type)->shape &&
	     value_is_cut(buffer, &decoding->value, record)))
		return true;
	if (!type_is_record(type) && type->kind != TYPE_ARRAY)
		return false;
	value_buffer_fill(buffer, value, record);
	return has_cut_array(buffer, type, 0, type->allows_nuls, 0);
}

bool value_as_text(struct value_buffer *buffer, const struct value *value,
		   const struct kwitness_record *record, struct text *text)
{
	struct type *type = type_bare(value->type);

	value_buffer_fill(buffer, value, record);
	if (type->kind == TYPE_POINTER)
		return type->style != STYLE_STRINGS && value_buffer_string(buffer, 0, text) &&
		       !text->absence && !text->is_null;
	if (type->kind != TYPE_ARRAY || !type_is_char(type->target) || type->is_vector ||
	    value_buffer_absence(buffer, 0, type->length))
		return false;
	*text = (struct text) { .characters = (const char *)buffer->bytes };
	text->length = strnlen(text->characters, type->length);
	text->is_truncated = type->allows_nuls &&
			     value_buffer_array_goes_on(buffer, 0, type->length);
	return true;
}
