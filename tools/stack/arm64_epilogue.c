// SPDX-License-Identifier: GPL-2.0
#include "arch/instruction.h"
#include "base/pool.h"
#include "stack/arm64_epilogue.h"

enum { FIRST_PRESERVED = 19, LR = 30, SP = 31 };
enum { MAX_STEPS = 1024 };

/* Offsets are from the stack pointer at the start. */
struct path {
	s64 sp;
	s64 stored_at[SP], loaded_from[SP];
	u32 stored, loaded;
	bool has_called;
};

struct search {
	const struct binary *binary;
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

/* Loads and stores by sp. Each may move it, before or after. */
static void access_stack(struct path *path, u32 word)
{
	bool is_pair = (word & 0x3a000000) == 0x28000000, is_load = word >> 22 & 1;
	bool is_general = !(word >> 26 & 1) && word >> 30 == (is_pair ? 2 : 3);
	unsigned int mode = is_pair ? word >> 23 & 3 : word >> 10 & 3;
	enum { AFTER = 1, BEFORE = 3 };
	s64 offset, slot;

	if (is_pair) {
		offset = (s64)take_bits(word, 15, 7, true) *
			 (word >> 26 & 1 ? 4 << (word >> 30) : 4 << (word >> 31));
	} else if ((word & 0x3b000000) == 0x39000000) {
		offset = 8 * (s64)take_bits(word, 10, 12, false);
		mode = 0;
	} else if ((word & 0x3b200000) == 0x38000000) {
		offset = (s64)take_bits(word, 12, 9, true);
	} else {
		return;
	}
	slot = path->sp + (mode == AFTER ? 0 : offset);
	path->sp += mode == AFTER || mode == BEFORE ? offset : 0;
	if (is_general)
		move(path, word & 31, slot, is_load);
	if (is_general && is_pair)
		move(path, word >> 10 & 31, slot + 8, is_load);
}

static bool simulate(struct path *path, u32 word)
{
	bool sets_sp = (word & 31) == SP, uses_sp = (word >> 5 & 31) == SP;

	if ((word & 0xbf800000) == 0x91000000 && sets_sp) {		/* add, sub */
		s64 amount = (s64)take_bits(word, 10, 12, false) << (word >> 22 & 1 ? 12 : 0);

		path->sp += word >> 30 & 1 ? -amount : amount;
		return uses_sp;
	}
	/* By a register, or aligned with "and". */
	if (sets_sp && ((word & 0xbfe00000) == 0x8b200000 || (word & 0xff800000) == 0x92000000))
		return false;
	if (uses_sp)
		access_stack(path, word);
	return true;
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
	u32 word;

	while (is_new(search, address) && binary_copy(search->binary, address, &word, 4)) {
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

struct rules *rules_from_epilogue(const struct binary *binary, u64 address)
{
	struct search search = { .binary = binary };
	struct path path = {};
	struct rules *rules;

	if (!reach_return(&search, address, &path))
		return NULL;
	rules = pool_new(struct rules);
	rules->frame_address = recipe_of_register(SP, path.sp);
	rules->return_address = path.loaded >> LR & 1 ?
				recipe_of_slot(path.loaded_from[LR] - path.sp) :
				recipe_of_register(LR, 0);
	for (unsigned int number = FIRST_PRESERVED; number < LR; number++)
		if (path.loaded >> number & 1)
			rules_save(rules, number,
				   recipe_of_slot(path.loaded_from[number] - path.sp));
	return rules;
}
