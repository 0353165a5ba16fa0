// SPDX-License-Identifier: GPL-2.0
/* Runs verified programs, in any context. What verify.c proves is not checked again. */
#include <linux/bitops.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

#include "arch/arch.h"
#include "arch/instances.h"
#include "arch/memory.h"
#include "core/fp.h"
#include "core/program.h"
#include "core/tasks.h"
#include "uapi/arithmetic.h"

/* Never delivered: the slot holds a user address to be read again at return. */
#define STATUS_PENDING 0x80

static void *data_end(struct kwitness_record *record)
{
	return (void *)record + record->size;
}

/* Takes the @length bytes at data_end() into the record; returns the slot for them. */
static u64 keep_data(struct kwitness_record *record, u32 length)
{
	u64 slot = (u64)length << 32 | record->size;

	record->size += length;
	return slot;
}

static u8 read_register(const struct kwitness_op *op, const struct kw_hit *hit, u64 *result)
{
	u64 saved = *(u64 *)((void *)hit->regs + op->imm);

	switch (op->a) {
	case KW_REG_PC:
		saved = hit->pc;
		break;
	case KW_REG_LINK:
		/* A function returns through this register, so it held the new PC. */
		saved = hit->at_return ? hit->pc : kw_real_return_address(saved, hit->at_entry);
		if (!saved)
			return KWITNESS_STATUS_UNAVAILABLE;
		break;
	case KW_REG_FTRACE_SCRATCH:
		if (hit->via_ftrace)
			return KWITNESS_STATUS_UNAVAILABLE;
		break;
	case KW_REG_FP:
		return kw_read_fp(hit, op->size, result) ? KWITNESS_STATUS_OK :
							   KWITNESS_STATUS_UNAVAILABLE;
	case KW_REG_NONE:
		return KWITNESS_STATUS_UNAVAILABLE;
	}
	*result = saved;
	return KWITNESS_STATUS_OK;
}

bool kw_fetch_register(const struct kw_program *program, const struct kw_hit *hit, u32 number,
		       u64 *value)
{
	struct kwitness_op op = { .imm = number };

	return kw_resolve_register(&op) &&
	       !(op.a == KW_REG_FP ? program->lacks_fp : hit->in_tracepoint) &&
	       read_register(&op, hit, value) == KWITNESS_STATUS_OK;
}

static u8 calculate(const struct kwitness_op *op, u64 a, u64 b, u64 *result)
{
	return kwitness_calculate(op, a, b, result) ? KWITNESS_STATUS_OK :
						      KWITNESS_STATUS_UNAVAILABLE;
}

static u8 read_number(const struct kwitness_op *op, u64 address, u64 *result)
{
	/* Little-endian: the low bytes come first. */
	if (!kw_read_memory(result, address, op->size, op->flags))
		return KWITNESS_STATUS_OK;
	*result = 0;
	return KWITNESS_STATUS_FAULT;
}

static u8 read_bytes(const struct kwitness_op *op, struct kwitness_record *record, u64 address,
		     s64 wanted, u64 *result)
{
	u32 length = clamp_t(s64, wanted, 0, op->size);

	if (length && kw_read_memory(data_end(record), address, length, op->flags))
		return KWITNESS_STATUS_FAULT;
	*result = keep_data(record, length);
	return wanted > length ? KWITNESS_STATUS_F_TRUNCATED : KWITNESS_STATUS_OK;
}

/* A STRING or a BUFFER. */
static u8 read_text(const struct kwitness_op *op, struct kwitness_record *record, u64 address,
		    u64 *result)
{
	bool truncated;
	long length;

	if (!address && (op->code == KWITNESS_OP_STRING || op->flags & KWITNESS_OP_F_NULLABLE))
		return KWITNESS_STATUS_NULL;
	if (op->code == KWITNESS_OP_BUFFER)
		return read_bytes(op, record, address, record->slots[op->b], result);
	length = kw_read_string(data_end(record), address, op->size, op->flags, &truncated);
	if (length < 0)
		return KWITNESS_STATUS_FAULT;
	*result = keep_data(record, length);
	return truncated ? KWITNESS_STATUS_F_TRUNCATED : KWITNESS_STATUS_OK;
}

static u64 read_comm(struct kwitness_record *record)
{
	kw_current_comm(data_end(record));
	return keep_data(record, strnlen(data_end(record), TASK_COMM_LEN));
}

static u8 read_word(const struct kwitness_op *op, struct kwitness_record *record, u64 *result)
{
	u8 status = kw_status_bytes(record)[op->a];
	u64 slot = record->slots[op->a];

	if (status == STATUS_PENDING)
		return KWITNESS_STATUS_UNAVAILABLE;
	if (op->imm < KWITNESS_SLOT_LENGTH(slot))
		memcpy(result, (void *)record + KWITNESS_SLOT_OFFSET(slot) + op->imm,
		       min_t(u64, KWITNESS_SLOT_LENGTH(slot) - op->imm, sizeof(*result)));
	return status & KWITNESS_STATUS_MASK;
}

static u8 join(const struct kwitness_op *op, struct kwitness_record *record, u64 *result)
{
	const bool deciding = op->code == KWITNESS_OP_EITHER;
	const u8 *status = kw_status_bytes(record);

	if ((!status[op->a] && !!record->slots[op->a] == deciding) ||
	    (!status[op->b] && !!record->slots[op->b] == deciding)) {
		*result = deciding;
		return KWITNESS_STATUS_OK;
	}
	*result = !deciding && !status[op->a] && !status[op->b];
	return status[op->a] ?: status[op->b];
}

/* The operations that take slot a, and perhaps slot b. Returns the status. */
static u8 run_on_slots(const struct kwitness_op *op, struct kwitness_record *record, u64 *result)
{
	const u8 *status = kw_status_bytes(record);
	u64 a = record->slots[op->a];
	u8 outcome;

	if (op->code == KWITNESS_OP_WORD)
		return read_word(op, record, result);
	if (op->code == KWITNESS_OP_BOTH || op->code == KWITNESS_OP_EITHER)
		return join(op, record, result);
	if (status[op->a])
		return status[op->a];

	switch (op->code) {
	case KWITNESS_OP_LOAD:
		return read_number(op, a + op->imm, result);
	case KWITNESS_OP_BITS:
		*result = kwitness_bits(op, a);
		return KWITNESS_STATUS_OK;
	case KWITNESS_OP_BYTES:
		return read_bytes(op, record, a + op->imm, op->size, result);
	case KWITNESS_OP_BUFFER:
		if (status[op->b])
			return status[op->b];
		fallthrough;
	case KWITNESS_OP_STRING:
		outcome = read_text(op, record, a + op->imm, result);
		if (outcome != KWITNESS_STATUS_FAULT || !(op->flags & KWITNESS_OP_F_RETRY) ||
		    !kw_is_user_address(a + op->imm))
			return outcome;
		*result = a + op->imm;
		return STATUS_PENDING;
	default:
		if (op->flags & KWITNESS_OP_F_IMM)
			return calculate(op, a, op->imm, result);
		return status[op->b] ?: calculate(op, a, record->slots[op->b], result);
	}
}

/* Runs any operation but the read of a plain register, which run() does inline for speed. */
static noinline u8 run_op(const struct kwitness_op *op, const struct kw_hit *hit,
			  struct pid_namespace *ns, struct kwitness_record *record)
{
	u8 outcome = KWITNESS_STATUS_OK;
	u64 result = 0;

	if (op->code == KWITNESS_OP_REG)
		outcome = read_register(op, hit, &result);
	else if (op->code == KWITNESS_OP_CONST)
		result = op->imm;
	else if (op->code == KWITNESS_OP_PID)
		result = kw_current_id(ns, PIDTYPE_TGID);
	else if (op->code == KWITNESS_OP_DURATION)
		result = record->duration_ns;
	else if (op->code == KWITNESS_OP_COMM)
		result = read_comm(record);
	else if (op->code >= KWITNESS_OP_KERNEL_STACK)
		outcome = KWITNESS_STATUS_UNAVAILABLE;
	else
		outcome = run_on_slots(op, record, &result);
	record->slots[op->dst] = result;
	return outcome;
}

static enum kw_verdict run(const struct kwitness_op *op, const struct kwitness_op *end,
			   const struct kw_hit *hit, struct pid_namespace *ns,
			   struct kwitness_record *record)
{
	u8 *status = kw_status_bytes(record);
	u8 seen = 0;

	for (; op < end; op++) {
		if (op->code == KWITNESS_OP_REG && op->a == KW_REG_PLAIN) {
			record->slots[op->dst] = *(u64 *)((void *)hit->regs + op->imm);
			status[op->dst] = KWITNESS_STATUS_OK;
		} else if (op->code != KWITNESS_OP_REQUIRE) {
			status[op->dst] = run_op(op, hit, ns, record);
			seen |= status[op->dst];
		} else if (status[op->a]) {
			if (!(op->flags & KWITNESS_OP_F_RETRY))
				return KW_UNDECIDED;
		} else if (!record->slots[op->a]) {
			return KW_FILTERED;
		}
	}
	return seen & STATUS_PENDING ? KW_WANTED_WITH_RETRY : KW_WANTED;
}

enum kw_verdict kw_fetch_entry(const struct kw_program *program, const struct kw_hit *hit,
			       struct pid_namespace *ns, struct kwitness_record *record)
{
	record->nr_slots = program->nr_slots;
	record->size = KWITNESS_DATA_OFFSET(program->nr_slots);
	/* The padding after the status bytes, which no operation writes. */
	if (program->nr_slots)
		((u64 *)data_end(record))[-1] = 0;

	return run(program->ops, program->ops + program->nr_entry_ops, hit, ns, record);
}

void kw_fetch_retry(const struct kw_program *program, struct kwitness_record *record,
		    bool same_memory)
{
	const struct kwitness_op *op;
	u8 *status = kw_status_bytes(record);

	for (op = program->ops; op < program->ops + program->nr_entry_ops; op++) {
		u8 outcome = KWITNESS_STATUS_FAULT;
		u64 result = 0;

		if ((op->code != KWITNESS_OP_STRING && op->code != KWITNESS_OP_BUFFER) ||
		    status[op->dst] != STATUS_PENDING)
			continue;
		if (same_memory)
			outcome = read_text(op, record, record->slots[op->dst], &result);
		if (!(outcome & KWITNESS_STATUS_MASK))
			outcome |= KWITNESS_STATUS_F_RETRIED;
		record->slots[op->dst] = result;
		status[op->dst] = outcome;
	}
}

enum kw_verdict kw_fetch_return(const struct kw_program *program, const struct kw_hit *hit,
				struct pid_namespace *ns, struct kwitness_record *record)
{
	return run(program->ops + program->nr_entry_ops, program->ops + program->nr_ops, hit, ns,
		   record);
}
