// SPDX-License-Identifier: GPL-2.0
#include "arch/fp.h"
#include "arch/instances.h"
#include "arch/memory.h"
#include "core/fp.h"
#include "core/program.h"
#include "lib/fuzz.h"
#include "shim/machine.h"

const struct machine_limits machine_limits = {
	KW_MAX_OPS, KW_MAX_SLOTS, KW_MAX_RECORD_SIZE, KW_MAX_KEYS
};

/* It changes between a call's entry and its return, and all of the machine with it. */
static u64 state;

static u64 word_at(u64 place)
{
	static const u64 edges[] = { 0, 1, -1ULL, 1ULL << 63, 63, 64, 4064, 0x7ff0ULL << 48 };
	u64 word = scramble(state ^ place);

	return word % 4 ? word >> (word >> 8) % 4 * 16 : edges[(word >> 2) % ARRAY_SIZE(edges)];
}

bool kw_is_user_address(unsigned long address)
{
	return (long)address >= 0;
}

static bool faults(unsigned long address, u16 flags)
{
	return !(scramble(state ^ address) % 4) ||
	       (flags & KWITNESS_OP_F_USER && !kw_is_user_address(address));
}

/* These two write all that they may, even if they fail. */
int kw_read_memory(void *to, unsigned long from, size_t size, u16 flags)
{
	for (size_t done = 0; done < size; done += sizeof(u64))
		memcpy(to + done, &(u64) { word_at(from + done) }, min(size - done, sizeof(u64)));
	return faults(from, flags) ? -EFAULT : 0;
}

long kw_read_string(char *to, unsigned long from, size_t max, u16 flags, bool *truncated)
{
	if (kw_read_memory(to, from, max, flags))
		return -EFAULT;
	*truncated = scramble(from) & 1;
	for (size_t i = 0; *truncated && i < max; i++)
		if (!to[i])
			to[i] = 'x';
	return (long)strnlen(to, max);
}

bool kw_arch_has_fp_reg(u64 number)
{
	return kw_fp_in_bank(number, KWITNESS_REG_VECTOR(0, 0), 32, 8) ||
	       kw_fp_in_bank(number, KWITNESS_REG_X87(0, 0), 8, 2) ||
	       (number >= KWITNESS_REG_X86_MXCSR && number <= KWITNESS_REG_X86_FSW);
}

bool kw_read_fp(const struct kw_hit *hit, u32 number, u64 *value)
{
	CHECK(kw_arch_has_fp_reg(number));
	if (faults(number, 0))
		return false;
	*value = word_at(number);
	return true;
}

unsigned long kw_real_return_address(unsigned long link, bool at_entry)
{
	return link;
}

static void set_state(struct pt_regs *regs, u64 seed)
{
	state = scramble(seed);
	kw_read_memory(regs, 0, sizeof(*regs), 0);
}

/* Storage comes dirty, and has not a byte to spare. */
static struct kwitness_record *run(const struct kw_program *program, const struct machine_job *job,
				   int dirt)
{
	size_t room = program->max_record_size;
	struct kwitness_record *record = memset(malloc(room), dirt, room);
	struct pt_regs regs;
	struct kw_hit hit = { .regs = &regs, .pc = 0x401000, .at_entry = true };
	enum kw_verdict verdict;

	*record = (struct kwitness_record) {
		.type = job->has_return ? KWITNESS_RECORD_CALL : KWITNESS_RECORD_HIT,
		.probe = 1, .comm = "task",
	};
	set_state(&regs, job->seed);
	verdict = kw_fetch_entry(program, &hit, NULL, record);
	if (job->has_return && verdict < KW_FILTERED) {
		set_state(&regs, job->seed + 1);
		hit = (struct kw_hit) { .regs = &regs, .pc = 0x402000, .at_return = true };
		record->duration_ns = word_at(1) >> 1;
		if (verdict == KW_WANTED_WITH_RETRY)
			kw_fetch_retry(program, record, state % 4);
		verdict = kw_fetch_return(program, &hit, NULL, record);
	}
	CHECK(verdict != KW_WANTED_WITH_RETRY && record->size <= room);
	if (verdict == KW_WANTED)
		return record;
	free(record);
	return NULL;
}

/* The data area is exactly the pieces that the slots refer to. */
static void check_record(const struct machine_job *job, const struct kwitness_record *record)
{
	const u8 known = KWITNESS_STATUS_NULL | KWITNESS_STATUS_F_TRUNCATED |
			 KWITNESS_STATUS_F_RETRIED;
	const u8 *status = kw_status_bytes(record);
	u64 start = KWITNESS_DATA_OFFSET(job->nr_slots), total = start;

	for (u32 i = 0; i < job->nr_slots; i++)
		CHECK(!(status[i] & ~known));
	for (u32 i = 0; i < job->nr_entry_ops + job->nr_return_ops; i++) {
		const struct kwitness_op *op = &job->ops[i];
		u64 offset, length;

		if (op->code < KWITNESS_OP_BYTES || op->code > KWITNESS_OP_COMM ||
		    status[op->dst] & KWITNESS_STATUS_MASK)
			continue;
		offset = KWITNESS_SLOT_OFFSET(record->slots[op->dst]);
		length = KWITNESS_SLOT_LENGTH(record->slots[op->dst]);
		CHECK(offset >= start && offset + length <= record->size);
		CHECK(length <= (op->size ?: TASK_COMM_LEN));
		total += length;
	}
	CHECK(record->nr_slots == job->nr_slots && total == record->size);
}

static void check_program(const struct kw_program *program)
{
	const struct kw_aggregation_spec *spec = &program->aggregate;
	const u32 slots[] = { program->kernel_stack_slot, program->user_stack_slot,
			      spec->is_wanted ? spec->slot : KW_NO_SLOT };

	CHECK(program->max_record_size <= KW_MAX_RECORD_SIZE && !(program->max_record_size % 8));
	CHECK(program->user_stack_size <= KW_MAX_USER_STACK && spec->nr_keys <= KW_MAX_KEYS);
	for (size_t i = 0; i < ARRAY_SIZE(slots); i++)
		CHECK(slots[i] == KW_NO_SLOT || slots[i] < program->nr_slots);
	for (u32 i = 0; i < spec->nr_keys; i++)
		CHECK(spec->keys[i].slot < program->nr_slots);
}

enum kwitness_reason machine_run(const struct machine_job *job, struct kwitness_record **record)
{
	const struct kw_source source = {
		job->ops ?: &(struct kwitness_op) {}, job->nr_entry_ops, job->nr_return_ops,
		job->nr_slots, job->has_return
	};
	struct kw_refusal why = {};
	struct kw_program *program = kw_program_verify(&source, &why);
	struct kwitness_record *again;

	*record = NULL;
	CHECK(IS_ERR(program) == !!why.reason);
	if (IS_ERR(program))
		return why.reason;
	check_program(program);
	if (job->seed % 8 == 1)
		kw_program_confine_to_user(program);
	else if (job->seed % 8 == 2)
		kw_program_keep_arguments(program);
	else if (job->seed % 8 == 3)
		kw_program_drop_fp(program);

	/* Any byte that differs would have been the kernel's own memory. */
	*record = run(program, job, 0);
	again = run(program, job, 0xff);
	CHECK(*record ? again && !memcmp(*record, again, again->size) : !again);
	if (again)
		check_record(job, again);
	free(again);
	kfree(program);
	return KWITNESS_REASON_NONE;
}
