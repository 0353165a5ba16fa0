// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "output/fields.h"

static bool may_be_status(struct type *bare)
{
	return type_size(bare) && type_size(bare) <= sizeof(u64) &&
	       (bare->kind == TYPE_POINTER || bare->style == STYLE_WORD ||
		(bare->kind == TYPE_INT && bare->is_signed));
}

static struct fields prepare(const struct value_list *list, bool is_json)
{
	struct fields fields = { pool_alloc(list->count * sizeof(struct field)), list->count };
	bool is_first = true;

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
		field->may_be_status = may_be_status(field->bare);
	}
	return fields;
}

void fields_prepare(struct record_fields *fields, const struct layout *layout, bool is_json)
{
	fields->values = prepare(&layout->values, is_json);
	fields->result = prepare(&layout->result, is_json);
	fields->entry_regs = prepare(&layout->entry_regs, is_json);
	fields->exit_regs = prepare(&layout->exit_regs, is_json);
}

void write_field(struct renderer *renderer, const struct field *field,
		 const struct kwitness_record *record)
{
	u64 number;

	if (field->is_number && record_number(record, &field->number, &number))
		render_number_as(renderer, field->form, number);
	else
		render_value(renderer, field->value, record);
}

void write_fields(struct renderer *renderer, const struct fields *fields,
		  const struct kwitness_record *record)
{
	const struct field *end = fields->items + fields->count;

	for (const struct field *field = fields->items; field < end; field++) {
		put_phrase(renderer->out, field->label);
		write_field(renderer, field, record);
	}
}

s64 field_as_status(struct renderer *renderer, const struct field *result,
		    const struct kwitness_record *record)
{
	u64 size, number;

	if (!result->may_be_status)
		return 0;
	if (result->is_number && record_number(record, &result->number, &number))
		return (s64)take_bits(number, 0, result->number.bits, true);
	size = type_size(result->bare);
	value_buffer_fill(&renderer->buffer, result->value, record);
	if (value_buffer_absence(&renderer->buffer, 0, size))
		return 0;
	return (s64)value_buffer_bits(&renderer->buffer, 0, 8 * (unsigned int)size, true);
}
