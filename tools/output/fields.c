// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "output/decoding.h"
#include "output/fields.h"
#include "output/spell.h"

_Static_assert(PUT_BLOCK + SPELLING_ROOM + 2 <= PUT_ROOM, "a label and a quoted number must fit");

static bool may_be_status(struct type *bare)
{
	return type_size(bare) && type_size(bare) <= sizeof(u64) &&
	       (bare->kind == TYPE_POINTER || bare->style == STYLE_WORD ||
		(bare->kind == TYPE_INT && bare->is_signed));
}

static bool is_in_digits(enum number_form form)
{
	return form == FORM_UNSIGNED || form == FORM_SIGNED || form == FORM_HEX;
}

static struct fields prepare(const struct value_list *list, const struct renderer *renderer)
{
	struct fields fields = { pool_alloc(list->count * sizeof(struct field)), list->count };
	bool is_first = true, is_json = renderer->is_json;

	for (size_t i = 0; i < list->count; i++) {
		const struct value *value = &list->items[i];
		struct field *field = &fields.items[i];

		render_label(&(struct renderer) { .out = phrase_begin(), .is_json = is_json },
			     value->name, &is_first);
		field->label = phrase_end();
		field->value = value;
		field->bare = type_bare(value->type);
		field->is_number = value_is_number(value, &field->number);
		field->form = number_form_of(field->bare);
		field->is_decoded = value->nr_decodings && !is_json;
		field->is_spelled = field->is_number && is_in_digits(field->form) &&
				    field->label.length <= PUT_BLOCK && !field->is_decoded &&
				    !renderer->is_for_perfetto;
		field->is_string = value_is_string(value);
		field->may_be_status = may_be_status(field->bare);
	}
	return fields;
}

void fields_prepare(struct record_fields *fields, const struct layout *layout,
		    const struct renderer *renderer)
{
	fields->values = prepare(&layout->values, renderer);
	fields->result = prepare(&layout->result, renderer);
	fields->entry_regs = prepare(&layout->entry_regs, renderer);
	fields->exit_regs = prepare(&layout->exit_regs, renderer);
}

static inline ALWAYS_INLINE char *spell_number(char *at, enum number_form form, u64 number,
					       bool is_json)
{
	if (form != FORM_HEX)
		return form == FORM_SIGNED ? spell_signed(at, (s64)number) :
					     spell_unsigned(at, number);
	if (!is_json)
		return spell_hex(at, number);
	*at = '"';
	at = spell_hex(at + 1, number);
	*at = '"';
	return at + 1;
}

static inline bool can_spell(const struct field *field, const u8 *statuses)
{
	return field->is_spelled && !statuses[field->number.slot];
}

void write_field(struct renderer *renderer, const struct field *field,
		 const struct kwitness_record *record)
{
	if (can_spell(field, record_statuses(record))) {
		u64 number = record_number(record, &field->number);
		char *start = put_begin(renderer->out);

		put_end(renderer->out, start,
			spell_number(start, field->form, number, renderer->is_json));
	} else if (field->is_decoded) {
		render_decoded(renderer, field->value, record);
	} else if (field->is_number && record_has_number(record, &field->number)) {
		render_number_as(renderer, field->form, record_number(record, &field->number));
	} else if (field->is_string) {
		render_string(renderer, field->value, record);
	} else {
		render_value(renderer, field->value, record);
	}
}

static inline ALWAYS_INLINE void write_all(struct renderer *renderer, const struct fields *fields,
					   const struct kwitness_record *record, bool is_json)
{
	const struct field *field = fields->items, *end = field + fields->count;
	const u8 *statuses = record_statuses(record);
	FILE *out = renderer->out;

	while (field < end) {
		const char *limit;
		char *start, *at;

		if (!can_spell(field, statuses)) {
			put_phrase(out, field->label);
			write_field(renderer, field++, record);
			continue;
		}
		at = start = put_begin(out);
		limit = put_limit(out, start);
		do {
			memcpy(at, field->label.text, PUT_BLOCK);
			at = spell_number(at + field->label.length, field->form,
					  record_number(record, &field->number), is_json);
		} while (++field < end && at <= limit && can_spell(field, statuses));
		put_end(out, start, at);
	}
}

void write_fields(struct renderer *renderer, const struct fields *fields,
		  const struct kwitness_record *record)
{
	if (renderer->is_json)
		write_all(renderer, fields, record, true);
	else
		write_all(renderer, fields, record, false);
}

s64 field_as_buffered_status(struct renderer *renderer, const struct field *result,
			     const struct kwitness_record *record)
{
	u64 size = type_size(result->bare);

	value_buffer_fill(&renderer->buffer, result->value, record);
	if (value_buffer_absence(&renderer->buffer, 0, size))
		return 0;
	return (s64)value_buffer_bits(&renderer->buffer, 0, 8 * (unsigned int)size, true);
}
