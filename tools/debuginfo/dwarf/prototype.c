// SPDX-License-Identifier: GPL-2.0
/*
 * A function's prototype. When it does not optimize, clang 14 leaves out of DWARF a parameter
 * that is passed by its address and never used, so those after it seem to come a place early.
 */
#include <stdlib.h>
#include <string.h>

/* Without this, demangle.h declares a basename() that conflicts with the C library's. */
#define HAVE_DECL_BASENAME 1
#include <demangle.h>
#undef ARRAY_SIZE

#include "arch/instruction.h"
#include "base/pool.h"
#include "base/word_list.h"
#include "debuginfo/dwarf/function.h"

/* The first version of clang that is known to describe every parameter. */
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
	     is_listed(word, "|bool|char|short|int|long|float|double|")))
		signature->nr_plain++;
}

/* Returns the text inside the last pair of brackets, and cuts @text off after it. */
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

/* Counts the parameters before any omitted one. A mangled name has all but "this" and the VTT. */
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

/* Which of its arguments a function reads before its first branch. */
struct argument_scan {
	struct debug_function *function;
	Dwarf_Addr pc;
	u32 read, written;	/* a bit for each general register; read before it was written */
	bool slots[256];	/* the words of the caller's stack that are read */
};

static void note_slot(struct argument_scan *scan, u64 base, u64 offset)
{
	Dwarf_Frame *frame = debug_file_frame(scan->function->file, scan->pc);
	Dwarf_Op *ops;
	size_t count;

	if (frame && !dwarf_frame_cfa(frame, &ops, &count) && count == 1 &&
	    ops->atom == DW_OP_bregx && ops->number == base &&
	    (offset - ops->number2) / 8 < ARRAY_SIZE(scan->slots))
		scan->slots[(offset - ops->number2) / 8] = true;
	free(frame);
}

static const Dwarf_Op *only_operation(Dwarf_Die *die, unsigned int name, Dwarf_Addr pc)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(die, name, &attribute) ||
	    dwarf_getlocation_addr(&attribute, pc, &ops, &count, 1) != 1)
		return NULL;
	return count == 1 ? ops : NULL;
}

/* An argument may be used unread, if it stays on the stack or its address is passed on. */
static void note_locations(struct argument_scan *scan)
{
	const Dwarf_Op *base = only_operation(&scan->function->code, DW_AT_frame_base, scan->pc);
	Dwarf_Die child;

	for_each_child(&child, &scan->function->code) {
		const Dwarf_Op *op = only_operation(&child, DW_AT_location, scan->pc);

		if (base && op && op->atom == DW_OP_fbreg)
			note_slot(scan, base->atom - DW_OP_reg0, op->number);
		if (op && op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
			scan->read |= 1U << (op->atom - DW_OP_breg0) & ~scan->written;
	}
}

static void scan_arguments(struct argument_scan *scan)
{
	struct debug_function *function = scan->function;
	u32 word;

	for (; scan->pc < function->symbol + function->size &&
	     debug_file_read_code(function->file, scan->pc, &word, sizeof(word));
	     scan->pc += sizeof(word)) {
		struct operands operands = function->file->arch->decoder->find_operands(word);

		if (operands.is_branch)
			break;
		if (operands.is_call)
			note_locations(scan);
		if (operands.is_load)
			note_slot(scan, operands.base, operands.offset);
		scan->read |= operands.reads & ~scan->written;
		scan->written |= operands.is_call ? UINT32_MAX : operands.writes;
	}
	scan->pc = function_body(function);
	scan->written = UINT32_MAX;
	note_locations(scan);
}

static bool is_read(const struct argument_scan *scan, const struct location *location)
{
	const struct piece *piece = location->pieces;

	if (!location->nr_pieces || piece->absence)
		return true;
	if (piece->in_memory)
		return piece->offset / 8 < ARRAY_SIZE(scan->slots) &&
		       scan->slots[piece->offset / 8];
	return piece->reg >= NR_BASE_REGISTERS || scan->read >> piece->reg & 1;
}

struct variable *place_by_convention(struct debug_function *function, const struct type *prototype)
{
	struct variable *parameters = pool_alloc(prototype->nr_members * sizeof(*parameters));
	struct variable result = { .type = prototype->target };

	for (size_t i = 0; i < prototype->nr_members; i++)
		parameters[i].type = prototype->members[i].type;
	arch_place_call(function->file->arch, &result, parameters, prototype->nr_members);
	return parameters;
}

/* Unoptimized code stores every argument that DWARF describes, so an unread one shows a gap. */
static size_t trusted_by_code(struct debug_function *function, const struct type *prototype)
{
	struct variable *all = place_by_convention(function, prototype);
	struct argument_scan scan = { .function = function, .pc = function->start };
	size_t count = 0;

	scan_arguments(&scan);
	while (count < prototype->nr_members && is_read(&scan, &all[count].location))
		count++;
	return count;
}

static void doubt_omitted_parameters(struct debug_function *function, struct type *prototype)
{
	Dwarf_Die unit = function_source_unit(function);
	const struct producer *producer = unit_producer(function->file, &unit);
	const struct decoder *decoder = function->file->arch->decoder;
	const char *symbol = die_linkage_name(&function->code);
	size_t trusted = prototype->nr_members;

	if (!trusted || producer->compiler != COMPILER_CLANG ||
	    producer->version >= CLANG_KEEPS_ALL || (!producer->is_c && !producer->is_cxx) ||
	    function_is_optimized(function))
		return;
	if (symbol && !strncmp(symbol, "_Z", 2))
		trusted = trusted_by_name(symbol, prototype);
	else if (decoder && decoder->find_operands)
		trusted = trusted_by_code(function, prototype);
	if (trusted < prototype->nr_members && prototype->members[trusted].type != type_void())
		prototype->members[trusted].type->role.may_follow_omitted = true;
}

/* Without types, every function seems to take nothing and to return void. */
static bool has_prototype(struct debug_function *function)
{
	Dwarf_Die unit = function_source_unit(function);

	if (!function->has_die || dwarf_srclang(&function->unit) == DW_LANG_Mips_Assembler)
		return false;
	return dwarf_hasattr_integrate(&function->code, DW_AT_prototyped) || unit_has_types(&unit);
}

static bool is_go_result(struct debug_function *function, Dwarf_Die *die)
{
	Dwarf_Die origin = die_origin(die);

	return dwarf_tag(die) == DW_TAG_formal_parameter && !function_takes(function, &origin);
}

/* The compiler calls a result without a name ~r0, ~r1 and so on, by its position. */
static bool add_go_result(struct type *tuple, const char *name, struct type *type)
{
	size_t position = tuple->nr_members;

	*pool_append(tuple->members, tuple->nr_members) = (struct member) {
		.name = *name == '~' ? pool_printf("r%zu", position) : name,
		.type = type,
		.bit_offset = 8 * tuple->size,
	};
	tuple->size += round_up(type_size(type), POINTER_SIZE);
	return *name != '~' || (name[1] && strtoul(name + 2, NULL, 10) == position);
}

/* Only the concrete instance lists the results without names; it lists them twice if it defers. */
static struct type *go_results(struct debug_function *function)
{
	struct type *tuple = type_new(TYPE_STRUCT, "results", 0, NULL);
	const char *seen = "|";
	bool is_in_order = true;
	Dwarf_Die die;

	tuple->shape = SHAPE_TUPLE;
	for_each_child(&die, &function->code) {
		const char *name = dwarf_diename(&die) ?: "~";

		if (!is_go_result(function, &die) || is_listed(name, seen))
			continue;
		seen = pool_printf("%s%s|", seen, name);
		is_in_order &= add_go_result(tuple, name, die_type(function->file, &die));
	}
	for_each_child(&die, &function->declared)
		if (is_go_result(function, &die) && !is_listed(dwarf_diename(&die) ?: "~", seen))
			return unknown_type(0);
	if (tuple->nr_members > 1)
		return is_in_order ? tuple : unknown_type(0);
	return tuple->nr_members ? tuple->members->type : type_void();
}

struct type *debug_function_prototype(struct debug_function *function)
{
	struct type *prototype;
	size_t kept = 0, index = 0;
	Dwarf_Die die;

	if (!has_prototype(function))
		return NULL;
	prototype = die_prototype(function->file, &function->declared, &function->code);
	doubt_omitted_parameters(function, prototype);
	if (debug_function_language(function) != LANGUAGE_GO)
		return prototype;
	for_each_child(&die, &function->declared) {
		if (dwarf_tag(&die) != DW_TAG_formal_parameter || index == prototype->nr_members)
			continue;
		if (function_takes(function, &die))
			prototype->members[kept++] = prototype->members[index];
		index++;
	}
	prototype->target = go_results(function);
	prototype->nr_members = kept;
	return prototype;
}
