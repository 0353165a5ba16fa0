// SPDX-License-Identifier: GPL-2.0
/* The verifier and the interpreter: whatever the one accepts, the other must run within bounds. */
#include "core/limits.h"
#include "lib/fuzz.h"
#include "shim/machine.h"

/* Most fields of a valid operation are zero, so the input says which are there at all. */
enum { FLAGS = 1, A = 2, B = 4, SIZE = 8, IMM = 16, WIDE = 32, REPEATS = 64, RETURNS = 128 };

struct input {
	const u8 *at, *end;
};

static u64 take(struct input *input, size_t size)
{
	u64 number = 0;

	size = min(size, (size_t)(input->end - input->at));
	memcpy(&number, input->at, size);
	input->at += size;
	return number;
}

static struct kwitness_op take_op(struct input *input, u8 has)
{
	size_t width = has & WIDE ? 2 : 1;
	struct kwitness_op op = {};

	op.code = take(input, width);
	op.dst = take(input, width);
	op.flags = take(input, has & FLAGS ? width : 0);
	op.a = take(input, has & A ? width : 0);
	op.b = take(input, has & B ? width : 0);
	op.reserved = take(input, width - 1);
	op.size = take(input, has & SIZE ? width * width : 0);
	op.imm = take(input, has & IMM ? width * width * width : 0);
	return op;
}

/* It keeps to the counts that a front has checked. */
static void take_job(struct input *input, struct kwitness_op *ops, struct machine_job *job)
{
	u32 count = 0, nr_slots = take(input, 1);

	job->seed = take(input, 1);
	while (input->at < input->end) {
		u8 has = take(input, 1), repeats = take(input, has & REPEATS ? 1 : 0);
		struct kwitness_op op = take_op(input, has);

		job->has_return |= has & RETURNS;
		for (u32 i = 0; i <= repeats && count < KW_MAX_OPS; i++) {
			ops[count++] = op;
			job->nr_entry_ops += !job->has_return;
			if (op.code < KWITNESS_OP_REQUIRE && op.dst++ < KW_MAX_SLOTS)
				job->nr_slots = max(job->nr_slots, op.dst);
		}
	}
	job->nr_return_ops = count - job->nr_entry_ops;
	job->nr_slots = nr_slots > 127 ? 2 * nr_slots - 254 : job->nr_slots;
}

/* An end may copy any of its slots as data. */
static struct kwitness_record *make_start(void)
{
	const u64 data = KWITNESS_DATA_OFFSET(4), size = data + 16;
	struct kwitness_record *start = calloc(1, size);

	*start = (struct kwitness_record) { .size = size, .nr_slots = 4 };
	memcpy(start->slots, (u64[]) { 16ULL << 32 | data, 17ULL << 32 | data, U64_MAX }, 24);
	((u8 *)start)[KWITNESS_STATUS_OFFSET(4) + 3] = KWITNESS_STATUS_FAULT;
	return start;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct kwitness_op ops[KW_MAX_OPS];
	struct machine_job job = { .ops = ops };
	struct kwitness_record *record, *start = make_start();

	take_job(&(struct input) { data, data + size }, ops, &job);
	job.role = job.seed >> 6;
	job.start = start;
	if (job.role == KWITNESS_ROLE_HELD)
		job.nr_return_ops = 0;
	machine_run(&job, &record);
	free(record);
	free(start);
	return 0;
}
