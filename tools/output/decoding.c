// SPDX-License-Identifier: GPL-2.0
#include "base/put.h"
#include "output/decoding.h"

bool decoding_applies(const struct decoding *decoding, const struct kwitness_record *record)
{
	for (size_t i = 0; i < decoding->nr_guards; i++) {
		const struct guard *guard = &decoding->guards[i];
		u64 number;

		if (record_word(record, guard->word, &number) ||
		    ((number & guard->mask) == guard->wanted) == guard->is_negated)
			return false;
	}
	return true;
}

const struct decoding *decoding_of(const struct value *value, const struct kwitness_record *record)
{
	for (size_t i = 0; i < value->nr_decodings; i++)
		if (decoding_applies(&value->decodings[i], record))
			return value_absence(value, record) ? NULL : &value->decodings[i];
	return NULL;
}

void render_decoded(struct renderer *renderer, const struct value *value,
		    const struct kwitness_record *record)
{
	const struct decoding *decoding = decoding_of(value, record);
	/* The mark of a failure has its own brackets, and leaves the plain value in sight. */
	bool is_absent = decoding && value_absence(&decoding->value, record);
	bool needs_brackets = decoding && decoding->is_beside && !is_absent;

	if (!decoding || decoding->is_beside || is_absent)
		render_value(renderer, value, record);
	if (needs_brackets)
		put_char(renderer->out, '<');
	if (decoding)
		render_value(renderer, &decoding->value, record);
	if (needs_brackets)
		put_char(renderer->out, '>');
}

void json_add_text(struct renderer *renderer, const struct layout *layout,
		   const struct kwitness_record *record)
{
	size_t count = layout->values.count;
	bool is_first = true;

	for (size_t i = 0; i < count + layout->result.count; i++) {
		const struct value *value = i < count ? &layout->values.items[i] :
							layout->result.items;
		const struct decoding *decoding = value->nr_decodings ? decoding_of(value, record) :
									NULL;

		if (!decoding)
			continue;
		if (is_first)
			put_text(renderer->out, ",\"text\":{");
		render_label(renderer, value->name, &is_first);
		render_value(renderer, &decoding->value, record);
	}
	if (!is_first)
		put_char(renderer->out, '}');
}
