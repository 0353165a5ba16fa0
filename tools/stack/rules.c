// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "arch/instruction.h"
#include "base/section.h"
#include "stack/rules.h"
#include "user/debug_files.h"
#include "user/symbols.h"

/* How far before a system call its CFI may end. */
#define MAX_UNCOVERED 64
/* The entry point of a program or of the dynamic linker is no longer than this. */
#define ENTRY_POINT_SIZE 64

/* The index in a snapshot, or NR_UNWOUND. x86 has its return address after the last register. */
static unsigned int own_number(const struct unwind_abi *abi, u64 dwarf)
{
	if (abi->dwarf_link && dwarf == abi->dwarf_link)
		return LINK_REGISTER;
	return dwarf <= abi->nr_registers && dwarf < LINK_REGISTER ? (u32)dwarf : NR_UNWOUND;
}

enum rule_kind { RULE_SAME, RULE_UNDEFINED, RULE_EXPR };

static enum rule_kind read_rule(Dwarf_Frame *frame, const struct unwind_abi *abi, int column,
				struct cfi_expr *expr)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	/* An empty expression fails to evaluate, which is right for a damaged rule. */
	*expr = (struct cfi_expr) {};
	if (dwarf_frame_register(frame, column, room, &ops, &count))
		return RULE_EXPR;
	if (!count)
		return ops ? RULE_UNDEFINED : RULE_SAME;
	if (count == 1 && ops->atom == DW_OP_regx)
		*expr = cfi_register(own_number(abi, ops->number), 0);
	else if (ops[count - 1].atom == DW_OP_stack_value)
		*expr = cfi_expr_of(ops, count - 1, true);
	else
		*expr = cfi_expr_of(ops, count, false);
	return RULE_EXPR;
}

static void read_registers(struct rules *rules, Dwarf_Frame *frame, const struct unwind_abi *abi)
{
	struct cfi_expr expr;

	/* libdw's defaults call some registers undefined that the ABIs preserve. */
	for (int column = 0; column < (int)abi->nr_registers; column++)
		if (read_rule(frame, abi, column, &expr) == RULE_EXPR)
			rules_save(rules, (unsigned int)column, expr);
	if (abi->dwarf_link && rules->is_signal_frame &&
	    read_rule(frame, abi, (int)abi->dwarf_link, &expr) == RULE_EXPR)
		rules_save(rules, LINK_REGISTER, expr);
}

static struct rules *rules_from_cfi(Dwarf_CFI *cfi, const struct unwind_abi *abi, u64 address)
{
	struct rules *rules;
	enum rule_kind kind;
	Dwarf_Frame *frame;
	Dwarf_Op *ops;
	size_t count;
	int column;

	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame))
		return NULL;
	rules = pool_new(struct rules);
	column = dwarf_frame_info(frame, NULL, NULL, &rules->is_signal_frame);
	if (!dwarf_frame_cfa(frame, &ops, &count) && count)
		rules->cfa = cfi_expr_of(ops, count, true);
	kind = read_rule(frame, abi, column, &rules->return_address);
	if (kind == RULE_SAME && abi->link != NR_UNWOUND)
		rules->return_address = cfi_register(own_number(abi, (u64)column), 0);
	rules->is_outermost = kind == RULE_UNDEFINED;
	read_registers(rules, frame, abi);
	free(frame);
	return rules;
}

/* Go preserves no registers across a call. A function with a frame saves the link at its bottom. */
static struct rules *rules_from_go_table(struct binary *binary, u64 address)
{
	const struct go_table *table = binary_go_table(binary);
	const struct go_function *function = go_function_at(table, address);
	const struct arch *arch = binary->arch;
	s64 pushed = (s64)arch->convention->entry_cfa;
	struct rules *rules;
	u64 size;

	if (!function || function->switches_stacks ||
	    !go_frame_size(table, function, address, &size))
		return NULL;
	rules = pool_new(struct rules);
	rules->cfa = cfi_register(arch->stack_pointer, (s64)size + pushed);
	rules->return_address = pushed || size ? cfi_slot(-(pushed ?: (s64)size)) :
						 cfi_register(arch->unwind->link, 0);
	rules->is_outermost = function->is_outermost;
	rules->forgets_registers = true;
	return rules;
}

static struct rules *rules_from_tables(const struct mapped_file *file, u64 address)
{
	const struct unwind_abi *abi = file->binary->arch->unwind;
	struct rules *rules = rules_from_cfi(file->tables, abi, address);

	if (!rules && binary_debug(file->binary))
		rules = rules_from_cfi(debug_file_frames(file->binary->debug), abi, address);
	return rules ?: rules_from_go_table(file->binary, address);
}

/* CFI may end with a system call that does not return, or before one that returns twice. */
static struct rules *rules_around_syscall(const struct mapped_file *file,
					  const struct unwind_text *text, u64 address,
					  bool *is_parent_only)
{
	const struct unwind_abi *abi = file->binary->arch->unwind;
	u64 length = abi->syscall_length(text_word(text, address - sizeof(u32)));
	struct rules *rules = length ? rules_from_tables(file, address - 1) : NULL;

	if (rules || !length)
		return rules;
	*is_parent_only = true;
	for (u64 at = address - length - 1; !rules; at -= length) {
		rules = rules_from_tables(file, at);
		if (!rules && (address - at > MAX_UNCOVERED || !abi->keeps_frame ||
			       !abi->keeps_frame(text_word(text, at + 1 - length))))
			return NULL;
	}
	return !abi->pass_syscall || abi->pass_syscall(text, address, rules) ? rules : NULL;
}

static struct rules *rules_at_entry(const struct arch *arch)
{
	struct rules *rules = pool_new(struct rules);
	s64 pushed = (s64)arch->convention->entry_cfa;

	rules->cfa = cfi_register(arch->stack_pointer, pushed);
	rules->return_address = pushed ? cfi_slot(-pushed) :
					 cfi_register(arch->unwind->link, 0);
	return rules;
}

static bool is_entry(struct binary *binary, struct unwind_text *text, u64 address)
{
	const struct binary_symbol *symbol = binary_symbol_at(binary, address);
	const struct unwind_abi *abi = binary->arch->unwind;
	GElf_Shdr plt;

	if (symbol && binary_symbol_is_code(symbol) && !strstr(symbol->name, ".cold"))
		return address - symbol->address <= symbol->entry;
	if (gelf_getshdr(elf_stored_section(binary->elf, ".plt"), &plt)) {
		text->plt = plt.sh_addr;
		text->plt_size = plt.sh_size;
	}
	return abi->is_plt_stub && abi->is_plt_stub(text, address);
}

static bool is_in_entry_point(struct binary *binary, u64 address)
{
	const struct binary_symbol *symbol = binary_symbol_at(binary, address);

	return symbol ? symbol->address == binary->header.e_entry :
			address - binary->header.e_entry < ENTRY_POINT_SIZE;
}

static u32 read_word(const void *binary, u64 address)
{
	u32 word;

	return binary_copy(binary, address, &word, sizeof(word)) ? word : 0;
}

const struct rules *rules_find(const struct mapped_file *file, u64 address, bool is_exact,
			       bool *is_parent_only)
{
	static const struct rules outermost = { .is_outermost = true };
	struct binary *binary = file->binary;
	const struct unwind_abi *abi = binary->arch->unwind;
	struct unwind_text text = { binary, read_word, 0, 0, file->is_vdso, binary_is_go(binary) };
	struct rules *rules =
		(abi->signal_rules ? abi->signal_rules(&text, address, is_exact) : NULL) ?:
		rules_from_tables(file, address - !is_exact) ?:
		(is_exact ? rules_around_syscall(file, &text, address, is_parent_only) : NULL);

	if (rules)
		return rules;
	if (!file->is_vdso && is_in_entry_point(binary, address - !is_exact))
		return &outermost;
	if (is_exact && is_entry(binary, &text, address))
		return rules_at_entry(binary->arch);
	return abi->fallback_rules ? abi->fallback_rules(&text, address, is_exact) : NULL;
}

bool follows_call(const struct binary *binary, u64 address)
{
	const struct unwind_abi *abi = binary->arch->unwind;
	u8 bytes[16];

	for (u64 length = abi->shortest_call; length <= abi->longest_call; length++) {
		struct instruction call = {};

		if (binary_copy(binary, address - length, bytes, length) &&
		    binary->arch->decoder->decode(bytes, length, address - length, &call) &&
		    call.flow == FLOW_CALL && call.length == length)
			return true;
	}
	return false;
}
