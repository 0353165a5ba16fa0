// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "base/pool.h"
#include "define/spell.h"

/* The kernel's limits. */
#define MAX_ARGUMENT_TEXT	63
#define MAX_ELEMENTS		64
#define STRING_SLOT		4

bool fail_for_tracefs(const struct offline_image *image, const char *what, struct error *error)
{
	error_set(error, NULL, "tracefs cannot %s", what);
	return hint(error, "kwitness's own probes file can: use --format debugfs%s",
		    image->machine.arch->is_foreign ? ", on x86_64, arm64 or ppc64le" : "");
}

static bool need_debugfs(const struct speller *speller, const char *what)
{
	return speller->for_debugfs ||
	       fail_for_tracefs(speller->site->image, what, speller->error);
}

static const struct arch *arch_of(const struct speller *speller)
{
	return speller->site->image->machine.arch;
}

/* Finds the register that begins with the word @number, and has at least @size bytes. */
static struct fp_register find_fp_register(const struct arch *arch, u32 number, u64 size)
{
	for (const struct fp_bank *bank = arch->banks; bank < arch->banks + arch->nr_banks; bank++)
		for (struct fp_register reg = { bank, 0 }; reg.index < (bank->count ?: 1);
		     reg.index++)
			if (fp_register_number(reg) == number && bank->size >= size)
				return reg;
	return (struct fp_register) {};
}

static bool spell_register(const struct speller *speller, const struct fetch *fetch, u64 size,
			   const char **text)
{
	const struct arch *arch = arch_of(speller);
	const char *retval = speller->site->image->machine.retval;
	u32 argument = fetch->reg - TRACEPOINT_REGISTER(0);
	struct fp_register fp;

	if (argument < MAX_TRACEPOINT_ARGUMENTS) {
		*text = pool_printf("$arg%u", argument + 1);
		return true;
	}
	for (const struct reg *reg = arch->regs; reg < arch->regs + arch->nr_regs; reg++) {
		if (reg->number != fetch->reg)
			continue;
		*text = fetch->moment == AT_RETURN && retval && !strcmp(reg->name, retval) ?
			"$retval" : pool_printf("%%%s", reg->name);
		return true;
	}
	if (!need_debugfs(speller, "read floating-point or vector registers"))
		return false;
	fp = find_fp_register(arch, fetch->reg, size);
	if (!fp.bank)
		return fail(speller->error, "it is in a part of a register that has no name");
	*text = fp.bank->count ? pool_printf("%%%s%u", fp.bank->name, fp.bank->first + fp.index) :
				 pool_printf("%%%s", fp.bank->name);
	return true;
}

static bool spell_source(const struct speller *speller, const struct fetch *fetch, u64 size,
			 enum moment line, const char **text);

/* @+OFFSET is meant for this, but many kernels add the offset twice, and show what is there. */
static bool find_from_probe(const struct speller *speller, struct fetch *address)
{
	address->kind = FETCH_REGISTER;
	address->moment = AT_ENTRY;
	address->addend -= site_pc(speller->site);
	return arch_find_register(arch_of(speller), "pc", &address->reg) ||
	       fail(speller->error, "on %s, tracefs has no sure way to a global of a program that "
				    "may be loaded anywhere", arch_of(speller)->name);
}

static bool spell_memory(const struct speller *speller, const struct fetch *fetch,
			 const char **text)
{
	const struct offline_image *image = speller->site->image;
	struct fetch copy = *fetch->address, *address = &copy;
	unsigned int bits = 8 * POINTER_SIZE;

	if (address->kind == FETCH_LINKED && !image->is_program)
		return variable_text(image, take_bits(address->addend, 0, bits, false), text,
				     speller->error);
	if (address->kind == FETCH_LINKED && image->can_move && !find_from_probe(speller, address))
		return false;
	if (address->kind == FETCH_NUMBER || address->kind == FETCH_LINKED) {
		*text = pool_printf("@0x%" PRIx64, take_bits(address->addend, 0, bits, false));
		return true;
	}
	if (!spell_source(speller, address, POINTER_SIZE, fetch->moment, text))
		return false;
	*text = pool_printf("%+" PRId64 "(%s)", (s64)take_bits(address->addend, 0, bits, true),
			    *text);
	return true;
}

/* Writes a register or a load, for use in a line that is read at the moment @line. */
static bool spell_source(const struct speller *speller, const struct fetch *fetch, u64 size,
			 enum moment line, const char **text)
{
	bool is_kept = fetch->moment == AT_ENTRY && line == AT_RETURN;

	if (is_kept && !need_debugfs(speller, "keep a value from the entry until the return"))
		return false;
	if (fetch->kind == FETCH_REGISTER ? !spell_register(speller, fetch, size, text) :
					    !spell_memory(speller, fetch, text))
		return false;
	if (is_kept)
		*text = pool_printf("@entry(%s)", *text);
	return true;
}

static bool finish(const struct speller *speller, const struct fetch *fetch, const char *type,
		   u64 size, struct spelling *spelling)
{
	const char *source;

	if (!spell_source(speller, fetch, size,
			  speller->is_one_return_line ? AT_RETURN : fetch->moment, &source))
		return false;
	*spelling = (struct spelling) { pool_printf("%s:%s", source, type), fetch->moment, size };
	return strlen(spelling->text) <= MAX_ARGUMENT_TEXT ||
	       need_debugfs(speller, pool_printf("take an argument of more than %d characters",
						 MAX_ARGUMENT_TEXT));
}

/* Names the type by @bits, which may be fewer than @type has if the rest only repeat the sign. */
static bool name_type(const struct speller *speller, struct type *type, unsigned int bits,
		      bool is_signed, const char **name)
{
	bool is_code = type->style == STYLE_SYMBOL || (type->kind == TYPE_POINTER &&
		       type_bare(type->target)->kind == TYPE_FUNCTION);
	char letter = is_signed ? 's' : 'u';

	if (type->kind == TYPE_FLOAT) {
		if ((bits != 32 && bits != 64) || type->format != FLOAT_IEEE)
			return fail(speller->error, "a definition has no type for a '%s'",
				    type_declaration(type, ""));
		*name = pool_printf("f%u", bits);
		return need_debugfs(speller, "show floating-point numbers");
	}
	if (!is_signed && (type->style != STYLE_DECLARED || !type_is_integer(type)))
		letter = 'x';
	/* tracefs can name only the kernel's addresses. */
	*name = is_code && bits == 8 * POINTER_SIZE && !speller->site->image->is_program ?
		"symbol" : pool_printf("%c%u", letter, bits);
	return true;
}

/* The kernel holds it in a word, and does not extend its sign beyond that. */
static bool spell_number(const struct speller *speller, u64 number, struct type *type,
			 struct spelling *spelling)
{
	unsigned int bits = 8 * (unsigned int)min_u64(type->size, POINTER_SIZE);
	bool is_signed = type->is_signed && type->kind != TYPE_FLOAT;
	const char *name;

	if (take_bits(number, 0, bits, is_signed) != number ||
	    (type->kind == TYPE_FLOAT && type->size > POINTER_SIZE))
		return fail(speller->error, "it is the constant %#" PRIx64 ", which is too wide "
					    "for a definition", number);
	if (!name_type(speller, type, bits, is_signed, &name))
		return false;
	*spelling = (struct spelling) {
		is_signed ? pool_printf("\\%" PRId64 ":%s", (s64)number, name) :
			    pool_printf("\\%" PRIu64 ":%s", number, name),
		AT_ENTRY, bits / 8
	};
	return true;
}

static bool spell_bit_field(const struct speller *speller, struct fetch *fetch,
			    struct spelling *spelling)
{
	u64 size = 1;

	if (fetch->is_signed)
		return fail(speller->error, "a definition would show these %u signed bits as a "
					    "positive number", fetch->count) ||
		       hint(speller->error, "to see them so, write (VALUE & %#" PRIx64 ")",
			    take_bits(UINT64_MAX, 0, fetch->count, false));
	if (fetch->kind == FETCH_MEMORY && !fetch_fit_container(fetch, speller->error))
		return false;
	while (8 * size < fetch->first + fetch->count)
		size *= 2;
	if (fetch->kind == FETCH_MEMORY)
		size = fetch->size;
	return finish(speller, fetch, pool_printf("b%u@%u/%" PRIu64, fetch->count, fetch->first,
						  8 * size), size, spelling);
}

/* On POWER, :f32 of an FP register converts the double in it. */
static bool spell_float(const struct speller *speller, const struct fetch *fetch, struct type *type,
			bool is_widened, struct spelling *spelling)
{
	struct fp_register fp = find_fp_register(arch_of(speller), fetch->reg, type->size);
	bool converts = fetch->kind == FETCH_REGISTER && fp.bank && fp.bank->holds == HOLDS_DOUBLE;
	unsigned int bits = is_widened && !converts ? 64 : 8 * (unsigned int)type->size;
	const char *name;

	if (!name_type(speller, type, bits, false, &name))
		return false;
	if (fetch->first || fetch->count < bits || (converts && !is_widened && bits == 32))
		return fail(speller->error, "it is in a part of a register that has no name");
	return finish(speller, fetch, name, bits / 8, spelling);
}

bool spell_scalar(const struct speller *speller, struct fetch fetch, struct type *type,
		  bool is_widened, struct spelling *spelling)
{
	bool is_float = type->kind == TYPE_FLOAT;
	const char *name;

	if (fetch.kind == FETCH_LINKED || (fetch.kind != FETCH_NUMBER && fetch.addend))
		return fail(speller->error, "it is a sum, and a definition can only add to an "
					    "address that it then reads") ||
		       hint(speller->error, "fetch what it points to, or use kwitness trace");
	if (!is_widened && !fetch_take_bits(&fetch, 0, 8 * (unsigned int)type->size,
					    type->is_signed && !is_float, speller->error))
		return false;
	if (fetch.kind == FETCH_NUMBER)
		return spell_number(speller, fetch.addend, type, spelling);
	if (is_float)
		return spell_float(speller, &fetch, type, is_widened, spelling);
	if (fetch.first || !is_integer_width(fetch.count))
		return spell_bit_field(speller, &fetch, spelling);
	return name_type(speller, type, fetch.count, fetch.is_signed, &name) &&
	       finish(speller, &fetch, name, fetch.count / 8, spelling);
}

bool spell_array(const struct speller *speller, const struct fetch *fetch, struct type *array,
		 struct spelling *spelling)
{
	struct type *element = array->style == STYLE_BYTES ? type_styled(1, STYLE_HEX) :
							     type_bare(array->target);
	const char *name;

	if (!array->length || array->length > MAX_ELEMENTS)
		return fail(speller->error, "a definition takes arrays of 1 to %d elements",
			    MAX_ELEMENTS) ||
		       hint(speller->error, "give a shorter one, as in :u8[%d]", MAX_ELEMENTS);
	if (element->size > sizeof(u64) || !is_integer_width(8 * (unsigned int)element->size) ||
	    (!type_is_integer(element) && element->kind != TYPE_POINTER &&
	     element->kind != TYPE_FLOAT))
		return fail(speller->error, "a definition takes only arrays of numbers") ||
		       hint(speller->error, "take one element, as in [0]");
	return name_type(speller, element, 8 * (unsigned int)element->size, element->is_signed,
			 &name) &&
	       finish(speller, fetch, pool_printf("%s[%" PRIu64 "]", name, array->length),
		      type_size(array), spelling);
}

bool spell_string(const struct speller *speller, const struct fetch *fetch, bool is_users,
		  struct spelling *spelling)
{
	const struct offline_image *image = speller->site->image;
	static bool is_noted;

	if (!is_users && !is_noted && !image->is_program && image->machine.has_separate_spaces) {
		notice("on %s, :string reads the kernel's memory; a __user pointer needs :ustring",
		       image->machine.arch->name);
		is_noted = true;
	}
	return finish(speller, fetch, is_users ? "ustring" : "string", STRING_SLOT, spelling);
}

void spell_comm(const struct speller *speller, enum moment moment, struct spelling *spelling)
{
	bool is_kept = speller->is_one_return_line && moment == AT_ENTRY;

	*spelling = (struct spelling) {
		is_kept ? "@entry($comm):string" : "$comm:string", moment, STRING_SLOT
	};
}
