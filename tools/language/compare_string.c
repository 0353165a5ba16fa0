// SPDX-License-Identifier: GPL-2.0
/* Whether a string equals a literal, or matches a pattern. It is read into the record for that. */
#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "decode/decoder.h"
#include "language/evaluate.h"
#include "language/format_use.h"
#include "language/number_formats.h"
#include "language/text_formats.h"

/* Bounds the program: each 8 bytes take three operations, at entry and again at the return. */
#define MAX_LITERAL 512
/* A pattern such as "*.conf" needs the end of a text, so more is read than would be shown. */
#define SIZE_FOR_PATTERNS 1024

struct subject {
	struct word data;
	u64 size;		/* how many bytes are compared */
	struct word is_possible;	/* 0 for NULL, and for an array that is too short */
	bool may_come_late, is_counted;
	bool is_for_pattern;	/* @size is then only a limit */
};

static bool read_comm(const struct evaluator *e, const struct node *literal, enum when when,
		      struct subject *subject)
{
	if (literal->length >= COMM_SIZE)
		return fail_at(e->error, literal->at, "a task's name has %d bytes at most",
			       COMM_SIZE - 1) ||
		       hint(e->error, "the kernel keeps \"%.*s\"", COMM_SIZE - 1, literal->name);
	subject->data = program_source(e->program, KWITNESS_OP_COMM, 0, moment_of(when));
	return true;
}

static bool holds_characters(const struct node *node, const struct operand *operand)
{
	struct type *type = type_bare(operand->type);

	if (type->kind == TYPE_ARRAY && !operand_is_in_memory(operand))
		return false;
	if (type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER)
		return node->format || type_size(type->target) == 1 ||
		       type_bare(type->target)->kind == TYPE_VOID;
	return type_is_integer(type) && type->size == POINTER_SIZE &&
	       (node->format || type->style == STYLE_WORD);
}

/* Evaluates the string, with the length that the clause gives it, or else its default one. */
static bool evaluate_subject(const struct evaluator *e, const struct node *node, enum when when,
			     struct operand *operand)
{
	bool is_raw = node->format && !node_is_string(node);
	struct operand pointer;

	if (!evaluate(e, node, when, operand))
		return false;
	if (node->format || e->program->is_for_recording)
		operand->extent = EXTENT_TO_NUL;
	if (!is_raw && operand_of_view(e->program, operand, true, &pointer)) {
		if (e->program->is_for_recording)
			operand->type = type_array(type_builtin("char"), 1);
		else
			*operand = pointer;
		operand->is_view |= e->program->is_for_recording;
	}
	if (!node->string_length)
		return true;
	operand->extent = EXTENT_COUNTED;
	return evaluate_length(e, node->string_length, when, &operand->length);
}

static void count_subject(const struct evaluator *e, struct word length, u64 wanted,
			  struct subject *subject)
{
	/* A negative length gives no bytes. */
	struct word is_as_long = program_binary(e->program,
						wanted ? KWITNESS_OP_EQ : KWITNESS_OP_LE, true,
						length, word_constant(wanted));

	subject->is_possible = program_logic(e->program, KWITNESS_OP_BOTH, subject->is_possible,
					     is_as_long);
	subject->size = min_u64(subject->size, wanted);
	subject->is_counted = true;
}

static bool read_string(const struct evaluator *e, const struct node *node, enum when when,
			enum when contents, struct subject *subject)
{
	struct data_request request = { .code = KWITNESS_OP_STRING, .moment = moment_of(contents) };
	u64 wanted = subject->size - 1;
	struct operand operand;
	struct type *type;

	if (!evaluate_subject(e, node, when, &operand))
		return false;
	type = type_bare(operand.type);
	if (!holds_characters(node, &operand))
		return fail_at(e->error, node->at, "'%s' is not a string in memory",
			       type_declaration(operand.type, "")) ||
		       hint(e->error, "if it is the address of one, cast it to (char *)");

	if (type->kind == TYPE_ARRAY) {
		request.address = operand.chunks[0].word;
		request.moment = operand.chunks[0].moment;
		/* A full array has no NUL. An array of one element is an old-style flexible one. */
		if (type->length > 1) {
			subject->is_possible = word_constant(subject->is_for_pattern ||
							     wanted <= type_size(type));
			subject->size = min_u64(subject->size, type_size(type));
		}
	} else {
		request.address = operand_number(e->program, &operand);
		/* NULL equals no string, except in a view: an empty one may have no address. */
		if (!operand.is_view)
			subject->is_possible = program_binary(e->program, KWITNESS_OP_NE, false,
							      request.address, word_constant(0));
	}
	if (operand.extent == EXTENT_COUNTED) {
		if (!subject->is_for_pattern)
			count_subject(e, operand.length, wanted, subject);
		request.code = KWITNESS_OP_BUFFER;
		request.length = operand.length;
	}
	subject->may_come_late = e->scope->has_return;
	request.size = subject->size ?: 1;
	request.may_shrink = subject->is_for_pattern;
	request.flags = subject->may_come_late ? KWITNESS_OP_F_RETRY : 0;
	if (operand.is_view && e->program->is_for_recording)
		request.flags |= OF_RECORDED_VIEW;
	if (node->format && !strcmp(node->format, "ustring"))
		request.flags |= KWITNESS_OP_F_USER;
	subject->data = program_data(e->program, request);
	return true;
}

/* When the characters are read; @when is for the pointer to them. */
static enum when when_of_contents(const struct node *node, enum when when)
{
	if (node->kind == NODE_ENTRY)
		return WHEN_ENTRY;
	return node_comes_from_exit(node) ? WHEN_RETURN : when;
}

static enum moment moment_to_compare(const struct evaluator *e, const struct subject *subject)
{
	return subject->may_come_late && !e->is_early ? AT_RETURN : AT_ENTRY;
}

bool evaluate_string_equality(const struct evaluator *e, const struct node *node, enum when when,
			      const struct node *literal, struct word *truth)
{
	struct subject subject = { .size = literal->length + 1, .is_possible = word_constant(1) };
	enum when contents = when_of_contents(node, when);
	enum moment moment;

	if (literal->length > MAX_LITERAL)
		return fail_at(e->error, literal->at, "a string here may have %d bytes at most",
			       MAX_LITERAL);
	if (node->kind == NODE_EXIT && !need_return(e, node->at, "@exit()", when))
		return false;
	if (node_is_comm(node) ? !read_comm(e, literal, contents, &subject) :
				 !read_string(e, node, when, contents, &subject))
		return false;
	/* A recorded string may have had a length, and so may hold NULs: compare the length. */
	if (e->program->is_for_recording && !subject.is_counted)
		count_subject(e, program_data_word(e->program, subject.data, DATA_LENGTH_OFFSET,
						   AT_ENTRY), literal->length, &subject);
	if (strlen(literal->name) != literal->length && !subject.is_counted)
		return fail_at(e->error, literal->at, "this string ends at its first NUL") ||
		       hint(e->error, "give it a length, as in buf:string[count]");

	moment = moment_to_compare(e, &subject);
	*truth = subject.is_possible;
	for (u64 at = 0; at < subject.size; at += sizeof(u64)) {
		struct word actual = program_data_word(e->program, subject.data, at, moment);
		u64 wanted = 0;

		memcpy(&wanted, literal->name + at, min_u64(subject.size - at, sizeof(wanted)));
		actual = program_binary(e->program, KWITNESS_OP_EQ, false, actual,
					word_constant(wanted));
		*truth = program_logic(e->program, KWITNESS_OP_BOTH, *truth, actual);
	}
	return true;
}

static bool read_requested(const struct evaluator *e, struct data_request request,
			   struct subject *subject)
{
	if (request.code == KWITNESS_OP_STRINGS)
		request.flags |= KWITNESS_OP_F_JOINED;
	request.size = max_u64(request.size, subject->size);
	subject->may_come_late = request.flags & KWITNESS_OP_F_RETRY;
	subject->data = program_data(e->program, request);
	return true;
}

static bool read_for_pattern(const struct evaluator *e, const struct node *node, enum when when,
			     struct subject *subject)
{
	enum when contents = when_of_contents(node, when);
	struct data_request request;
	struct operand operand;

	if (node_is_comm(node)) {
		subject->data = program_source(e->program, KWITNESS_OP_COMM, 0,
					       moment_of(contents));
		return true;
	}
	if (node_is_cgroup(node))
		return read_requested(e, text_request(e, KWITNESS_OP_CGROUP, word_constant(0),
						      moment_of(contents)), subject);
	if (!node->format && request_decoded(e, node, &request))
		return read_requested(e, request, subject);
	if (!evaluate(e, node, when, &operand))
		return false;
	if (node->format && is_listed(node->format, MADE_FORMATS))
		return request_text(e, format_of_operand(node), &operand, contents, &request) &&
		       read_requested(e, request, subject);
	if (node_is_string(node) || !has_notation(operand.type))
		return read_string(e, node, when, contents, subject);
	if (!request_ip_text(e, &operand, &request))
		return fail_at(e->error, node->at, "this is a number, so it takes no pattern") ||
		       hint(e->error, "test it as in flags & O_CREAT, or sig == SIGTERM");
	subject->data = program_data(e->program, request);
	return true;
}

static char *quote_pattern(const struct node *literal, size_t *length)
{
	char *pattern = pool_alloc(2 * literal->length + 1);

	*length = 0;
	for (size_t i = 0; i < literal->length; i++) {
		if (literal->name[i] && strchr("*?\\", literal->name[i]))
			pattern[(*length)++] = '\\';
		pattern[(*length)++] = literal->name[i];
	}
	return pattern;
}

bool evaluate_match(const struct evaluator *e, const struct node *node, enum when when,
		    const struct node *literal, bool is_pattern, struct word *truth)
{
	struct subject subject = { .is_possible = word_constant(1), .is_for_pattern = true };
	size_t length = literal->length;
	const char *pattern = is_pattern ? literal->name : quote_pattern(literal, &length);
	bool needs_end = is_pattern && length && memchr(pattern, '*', length - 1);

	if (length > KWITNESS_MAX_PATTERN)
		return fail_at(e->error, literal->at, "a string here may have %d bytes at most",
			       KWITNESS_MAX_PATTERN);
	if (node->kind == NODE_EXIT && !need_return(e, node->at, "@exit()", when))
		return false;
	subject.size = max_u64(e->string_size, needs_end ? SIZE_FOR_PATTERNS : length + 1);
	if (!read_for_pattern(e, node, when, &subject))
		return false;
	*truth = program_logic(e->program, KWITNESS_OP_BOTH, subject.is_possible,
			       program_glob(e->program, subject.data, pattern, length,
					    moment_to_compare(e, &subject)));
	return true;
}
