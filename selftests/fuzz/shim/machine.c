// SPDX-License-Identifier: GPL-2.0
#include "arch/fp.h"
#include "arch/instances.h"
#include "arch/memory.h"
#include "arch/ram.h"
#include "core/current.h"
#include "core/fetch.h"
#include "core/fp.h"
#include "decode/decode.h"
#include "lib/fuzz.h"
#include "shim/machine.h"

#define HOLE_SIZE 256UL

const struct machine_limits machine_limits = {
	KW_MAX_OPS, KW_MAX_SLOTS, KW_MAX_RECORD_SIZE, KW_MAX_KEYS
};

struct task_struct current[1];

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

/* Memory is missing in small pieces, so that reads often end near one. */
static bool faults(unsigned long address, size_t size, u16 flags)
{
	for (u64 done = 0; done < size; done += HOLE_SIZE - (address + done) % HOLE_SIZE)
		if (!(scramble(state ^ (address + done) / HOLE_SIZE) % 5))
			return true;
	return flags & KWITNESS_OP_F_USER && !kw_is_user_address(address);
}

static void copy_out(u8 *to, unsigned long from, size_t size)
{
	for (u64 word = word_at(from / 8); size--; word = ++from % 8 ? word : word_at(from / 8))
		*to++ = word >> from % 8 * 8;
}

/* These two write all that they may, even if they fail. */
int kw_read_memory(void *to, unsigned long from, size_t size, u16 flags)
{
	copy_out(to, from, size);
	return faults(from, size, flags) ? -EFAULT : 0;
}

long kw_read_string(char *to, unsigned long from, size_t max, u16 flags, bool *truncated)
{
	size_t length;
	char next;

	copy_out((u8 *)to, from, max);
	length = strnlen(to, max);
	if (faults(from, min(length + 1, max), flags))
		return -EFAULT;
	*truncated = length == max && (kw_read_memory(&next, from + max, 1, flags) || next);
	return (long)length;
}

bool kw_arch_in_32bit_call(void)
{
	return state % 3 == 1;
}

bool kw_is_surely_ram(unsigned long address)
{
	return address && scramble(address) % 4;
}

bool kw_load_ram(unsigned long address, u64 *word)
{
	return !kw_read_memory(word, address, sizeof(*word), 0);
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
	if (faults(number * HOLE_SIZE, 1, 0))
		return false;
	*value = word_at(number);
	return true;
}

unsigned long kw_real_return_address(unsigned long link, bool at_entry)
{
	return link;
}

u8 kw_read_current(enum kwitness_current what, struct pid_namespace *ns, u64 *result)
{
	CHECK(what <= KWITNESS_CURRENT_TIME);
	*result = word_at(what);
	return KWITNESS_STATUS_OK;
}

/* The kernel's objects are only strings here. The guests' tests give their walks wild pointers. */
u8 kw_add_path_at(struct kw_text *text, unsigned long path)
{
	return kw_add_string(text, path, 0) ? KWITNESS_STATUS_OK : KWITNESS_STATUS_FAULT;
}

u8 kw_add_path(struct kw_text *text, unsigned long mount, unsigned long dentry)
{
	return kw_add_path_at(text, mount ^ dentry);
}

u8 kw_add_descriptor(struct kw_text *text, int descriptor, bool takes_cwd)
{
	return kw_add_path_at(text, descriptor);
}

u8 kw_add_socket(struct kw_text *text, unsigned long sock)
{
	return kw_add_path_at(text, sock);
}

long kw_copy_path(char *to, long size, unsigned long path)
{
	return -1;
}

long kw_copy_descriptors_path(char *to, long size, unsigned int descriptor)
{
	return -1;
}

u8 kw_add_cgroup(struct kw_text *text)
{
	return kw_add_path_at(text, 1);
}

static void set_state(struct pt_regs *regs, u64 seed)
{
	state = scramble(seed);
	kw_read_memory(regs, 0, sizeof(*regs), 0);
	memcpy(current->comm, "a \"task\"\n\xff of old", TASK_COMM_LEN);
	memset(current->comm + state % TASK_COMM_LEN, 0, TASK_COMM_LEN - state % TASK_COMM_LEN);
}

static void drop_stack(struct kwitness_record *record, u32 slot)
{
	if (slot == KW_NO_SLOT)
		return;
	record->slots[slot] = 0;
	kw_status_bytes(record)[slot] = KWITNESS_STATUS_UNAVAILABLE;
}

/* Storage comes dirty, and has not a byte to spare. */
static struct kwitness_record *run(const struct kw_program *program, const struct machine_job *job,
				   int dirt, enum kw_verdict *outcome)
{
	size_t room = program->max_record_size;
	struct kwitness_record *record = memset(malloc(room), dirt, room);
	struct pt_regs regs;
	struct kw_hit hit = { .regs = &regs, .pc = 0x401000, .at_entry = true };
	enum kw_verdict verdict;

	*record = (struct kwitness_record) {};
	set_state(&regs, job->seed);
	kw_fetch_begin(program, &regs, record);
	verdict = kw_fetch_entry(program, program->steps, &hit, record);
	if (job->has_return && verdict < KW_FILTERED) {
		set_state(&regs, job->seed + 1);
		hit = (struct kw_hit) {
			.regs = &regs, .pc = 0x402000, .start = job->start, .at_return = true
		};
		record->duration_ns = word_at(1) >> 1;
		if (verdict == KW_WANTED_WITH_RETRY)
			kw_fetch_retry(program, record, state % 4);
		kw_fetch_result(program, &regs, record);
		verdict = record->duration_ns < program->min_duration ?
			  KW_FILTERED : kw_fetch(program->return_steps, &hit, record);
	}
	record->type = job->has_return ? KWITNESS_RECORD_CALL : KWITNESS_RECORD_HIT;
	record->probe = 1;
	record->cpu = 0;
	drop_stack(record, program->kernel_stack_slot);
	drop_stack(record, program->user_stack_slot);
	*outcome = verdict;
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

		if (op->code < KWITNESS_OP_BYTES || op->code > KWITNESS_OP_CGROUP ||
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
	CHECK(program->user_stack_size <= KW_MAX_USER_STACK && spec->nr_texts <= KW_MAX_KEYS &&
	      spec->nr_words <= ARRAY_SIZE(spec->words));
	for (size_t i = 0; i < ARRAY_SIZE(slots); i++)
		CHECK(slots[i] == KW_NO_SLOT || slots[i] < program->nr_slots);
	for (u32 i = 0; i < spec->nr_texts; i++)
		CHECK(spec->texts[i] < program->nr_slots);
	for (u32 i = 0; i < spec->nr_words; i++)
		CHECK(spec->words[i].offset < KWITNESS_STATUS_OFFSET(program->nr_slots) &&
		      spec->words[i].status_offset < KWITNESS_DATA_OFFSET(program->nr_slots));
}

enum kwitness_reason machine_run(const struct machine_job *job, struct kwitness_record **record)
{
	const struct kw_source source = {
		job->ops ?: &(struct kwitness_op) {}, job->nr_entry_ops, job->nr_return_ops,
		job->nr_slots, job->has_return && job->role != KWITNESS_ROLE_END, .role = job->role
	};
	struct kw_refusal why = {};
	struct kw_program *program = kw_program_verify(&source, &why);
	enum kw_verdict verdict, verdict_again;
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

	/* A byte that differs would be the kernel's own memory, or a shortcut's mistake. */
	*record = run(program, job, 0, &verdict);
	/* A tally's name is left to its delivery, which is not run here. */
	program->aggregate.is_wanted = false;
	kw_program_optimize(program, NULL);
	again = run(program, job, 0xff, &verdict_again);
	CHECK(verdict == verdict_again);
	CHECK(*record ? again && !memcmp(*record, again, again->size) : !again);
	if (again)
		check_record(job, again);
	free(again);
	kfree(program);
	return KWITNESS_REASON_NONE;
}
