// SPDX-License-Identifier: GPL-2.0
/*
 * When it does not optimize, clang 14 leaves out of DWARF a parameter that is passed
 * by its address and never used. Those after it then seem to be a place too early.
 */
#include <stdlib.h>
#include <string.h>

/* Or it would declare basename() in a way of its own. */
#define HAVE_DECL_BASENAME 1
#include <demangle.h>
#undef ARRAY_SIZE

#include "base/pool.h"
#include "debuginfo/dwarf_type.h"

/* The first version that is known to keep them. */
#define CLANG_KEEPS_ALL 19

struct signature {
	size_t count;
	/* How many at the start are certainly no classes. */
	size_t nr_plain;
};

static void add_parameter(struct signature *signature, const char *text)
{
	const char *word = strrchr(text, ' ') ? strrchr(text, ' ') + 1 : text;

	if (!*word || !strcmp(word, "..."))
		return;
	if (signature->nr_plain == signature->count++ &&
	    (strchr("*&", word[strlen(word) - 1]) ||
	     strstr("|bool|char|short|int|long|float|double|", pool_printf("|%s|", word))))
		signature->nr_plain++;
}

/* The inside of the last pair of brackets. */
static char *parameter_list(char *text)
{
	char *at = strrchr(text, ')');
	int depth = 1;

	if (at)
		*at = '\0';
	for (; at && at > text; at--) {
		depth += (at[-1] == ')') - (at[-1] == '(');
		if (!depth)
			return at;
	}
	return text + strlen(text);
}

static struct signature read_signature(char *text)
{
	struct signature signature = {};
	char *start = parameter_list(text);
	int depth = 0;

	for (char *at = start; *at; at++) {
		depth += !!strchr("(<[{", *at) - !!strchr(")>]}", *at);
		if (depth > 0 || *at != ',')
			continue;
		add_parameter(&signature, pool_strndup(start, (size_t)(at - start)));
		start = at + 1;
	}
	add_parameter(&signature, start);
	return signature;
}

/* A mangled name has them all, but for "this" and the table of virtual tables. */
static size_t trusted_by_name(const char *symbol, const struct type *prototype)
{
	char *text = cplus_demangle(symbol, DMGL_PARAMS | DMGL_RET_DROP | DMGL_GNU_V3);
	struct signature signature = text ? read_signature(text) : (struct signature) {};
	const struct member *parameters = prototype->members;
	size_t hidden = 0, count = prototype->nr_members;

	free(text);
	if (count && !strcmp(parameters[0].name ?: "", "this"))
		hidden = count > 1 && !strcmp(parameters[1].name ?: "", "vtt") ? 2 : 1;
	return hidden + signature.count > count ? hidden + signature.nr_plain : count;
}

static bool is_taken(const struct arrivals *arrivals, const struct location *location)
{
	const struct piece *piece = location->pieces;

	if (!location->nr_pieces || piece->absence)
		return true;
	if (piece->in_memory)
		return piece->offset / 8 < ARRAY_SIZE(arrivals->slots) &&
		       arrivals->slots[piece->offset / 8];
	return piece->reg >= ARM64_ARGUMENT_REGISTERS || arrivals->read >> piece->reg & 1;
}

/* Such code stores every argument that it describes, so one that it ignores shows a gap. */
static size_t trusted_by_code(struct debug_function *function, const struct type *prototype)
{
	struct variable *all = pool_alloc(prototype->nr_members * sizeof(*all));
	struct variable result = { .type = prototype->target };
	struct arrivals arrivals = arm64_arrivals(function);
	size_t count = 0;

	for (size_t i = 0; i < prototype->nr_members; i++)
		all[i].type = prototype->members[i].type;
	arch_place_call(&arch_arm64, &result, all, prototype->nr_members);
	while (count < prototype->nr_members && is_taken(&arrivals, &all[count].location))
		count++;
	return count;
}

void doubt_omitted_parameters(struct debug_function *function, const struct producer *producer,
			      struct type *prototype)
{
	const char *symbol = die_linkage_name(&function->code);
	size_t trusted = prototype->nr_members;

	if (!trusted || producer->compiler != COMPILER_CLANG ||
	    producer->version >= CLANG_KEEPS_ALL || (!producer->is_c && !producer->is_cxx) ||
	    function_is_optimized(function))
		return;
	if (symbol && !strncmp(symbol, "_Z", 2))
		trusted = trusted_by_name(symbol, prototype);
	else if (function->file->arch == &arch_arm64)
		trusted = trusted_by_code(function, prototype);
	if (trusted < prototype->nr_members && prototype->members[trusted].type != type_void())
		prototype->members[trusted].type->role.may_follow_omitted = true;
}
