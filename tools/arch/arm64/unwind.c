// SPDX-License-Identifier: GPL-2.0
#include "arch/instruction.h"
/*
 * arm64's vDSO has no unwind tables. It is plain compiled code, so following any path to a
 * return shows where it restores the registers from.
 */
#include "arch/arm64/decode.h"
#include "arch/unwind.h"
#include "base/pool.h"

#define WORD_SVC 0xd4000001

enum { FIRST_PRESERVED = 19, MAX_STEPS = 1024 };

/* What a path has done to the stack. Offsets are from the stack pointer at the path's start. */
struct path {
	s64 sp;
	s64 stored_at[SP], loaded_from[SP];
	u32 stored, loaded;
	bool has_called;
};

struct search {
	const struct unwind_text *text;
	u64 seen[MAX_STEPS];
	size_t nr_seen;
};

static void move(struct path *path, unsigned int number, s64 slot, bool is_load)
{
	u32 bit = 1U << number;

	if (number < FIRST_PRESERVED || number == SP)
		return;
	if (!is_load && !(path->stored & bit)) {
		path->stored |= bit;
		path->stored_at[number] = slot;
	} else if (is_load) {
		/* What a prologue has yet to store is still in its register. */
		bool is_still_there = path->stored & bit && path->stored_at[number] == slot;

		path->loaded = is_still_there ? path->loaded & ~bit : path->loaded | bit;
		path->loaded_from[number] = slot;
		path->has_called &= number != LR;
	}
}

/* Returns false if the stack pointer can no longer be followed. */
static bool simulate(struct path *path, u32 word)
{
	struct access access = arm64_access(word);
	s64 slot = path->sp + (access.is_post_indexed ? 0 : access.offset);

	if (access.base == SP && access.has_offset && !access.is_vector && access.size == 8)
		for (unsigned int i = 0; i < access.count; i++, slot += 8)
			move(path, access.regs[i], slot, access.is_load);
	return arm64_move_sp(word, &path->sp);
}

static bool is_new(struct search *search, u64 address)
{
	for (size_t i = 0; i < search->nr_seen; i++)
		if (search->seen[i] == address)
			return false;
	if (search->nr_seen == MAX_STEPS)
		return false;
	search->seen[search->nr_seen++] = address;
	return true;
}

static bool reach_return(struct search *search, u64 address, struct path *path)
{
	while (is_new(search, address)) {
		u32 word = text_word(search->text, address);
		struct instruction instruction = {};
		struct path taken = *path;

		decoder_arm64.decode((const u8 *)&word, sizeof(word), address, &instruction);
		if (instruction.flow == FLOW_RETURN)
			return !path->has_called;
		if (instruction.flow == FLOW_BRANCH &&
		    reach_return(search, instruction.target, &taken)) {
			*path = taken;
			return true;
		}
		if (instruction.flow > FLOW_BRANCH || !simulate(path, word))
			break;
		path->has_called |= instruction.flow == FLOW_CALL;
		address = instruction.flow == FLOW_JUMP ? instruction.target : address + 4;
	}
	return false;
}

static struct rules *vdso_rules(const struct unwind_text *text, u64 address, bool is_exact)
{
	struct search search = { .text = text };
	struct path path = {};
	struct rules *rules;

	if (!text->is_vdso || !reach_return(&search, address, &path))
		return NULL;
	rules = pool_new(struct rules);
	rules->cfa = cfi_register(SP, path.sp);
	rules->return_address = path.loaded >> LR & 1 ?
				cfi_slot(path.loaded_from[LR] - path.sp) :
				cfi_register(LR, 0);
	for (unsigned int number = FIRST_PRESERVED; number < LR; number++)
		if (path.loaded >> number & 1)
			rules_save(rules, number,
				   cfi_slot(path.loaded_from[number] - path.sp));
	return rules;
}

/* The signal trampoline has no CFI. Unwinders recognize its two instructions instead. */
static struct rules *signal_rules(const struct unwind_text *text, u64 address, bool is_exact)
{
	/* In struct rt_sigframe, x0 to x30 are followed by sp and the PC. */
	enum { FIRST_REGISTER = 128 + 176 + 8, PC = 32 };
	const u32 load_number = 0xd2801168;
	struct rules *rules;
	u64 start = address;

	while (is_exact && address - start < 8 && text_word(text, start) != load_number)
		start -= 4;
	if (text_word(text, start) != load_number || text_word(text, start + 4) != WORD_SVC)
		return NULL;
	rules = pool_new(struct rules);
	rules->is_signal_frame = true;
	rules->cfa = cfi_register(SP, 0);
	rules->return_address = cfi_slot(FIRST_REGISTER + 8 * PC);
	for (unsigned int number = 0; number <= SP; number++)
		rules_save(rules, number, cfi_slot(FIRST_REGISTER + 8 * number));
	return rules;
}

/* The first stub, which calls the dynamic linker, is the only one that moves the stack. */
static bool is_plt_stub(const struct unwind_text *text, u64 address)
{
	enum { FIRST_STUB_SIZE = 32 };

	return address >= text->plt + FIRST_STUB_SIZE && address < text->plt + text->plt_size;
}

static u64 syscall_length(u32 word)
{
	return word == WORD_SVC ? sizeof(word) : 0;
}

const struct unwind_abi unwind_arm64 = {
	.nr_registers = 32,
	.link = LR,
	.shortest_call = 4,
	.longest_call = 4,
	.syscall_length = syscall_length,
	.chain = FRAME_RECORD_CHAIN(FP),
	.signal_rules = signal_rules,
	.fallback_rules = vdso_rules,
	.is_plt_stub = is_plt_stub,
};
