// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "base/pool.h"
#include "language/program.h"

/* Strings share what room is left, but are not cut shorter than this. */
#define SMALLEST_STRING 32
/* Past this many steps the program will be refused, so duplicates are no longer looked for. */
#define SEARCH_LIMIT 4096

#define OP(name) (1ULL << KWITNESS_OP_##name)

static bool has_result(const struct kwitness_op *op)
{
	return op->code < KWITNESS_OP_REQUIRE;
}

static bool makes_data(const struct kwitness_op *op)
{
	return op->code >= KWITNESS_OP_BYTES && op->code <= KWITNESS_OP_START_DATA;
}

static bool is_among(const struct kwitness_op *op, u64 codes)
{
	return op->code < 64 && codes >> op->code & 1;
}

static bool reads_a(const struct kwitness_op *op)
{
	return op->code != KWITNESS_OP_TALLY_DURATION &&
	       !is_among(op, OP(CONST) | OP(REG) | OP(PID) | OP(DURATION) | OP(CURRENT) | OP(COMM) |
			     OP(CGROUP) | OP(KERNEL_STACK) | OP(USER_STACK) | OP(START) |
			     OP(START_DATA));
}

static bool reads_b(const struct kwitness_op *op)
{
	if ((op->code >= KWITNESS_OP_ADD && op->code <= KWITNESS_OP_GE) ||
	    op->code == KWITNESS_OP_PATH)
		return !(op->flags & KWITNESS_OP_F_IMM);
	return is_among(op, OP(BUFFER) | OP(BOTH) | OP(EITHER) | OP(SOCKADDR) | OP(IPV6) |
			    OP(GATHER));
}

static bool reads_memory(const struct kwitness_op *op)
{
	return is_among(op, OP(LOAD) | OP(BYTES) | OP(BUFFER) | OP(STRING) | OP(PATH) | OP(SOCKET) |
			    OP(SOCKADDR) | OP(STRINGS) | OP(GATHER));
}

bool step_reads_a(const struct step *step)
{
	return reads_a(&step->op);
}

static bool same_step(const struct step *x, const struct step *y)
{
	return !memcmp(&x->op, &y->op, sizeof(x->op)) && x->a == y->a && x->b == y->b &&
	       x->moment == y->moment && x->may_shrink == y->may_shrink &&
	       x->pattern == y->pattern;
}

static void trace_origin(const struct program *program, struct step *step)
{
	u16 code = step->op.code;

	if (code == KWITNESS_OP_REG && program->register_origin)
		step->origin = step->moment == AT_ENTRY ? program->register_origin : ORIGIN_PROGRAM;
	if (code == KWITNESS_OP_CURRENT && step->op.imm == KWITNESS_CURRENT_TASK &&
	    program->linked_pc)
		step->origin = ORIGIN_KERNEL;
	if (reads_a(&step->op))
		step->origin = program->steps[step->a].origin;
	if (!step->origin || !reads_memory(&step->op))
		return;
	if (step->origin == ORIGIN_KERNEL && !(step->op.flags & KWITNESS_OP_F_USER)) {
		step->op.flags |= KWITNESS_OP_F_KERNEL;
		return;
	}
	if (step->origin == ORIGIN_PROGRAM)
		step->op.flags |= KWITNESS_OP_F_USER;
	step->origin = ORIGIN_PROGRAM;
}

/* Reuses an equal step, so that memory is read once at a moment and a record's values agree. */
static struct word add_step(struct program *program, struct step step)
{
	size_t i = program->nr_steps > SEARCH_LIMIT ? program->nr_steps : 0;

	if ((reads_a(&step.op) && program->steps[step.a].moment == AT_RETURN) ||
	    (reads_b(&step.op) && program->steps[step.b].moment == AT_RETURN))
		step.moment = AT_RETURN;
	if (step.moment == AT_RETURN)
		step.op.flags &= (u16)~KWITNESS_OP_F_RETRY;
	trace_origin(program, &step);
	step.is_swapped = step.op.code == KWITNESS_OP_SWAP ||
			  (!reads_memory(&step.op) &&
			   ((reads_a(&step.op) && program->steps[step.a].is_swapped) ||
			    (reads_b(&step.op) && program->steps[step.b].is_swapped)));

	while (i < program->nr_steps && !same_step(&program->steps[i], &step))
		i++;
	if (i == program->nr_steps)
		*pool_append(program->steps, program->nr_steps) = step;
	return (struct word) { .has_slot = true, .slot = (u32)i };
}

struct word program_source(struct program *program, u16 code, u64 imm, enum moment moment)
{
	return add_step(program, (struct step) { .op = { .code = code, .imm = imm },
						 .moment = moment });
}

struct word program_stack(struct program *program, u16 code, u32 size)
{
	struct step step = { .op = { .code = code, .size = size } };
	struct word word = add_step(program, step);

	program_keep(program, word);
	return word;
}

struct word program_register(struct program *program, u32 number, enum moment moment)
{
	if (number != LOAD_BIAS_REGISTER || program->is_for_text)
		return program_source(program, KWITNESS_OP_REG, number, moment);
	return word_plus(program_source(program, KWITNESS_OP_REG, KWITNESS_REG_PC, AT_ENTRY),
			 -program->linked_pc);
}

/* Returns a slot that holds all of @word, with its constant added. */
static u32 slot_for(struct program *program, struct word word)
{
	struct step add = {
		.op = { .code = KWITNESS_OP_ADD, .flags = KWITNESS_OP_F_IMM, .imm = word.constant },
		.a = word.slot,
	};

	if (!word.has_slot)
		return program_source(program, KWITNESS_OP_CONST, word.constant, AT_ENTRY).slot;
	return word.constant ? add_step(program, add).slot : word.slot;
}

static struct word add_read(struct program *program, struct step step, struct word address)
{
	if (address.absence)
		return word_absent(address.absence);
	step.a = address.has_slot ? address.slot : slot_for(program, address);
	step.op.imm = address.has_slot ? address.constant : 0;
	return add_step(program, step);
}

struct word program_load(struct program *program, struct word address, u64 size, enum moment moment)
{
	struct step step = { .op = { .code = KWITNESS_OP_LOAD, .size = (u32)size },
			     .moment = moment };

	return add_read(program, step, address);
}

struct word program_data(struct program *program, struct data_request request)
{
	struct step step = {
		.op = {
			.code = request.code,
			.flags = request.flags,
			.size = (u32)min_u64(request.size, UINT32_MAX),
		},
		.moment = request.moment,
		.may_shrink = request.may_shrink,
	};

	if (request.length.absence)
		return word_absent(request.length.absence);
	if (reads_b(&step.op))
		step.b = slot_for(program, request.length);
	if (!reads_a(&step.op))
		return add_step(program, step);
	/* These take a number, and have no room for an offset. */
	if (!request.address.absence &&
	    (!reads_memory(&step.op) || (request.code == KWITNESS_OP_PATH && reads_b(&step.op))))
		request.address = (struct word) {
			.has_slot = true, .slot = slot_for(program, request.address)
		};
	return add_read(program, step, request.address);
}

struct word program_swap(struct program *program, struct word word, u64 size)
{
	struct step step = { .op = { .code = KWITNESS_OP_SWAP, .size = (u32)size } };

	if (word.absence)
		return word;
	step.a = slot_for(program, word);
	return add_step(program, step);
}

struct word program_glob(struct program *program, struct word data, const char *pattern,
			 size_t length, enum moment moment)
{
	struct step step = {
		.op.code = KWITNESS_OP_GLOB, .a = data.slot, .moment = moment,
		.pattern = pattern, .pattern_length = length,
	};

	return data.absence ? data : add_step(program, step);
}

bool program_may_read_kernel(const struct program *program, struct word address)
{
	enum origin origin = address.has_slot ? program->steps[address.slot].origin : ORIGIN_ANY;

	return program->linked_pc ? origin == ORIGIN_KERNEL : origin != ORIGIN_PROGRAM;
}

/* Whether the slot has no bits set above the lowest @count. */
static bool fits_unsigned(const struct program *program, struct word word, unsigned int count)
{
	const struct kwitness_op *op = &program->steps[word.slot].op;

	if (word.constant)
		return false;
	if (op->code == KWITNESS_OP_BITS)
		return !op->flags && op->size <= count;
	return is_among(op, OP(LOAD) | OP(SWAP)) && op->size * 8 <= count;
}

struct word program_bits(struct program *program, struct word word, unsigned int first,
			 unsigned int count, bool is_signed)
{
	struct step step = { .op = {
		.code = KWITNESS_OP_BITS,
		.flags = is_signed ? KWITNESS_OP_F_SIGNED : 0,
		.size = count,
		.imm = first,
	} };

	if (word.absence || count == 64)
		return word;
	if (!word.has_slot)
		return word_constant(take_bits(word.constant, first, count, is_signed));
	if (!first && !is_signed && fits_unsigned(program, word, count))
		return word;
	step.a = slot_for(program, word);
	return add_step(program, step);
}

struct word program_binary(struct program *program, u16 code, bool is_signed, struct word a,
			   struct word b)
{
	bool has_sign = code == KWITNESS_OP_DIV || code == KWITNESS_OP_MOD ||
			code == KWITNESS_OP_SHR || code >= KWITNESS_OP_LT;
	struct step step = { .op = { .code = code } };

	if (a.absence || b.absence)
		return word_absent(a.absence ?: b.absence);
	if (code == KWITNESS_OP_ADD && !a.has_slot)
		return word_plus(b, a.constant);
	if ((code == KWITNESS_OP_ADD || code == KWITNESS_OP_SUB) && !b.has_slot)
		return word_plus(a, code == KWITNESS_OP_ADD ? b.constant : -b.constant);
	if (code == KWITNESS_OP_MUL && !b.has_slot && (b.constant == 1 || !a.has_slot))
		return a.has_slot ? a : word_constant(a.constant * b.constant);

	step.a = slot_for(program, a);
	if (b.has_slot) {
		step.b = slot_for(program, b);
	} else {
		step.op.flags = KWITNESS_OP_F_IMM;
		step.op.imm = b.constant;
	}
	if (is_signed && has_sign)
		step.op.flags |= KWITNESS_OP_F_SIGNED;
	return add_step(program, step);
}

struct word program_logic(struct program *program, u16 code, struct word a, struct word b)
{
	struct step step = { .op.code = code };
	bool deciding = code == KWITNESS_OP_EITHER;

	if (word_is_constant(a))
		return a.constant == deciding ? a : b;
	if (word_is_constant(b))
		return b.constant == deciding ? b : a;
	if (a.absence || b.absence)
		return word_absent(a.absence ?: b.absence);
	step.a = slot_for(program, a);
	step.b = slot_for(program, b);
	return add_step(program, step);
}

struct word program_not(struct program *program, struct word truth)
{
	if (word_is_constant(truth))
		return word_constant(!truth.constant);
	return program_binary(program, KWITNESS_OP_EQ, false, truth, word_constant(0));
}

enum moment program_moment(const struct program *program, struct word word)
{
	return word.has_slot ? program->steps[word.slot].moment : AT_ENTRY;
}

struct word program_data_word(struct program *program, struct word data, u64 offset,
			      enum moment moment)
{
	struct step step = {
		.op = { .code = KWITNESS_OP_WORD, .imm = offset }, .a = data.slot, .moment = moment
	};

	return data.absence ? data : add_step(program, step);
}

void program_effect(struct program *program, u16 code, u16 flags, struct word input)
{
	program_effect_at(program, code, flags, input, AT_ENTRY);
}

void program_effect_at(struct program *program, u16 code, u16 flags, struct word input,
		       enum moment moment)
{
	struct step step = { .op = { .code = code, .flags = flags }, .moment = moment };

	/* To get a slot that always fails, divide by zero: the module makes that unavailable. */
	if (input.absence)
		input = program_binary(program, KWITNESS_OP_DIV, false, word_constant(0),
				       word_constant(0));
	if (reads_a(&step.op))
		step.a = slot_for(program, input);
	/* The module reads a key, and what is tallied, from the finished record. */
	if (reads_a(&step.op) && code != KWITNESS_OP_REQUIRE)
		program->steps[step.a].kept = true;
	program_keep(program, add_step(program, step));
}

void program_keep(struct program *program, struct word word)
{
	if (word.has_slot)
		program->steps[word.slot].kept = true;
}

/* Until program_link(), such a step has the index of the start's in the place of its slot. */
struct word program_import(struct program *end, struct program *start, struct word word)
{
	struct step step = { .op = { .code = KWITNESS_OP_START, .imm = word.slot },
			     .moment = AT_RETURN };
	const struct step *source;

	if (!word.has_slot)
		return word;
	source = &start->steps[word.slot];
	program_keep(start, word);
	step.origin = start->linked_pc && !source->origin ? ORIGIN_PROGRAM : source->origin;
	if (makes_data(&source->op)) {
		step.op.code = KWITNESS_OP_START_DATA;
		step.op.size = source->op.code == KWITNESS_OP_COMM ? COMM_SIZE : source->op.size;
		step.may_shrink = source->may_shrink;
	}
	word.slot = add_step(end, step).slot;
	return word;
}

void program_link(struct program *end, const struct program *start)
{
	for (struct step *step = end->steps; step < end->steps + end->nr_steps; step++)
		if (is_among(&step->op, OP(START) | OP(START_DATA)))
			step->op.imm = start->steps[step->op.imm].op.dst;
}

static void note_reader(struct step *step, u32 reader)
{
	if (!step->last_reader)
		step->last_reader = reader;
}

/* Lists the steps that matter, in the order in which they will run. */
static size_t schedule(struct program *program, struct step **order)
{
	struct step **next = order + program->nr_steps;
	size_t count;

	/* Backwards, so a step's readers come before it. */
	for (int moment = AT_RETURN; moment >= AT_ENTRY; moment--) {
		for (size_t i = program->nr_steps; i--;) {
			struct step *step = &program->steps[i];

			if ((int)step->moment != moment || (!step->kept && !step->last_reader))
				continue;
			if (reads_a(&step->op))
				note_reader(&program->steps[step->a], (u32)i + 1);
			if (reads_b(&step->op))
				note_reader(&program->steps[step->b], (u32)i + 1);
			/* A retry at the return reads its length again. */
			if (reads_b(&step->op) && step->op.flags & KWITNESS_OP_F_RETRY)
				program->steps[step->b].kept = true;
			*--next = step;
		}
	}
	count = program->nr_steps - (size_t)(next - order);
	memmove(order, next, count * sizeof(struct step *));
	return count;
}

/* Returns the slot of an input, and frees it if nothing else wants it. */
static u16 read_slot(const struct program *program, u32 input, const struct step *reader,
		     bool *in_use)
{
	const struct step *step = &program->steps[input];

	if (!step->kept && !makes_data(&step->op) &&
	    &program->steps[step->last_reader - 1] == reader)
		in_use[step->op.dst] = false;
	return step->op.dst;
}

static void assign_slots(struct program *program, struct step **order, size_t count)
{
	bool *in_use = pool_alloc(count + 1);

	for (size_t i = 0; i < count; i++) {
		struct step *step = order[i];

		if (reads_a(&step->op))
			step->op.a = read_slot(program, step->a, step, in_use);
		if (reads_b(&step->op))
			step->op.b = read_slot(program, step->b, step, in_use);
		if (!has_result(&step->op))
			continue;
		while (in_use[step->op.dst])
			step->op.dst++;
		in_use[step->op.dst] = true;
		program->nr_slots = (u32)max_u64(program->nr_slots, step->op.dst + 1U);
	}
}

static u64 record_size(const struct program *program, struct step **order, size_t count, u64 cap)
{
	u64 size = KWITNESS_DATA_OFFSET(program->nr_slots);

	for (size_t i = 0; i < count; i++) {
		const struct kwitness_op *op = &order[i]->op;

		if (op->code == KWITNESS_OP_COMM)
			size += COMM_SIZE;
		else if (makes_data(op))
			size += order[i]->may_shrink ? min_u64(op->size, cap) : op->size;
	}
	return size;
}

static bool fit_record(struct program *program, struct step **order, size_t count, u32 limit,
		       struct error *error)
{
	u64 cap = limit;

	while (cap > SMALLEST_STRING && record_size(program, order, count, cap) > limit)
		cap -= 8;
	program->record_size = record_size(program, order, count, cap);
	if (program->record_size > limit)
		return fail(error,
			    "these values need a record of %" PRIu64 " bytes; the limit is %u",
			    program->record_size, limit) ||
		       hint(error, "name the members that you need, or give fewer bytes");
	for (size_t i = 0; i < count; i++)
		if (order[i]->may_shrink)
			order[i]->op.size = (u32)min_u64(order[i]->op.size, cap);
	return true;
}

static bool too_many(struct error *error, const char *what, size_t needed, u32 limit)
{
	return fail(error, "these values need %zu %s; the limit is %u", needed, what, limit) ||
	       hint(error, "spread them over two probes on the same function");
}

static void add_op(struct program *program, const struct step *step, struct kwitness_op op)
{
	program->ops[program->nr_entry_ops + program->nr_return_ops] = op;
	program->nr_entry_ops += step->moment == AT_ENTRY;
	program->nr_return_ops += step->moment != AT_ENTRY;
}

static void add_ops(struct program *program, const struct step *step)
{
	for (size_t at = 0; at < step->pattern_length; at += sizeof(u64)) {
		struct kwitness_op piece = {
			.code = KWITNESS_OP_PATTERN,
			.size = (u32)min_u64(step->pattern_length - at, sizeof(u64)),
		};

		memcpy(&piece.imm, step->pattern + at, piece.size);
		add_op(program, step, piece);
	}
	add_op(program, step, step->op);
}

bool program_finish(struct program *program, const struct program_limits *limits,
		    struct error *error)
{
	struct step **order = pool_alloc(program->nr_steps * sizeof(struct step *));
	size_t count = schedule(program, order), nr_ops = count;

	for (size_t i = 0; i < count; i++)
		nr_ops += round_up(order[i]->pattern_length, sizeof(u64)) / sizeof(u64);
	if (nr_ops > limits->ops)
		return too_many(error, "operations", nr_ops, limits->ops);
	assign_slots(program, order, count);
	if (program->nr_slots > limits->slots)
		return too_many(error, "slots", program->nr_slots, limits->slots);
	if (!fit_record(program, order, count, limits->record_size, error))
		return false;

	program->ops = pool_alloc(nr_ops * sizeof(*program->ops));
	for (size_t i = 0; i < count; i++)
		add_ops(program, order[i]);
	return true;
}

void program_resolve(const struct program *program, struct word *word)
{
	if (word->has_slot)
		word->slot = program->steps[word->slot].op.dst;
}
