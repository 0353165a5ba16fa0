// SPDX-License-Identifier: GPL-2.0
/* One decoder for each kind of argument that decode/system_calls.h names. */
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "decode/constants.h"
#include "decode/decoder.h"
#include "decode/structures.h"
#include "language/text_formats.h"

#define INT_SIGN (1U << 31)

/* struct msghdr, as 64-bit programs have it. */
enum {
	MSG_NAME = 0, MSG_NAMELEN = 8, MSG_IOV = 16, MSG_IOVLEN = 24, MSG_CONTROLLEN = 40,
	MSG_FLAGS = 48, MSGHDR_SIZE = 52,
};

/* What a meaning's number refers to, such as a buffer's length. */
static struct word parameter(struct decoder d, unsigned int position)
{
	const struct scope *scope = d.e->scope;
	struct operand operand;

	if (position > scope->nr_parameters)
		return word_absent(ABSENT_UNAVAILABLE);
	operand = evaluate_variable(d.e, &scope->variables[position - 1], AT_ENTRY);
	return operand_number(d.e->program, &operand);
}

static struct word result(struct decoder d)
{
	struct operand operand = operand_of_variable(d.e->program, &d.e->scope->result, AT_RETURN);

	return operand_number(d.e->program, &operand);
}

static struct word calculate(struct decoder d, u16 code, struct word a, struct word b)
{
	return program_binary(d.e->program, code, false, a, b);
}

static void add_counted(struct decoder d, u16 code, u16 flags, struct word length)
{
	struct data_request request = text_request(d.e, code, d.word, d.moment);

	request.flags |= flags;
	request.length = length;
	add_text(d, request, false);
}

static void decode_descriptor(struct decoder d)
{
	add_restyled(decoder_if(d, d.word, INT_SIGN, INT_SIGN), type_builtin("int"));
	if (d.depth == DECODE_ALL)
		add_text(decoder_if(d, d.word, INT_SIGN, 0),
			 text_request(d.e, KWITNESS_OP_FD, d.word, d.moment), true);
}

static void decode_folder(struct decoder d)
{
	const struct constant_set *set = constant_set_named("AT_FDCWD");

	add_restyled(decoder_if(d, d.word, UINT32_MAX, (u32)set->items->value),
		     constant_type(set, sizeof(int)));
	decode_descriptor(d);
}

static void decode_string(struct decoder d, unsigned int other)
{
	add_text(d, text_request(d.e, KWITNESS_OP_STRING, d.word, d.moment), false);
}

static void decode_strings(struct decoder d, unsigned int other)
{
	add_text(d, text_request(d.e, KWITNESS_OP_STRINGS, d.word, d.moment), false);
}

/* With a size, the result may be more than that: the length that it would have taken. */
static struct word data_length(struct decoder d, unsigned int size)
{
	struct word length = d.moment == AT_RETURN ? result(d) : parameter(d, size), excess;

	if (d.moment == AT_ENTRY || !size)
		return length;
	excess = calculate(d, KWITNESS_OP_MUL,
			   calculate(d, KWITNESS_OP_GT, length, parameter(d, size)),
			   calculate(d, KWITNESS_OP_SUB, length, parameter(d, size)));
	return calculate(d, KWITNESS_OP_SUB, length, excess);
}

static void decode_data(struct decoder d, unsigned int size)
{
	add_counted(d, KWITNESS_OP_BUFFER, 0, data_length(d, size));
}

/* With MSG_TRUNC the result does not tell how much was stored: TCP then stores nothing. */
static struct word received_length(struct decoder d, unsigned int flags)
{
	const struct constant_set *set;
	struct word mask = word_constant(constant_named("MSG_TRUNC", &set)->value);
	struct word is_cut = calculate(d, KWITNESS_OP_AND, parameter(d, flags), mask);

	/* A division by zero is unavailable. */
	return program_binary(d.e->program, KWITNESS_OP_DIV, true, result(d),
			      program_not(d.e->program, is_cut));
}

static void decode_received(struct decoder d, unsigned int flags)
{
	add_counted(d, KWITNESS_OP_BUFFER, 0, received_length(d, flags));
}

static void decode_iovec(struct decoder d, unsigned int count)
{
	if (d.moment == AT_RETURN)
		add_counted(d, KWITNESS_OP_GATHER, KWITNESS_OP_F_BYTES, result(d));
	else
		add_counted(d, KWITNESS_OP_GATHER, 0, parameter(d, count));
}

/* The kernel tells an address's whole length, even if it had to cut it. That one gives 0. */
static struct word filled_length(struct decoder d, struct word room, struct word length)
{
	return calculate(d, KWITNESS_OP_MUL, length, calculate(d, KWITNESS_OP_LE, length, room));
}

static void decode_sockaddr(struct decoder d, unsigned int size)
{
	struct word length = parameter(d, size), filled;

	if (d.moment == AT_RETURN) {
		filled = program_load(d.e->program, length, sizeof(int), AT_RETURN);
		d = decoder_unless(d, filled, UINT32_MAX, 0);
		length = filled_length(d, program_load(d.e->program, length, sizeof(int), AT_ENTRY),
				       filled);
	} else {
		/* The kernel refuses a negative length, which here would mean an unknown one. */
		length = program_bits(d.e->program, length, 0, 32, false);
	}
	add_counted(d, KWITNESS_OP_SOCKADDR, 0, length);
}

static struct word header_word(struct decoder d, enum moment moment, u64 offset, unsigned int bits)
{
	struct word header = program_data(d.e->program, (struct data_request) {
		.code = KWITNESS_OP_BYTES, .address = d.word, .size = MSGHDR_SIZE, .moment = moment
	});

	return program_bits(d.e->program, program_data_word(d.e->program, header, offset, moment),
			    0, bits, false);
}

static void add_member(struct type *record, const char *name, u64 offset, struct type *type)
{
	*pool_append(record->members, record->nr_members) = (struct member) {
		.name = name, .type = type, .bit_offset = 8 * offset
	};
}

static void add_header_number(struct decoder d, struct value *value, const char *name, u64 offset,
			      struct type *type)
{
	add_member(value->type, name, offset, type);
	value_add_part(d.e->program, value, (struct part) {
		offset, type->size, .word = header_word(d, d.moment, offset, 64)
	});
}

static void decode_message(struct decoder d, unsigned int flags)
{
	struct value *value = add_decoding(d, type_new(TYPE_STRUCT, "msghdr", MSGHDR_SIZE, NULL),
					   false);
	struct data_request name = text_request(d.e, KWITNESS_OP_SOCKADDR,
						header_word(d, AT_ENTRY, MSG_NAME, 64), d.moment);
	struct data_request data = text_request(d.e, KWITNESS_OP_GATHER,
						header_word(d, AT_ENTRY, MSG_IOV, 64), d.moment);

	name.length = header_word(d, AT_ENTRY, MSG_NAMELEN, 32);
	data.length = header_word(d, AT_ENTRY, MSG_IOVLEN, 64);
	if (d.moment == AT_RETURN) {
		name.length = filled_length(d, name.length,
					    header_word(d, AT_RETURN, MSG_NAMELEN, 32));
		data.length = received_length(d, flags);
		data.flags |= KWITNESS_OP_F_BYTES;
	}
	add_member(value->type, "msg_name", MSG_NAME, text_type(STYLE_UNQUOTED));
	value_add_text(d.e->program, value, MSG_NAME, name);
	add_member(value->type, "msg_iov", MSG_IOV, text_type(STYLE_DECLARED));
	value_add_text(d.e->program, value, MSG_IOV, data);
	add_header_number(d, value, "msg_controllen", MSG_CONTROLLEN, type_builtin("size_t"));
	if (d.moment == AT_RETURN)
		add_header_number(d, value, "msg_flags", MSG_FLAGS, notation_type("MSG_", 4));
}

static void decode_structure(struct decoder d, struct type *type)
{
	struct data_request request = {
		.code = KWITNESS_OP_BYTES, .address = d.word, .size = type_size(type),
		.moment = d.moment,
	};

	/* With WNOHANG, a wait succeeds and yet has no status. */
	if (type->style == STYLE_WAIT_STATUS)
		d = decoder_unless(d, result(d), UINT64_MAX, 0);
	value_add_part(d.e->program, add_decoding(d, type, false), (struct part) {
		.size = request.size, .is_data = true, .word = program_data(d.e->program, request)
	});
}

static void add_array(struct decoder d, struct type *element, struct word count)
{
	struct data_request request = text_request(d.e, KWITNESS_OP_BUFFER, d.word, d.moment);
	struct type *type = type_array(element, request.size / element->size ?: 1);

	type->style = STYLE_COUNTED;
	request.size = type_size(type);
	request.length = calculate(d, KWITNESS_OP_MUL, count, word_constant(element->size));
	value_add_part(d.e->program, add_decoding(d, type, false), (struct part) {
		.size = request.size, .is_data = true, .word = program_data(d.e->program, request)
	});
}

static void decode_polled(struct decoder d, unsigned int count)
{
	add_array(d, structure_type("pollfd"), parameter(d, count));
}

static void decode_events(struct decoder d, unsigned int other)
{
	add_array(d, structure_type("epoll_event"), result(d));
}

static struct decoder if_parameter_is(struct decoder d, unsigned int position, const char *name)
{
	const struct constant_set *set;

	return decoder_if(d, parameter(d, position), UINT32_MAX, constant_named(name, &set)->value);
}

/* Most options of a socket are one int. Their level and their name are parameters 2 and 3. */
static void decode_setting(struct decoder d, unsigned int size)
{
	static const char *const texts[][2] = {
		{ "SOL_SOCKET", "SO_BINDTODEVICE" }, { "SOL_SOCKET", "SO_PEERSEC" },
		{ "SOL_TCP", "TCP_CONGESTION" }, { "SOL_TCP", "TCP_ULP" },
	};
	struct word length = parameter(d, size);

	if (d.moment == AT_RETURN)
		length = program_load(d.e->program, length, sizeof(int), AT_RETURN);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		add_counted(if_parameter_is(if_parameter_is(d, 2, texts[i][0]), 3, texts[i][1]),
			    KWITNESS_OP_BUFFER, 0, length);
	decode_structure(decoder_if(d, length, UINT32_MAX, sizeof(int)), structure_type("int"));
}

/* The meanings that depend on another parameter's value. */
static const struct {
	const char *name, *constant, *meaning;
} choices[] = {
	{ "fcntl", "F_SETFL", "O_" }, { "fcntl", "F_SETFD", "FD_" },
	{ "fcntl", "F_GETLK", "hex" }, { "fcntl", "F_SETLK", "hex" },
	{ "fcntl", "F_SETLKW", "hex" },
	{ "fcntl_result", "F_GETFL", "O_" }, { "fcntl_result", "F_GETFD", "FD_" },
	{ "fcntl_result", "F_DUPFD", "fd" }, { "fcntl_result", "F_DUPFD_CLOEXEC", "fd" },
	{ "protocol", "AF_INET", "IPPROTO_" }, { "protocol", "AF_INET6", "IPPROTO_" },
	{ "protocol", "AF_NETLINK", "NETLINK_" },
	{ "option", "SOL_SOCKET", "SO_" }, { "option", "SOL_TCP", "TCP_" },
	{ "option", "SOL_IP", "IP_" }, { "option", "SOL_IPV6", "IPV6_" },
	{ "prctl", "PR_SET_NAME", "string" }, { "prctl", "PR_GET_NAME", ">string" },
	{ "prctl", "PR_SET_PDEATHSIG", "SIG" },
	{ "prctl", "PR_CAPBSET_READ", "CAP_" }, { "prctl", "PR_CAPBSET_DROP", "CAP_" },
};

static void decode_choice(struct decoder d, const char *name, unsigned int selector)
{
	for (size_t i = 0; i < ARRAY_SIZE(choices); i++)
		if (!strcmp(choices[i].name, name))
			decode_argument(if_parameter_is(d, selector, choices[i].constant),
					choices[i].meaning);
}

static void decode_pointer(struct decoder d, const char *name, unsigned int other)
{
	static const struct {
		const char *name;
		void (*decode)(struct decoder d, unsigned int other);
	} decoders[] = {
		{ "string", decode_string }, { "strings", decode_strings }, { "data", decode_data },
		{ "iovec", decode_iovec }, { "sockaddr", decode_sockaddr },
		{ "message", decode_message }, { "polled", decode_polled },
		{ "events", decode_events }, { "setting", decode_setting },
		{ "received", decode_received },
	};
	struct type *structure;

	d = decoder_unless(d, d.word, UINT64_MAX, 0);
	if (*name == '>') {
		if (!d.e->scope->has_return)
			return;
		d = decoder_if(d, result(d), 1ULL << 63, 0);
		d.moment = AT_RETURN;
		name++;
	}
	for (size_t i = 0; i < ARRAY_SIZE(decoders); i++)
		if (!strcmp(decoders[i].name, name))
			decoders[i].decode(d, other);
	structure = structure_type(name);
	if (structure)
		decode_structure(d, structure);
}

void decode_argument(struct decoder d, const char *meaning)
{
	const char *colon = strchr(meaning, ':'), *mark = colon ?: strchr(meaning, '?');
	const char *name = mark ? pool_strndup(meaning, (size_t)(mark - meaning)) : meaning;
	unsigned int other = mark ? (unsigned int)strtoul(mark + 1, NULL, 10) : 0;
	struct type *notation = notation_type(name, d.value->parts->size);

	if (notation)
		add_restyled(d, notation);
	else if (!strcmp(name, "fd"))
		decode_descriptor(d);
	else if (!strcmp(name, "folder"))
		decode_folder(d);
	else if (d.depth == DECODE_ALL && mark && !colon)
		decode_choice(d, name, other);
	else if (d.depth == DECODE_ALL)
		decode_pointer(d, name, other);
}
