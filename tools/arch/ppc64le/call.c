// SPDX-License-Identifier: GPL-2.0
/* The 64-bit ELF v2 ABI. */
#include "arch/placement.h"

enum { SP = 1, F1 = 1, V2 = 32 + 2 };

static const u32 argument_regs[] = { 3, 4, 5, 6, 7, 8, 9, 10 };

#define NR_FLOAT_REGS	13
#define NR_VECTOR_REGS	12
#define MAX_HOMOGENEOUS	8	/* registers */
#define VECTOR_SIZE	16

/* Arguments are laid out here as if all were in memory; the start travels in registers. */
#define SAVE_AREA	32
#define IN_REGISTERS	(ARRAY_SIZE(argument_regs) * 8)

/* How much of a value goes in each floating-point or vector register; 0 if none does. */
static u64 register_share(struct placement *used, struct type *type)
{
	struct homogeneous floats = find_homogeneous(used, type, VECTOR_SIZE);
	u64 share;

	if (!floats.count)
		return 0;
	share = floats.base->format == FLOAT_IBM ? sizeof(double) : type_size(floats.base);
	used->is_lost |= share < sizeof(float);
	return type_size(type) <= MAX_HOMOGENEOUS * share ? share : 0;
}

/* Returns how many of the bytes found a register. */
static u64 place_floats(struct placement *used, u64 size, u64 share, struct location *location)
{
	u64 done = 0;

	for (; share == VECTOR_SIZE && done < size && used->vectors < NR_VECTOR_REGS; done += share)
		place_in_vector(location, V2 + used->vectors++, share);
	for (; share < VECTOR_SIZE && done < size && used->floats < NR_FLOAT_REGS; done += share) {
		location_add_register(location, KWITNESS_REG_VECTOR(F1 + used->floats, 1), share);
		location->pieces[location->nr_pieces - 1].is_widened = share == sizeof(float);
		used->floats++;
	}
	return done;
}

/* Places the bytes from @start to @end of the parameter save area. */
static void place_slots(u64 start, u64 end, struct location *location)
{
	while (start < min_u64(end, IN_REGISTERS)) {
		u64 size = min_u64(end - start, 8 - start % 8);

		location_add_register(location, argument_regs[start / 8], size);
		location->pieces[location->nr_pieces - 1].skip = start % 8;
		start += size;
	}
	if (start < end)
		location_add_memory(location, SP, SAVE_AREA + start, end - start);
}

static u64 slot_align(struct placement *used, struct type *type, u64 share)
{
	u64 align;

	if (share || !type_is_record(type))
		return max_u64(share, 8);
	align = type_align(type_bare(type));
	/* Whether a typedef's alignment counts depends on how the caller wrote the argument. */
	if (type_align(type) != align && !by_clang(used) && guess(used))
		align = type_align(type);
	return doubt_packing(used, type, align) >= 16 ? 16 : 8;
}

static void place_argument(struct placement *used, struct type *type, struct location *location)
{
	u64 size = type_size(type), share, start, done = 0;

	/* The real and imaginary parts are passed as two arguments. */
	if (type_bare(type)->is_complex) {
		place_argument(used, type_bare(type)->members[0].type, location);
		place_argument(used, type_bare(type)->members[1].type, location);
		return;
	}
	if (type_bare(type)->is_vector && size > VECTOR_SIZE) {
		place_argument(used, type_word(), location);
		location->indirect = true;
		return;
	}
	share = register_share(used, type);
	start = round_up(used->stack, slot_align(used, type, share));
	if (share)
		done = place_floats(used, size, share, location);
	place_slots(start + done, start + size, location);
	used->stack = start + size;
}

static void place_result_address(struct placement *used, struct location *location)
{
	place_argument(used, type_word(), location);
	location->indirect = true;
}

static void place_result(struct placement *used, struct type *type, struct location *location)
{
	u64 share = register_share(used, type);

	if (share)
		place_floats(&(struct placement) {}, type_size(type), share, location);
	else if (type_size(type) > 16)
		place_result_address(used, location);
	else
		place_in_registers(location, argument_regs, type_size(type));
}

const struct convention convention_ppc64le = {
	.stack_arguments = SAVE_AREA + IN_REGISTERS,
	.extends_results = true,
	.result_moves_arguments = true,
	.place_result_address = place_result_address,
	.place_result = place_result,
	.place_argument = place_argument,
};
