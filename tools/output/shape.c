// SPDX-License-Identifier: GPL-2.0
#include "base/put.h"
#include "output/shape.h"

static void render_member(struct renderer *r, const struct member *member, u64 offset,
			  unsigned int depth)
{
	render_at(r, member->type, offset + member->bit_offset / 8, depth + 1);
}

static void render_sequence(struct renderer *r, struct type *type, u64 offset, unsigned int depth)
{
	struct sequence sequence = value_buffer_sequence(&r->buffer, type, offset);
	bool is_first = true;

	if (sequence.absence) {
		render_absence(r, sequence.absence);
		return;
	}
	put_char(r->out, '[');
	for (u64 i = 0; i < sequence.nr_read; i++) {
		struct member element = sequence_element(type, i);

		render_label(r, NULL, &is_first);
		render_member(r, &element, offset, depth);
	}
	put_text(r->out, sequence.is_cut && !r->is_json ? "]..." : "]");
}

static void render_tuple(struct renderer *r, struct type *type, u64 offset, unsigned int depth)
{
	bool is_first = true;

	put_char(r->out, r->is_json ? '[' : '(');
	for (size_t i = 0; i < type->nr_members; i++) {
		render_label(r, NULL, &is_first);
		render_member(r, &type->members[i], offset, depth);
	}
	put_char(r->out, r->is_json ? ']' : ')');
}

static void render_fields(struct renderer *r, struct type *type, u64 offset, unsigned int depth)
{
	bool is_first = true;

	/* rustc calls the fields without names __0, __1 and so on. */
	if (strcmp(type->members->name ?: "", "__0") != 0) {
		put_char(r->out, '{');
		for (size_t i = 0; i < type->nr_members; i++) {
			render_label(r, type->members[i].name ?: "", &is_first);
			render_member(r, &type->members[i], offset, depth);
		}
		put_char(r->out, '}');
	} else if (r->is_json && type->nr_members == 1) {
		render_member(r, type->members, offset, depth);
	} else {
		render_tuple(r, type, offset, depth);
	}
}

static void render_variant(struct renderer *r, struct type *type, u64 offset, unsigned int depth)
{
	const struct member *variant;
	enum absence absence = value_buffer_variant(&r->buffer, type, offset, &variant);
	struct type *fields = absence ? NULL : type_whole(variant->type);
	bool is_first = true;

	if (absence) {
		render_absence(r, absence);
	} else if (!fields->nr_members) {
		render_word(r, variant->name ?: "");
	} else if (r->is_json) {
		put_char(r->out, '{');
		render_label(r, variant->name ?: "", &is_first);
		render_fields(r, fields, offset + variant->bit_offset / 8, depth + 1);
		put_char(r->out, '}');
	} else {
		render_word(r, variant->name ?: "");
		render_fields(r, fields, offset + variant->bit_offset / 8, depth + 1);
	}
}

/* A part of an error that its dynamic type lacks is unavailable; one that it has may fault. */
static bool has_part(struct renderer *r, const struct member *member, u64 offset)
{
	struct text text;
	u64 number;

	if (value_buffer_string(&r->buffer, offset + member->bit_offset / 8, &text))
		return text.absence != ABSENT_UNAVAILABLE && text.absence != ABSENT_OPTIMIZED_OUT;
	return !value_buffer_member(&r->buffer, member, offset, &number);
}

static void render_error(struct renderer *r, struct type *type, u64 offset, unsigned int depth)
{
	const struct member *all = type->members;
	bool is_first = true, shows[NR_IN_ERROR] = { true, true };
	u64 table, linked;
	enum absence absence = value_buffer_member(&r->buffer, &all[ERROR_TABLE], offset, &table);

	shows[ERROR_TYPE] = !value_buffer_member(&r->buffer, &all[ERROR_TYPE], offset, &linked) &&
			    enumerator_name(type_bare(all[ERROR_TYPE].type), linked);
	shows[ERROR_MESSAGE] = has_part(r, &all[ERROR_MESSAGE], offset);
	shows[ERROR_ERRNO] = has_part(r, &all[ERROR_ERRNO], offset);
	if (absence) {
		render_absence(r, absence);
	} else if (r->is_json || (table && !shows[ERROR_TYPE])) {
		put_char(r->out, '{');
		for (size_t i = 0; i < NR_IN_ERROR; i++) {
			if (!shows[i])
				continue;
			render_label(r, all[i].name ?: "", &is_first);
			render_member(r, &all[i], offset, depth);
		}
		put_char(r->out, '}');
	} else if (!table) {
		put_text(r->out, "nil");
	} else {
		size_t inside = shows[ERROR_ERRNO] ? ERROR_ERRNO : ERROR_DATA;

		if (shows[ERROR_MESSAGE]) {
			inside = ERROR_MESSAGE;
			put_text(r->out, "error");
		} else {
			render_member(r, &all[ERROR_TYPE], offset, depth);
		}
		put_char(r->out, '(');
		render_member(r, &all[inside], offset, depth);
		put_char(r->out, ')');
	}
}

void render_shape(struct renderer *renderer, struct type *type, u64 offset, unsigned int depth)
{
	if (type->shape == SHAPE_TUPLE)
		render_tuple(renderer, type, offset, depth);
	else if (type->shape == SHAPE_VARIANTS)
		render_variant(renderer, type, offset, depth);
	else if (type->shape == SHAPE_ERROR)
		render_error(renderer, type, offset, depth);
	else
		render_sequence(renderer, type, offset, depth);
}
