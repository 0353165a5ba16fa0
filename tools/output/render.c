// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <string.h>

#include "base/escape.h"
#include "base/put.h"
#include "debuginfo/extent.h"
#include "output/float.h"
#include "output/notation.h"
#include "output/number.h"
#include "output/shape.h"

static void render(struct renderer *r, struct type *type, u64 offset, bool allows_nuls,
		   unsigned int depth);

/* Writes the quote of a word that is a string in JSON, and bare in text. */
static void quote(struct renderer *r)
{
	if (r->is_json)
		put_char(r->out, '"');
}

/* Writes the quote of a number that Perfetto would change, or fail to parse. */
static void quote_inexact(struct renderer *r)
{
	if (r->is_for_perfetto)
		put_char(r->out, '"');
}

void render_word(struct renderer *r, const char *word)
{
	if (r->is_json)
		escape_json(r->out, word, strlen(word));
	else
		escape_plain(r->out, word, strlen(word));
}

static void render_hex(struct renderer *r, u64 number)
{
	quote(r);
	write_hex(r->out, number);
	quote(r);
}

void render_absence(struct renderer *r, enum absence absence)
{
	static const char *const names[] = {
		[ABSENT_FAULT] = "fault",
		[ABSENT_UNAVAILABLE] = "unavailable",
		[ABSENT_OPTIMIZED_OUT] = "optimized_out",
	};

	fprintf(r->out, r->is_json ? "{\"$error\":\"%s\"}" : "<%s>", names[absence]);
}

static void render_text(struct renderer *r, struct text text)
{
	if (text.absence) {
		render_absence(r, text.absence);
	} else if (text.is_null) {
		put_text(r->out, r->is_for_perfetto ? "{\"$null\":true}" :
				 r->is_json ? "null" : "NULL");
	} else if (r->is_json) {
		escape_json(r->out, text.characters, text.length);
	} else {
		put_char(r->out, '"');
		escape_c(r->out, text.characters, text.length);
		put_text(r->out, text.is_truncated ? "\"..." : "\"");
	}
}

static void render_strings(struct renderer *r, struct text list)
{
	bool is_first = true;
	struct text item;

	put_char(r->out, '[');
	while (take_listed_string(&list, &item)) {
		render_label(r, NULL, &is_first);
		render_text(r, item);
	}
	put_text(r->out, list.is_truncated && !r->is_json ? "]..." : "]");
}

static void render_followed(struct renderer *r, enum type_style style, struct text text)
{
	bool is_read = !text.absence && !text.is_null;

	if (is_read && style == STYLE_STRINGS) {
		render_strings(r, text);
	} else if (is_read && style == STYLE_UNQUOTED && !r->is_json) {
		escape_c(r->out, text.characters, text.length);
		put_text(r->out, text.is_truncated ? "..." : "");
	} else {
		render_text(r, text);
	}
}

static void render_notation(struct renderer *r, struct type *type, u64 offset)
{
	enum absence absence = value_buffer_absence(&r->buffer, offset, type_size(type));
	const char *text = absence ? NULL : notation_of(type, r->buffer.bytes + offset);

	if (text)
		render_word(r, text);
	else
		render_absence(r, absence ?: ABSENT_UNAVAILABLE);
}

static void render_symbol(struct renderer *r, u64 address, bool only_start)
{
	char text[640];
	u64 offset = 0;
	const char *name = r->find_symbol(r->context, address, &offset);

	if (!name || (offset && only_start)) {
		render_hex(r, address);
	} else if (!offset) {
		render_word(r, name);
	} else {
		snprintf(text, sizeof(text), "%s+%#llx", name, (unsigned long long)offset);
		render_word(r, text);
	}
}

const char *enumerator_name(const struct type *type, u64 number)
{
	unsigned int bits = 8 * (unsigned int)min_u64(type->size ?: 1, sizeof(number));

	/* Older BTF does not record an enum's sign, so only its own bits are compared. */
	for (size_t i = 0; i < type->nr_enumerators; i++)
		if (!take_bits(type->enumerators[i].value ^ number, 0, bits, false))
			return type->enumerators[i].name;
	return NULL;
}

static void render_float(struct renderer *r, struct type *type, u64 offset)
{
	u64 size = float_size(type);
	enum absence absence = size ? value_buffer_absence(&r->buffer, offset, size) :
				      ABSENT_UNAVAILABLE;
	const char *name;

	if (absence) {
		render_absence(r, absence);
		return;
	}
	quote_inexact(r);
	name = write_float_bytes(r->out, type, r->buffer.bytes + offset);
	if (name && r->is_for_perfetto)
		put_text(r->out, name);
	else if (name)
		render_word(r, name);
	quote_inexact(r);
}

enum number_form number_form_of(const struct type *bare)
{
	if (bare->style == STYLE_SYMBOL)
		return FORM_SYMBOL;
	if (bare->kind == TYPE_POINTER && type_bare(bare->target)->kind == TYPE_FUNCTION)
		return FORM_FUNCTION;
	if (bare->style == STYLE_NULL)
		return FORM_NULL;
	if (bare->kind == TYPE_POINTER || bare->kind == TYPE_REFERENCE ||
	    bare->style == STYLE_HEX || bare->style == STYLE_WORD)
		return FORM_HEX;
	return bare->is_signed ? FORM_SIGNED : FORM_UNSIGNED;
}

static void render_above_s64(struct renderer *r, u64 number)
{
	quote_inexact(r);
	write_unsigned(r->out, number);
	quote_inexact(r);
}

void render_number_as(struct renderer *r, enum number_form form, u64 number)
{
	if (form == FORM_HEX)
		render_hex(r, number);
	else if (form == FORM_SIGNED)
		write_signed(r->out, (s64)number);
	else if (form == FORM_UNSIGNED && number > INT64_MAX)
		render_above_s64(r, number);
	else if (form == FORM_UNSIGNED)
		write_unsigned(r->out, number);
	else if (form == FORM_NULL)
		render_hex(r, 0);
	else
		render_symbol(r, number, form == FORM_FUNCTION);
}

static void render_number(struct renderer *r, struct type *type, u64 number)
{
	const char *name = type->kind == TYPE_ENUM ? enumerator_name(type, number) : NULL;
	enum number_form form = number_form_of(type);

	if (name)
		render_word(r, name);
	else if (type->kind == TYPE_BOOL && number <= 1 &&
		 (form == FORM_UNSIGNED || form == FORM_SIGNED))
		put_text(r->out, number ? "true" : "false");
	else
		render_number_as(r, form, number);
}

static void render_wide(struct renderer *r, struct type *type, u64 first, u64 bits)
{
	if (type->style == STYLE_HEX) {
		quote(r);
		write_wide_hex(r->out, r->buffer.bytes + first / 8, bits / 8);
		quote(r);
	} else if (bits <= 128) {
		quote_inexact(r);
		write_wide(r->out,
			   value_buffer_bits(&r->buffer, first + 64, (u32)bits - 64,
					     type->is_signed),
			   value_buffer_bits(&r->buffer, first, 64, false), type->is_signed);
		quote_inexact(r);
	} else {
		render_absence(r, ABSENT_UNAVAILABLE);
	}
}

static void render_scalar(struct renderer *r, struct type *type, u64 first, u64 bits)
{
	enum absence absence =
		value_buffer_absence(&r->buffer, first / 8, (first % 8 + bits + 7) / 8);

	if (absence || !bits || type->kind == TYPE_UNKNOWN)
		render_absence(r, absence ?: ABSENT_UNAVAILABLE);
	else if (bits > 64)
		render_wide(r, type, first, bits);
	else if (type->style == STYLE_BIG_ENDIAN)
		render_number_as(r, FORM_UNSIGNED,
				 bswap_64(value_buffer_bits(&r->buffer, first, (u32)bits, false)) >>
				 (64 - bits));
	else
		render_number(r, type,
			      value_buffer_bits(&r->buffer, first, (unsigned int)bits,
						type->is_signed));
}

void render_label(struct renderer *r, const char *name, bool *is_first)
{
	if (!*is_first)
		put_text(r->out, r->is_json ? "," : ", ");
	*is_first = false;
	if (!name)
		return;
	if (r->is_json)
		escape_json_key(r->out, name, strlen(name));
	else
		escape_plain(r->out, name, strlen(name));
	put_char(r->out, r->is_json ? ':' : '=');
}

static void render_members(struct renderer *r, struct type *type, u64 offset, unsigned int depth,
			   bool *is_first)
{
	for (size_t i = 0; i < type->nr_members && depth < TYPE_MAX_DEPTH; i++) {
		const struct member *member = &type->members[i];
		u64 first = 8 * offset + member->bit_offset;

		if (!member->name && type_is_record(member->type))
			render_members(r, type_whole(member->type), first / 8, depth + 1, is_first);
		/* A flexible array lies past the end: it is not empty, but not read either. */
		if (!member->name || (type_bare(member->type)->kind == TYPE_ARRAY &&
				      !type_size(member->type)))
			continue;
		render_label(r, member->name, is_first);
		if (member->is_virtual)
			render_absence(r, ABSENT_UNAVAILABLE);
		else if (member->bit_size)
			render_scalar(r, type_bare(member->type), first, member->bit_size);
		else
			render(r, member->type, first / 8, member_allows_nuls(member), depth + 1);
	}
}

static void render_raw(struct renderer *r, struct type *type, u64 offset, bool allows_nuls)
{
	enum absence absence = value_buffer_absence(&r->buffer, offset, type_size(type));
	const char *bytes = absence ? NULL : (const char *)r->buffer.bytes + offset;

	if (absence) {
		render_absence(r, absence);
	} else if (type->style == STYLE_BYTES) {
		put_char(r->out, '"');
		write_hex_bytes(r->out, bytes, r->buffer.size);
		put_char(r->out, '"');
		if (!r->is_json && value_has_flag(r->buffer.value, r->buffer.record,
						  KWITNESS_STATUS_F_TRUNCATED))
			put_text(r->out, "...");
	} else {
		render_text(r, (struct text) {
				       .characters = bytes,
				       .length = strnlen(bytes, type->length),
				       .is_truncated = allows_nuls &&
						       value_buffer_array_goes_on(
							       &r->buffer, offset, type->length),
			       });
	}
}

static void render_array(struct renderer *r, struct type *type, u64 offset, bool allows_nuls,
			 unsigned int depth)
{
	u64 step = type_size(type->target), length = type->length;
	bool is_first = true, is_counted = step && type->style == STYLE_COUNTED;

	if (type->style == STYLE_BYTES || (type_is_char(type->target) && !type->is_vector)) {
		render_raw(r, type, offset, allows_nuls);
		return;
	}
	if (is_counted)
		length = r->buffer.size / step;
	put_char(r->out, '[');
	for (u64 i = 0; step && i < length; i++) {
		render_label(r, NULL, &is_first);
		render(r, type->target, offset + i * step, false, depth + 1);
	}
	put_char(r->out, ']');
	if (is_counted && !r->is_json &&
	    value_has_flag(r->buffer.value, r->buffer.record, KWITNESS_STATUS_F_TRUNCATED))
		put_text(r->out, "...");
}

static bool find_string(const struct value_buffer *buffer, struct type *type, u64 offset,
			struct text *text)
{
	struct string_view view;

	if (type->kind == TYPE_POINTER)
		return value_buffer_string(buffer, offset, text);
	/* Check the type: a struct whose first member is a string has the same offset. */
	return value_buffer_inline_string(buffer, offset, text) &&
	       (type_holds_characters(type) || type_is_view(type, &view));
}

static void render(struct renderer *r, struct type *type, u64 offset, bool allows_nuls,
		   unsigned int depth)
{
	bool is_first = true;
	enum absence absence;
	struct text text;

	type = type_whole(type);
	if (find_string(&r->buffer, type, offset, &text)) {
		render_followed(r, type->style, text);
		return;
	}
	absence = value_buffer_total_absence(&r->buffer, offset, type_size(type));
	if (!absence && type->shape >= SHAPE_TUPLE && depth < TYPE_MAX_DEPTH) {
		render_shape(r, type, offset, depth);
		return;
	}
	/* An empty class has a size, but no bytes of it are passed, so none are missing. */
	if (absence == ABSENT_UNAVAILABLE && type_is_record(type) && type_is_empty(type) &&
	    type->kind != TYPE_UNION)
		absence = PRESENT;
	if (absence || depth >= TYPE_MAX_DEPTH || type->kind == TYPE_UNKNOWN ||
	    type->is_incomplete) {
		render_absence(r, absence ?: ABSENT_UNAVAILABLE);
	} else if (type->style >= STYLE_NAMED) {
		render_notation(r, type, offset);
	} else if (type_is_record(type)) {
		put_char(r->out, '{');
		render_members(r, type, offset, depth, &is_first);
		put_char(r->out, '}');
	} else if (type->kind == TYPE_ARRAY) {
		render_array(r, type, offset, allows_nuls, depth);
	} else if (type->kind == TYPE_FLOAT) {
		render_float(r, type, offset);
	} else {
		render_scalar(r, type, 8 * offset, 8 * type_size(type));
	}
}

void render_at(struct renderer *renderer, struct type *type, u64 offset, unsigned int depth)
{
	render(renderer, type, offset, false, depth);
}

static void note_retry(struct renderer *r, const struct value *value,
		       const struct kwitness_record *record)
{
	if (!r->is_json && value_has_flag(value, record, KWITNESS_STATUS_F_RETRIED))
		put_text(r->out, " (read at return)");
}

void render_value(struct renderer *renderer, const struct value *value,
		  const struct kwitness_record *record)
{
	value_buffer_fill(&renderer->buffer, value, record);
	render(renderer, value->type, 0, type_bare(value->type)->allows_nuls, 0);
	note_retry(renderer, value, record);
}

void render_string(struct renderer *renderer, const struct value *value,
		   const struct kwitness_record *record)
{
	render_followed(renderer, type_bare(value->type)->style,
			record_text(record, value->strings));
	note_retry(renderer, value, record);
}
