// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>

#include "base/pool.h"
#include "language/filter.h"
#include "output/decoding.h"
#include "recording/record_filter.h"
#include "uapi/arithmetic.h"
#include "uapi/glob.h"

#define ALL_BITS UINT64_MAX

/* The result of one step. */
struct cell {
	u64 number;
	/* The bits of the number that are certain: a string may have been cut inside a word. */
	u64 known;
	struct text text;
};

/* A step's room for text that is not in the record as it is needed. */
struct scratch {
	char *bytes;
	size_t capacity;
};

static const struct step *input_of(const struct record_filter *filter, const struct step *step)
{
	return &filter->program.steps[step->a];
}

/* Whether the step stands for a recorded value; see struct binding. */
static bool is_value(const struct step *step)
{
	return step->op.code == KWITNESS_OP_REG;
}

static const struct value *value_read_by(const struct record_filter *filter,
					 const struct step *step)
{
	return filter->binding.values[input_of(filter, step)->op.imm].value;
}

static bool is_string_pointer(const struct record_filter *filter, const struct step *step)
{
	const struct value *value;

	if (step->op.code != KWITNESS_OP_LOAD || step->op.size != POINTER_SIZE ||
	    !is_value(input_of(filter, step)))
		return false;
	value = value_read_by(filter, step);
	for (size_t i = 0; i < value->nr_strings; i++)
		if (value->strings[i].offset == step->op.imm)
			return true;
	return false;
}

/* :string keeps the characters, and of the pointer only whether it is NULL. */
static bool lacks_number(const struct record_filter *filter, const struct step *step)
{
	return is_value(step) ||
	       (is_string_pointer(filter, step) && !value_read_by(filter, step)->nr_parts);
}

static bool reads_what_was_recorded(const struct record_filter *filter, const struct step *step)
{
	const struct step *address = input_of(filter, step);
	const struct kwitness_op *op = &step->op;
	bool is_string = op->code != KWITNESS_OP_LOAD;
	u64 size;

	if (!is_value(address))
		return is_string_pointer(filter, address) && (s64)op->imm >= 0 &&
		       (is_string || op->size == 1);
	size = type_size(value_read_by(filter, step)->type);
	return op->imm < size && (is_string || op->size <= size - op->imm);
}

static bool can_run(const struct record_filter *filter, const struct step *step)
{
	const struct kwitness_op *op = &step->op;
	bool has_constant = op->flags & KWITNESS_OP_F_IMM;

	if (op->code == KWITNESS_OP_LOAD || op->code == KWITNESS_OP_STRING ||
	    op->code == KWITNESS_OP_BUFFER)
		return reads_what_was_recorded(filter, step);
	if (op->code == KWITNESS_OP_BITS || op->code == KWITNESS_OP_SWAP)
		return !lacks_number(filter, input_of(filter, step));
	if (op->code < KWITNESS_OP_ADD || op->code > KWITNESS_OP_GE)
		return true;
	if ((op->code == KWITNESS_OP_EQ || op->code == KWITNESS_OP_NE) && has_constant && !op->imm)
		return !is_value(input_of(filter, step));
	return !lacks_number(filter, input_of(filter, step)) &&
	       (has_constant || !lacks_number(filter, &filter->program.steps[step->b]));
}

static bool bind_query(struct binding *binding, struct query *query, struct error *error)
{
	const struct clause *given = query->conditions;

	query->conditions = pool_alloc(query->nr_conditions * sizeof(*given));
	for (size_t i = 0; i < query->nr_conditions; i++) {
		error->source = given[i].text;
		query->conditions[i] = (struct clause) {
			given[i].text, bind_condition(binding, given[i].expression, error)
		};
		if (!query->conditions[i].expression)
			return false;
	}
	return true;
}

bool record_filter_compile(struct record_filter *filter, const struct place *place,
			   const struct query *query, bool is_foreign, struct error *error)
{
	struct evaluator evaluator = {
		&filter->binding.scope, &filter->program, error, .is_foreign = is_foreign,
		.string_size = UINT32_MAX,
	};
	struct compile_options options = { .query = *query };
	struct layout layout = {};

	*filter = (struct record_filter) { .program.is_for_recording = true };
	binding_init(&filter->binding, place);
	/* The record itself tells whether such a function has failed. */
	filter->needs_failure = query->only_errors && place->layout.has_error_number;
	options.query.only_errors &= !filter->needs_failure;
	if (!bind_query(&filter->binding, &options.query, error))
		return false;
	if (!compile_filter(&evaluator, &options, &layout)) {
		binding_explain(&filter->binding, error);
		return false;
	}
	for (size_t i = 0; i < filter->program.nr_steps; i++)
		if (!can_run(filter, &filter->program.steps[i]))
			return fail_unrecorded(&filter->binding, NULL, error);
	filter->cannot_fail = layout.cannot_fail ||
			     (query->only_errors && place->returns_reference);
	filter->cells = pool_alloc(filter->program.nr_steps * sizeof(*filter->cells));
	filter->scratches = pool_alloc(filter->program.nr_steps * sizeof(*filter->scratches));
	filter->buffers = pool_alloc(filter->binding.nr_values * sizeof(*filter->buffers));
	return true;
}

static struct cell certain(u64 number)
{
	return (struct cell) { .number = number, .known = ALL_BITS };
}

static struct cell load(const struct value_buffer *buffer, const struct kwitness_op *op)
{
	struct cell cell = {};

	if (op->imm + op->size <= buffer->size && !value_buffer_absence(buffer, op->imm, op->size))
		cell = certain(value_buffer_bits(buffer, 8 * op->imm, 8 * op->size, false));
	if (!value_buffer_string(buffer, op->imm, &cell.text))
		return cell;
	if (!buffer->value->nr_parts && !cell.text.absence) {
		cell.number = !cell.text.is_null;
		cell.known = ALL_BITS;
	}
	return cell;
}

/* A buffer that was not filled matches no text. What a negative descriptor is, is not known. */
static struct cell unmeant(const struct value *value)
{
	return (struct cell) {
		.known = strcmp(value->format ?: "", "fd") ? ALL_BITS : 0,
		.text.absence = ABSENT_UNAVAILABLE,
	};
}

static struct text text_in_array(const struct value_buffer *buffer, const struct kwitness_op *op)
{
	u64 size = op->imm < buffer->size ? min_u64(buffer->size - op->imm, op->size) : 0;
	struct text text;

	if (value_buffer_inline_string(buffer, op->imm, &text))
		return text;
	if (op->flags & OF_RECORDED_VIEW)
		return (struct text) { .absence = ABSENT_UNAVAILABLE };
	text = (struct text) { .absence = value_buffer_absence(buffer, op->imm, size ?: 1) };
	if (text.absence)
		return text;
	text.characters = (const char *)buffer->bytes + op->imm;
	text.length = op->code == KWITNESS_OP_BUFFER ? size : strnlen(text.characters, size);
	/* Only :bytes[EXPR] ends where its data does. */
	text.is_truncated = text.length == size && size < op->size &&
			    buffer->size == type_size(buffer->value->type);
	return text;
}

static struct text text_from(struct text text, u64 offset, u64 size)
{
	if (text.absence || text.is_null || offset > text.length)
		return (struct text) { .absence = ABSENT_UNAVAILABLE };
	text.characters += offset;
	text.length -= offset;
	text.is_truncated &= text.length < size;
	text.length = min_u64(text.length, size);
	return text;
}

static struct cell word_of(struct text text, u64 offset)
{
	u64 count = offset < text.length ? min_u64(text.length - offset, sizeof(u64)) : 0;
	struct cell cell = certain(0);

	if (text.absence)
		return (struct cell) {};
	if (offset == DATA_LENGTH_OFFSET)
		return text.is_truncated ? (struct cell) {} : certain(text.length);
	if (count)
		memcpy(&cell.number, text.characters + offset, count);
	if (text.is_truncated && count < sizeof(u64))
		cell.known = (1ULL << 8 * count) - 1;
	return cell;
}

static struct cell join(u16 code, const struct cell *a, const struct cell *b)
{
	bool deciding = code == KWITNESS_OP_EITHER;
	bool has_a = a->known == ALL_BITS, has_b = b->known == ALL_BITS;

	if ((has_a && !!a->number == deciding) || (has_b && !!b->number == deciding))
		return certain(deciding);
	return has_a && has_b ? certain(!deciding) : (struct cell) {};
}

static struct cell combine(const struct kwitness_op *op, const struct cell *a, struct cell b)
{
	__u64 number;

	if (op->code < KWITNESS_OP_ADD || op->flags & KWITNESS_OP_F_IMM)
		b = certain(op->imm);
	if (op->code == KWITNESS_OP_EQ && (a->number ^ b.number) & a->known & b.known)
		return certain(0);
	if ((a->known & b.known) != ALL_BITS ||
	    !kwitness_calculate(op, a->number, b.number, &number))
		return (struct cell) {};
	return certain(number);
}

static char *room_in(struct scratch *scratch, size_t size)
{
	if (size >= scratch->capacity) {
		scratch->capacity = 2 * size + 1;
		scratch->bytes = pool_alloc(scratch->capacity);
	}
	return scratch->bytes;
}

/* As with KWITNESS_OP_F_JOINED. */
static struct text joined(struct text list, char *room)
{
	struct text all = { .characters = room, .is_truncated = list.is_truncated }, item;

	if (list.absence || list.is_null)
		return list;
	for (bool is_first = true; take_listed_string(&list, &item); is_first = false) {
		if (item.absence)
			return item;
		if (!is_first)
			room[all.length++] = ' ';
		memcpy(room + all.length, item.characters, item.length);
		all.length += item.length;
	}
	return all;
}

static struct cell ip_text(u16 code, const struct cell *a, const struct cell *b, char *room)
{
	const u64 bytes[] = { a->number, b->number };
	bool is_ipv6 = code == KWITNESS_OP_IPV6;

	if (a->known != ALL_BITS || (is_ipv6 && b->known != ALL_BITS))
		return (struct cell) { .text.absence = ABSENT_UNAVAILABLE };
	inet_ntop(is_ipv6 ? AF_INET6 : AF_INET, bytes, room, INET6_ADDRSTRLEN);
	return (struct cell) { .text = { .characters = room, .length = strlen(room) } };
}

static struct cell match(const struct step *step, struct text text)
{
	const char *start = text.characters ?: "";
	enum kwitness_match outcome = kwitness_glob(step->pattern,
						    step->pattern + step->pattern_length, start,
						    start + text.length, text.is_truncated);

	return text.absence || outcome == KWITNESS_MATCH_UNKNOWN ?
	       (struct cell) {} : certain(outcome == KWITNESS_MATCH_YES);
}

/* A buffer may go on past what was recorded of it, unless its @length says otherwise. */
static struct text counted(struct text text, const struct cell *length, u64 size)
{
	u64 wanted = (s64)length->number < 0 ? 0 : length->number;

	text.is_truncated |= text.length < size;
	if (length->known == ALL_BITS && wanted <= text.length) {
		text.length = wanted;
		text.is_truncated = false;
	}
	return text;
}

static struct cell run_step(struct record_filter *filter, const struct step *step,
			    const struct kwitness_record *record)
{
	const struct cell *a = &filter->cells[step->a], *b = &filter->cells[step->b];
	const struct step *input = input_of(filter, step);
	const struct value_buffer *buffer = is_value(input) ? &filter->buffers[input->op.imm] :
							      NULL;
	struct scratch *scratch = &filter->scratches[step - filter->program.steps];
	const struct kwitness_op *op = &step->op;
	const struct bound_value *bound;
	struct cell cell;
	struct text text;

	switch (op->code) {
	case KWITNESS_OP_CONST:
		return certain(op->imm);
	case KWITNESS_OP_PID:
		return certain(record->pid);
	case KWITNESS_OP_CURRENT:
		return certain(record->tid);
	case KWITNESS_OP_DURATION:
		return certain(record->duration_ns);
	case KWITNESS_OP_COMM:
		return (struct cell) { .text = { .characters = record->comm,
						 .length = strnlen(record->comm, COMM_SIZE) } };
	case KWITNESS_OP_REG:
		bound = &filter->binding.values[op->imm];
		value_buffer_fill(&filter->buffers[op->imm], bound->value, record);
		/* Its number tells the loads whether the value means anything in this record. */
		return certain(!bound->decoding || decoding_applies(bound->decoding, record));
	case KWITNESS_OP_LOAD:
		if (!buffer)
			return word_of(text_from(a->text, op->imm, 1), 0);
		cell = a->number ? load(buffer, op) : unmeant(buffer->value);
		if (buffer->value->type->style == STYLE_STRINGS)
			cell.text = joined(cell.text, room_in(scratch, cell.text.length));
		return cell;
	case KWITNESS_OP_STRING:
	case KWITNESS_OP_BUFFER:
		text = buffer ? text_from(text_in_array(buffer, op), 0, op->size) :
			       text_from(a->text, op->imm, op->size);
		return (struct cell) {
			.text = op->code == KWITNESS_OP_BUFFER ? counted(text, b, op->size) : text
		};
	case KWITNESS_OP_IPV4:
	case KWITNESS_OP_IPV6:
		return ip_text(op->code, a, b, room_in(scratch, INET6_ADDRSTRLEN));
	case KWITNESS_OP_GLOB:
		return match(step, a->text);
	case KWITNESS_OP_WORD:
		return word_of(a->text, op->imm);
	case KWITNESS_OP_BOTH:
	case KWITNESS_OP_EITHER:
		return join(op->code, a, b);
	case KWITNESS_OP_REQUIRE:
		return *a;
	default:
		return combine(op, a, *b);
	}
}

static enum verdict verdict_at(const struct record_filter *filter, enum moment moment)
{
	for (size_t i = 0; i < filter->program.nr_steps; i++) {
		const struct step *step = &filter->program.steps[i];
		const struct cell *cell = &filter->cells[i];

		if (step->op.code != KWITNESS_OP_REQUIRE || step->moment != moment)
			continue;
		if (cell->known == ALL_BITS && !cell->number)
			return VERDICT_FILTERED;
		if (cell->known != ALL_BITS && !(step->op.flags & KWITNESS_OP_F_RETRY))
			return VERDICT_UNREADABLE;
	}
	return VERDICT_WANTED;
}

enum verdict record_filter_judge(struct record_filter *filter, const struct kwitness_record *record)
{
	u64 has_failed = 1;

	if (filter->needs_failure &&
	    record_word(record, filter->binding.place->layout.has_failed, &has_failed))
		return VERDICT_UNREADABLE;
	if (filter->cannot_fail || !has_failed)
		return VERDICT_FILTERED;
	/* A step comes after those that it reads. */
	for (size_t i = 0; i < filter->program.nr_steps; i++)
		filter->cells[i] = run_step(filter, &filter->program.steps[i], record);
	return verdict_at(filter, AT_ENTRY) ?: verdict_at(filter, AT_RETURN);
}
