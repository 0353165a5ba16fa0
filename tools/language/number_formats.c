// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "base/word_list.h"
#include "decode/constants.h"
#include "decode/natural_types.h"
#include "language/named_constants.h"
#include "language/number_formats.h"
#include "output/errno_name.h"

static bool is_untyped(const struct operand *operand)
{
	return type_bare(operand->type)->style == STYLE_WORD;
}

/* A global with no type has as many bytes as are asked of it. */
static bool is_unbounded(const struct operand *operand)
{
	return type_bare(operand->type)->kind == TYPE_VOID && operand_is_in_memory(operand);
}

/* Arithmetic on a __be32 is on the number that it stands for, as in (daddr & ~0xff):ipv4. */
static bool is_in_host_order(const struct evaluator *e, const struct operand *operand)
{
	struct word word = operand->chunks[0].word;

	return type_is_integer(operand->type) && !type_is_big_endian(operand->type) &&
	       !operand_is_in_memory(operand) && word.has_slot &&
	       e->program->steps[word.slot].is_swapped;
}

static bool apply_ip(const struct evaluator *e, struct format_use format, enum when when,
		     struct operand *operand)
{
	struct type *type = ip_type(!strcmp(format.name, "ipv6"));
	u64 size = type_size(type);

	if (type_bare(operand->type)->kind == TYPE_POINTER || (is_untyped(operand) && size > 8))
		*operand = operand_in_memory(type, operand_number(e->program, operand),
					     moment_of(when));
	else if (size == sizeof(u32) && is_in_host_order(e, operand))
		*operand = operand_of_word(type, program_swap(e->program,
							      operand_number(e->program, operand),
							      size));
	else if (type_size(operand->type) == size || is_untyped(operand) || is_unbounded(operand))
		*operand = operand_slice(e->program, operand, 0, type);
	else
		return fail_unfit(e->error, format,
				  pool_printf("%d bytes or a pointer to them", (int)size),
				  operand->type);
	return true;
}

static const struct constant_set *find_set(const struct evaluator *e, struct format_use format)
{
	const struct constant_set *tables[] = { kernel_constants, library_constants };
	const struct constant_set *set = constant_set_named(format.set) ?:
					 constant_set_named(pool_printf("%s_", format.set));
	struct nearest nearest = { .wanted = format.set };
	const char *list = "";

	if (set || constant_named(format.set, &set))
		return set;
	error_set(e->error, format.at, "no known flags are called %s", format.set);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (set = tables[i]; set->name; set++) {
			nearest_offer(&nearest, set->name);
			list = pool_printf("%s %s", list, set->name);
		}
	}
	if (!nearest_suggest(&nearest, e->error))
		error_add_hint(e->error, "there are%s", list);
	return NULL;
}

static bool is_result(const struct node *node)
{
	while (node->kind == NODE_CAST)
		node = node->left;
	return node_is_special(node, "retval");
}

/* A kernel function's result is an error only if it is negative: openat's 3 is not ESRCH. */
static struct type *errno_type(const struct evaluator *e, struct format_use format, u64 size)
{
	const struct standard_function *standard = e->scope->standard;
	struct type *type = type_styled(size, STYLE_ERRNO);

	if (is_result(format.source) && standard && standard->failure.source != ERROR_IN_RESULT) {
		error_set(e->error, format.at, "the result of %s is no error's number",
			  e->scope->function);
		error_add_hint(e->error, "write @exit(errno):errno, with --errors");
		return NULL;
	}
	if (!is_result(format.source) || e->scope->linked_pc)
		return type;
	type->style = STYLE_NAMED;
	for (s64 code = -1; code >= -MAX_ERRNO; code--)
		if (errno_name(code))
			*pool_append(type->enumerators, type->nr_enumerators) =
				(struct enumerator) { errno_name(code), (u64)code, UINT64_MAX };
	return type;
}

/* Returns NULL, with the error set, if there is no such type. */
static struct type *named_type(const struct evaluator *e, struct format_use format,
			       const struct operand *operand)
{
	/* The bits above an int are arbitrary in a register. */
	u64 size = is_untyped(operand) || is_unbounded(operand) ? sizeof(int) :
								  type_size(operand->type);
	const struct constant_set *set;

	if (!strcmp(format.name, "errno"))
		return errno_type(e, format, size);
	if (!strcmp(format.name, "signal"))
		return signal_type(STYLE_NAMED, size);
	/* It has the names that were recorded. */
	if (e->is_foreign && type_bare(operand->type)->style >= STYLE_NAMED)
		return operand->type;
	set = find_set(e, format);
	if (!set || (e->is_foreign && set->differs && !fail_foreign(e, format.at, format.set)))
		return NULL;
	return constant_type(set, set->is_wide && is_untyped(operand) ? sizeof(u64) : size);
}

bool apply_number_format(const struct evaluator *e, struct format_use format, enum when when,
			 struct operand *operand)
{
	struct type *type = type_bare(operand->type);
	bool is_signed = type->is_signed;

	if (e->program->is_for_text)
		return fail_at(e->error, format.at, "a definition cannot hold :%s", format.name);
	if (!strncmp(format.name, "ip", 2))
		return apply_ip(e, format, when, operand);
	if (!strncmp(format.name, "be", 2)) {
		type = type_styled(strtoul(format.name + 2, NULL, 10) / 8, STYLE_BIG_ENDIAN);
		if (!is_unbounded(operand) && (type_size(operand->type) < type->size ||
					       type_bare(operand->type)->kind == TYPE_POINTER))
			return fail_unfit(e->error, format, "an integer of that size",
					  operand->type);
		*operand = operand_slice(e->program, operand, 0, type);
		return true;
	}
	if (!is_unbounded(operand) &&
	    (type_size(type) > sizeof(u64) ||
	     !(type_is_integer(type) || (type->kind == TYPE_POINTER && *format.name == 'e'))))
		return fail_unfit(e->error, format, "an integer", operand->type);
	operand_to_host_order(e, operand);
	type = named_type(e, format, operand);
	if (!type)
		return false;
	/* In a condition it is still the number that it was. */
	if (type_is_integer(operand->type) && !is_untyped(operand))
		type->is_signed = is_signed;
	else if (*format.name == 'e')
		type->is_signed = true;
	*operand = operand_slice(e->program, operand, 0, type);
	return true;
}

bool apply_clause_format(const struct evaluator *e, const struct node *node, enum when when,
			 struct operand *operand)
{
	if (is_listed(node->format, NUMBER_FORMATS))
		return apply_number_format(e, format_of_operand(node), when, operand);
	if (!strcmp(node->format, "raw") && type_is_big_endian(operand->type))
		operand->type = type_integer(type_size(operand->type), false);
	return true;
}

void operand_to_host_order(const struct evaluator *e, struct operand *operand)
{
	u64 size = type_size(operand->type);

	if (e->is_raw || e->program->is_for_text || operand->bit_size ||
	    !type_is_big_endian(operand->type))
		return;
	*operand = operand_of_word(type_integer(size, false),
				   program_swap(e->program, operand_number(e->program, operand),
						size));
}

bool has_notation(struct type *type)
{
	return type_bare(type)->style >= STYLE_NAMED || type_may_be_ip(type);
}

static struct word ip_word(const struct evaluator *e, const struct operand *operand, u64 offset)
{
	u64 size = min_u64(type_size(operand->type), sizeof(u64));
	struct operand half = operand_slice(e->program, operand, offset, type_integer(size, false));

	return operand_number(e->program, &half);
}

bool request_ip_text(const struct evaluator *e, const struct operand *operand,
		     struct data_request *request)
{
	bool is_ipv6 = type_size(operand->type) == sizeof(struct in6_addr);

	if (!type_may_be_ip(operand->type))
		return false;
	*request = (struct data_request) {
		.code = is_ipv6 ? KWITNESS_OP_IPV6 : KWITNESS_OP_IPV4,
		.address = ip_word(e, operand, 0),
		.length = is_ipv6 ? ip_word(e, operand, sizeof(u64)) : word_constant(0),
		.size = INET6_ADDRSTRLEN,
	};
	return true;
}

static struct word equals(const struct evaluator *e, struct word word, u64 number)
{
	return program_binary(e->program, KWITNESS_OP_EQ, false, word, word_constant(number));
}

static bool compare_ip(const struct evaluator *e, const struct operand *operand,
		       const struct node *literal, struct word *truth)
{
	bool is_ipv6 = type_size(operand->type) == sizeof(struct in6_addr);
	u64 wanted[2] = {};

	if (inet_pton(is_ipv6 ? AF_INET6 : AF_INET, literal->name, wanted) != 1)
		return fail_at(e->error, literal->at, "this is no IPv%d address",
			       is_ipv6 ? 6 : 4) ||
		       hint(e->error, "for a range, write a pattern: ADDRESS ~ \"10.0.*\"");
	*truth = equals(e, ip_word(e, operand, 0), wanted[0]);
	if (is_ipv6)
		*truth = program_logic(e->program, KWITNESS_OP_BOTH, *truth,
				       equals(e, ip_word(e, operand, sizeof(u64)), wanted[1]));
	return true;
}

static bool add_named_bits(const struct type *type, const char *name, u64 *number)
{
	s64 code = type->style == STYLE_ERRNO ? errno_named(name) : 0;
	char *end;

	for (size_t i = 0; i < type->nr_enumerators; i++) {
		if (!strcmp(type->enumerators[i].name, name)) {
			*number |= type->enumerators[i].value;
			return true;
		}
	}
	*number |= (u64)code ?: strtoull(name, &end, 0);
	return code || (*name && !*end);
}

bool evaluate_notation_equality(const struct evaluator *e, struct operand *operand,
				const struct node *literal, struct word *truth)
{
	struct type *type = type_bare(operand->type);
	unsigned int bits = 8 * (unsigned int)type->size;
	char *rest = pool_strdup(literal->name);
	struct word word;
	u64 wanted = 0;

	if (type_may_be_ip(operand->type))
		return compare_ip(e, operand, literal, truth);
	if (!operand_as_scalar(e, literal->at, operand, &word))
		return false;
	while (rest) {
		char *name = strsep(&rest, "|");

		name += strspn(name, " ");
		name[strcspn(name, " ")] = '\0';
		if (!add_named_bits(type, name, &wanted))
			return fail_at(e->error, literal->at, "'%s' is no name for this value",
				       name);
	}
	*truth = equals(e, word, take_bits(wanted, 0, bits, type->is_signed));
	if (type->style == STYLE_ERRNO)
		*truth = program_logic(e->program, KWITNESS_OP_EITHER, *truth,
				       equals(e, word,
					      take_bits(-wanted, 0, bits, type->is_signed)));
	return true;
}
