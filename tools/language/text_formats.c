// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "decode/decoder.h"
#include "decode/natural_types.h"
#include "language/text_formats.h"

struct data_request text_request(const struct evaluator *e, u16 code, struct word input,
				 enum moment moment)
{
	bool may_retry = code == KWITNESS_OP_STRING || code == KWITNESS_OP_BUFFER ||
			 code == KWITNESS_OP_SOCKADDR || code == KWITNESS_OP_GATHER;

	return (struct data_request) {
		.code = code,
		.flags = may_retry && e->scope->has_return ? KWITNESS_OP_F_RETRY : 0,
		.address = input,
		.size = e->string_size * (code == KWITNESS_OP_STRINGS ? STRINGS_IN_LIST : 1),
		.may_shrink = true,
		.moment = moment,
	};
}

static struct word member_word(const struct evaluator *e, const struct operand *record,
			       const char *name)
{
	struct operand value;
	struct member member;

	if (!type_find_member(record->type, name, &member))
		return word_absent(ABSENT_UNAVAILABLE);
	value = operand_member(e->program, record, &member);
	return operand_number(e->program, &value);
}

bool request_path(const struct evaluator *e, const struct operand *operand, enum moment moment,
		  struct data_request *request)
{
	struct type *type = type_bare(operand->type);
	struct operand path = *operand;
	struct member member;

	if (type->kind == TYPE_POINTER)
		path = operand_in_memory(type->target, operand_number(e->program, operand), moment);
	if (type_is_struct_called(path.type, "file") &&
	    type_find_member(path.type, "f_path", &member))
		path = operand_member(e->program, &path, &member);
	if (!type_is_struct_called(path.type, "path"))
		return false;
	if (operand_is_in_memory(&path)) {
		*request = text_request(e, KWITNESS_OP_PATH, path.chunks[0].word,
					path.chunks[0].moment);
		request->flags = KWITNESS_OP_F_IMM;
	} else {
		*request = text_request(e, KWITNESS_OP_PATH, member_word(e, &path, "mnt"), moment);
		request->length = member_word(e, &path, "dentry");
	}
	return true;
}

static bool request_named_path(const struct evaluator *e, struct format_use format,
			       const struct operand *operand, enum moment moment,
			       struct data_request *request)
{
	if (request_path(e, operand, moment, request))
		return program_may_read_kernel(e->program, request->address) ||
		       request->address.absence ||
		       fail_at(e->error, format.at, ":path takes an object of the kernel's");
	fail_unfit(e->error, format, "a struct file or a struct path, or a pointer to one",
		   operand->type);
	if (type_holds_characters(operand->type))
		return hint(e->error, "a name that is text already takes :string");
	if (type_is_integer(operand->type) && !operand_is_address(operand))
		return hint(e->error, "a descriptor takes :fd");
	return operand_is_address(operand) &&
	       hint(e->error, "if it is one, cast it, as in (struct file *)$arg1");
}

/* Nearly every function that takes a socket's address takes its length right after it. */
static struct word following_length(const struct evaluator *e, const struct node *source)
{
	const struct variable *parameter = parameter_named_by(e->scope, source), *next;
	struct operand length;

	if (!parameter || parameter + 1 == e->scope->variables + e->scope->nr_parameters)
		return word_constant(UINT64_MAX);
	next = parameter + 1;
	if (!type_is_integer(next->type) || !strstr(next->name, "len"))
		return word_constant(UINT64_MAX);
	length = evaluate_variable(e, next, AT_ENTRY);
	return operand_number(e->program, &length);
}

/* glibc declares a socket's address as a union of pointers, whose members GCC leaves out. */
static bool is_transparent_union(struct type *type)
{
	type = type_whole(type);
	return type->kind == TYPE_UNION && type->size == POINTER_SIZE &&
	       (!type->nr_members || type_bare(type->members->type)->kind == TYPE_POINTER);
}

static bool request_contents(const struct evaluator *e, struct format_use format,
			     const struct operand *operand, enum when when,
			     struct data_request *request)
{
	bool is_list = !strcmp(format.name, "strings");
	u16 code = is_list ? KWITNESS_OP_STRINGS : KWITNESS_OP_SOCKADDR;
	struct data_request own;

	if (operand_is_address(operand) || is_transparent_union(operand->type))
		*request = text_request(e, code, operand_number(e->program, operand),
					moment_of(when));
	else if (operand_is_in_memory(operand) && !type_is_integer(operand->type))
		*request = text_request(e, code, operand->chunks[0].word,
					operand->chunks[0].moment);
	else
		return fail_unfit(e->error, format, "a pointer", operand->type);
	if (is_list)
		return true;
	if (!format.length && when != WHEN_ENTRY_ONLY && request_decoded(e, format.source, &own) &&
	    own.code == code) {
		*request = own;
		return true;
	}
	request->length = following_length(e, format.source);
	return !format.length || evaluate_length(e, format.length, when, &request->length);
}

bool request_text(const struct evaluator *e, struct format_use format,
		  const struct operand *operand, enum when when, struct data_request *request)
{
	if (e->program->is_for_text)
		return fail_at(e->error, format.at, "a definition cannot hold :%s", format.name);
	if (!strcmp(format.name, "path"))
		return request_named_path(e, format, operand, moment_of(when), request);
	if (strcmp(format.name, "fd") != 0)
		return request_contents(e, format, operand, when, request);
	if (!type_is_integer(operand->type))
		return fail_unfit(e->error, format, "an integer", operand->type);
	*request = text_request(e, KWITNESS_OP_FD, operand_number(e->program, operand),
				moment_of(when));
	request->flags = KWITNESS_OP_F_CWD;
	return true;
}
