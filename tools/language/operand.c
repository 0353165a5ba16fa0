// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "language/elements.h"

struct operand operand_of_word(struct type *type, struct word word)
{
	return (struct operand) {
		.type = type,
		.nr_chunks = 1,
		.chunks = { { .size = type_size(type), .word = word } },
	};
}

struct operand operand_in_memory(struct type *type, struct word address, enum moment moment)
{
	struct operand operand = operand_of_word(type, address);

	operand.chunks[0].in_memory = true;
	operand.chunks[0].moment = moment;
	return operand;
}

static struct chunk cut(struct program *program, struct chunk chunk, u64 skip, u64 size)
{
	if (data_model.is_big_endian && !chunk.in_memory)
		skip = chunk.size - skip - size;
	if (chunk.in_memory)
		chunk.word = word_plus(chunk.word, skip);
	else if (skip && chunk.is_widened)
		chunk.word = word_absent(ABSENT_UNAVAILABLE);
	else if (skip)
		chunk.word = program_bits(program, chunk.word, (unsigned int)skip * 8,
					  (unsigned int)size * 8, false);
	chunk.size = size;
	return chunk;
}

static struct word piece_word(struct program *program, const struct piece *piece,
			      enum moment moment)
{
	const struct formula *step = piece->formula;
	struct word word = word_absent(piece->absence);

	if (step)
		word = piece_word(program, &step->a, moment);
	else if (!piece->absence && piece->reg != NO_REGISTER)
		word = program_register(program, piece->reg, moment);

	if (step && step->code == KWITNESS_OP_LOAD)
		word = program_load(program, word, step->b.offset, moment);
	else if (step && step->code == KWITNESS_OP_BITS)
		word = program_bits(program, word, 0, (u32)step->b.offset, step->is_signed);
	else if (step)
		word = program_binary(program, step->code, step->is_signed, word,
				      piece_word(program, &step->b, moment));
	return word_plus(word, piece->offset);
}

static struct operand of_location(struct program *program, struct type *type,
				  const struct location *location, enum moment moment)
{
	struct operand operand = { .type = type, .nr_chunks = location->nr_pieces };

	for (size_t i = 0; i < location->nr_pieces; i++) {
		const struct piece *piece = &location->pieces[i];
		struct chunk *chunk = &operand.chunks[i];

		*chunk = (struct chunk) {
			piece->size, piece->in_memory, piece_word(program, piece, moment), moment,
			piece->is_widened
		};
		if (piece->skip)
			*chunk = cut(program, *chunk, piece->skip, piece->size);
		/* The memory holds a double, so load it now, before it is read as a float. */
		if (chunk->is_widened && chunk->in_memory) {
			chunk->word = program_load(program, chunk->word, sizeof(double), moment);
			chunk->in_memory = false;
		}
	}
	return operand;
}

struct operand operand_of_variable(struct program *program, const struct variable *variable,
				   enum moment moment)
{
	struct operand address;

	if (!variable->location.indirect)
		return of_location(program, variable->type, &variable->location, moment);
	address = of_location(program, type_word(), &variable->location, AT_ENTRY);
	return operand_in_memory(variable->type, operand_number(program, &address), moment);
}

bool operand_is_in_memory(const struct operand *operand)
{
	return operand->nr_chunks == 1 && operand->chunks[0].in_memory;
}

bool operand_is_address(const struct operand *operand)
{
	struct type *type = type_bare(operand->type);

	/* General registers are STYLE_WORD; one of this size that is STYLE_HEX holds a float. */
	return type->kind == TYPE_POINTER ||
	       (type_is_integer(type) && type->size == POINTER_SIZE && type->style != STYLE_HEX);
}

bool operand_has_end(const struct operand *operand)
{
	return !operand_is_in_memory(operand) ||
	       ((type_is_record(operand->type) || type_bare(operand->type)->kind == TYPE_ARRAY) &&
		type_size(operand->type));
}

struct operand operand_slice(struct program *program, const struct operand *operand, u64 offset,
			     struct type *type)
{
	struct operand slice = { .type = type, .char_pointer = operand->char_pointer };
	u64 left = type_size(type);

	if (operand_is_in_memory(operand)) {
		slice.chunks[slice.nr_chunks++] = cut(program, operand->chunks[0], offset, left);
		return slice;
	}
	for (size_t i = 0; i < operand->nr_chunks && left; i++) {
		const struct chunk *chunk = &operand->chunks[i];
		u64 size;

		if (offset >= chunk->size) {
			offset -= chunk->size;
			continue;
		}
		size = min_u64(left, chunk->size - offset);
		slice.chunks[slice.nr_chunks++] = cut(program, *chunk, offset, size);
		left -= size;
		offset = 0;
	}
	if (left) {
		slice.nr_chunks = 1;
		slice.chunks[0] = (struct chunk) {
			.size = type_size(type), .word = word_absent(ABSENT_UNAVAILABLE)
		};
	}
	return slice;
}

struct operand operand_narrow(struct program *program, const struct operand *operand,
			      struct type *type)
{
	u64 above = type_size(operand->type) - type_size(type);

	return operand_slice(program, operand, data_model.is_big_endian ? above : 0, type);
}

static struct word chunk_word(struct program *program, const struct chunk *chunk)
{
	/* A float that is held as a double is narrowed only for output, so it has no bits here. */
	if (chunk->is_widened)
		return word_absent(chunk->word.absence ?: ABSENT_UNAVAILABLE);
	return chunk->in_memory ? program_load(program, chunk->word, chunk->size, chunk->moment) :
				  chunk->word;
}

/* Puts the lowest @count bits of @high above the @shift bits of @low. */
static struct word join(struct program *program, struct word low, unsigned int shift,
			struct word high, unsigned int count)
{
	high = program_bits(program, high, 0, count, false);
	high = program_binary(program, KWITNESS_OP_SHL, false, high, word_constant(shift));
	return program_binary(program, KWITNESS_OP_OR, false,
			      program_bits(program, low, 0, shift, false), high);
}

static struct word raw_bytes(struct program *program, const struct operand *operand)
{
	struct word word = word_absent(ABSENT_UNAVAILABLE);
	unsigned int bits = 0;

	for (size_t i = 0; i < operand->nr_chunks; i++) {
		const struct chunk *chunk =
			&operand->chunks[data_model.is_big_endian ? operand->nr_chunks - 1 - i : i];
		unsigned int count = (unsigned int)chunk->size * 8;

		if (!count)
			continue;
		word = bits ? join(program, word, bits, chunk_word(program, chunk), count) :
			      chunk_word(program, chunk);
		bits += count;
	}
	return word;
}

struct word operand_number(struct program *program, const struct operand *operand)
{
	u64 size = type_size(operand->type);

	if (!size || size > sizeof(u64))
		return word_absent(ABSENT_UNAVAILABLE);
	if (type_bare(operand->type)->style == STYLE_NULL)
		return word_constant(0);
	return program_bits(program, raw_bytes(program, operand), 0, (unsigned int)size * 8,
			    type_bare(operand->type)->is_signed);
}

void operand_follow_reference(struct program *program, struct operand *operand, enum moment moment)
{
	struct type *type = type_bare(operand->type);

	if (!operand->has_moment)
		operand->referent_moment = moment;
	operand->has_moment = true;
	if (type->kind != TYPE_REFERENCE)
		return;
	*operand = operand_in_memory(type->target, operand_number(program, operand), moment);
	operand->is_referent = true;
}

struct operand operand_behind_borrow(struct program *program, const struct operand *operand,
				     enum moment moment)
{
	struct type *type = type_bare(operand->type);

	if (!type->is_borrow || !type_refers_to_view(type))
		return *operand;
	return operand_in_memory(type->target, operand_number(program, operand), moment);
}

struct word word_only_if(struct program *program, struct word word, struct word truth)
{
	u64 offset = word.has_slot ? word.constant : 0;

	if (word_is_constant(truth))
		return truth.constant ? word : word_absent(ABSENT_UNAVAILABLE);
	/* The module makes a division by zero unavailable. One serves all offsets from a slot. */
	return word_plus(program_binary(program, KWITNESS_OP_DIV, false, word_plus(word, -offset),
					truth), offset);
}

static struct word bytes_at(struct program *program, const struct operand *operand, u64 offset,
			    u64 size)
{
	struct operand slice = operand_slice(program, operand, offset, type_integer(size, false));

	return raw_bytes(program, &slice);
}

/* Reads only the bytes that hold the field: its declared type may reach past the struct. */
static struct word bit_field(struct program *program, const struct operand *operand,
			     const struct member *member)
{
	unsigned int first = member->bit_offset % 8, count = member->bit_size;
	u64 offset = member->bit_offset / 8, size = (first + count + 7) / 8;
	struct word word;

	if (count > 64 || type_size(member->type) > sizeof(u64) ||
	    (data_model.is_big_endian && size > 8))
		return word_absent(ABSENT_UNAVAILABLE);
	if (data_model.is_big_endian)
		first = 8 * (unsigned int)size - first - count;
	word = bytes_at(program, operand, offset, min_u64(size, 8));
	if (size > 8) {
		word = join(program, program_bits(program, word, first, 64 - first, false),
			    64 - first, bytes_at(program, operand, offset + 8, 1), 8);
		first = 0;
	}
	return program_bits(program, word, first, count, type_bare(member->type)->is_signed);
}

struct operand operand_plain_member(struct program *program, const struct operand *operand,
				    const struct member *member)
{
	struct operand result;

	if (member->is_virtual)
		return operand_in_memory(member->type, word_absent(ABSENT_UNAVAILABLE), AT_ENTRY);
	if (member->bit_size) {
		result = operand_of_word(member->type, bit_field(program, operand, member));
		result.bit_size = member->bit_size;
		return result;
	}
	result = operand_slice(program, operand, member->bit_offset / 8, member_shown_type(member));
	result.char_pointer = STRING_ALWAYS;
	return result;
}

static struct word member_number(struct program *program, const struct operand *operand,
				 const struct member *member)
{
	struct operand number = operand_plain_member(program, operand, member);

	return operand_number(program, &number);
}

/* Whether @variant is the one that the tag of @operand chooses. */
static struct word is_in_use(struct program *program, const struct operand *operand,
			     const struct member *variant)
{
	struct type *type = type_whole(operand->type);
	struct word tag = bytes_at(program, operand, type->members->bit_offset / 8,
				   type_size(type->members->type));
	struct word truth = word_constant(1);

	tag = program_bits(program, tag, 0, 8 * (u32)type_size(type->members->type), false);
	if (variant->has_tag)
		return program_binary(program, KWITNESS_OP_EQ, false, tag,
				      word_constant(variant->tag));
	for (size_t i = 1; i < type->nr_members; i++) {
		const struct member *other = &type->members[i];

		if (other->has_tag)
			truth = program_logic(program, KWITNESS_OP_BOTH, truth,
					      program_binary(program, KWITNESS_OP_NE, false, tag,
							     word_constant(other->tag)));
		else if (strcmp(other->name ?: "", variant->name ?: "") != 0)
			return word_absent(ABSENT_UNAVAILABLE);
	}
	return truth;
}

struct operand operand_member(struct program *program, const struct operand *operand,
			      const struct member *member)
{
	struct operand result = operand_plain_member(program, operand, member);
	struct member length = {};

	if (type_whole(operand->type)->shape == SHAPE_VARIANTS) {
		struct word truth = is_in_use(program, operand, member);

		for (size_t i = 0; i < result.nr_chunks; i++)
			result.chunks[i].word = word_only_if(program, result.chunks[i].word, truth);
	}
	result.is_dentry_name = !strcmp(member->name ?: "", "d_name");
	/* A definition in text can give no length, and for a dentry's name needs none. */
	if (type_holds_characters(result.type) &&
	    !(program->is_for_text && operand->is_dentry_name))
		result.extent = member_extent(operand->type, member, &length);
	if (result.extent == EXTENT_COUNTED)
		operand_set_length(&result, member_number(program, operand, &length));
	return result;
}

bool operand_of_view(struct program *program, const struct operand *operand, bool takes_bytes,
		     struct operand *pointer)
{
	struct operand whole = operand_behind_borrow(program, operand, operand->referent_moment);
	struct type *type = type_whole(whole.type);
	struct string_view view;
	struct elements text;

	/* A recording has the text at the value's own offset, so there is no @pointer to make. */
	if (program->is_for_recording && type->shape == SHAPE_SEQUENCE)
		return takes_bytes && type_size(type_bare(type->members[1].type)->target) == 1;
	if (!type_is_view(type, &view) || !(view.is_text || takes_bytes))
		return false;
	if (program->is_for_recording)
		return true;
	text = operand_elements(program, &whole, &view);
	*pointer = operand_of_word(type_pointer(type_builtin("char")), text.address);
	pointer->is_view = true;
	pointer->extent = EXTENT_COUNTED;
	pointer->length = text.count;
	pointer->has_moment = view.is_owner;
	pointer->referent_moment = elements_moment(&whole, &view, AT_ENTRY);
	return true;
}

void operand_set_length(struct operand *operand, struct word length)
{
	operand->extent = length.absence ? EXTENT_DOUBTED : EXTENT_COUNTED;
	operand->length = length;
}

void operand_derive(struct operand *operand, const struct operand *from)
{
	operand->char_pointer = from->char_pointer;
	operand->extent = from->extent == EXTENT_TO_NUL ? EXTENT_TO_NUL : EXTENT_DOUBTED;
}
