// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "decode/decoder.h"
#include "decode/natural_types.h"
#include "decode/system_calls.h"

static struct decoder with_guard(struct decoder d, struct guard guard)
{
	d.guards[d.nr_guards++] = guard;
	return d;
}

struct decoder decoder_if(struct decoder d, struct word word, u64 mask, u64 wanted)
{
	return with_guard(d, (struct guard) { word, mask, wanted, false });
}

struct decoder decoder_unless(struct decoder d, struct word word, u64 mask, u64 wanted)
{
	return with_guard(d, (struct guard) { word, mask, wanted, true });
}

struct value *add_decoding(struct decoder d, struct type *type, bool is_beside)
{
	struct decoding *decoding = pool_append(d.value->decodings, d.value->nr_decodings);

	*decoding = (struct decoding) {
		.nr_guards = d.nr_guards,
		.is_beside = is_beside,
		.value = { .name = "", .type = type },
	};
	for (size_t i = 0; i < d.nr_guards; i++) {
		decoding->guards[i] = d.guards[i];
		program_keep(d.e->program, d.guards[i].word);
	}
	return &decoding->value;
}

void value_add_part(struct program *program, struct value *value, struct part part)
{
	program_keep(program, part.word);
	*pool_append(value->parts, value->nr_parts) = part;
}

void value_add_text(struct program *program, struct value *value, u64 offset,
		    struct data_request request)
{
	struct word word = program_data(program, request);

	program_keep(program, word);
	*pool_append(value->strings, value->nr_strings) = (struct pointed_string) {
		.offset = offset, .word = word
	};
}

struct type *text_type(enum type_style style)
{
	struct type *type = type_pointer(type_builtin("char"));

	type->style = style;
	return type;
}

void value_set_text(struct program *program, struct value *value, struct data_request request,
		    bool is_quoted)
{
	static const char *const formats[] = {
		[KWITNESS_OP_STRING] = "contents", [KWITNESS_OP_BUFFER] = "contents",
		[KWITNESS_OP_GATHER] = "contents", [KWITNESS_OP_PATH] = "path",
		[KWITNESS_OP_FD] = "fd", [KWITNESS_OP_SOCKADDR] = "sockaddr",
		[KWITNESS_OP_STRINGS] = "strings",
	};

	value->type = text_type(request.code == KWITNESS_OP_STRINGS ? STYLE_STRINGS :
				is_quoted ? STYLE_DECLARED : STYLE_UNQUOTED);
	value->format = request.code < ARRAY_SIZE(formats) ? formats[request.code] : NULL;
	value_add_text(program, value, 0, request);
}

static struct word under_guards(struct decoder d, struct word address)
{
	struct program *program = d.e->program;

	for (const struct guard *guard = d.guards; guard < d.guards + d.nr_guards; guard++) {
		struct word bits = program_binary(program, KWITNESS_OP_AND, false, guard->word,
						  word_constant(guard->mask));

		bits = program_binary(program, guard->is_negated ? KWITNESS_OP_NE : KWITNESS_OP_EQ,
				      false, bits, word_constant(guard->wanted));
		address = program_binary(program, KWITNESS_OP_MUL, false, address, bits);
	}
	return address;
}

void add_text(struct decoder d, struct data_request request, bool is_beside)
{
	if (d.request) {
		*d.request = request;
		d.request->address = under_guards(d, request.address);
		d.request->flags |= request.code == KWITNESS_OP_BUFFER ? KWITNESS_OP_F_NULLABLE : 0;
		return;
	}
	value_set_text(d.e->program, add_decoding(d, NULL, is_beside), request,
		       !is_beside && request.code != KWITNESS_OP_SOCKADDR);
}

void add_restyled(struct decoder d, struct type *type)
{
	value_add_part(d.e->program, add_decoding(d, type, false),
		       (struct part) { .size = type_size(type), .word = d.word });
}

/* The same bytes and strings, under a type in which some members have a notation. */
static void add_natural(struct decoder d, const char *name)
{
	struct type *type = type_natural(d.value->type, name);
	struct value *natural;

	if (type == d.value->type)
		return;
	natural = add_decoding(d, type, false);
	for (size_t i = 0; i < d.value->nr_parts; i++)
		*pool_append(natural->parts, natural->nr_parts) = d.value->parts[i];
	for (size_t i = 0; i < d.value->nr_strings; i++)
		*pool_append(natural->strings, natural->nr_strings) = d.value->strings[i];
}

/* That may be a union too: glibc declares a socket's address as one of pointers. */
static bool is_one_word(const struct value *value)
{
	return value->nr_parts == 1 && !value->nr_strings && !value->parts->is_data &&
	       !value->parts->word.absence && value->parts->size == type_size(value->type);
}

void decode_value(const struct evaluator *e, struct value *value, const struct variable *variable,
		  const char *name, enum moment moment, enum decoding_depth depth)
{
	struct decoder d = { .e = e, .value = value, .moment = moment, .depth = depth };
	const char *meaning = meaning_of(e->scope, variable);

	value->type = type_in_host_order(value->type);
	if (value->nr_decodings)
		return;
	if (is_one_word(value)) {
		d.word = value->parts->word;
		/* A call that has failed returns no descriptor and no address, but an error. */
		if (meaning && variable == &e->scope->result)
			d = decoder_unless(d, d.word, 1ULL << (8 * value->parts->size - 1),
					   1ULL << (8 * value->parts->size - 1));
		if (meaning)
			decode_argument(d, meaning);
		else if (depth == DECODE_ALL)
			decode_kernel_object(d);
	}
	if (!meaning && !value->nr_decodings)
		add_natural(d, name);
}

bool request_decoded(const struct evaluator *e, const struct node *node,
		     struct data_request *request)
{
	const struct variable *variable = parameter_named_by(e->scope, node);
	const char *meaning = meaning_of(e->scope, variable) ?: "";
	const char *name = meaning + (*meaning == '>');
	struct part part = { .size = POINTER_SIZE };
	struct operand operand;

	if (e->program->is_for_text ||
	    !is_listed(pool_strndup(name, strcspn(name, ":")),
		       "|data|received|string|iovec|sockaddr|"))
		return false;
	operand = evaluate_variable(e, variable, AT_ENTRY);
	/* Text that is declared so has its length already. */
	if (name == meaning && operand.extent == EXTENT_COUNTED)
		return false;
	*request = (struct data_request) {};
	decode_argument((struct decoder) {
		e, &(struct value) { .parts = &part }, operand_number(e->program, &operand),
		.depth = DECODE_ALL, .request = request,
	}, meaning);
	return request->code;
}
