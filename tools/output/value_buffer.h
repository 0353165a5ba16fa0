/* SPDX-License-Identifier: GPL-2.0 */
/* One value of one record, put back together as it lay in memory. */
#ifndef KW_VALUE_BUFFER_H
#define KW_VALUE_BUFFER_H

#include "language/layout.h"

struct value_buffer {
	const struct value *value;
	const struct kwitness_record *record;
	/* Parts that are absent are left zero. */
	u8 *bytes;
	size_t capacity;
	u64 size;	/* below the type's only for :bytes[EXPR], and STYLE_COUNTED */
};

struct text {
	enum absence absence;
	bool is_null, is_truncated;
	const char *characters;
	size_t length;
};

/* Whether every slot and reference lies inside the record. The functions below rely on it. */
bool record_is_sound(const struct kwitness_record *record, const struct layout *layout,
		     u32 nr_slots);

/* If it has none, record_has_slots() is all that record_is_sound() tests. */
bool layout_has_data(const struct layout *layout);

static inline bool record_has_slots(const struct kwitness_record *record, u32 nr_slots)
{
	return record->nr_slots == nr_slots && record->size >= KWITNESS_DATA_OFFSET(nr_slots);
}

/* Return the kernel stack's word count, and the user stack's token or 0. @layout must have it. */
size_t record_kernel_stack(const struct kwitness_record *record, const struct layout *layout,
			   const u64 **words);
u64 record_user_stack(const struct kwitness_record *record, const struct layout *layout,
		      bool *is_shared);

/* Whether any slot has one of these KWITNESS_STATUS_F_* flags. */
bool record_has_flag(const struct kwitness_record *record, u8 flag);
/* Whether any slot of @value has one of these flags. */
bool value_has_flag(const struct value *value, const struct kwitness_record *record, u8 flag);

/* Returns why no part of @value was read, or PRESENT if some was. */
enum absence value_absence(const struct value *value, const struct kwitness_record *record);
/* Sets @number, which counts only if this returns PRESENT. */
enum absence record_word(const struct kwitness_record *record, struct word word, u64 *number);

/* Most values are one whole number in one slot, and need no buffer. */
struct slot_number {
	u32 slot;
	u64 constant;
	u64 mask, top_bit;	/* of the number's own bits */
	u64 sign_bit;		/* the top one, or 0 if it is unsigned */
};

bool value_is_number(const struct value *value, struct slot_number *where);
/* Whether it is a pointer of which only the text is shown. */
bool value_is_string(const struct value *value);

static inline const u8 *record_statuses(const struct kwitness_record *record)
{
	return (const u8 *)record + KWITNESS_STATUS_OFFSET(record->nr_slots);
}

/* False if the slot has a status or a flag, which only render_value() can show. */
static inline bool record_has_number(const struct kwitness_record *record,
				     const struct slot_number *where)
{
	return !record_statuses(record)[where->slot];
}

static inline u64 record_extended(const struct kwitness_record *record,
				  const struct slot_number *where, u64 sign_bit)
{
	u64 bits = (record->slots[where->slot] + where->constant) & where->mask;

	return (bits ^ sign_bit) - sign_bit;
}

static inline u64 record_number(const struct kwitness_record *record,
				const struct slot_number *where)
{
	return record_extended(record, where, where->sign_bit);
}

/* As if its type were signed. */
static inline s64 record_signed_number(const struct kwitness_record *record,
				       const struct slot_number *where)
{
	return (s64)record_extended(record, where, where->top_bit);
}

/* @buffer starts out zero, and is used again for each value. */
void value_buffer_fill(struct value_buffer *buffer, const struct value *value,
		       const struct kwitness_record *record);

/* Returns why any of these bytes are absent, or PRESENT. */
enum absence value_buffer_absence(const struct value_buffer *buffer, u64 offset, u64 size);
/* Returns why these bytes are absent if all are, for one reason; else PRESENT. */
enum absence value_buffer_total_absence(const struct value_buffer *buffer, u64 offset, u64 size);

/* Returns @count bits (1 to 64) from bit @first up, extended to 64. */
u64 value_buffer_bits(const struct value_buffer *buffer, u64 first, unsigned int count,
		      bool is_signed);

/* Reads a member of the record at @offset, which is a number of 8 bytes at most, with no sign. */
enum absence value_buffer_member(const struct value_buffer *buffer, const struct member *member,
				 u64 offset, u64 *number);
/* Finds the variant in use of the SHAPE_VARIANTS at @offset. */
enum absence value_buffer_variant(const struct value_buffer *buffer, const struct type *type,
				  u64 offset, const struct member **variant);

struct sequence {
	enum absence absence;
	u64 nr_read;
	bool is_cut;
};

/* These two take a SHAPE_SEQUENCE or a SHAPE_LIST. */
struct sequence value_buffer_sequence(const struct value_buffer *buffer, const struct type *type,
				      u64 offset);
struct member sequence_element(const struct type *type, u64 index);

struct text record_text(const struct kwitness_record *record, const struct pointed_string *string);
/* Takes the first string off the data of a KWITNESS_OP_STRINGS. False if none is left. */
bool take_listed_string(struct text *list, struct text *item);
/* Whether the pointer at @offset was followed to a string. */
bool value_buffer_string(const struct value_buffer *buffer, u64 offset, struct text *text);
/* Whether a string was read for the string_view or the counted array at @offset. */
bool value_buffer_inline_string(const struct value_buffer *buffer, u64 offset, struct text *text);
/* Whether the char array at @offset has other bytes than NULs after its first NUL. */
bool value_buffer_array_goes_on(const struct value_buffer *buffer, u64 offset, u64 size);
/* False unless the whole value is a string, and was read. */
bool value_as_text(struct value_buffer *buffer, const struct value *value,
		   const struct kwitness_record *record, struct text *text);
/* Whether the value has anything that was cut, or a char array whose data goes on past a NUL. */
bool value_is_cut(struct value_buffer *buffer, const struct value *value,
		  const struct kwitness_record *record);

#endif
