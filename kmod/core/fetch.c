// SPDX-License-Identifier: GPL-2.0
/* Runs verified programs, in every case. What verify.c proves is not checked again. */
#include <linux/irqflags.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

#include "arch/arch.h"
#include "arch/instances.h"
#include "arch/memory.h"
#include "core/current.h"
#include "core/fetch.h"
#include "core/fp.h"
#include "core/shortcuts.h"
#include "core/tasks.h"
#include "decode/decode.h"
#include "uapi/arithmetic.h"
#include "uapi/glob.h"

/* Never delivered: the slot holds a user address to be read again at return. */
#define STATUS_PENDING 0x80

static u8 read_register(const struct kwitness_op *op, const struct kw_hit *hit, u64 *result)
{
	const u64 *saved = (void *)hit->regs + op->imm;

	switch (op->a) {
	case KW_REG_PC:
		*result = hit->pc;
		return KWITNESS_STATUS_OK;
	case KW_REG_LINK:
		/* A function returns through this register, so it held the new PC. */
		*result = hit->at_return ? hit->pc : kw_real_return_address(*saved, hit->at_entry);
		return *result ? KWITNESS_STATUS_OK : KWITNESS_STATUS_UNAVAILABLE;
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
	*result = *saved;
	return KWITNESS_STATUS_OK;
}

bool kw_fetch_register(const struct kw_program *program, const struct kw_hit *hit, u32 number,
		       u64 *value)
{
	struct kwitness_op op = { .imm = number };

	return kw_resolve_register(&op) &&
	       !(op.a == KW_REG_FP ? program->lacks_fp : hit->in_tracepoint || hit->in_wrapper) &&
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

	if (length && kw_read_memory(kw_data_end(record), address, length, op->flags))
		return KWITNESS_STATUS_FAULT;
	*result = kw_keep_data(record, length);
	return wanted > length ? KWITNESS_STATUS_F_TRUNCATED : KWITNESS_STATUS_OK;
}

static u8 decode_object(const struct kwitness_op *op, u64 a, u64 b, struct kw_text *text)
{
	if (op->code == KWITNESS_OP_CGROUP)
		return kw_add_cgroup(text);
	if (op->code == KWITNESS_OP_FD)
		return kw_add_descriptor(text, a, op->flags & KWITNESS_OP_F_CWD);
	if (!a)
		return KWITNESS_STATUS_NULL;
	if (op->flags & KWITNESS_OP_F_USER)
		return KWITNESS_STATUS_FAULT;
	if (op->code == KWITNESS_OP_SOCKET)
		return kw_add_socket(text, a + op->imm);
	return op->flags & KWITNESS_OP_F_IMM ? kw_add_path_at(text, a + op->imm) :
					       kw_add_path(text, a, b);
}

/* PATH to CGROUP. For those that read a program's memory, @a is the whole address. */
static u8 decode(const struct kwitness_op *op, struct kwitness_record *record, u64 a, u64 *result)
{
	struct kw_text text = { .start = kw_data_end(record), .size = op->size };
	u8 status = KWITNESS_STATUS_OK;
	const u64 both[] = { a, record->slots[op->b] };
	unsigned long irq_flags;

	if (op->code <= KWITNESS_OP_SOCKET || op->code == KWITNESS_OP_CGROUP) {
		local_irq_save(irq_flags);
		status = decode_object(op, a, both[1], &text);
		local_irq_restore(irq_flags);
	} else if (op->code == KWITNESS_OP_IPV4) {
		kw_add_ipv4(&text, (const u8 *)both);
	} else if (op->code == KWITNESS_OP_IPV6) {
		kw_add_ipv6(&text, (const u8 *)both);
	} else if (op->code == KWITNESS_OP_SOCKADDR) {
		status = kw_add_sockaddr(&text, a, both[1], op->flags);
	} else if (op->code == KWITNESS_OP_STRINGS) {
		status = kw_add_strings(&text, a, op->flags);
	} else {
		status = kw_add_gathered(&text, a, both[1], op->flags);
	}
	if (status)
		return status;
	*result = kw_keep_data(record, text.length);
	return text.is_cut ? KWITNESS_STATUS_F_TRUNCATED : KWITNESS_STATUS_OK;
}

/* A STRING, a BUFFER, a SOCKADDR, STRINGS or a GATHER. */
static u8 read_text(const struct kwitness_op *op, struct kwitness_record *record, u64 address,
		    u64 *result)
{
	bool truncated;
	long length;

	if (!address && (op->code != KWITNESS_OP_BUFFER || op->flags & KWITNESS_OP_F_NULLABLE))
		return KWITNESS_STATUS_NULL;
	if (op->code == KWITNESS_OP_BUFFER)
		return read_bytes(op, record, address, record->slots[op->b], result);
	if (op->code != KWITNESS_OP_STRING)
		return decode(op, record, address, result);
	length = kw_read_string(kw_data_end(record), address, op->size, op->flags, &truncated);
	if (length < 0)
		return KWITNESS_STATUS_FAULT;
	*result = kw_keep_data(record, length);
	return truncated ? KWITNESS_STATUS_F_TRUNCATED : KWITNESS_STATUS_OK;
}

static u8 match(const struct kw_step *step, struct kwitness_record *record, u64 *result)
{
	u8 status = kw_status_bytes(record)[step->op.a];
	u64 slot = record->slots[step->op.a];
	enum kwitness_match outcome;
	const char *text;

	if (status == STATUS_PENDING)
		return KWITNESS_STATUS_UNAVAILABLE;
	if (status & KWITNESS_STATUS_MASK)
		return status == KWITNESS_STATUS_NULL ? KWITNESS_STATUS_OK : status;
	text = kw_data_of(record, slot);
	outcome = kwitness_glob(step->pattern, step->pattern_end, text,
				text + KWITNESS_SLOT_LENGTH(slot),
				status & KWITNESS_STATUS_F_TRUNCATED);
	*result = outcome == KWITNESS_MATCH_YES;
	return outcome == KWITNESS_MATCH_UNKNOWN ? KWITNESS_STATUS_UNAVAILABLE : KWITNESS_STATUS_OK;
}

static u8 read_word(const struct kwitness_op *op, struct kwitness_record *record, u64 *result)
{
	u8 status = kw_status_bytes(record)[op->a];

	if (status == STATUS_PENDING)
		return KWITNESS_STATUS_UNAVAILABLE;
	*result = kw_word_of(record, record->slots[op->a], op->imm);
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

/* The verifier has not seen the start's program, so nothing is taken on trust. */
static u8 copy_from_start(const struct kwitness_op *op, const struct kwitness_record *start,
			  struct kwitness_record *record, u64 *result)
{
	u64 slot, length;
	u8 status;

	if (op->imm >= start->nr_slots)
		return KWITNESS_STATUS_UNAVAILABLE;
	slot = start->slots[op->imm];
	status = kw_status_bytes(start)[op->imm];
	if (status & KWITNESS_STATUS_MASK)
		return status & KWITNESS_STATUS_MASK;
	if (op->code == KWITNESS_OP_START) {
		*result = slot;
		return status & KWITNESS_STATUS_F_SHARED;
	}
	length = min(KWITNESS_SLOT_LENGTH(slot), op->size);
	if (KWITNESS_SLOT_OFFSET(slot) + length > start->size)
		return KWITNESS_STATUS_UNAVAILABLE;
	memcpy(kw_data_end(record), kw_data_of(start, slot), length);
	*result = kw_keep_data(record, length);
	return length < KWITNESS_SLOT_LENGTH(slot) ? status | KWITNESS_STATUS_F_TRUNCATED : status;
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
	case KWITNESS_OP_SWAP:
		return calculate(op, a, 0, result);
	case KWITNESS_OP_PATH:
	case KWITNESS_OP_IPV6:
		if (!(op->flags & KWITNESS_OP_F_IMM) && status[op->b])
			return status[op->b];
		fallthrough;
	case KWITNESS_OP_FD:
	case KWITNESS_OP_SOCKET:
	case KWITNESS_OP_IPV4:
		return decode(op, record, a, result);
	case KWITNESS_OP_BYTES:
		return read_bytes(op, record, a + op->imm, op->size, result);
	case KWITNESS_OP_BUFFER:
	case KWITNESS_OP_SOCKADDR:
	case KWITNESS_OP_GATHER:
		if (status[op->b])
			return status[op->b];
		fallthrough;
	case KWITNESS_OP_STRING:
	case KWITNESS_OP_STRINGS:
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

/* Runs any step but a REQUIRE or an end. It writes the slot, and returns the status for it. */
static noinline u8 run_operation(const struct kw_step *step, const struct kw_hit *hit,
				 struct kwitness_record *record)
{
	const struct kwitness_op *op = &step->op;
	u8 outcome = KWITNESS_STATUS_OK;
	u64 result = 0;

	if (op->code == KWITNESS_OP_REG)
		outcome = read_register(op, hit, &result);
	else if (op->code == KWITNESS_OP_CONST)
		result = op->imm;
	else if (op->code == KWITNESS_OP_PID)
		result = kw_current_id(step->ns, PIDTYPE_TGID);
	else if (op->code == KWITNESS_OP_DURATION)
		result = record->duration_ns;
	else if (op->code == KWITNESS_OP_COMM)
		result = kw_keep_comm(record, hit->at_return ? current->comm : record->comm);
	else if (op->code == KWITNESS_OP_CURRENT)
		outcome = kw_read_current(op->imm, step->ns, &result);
	else if (op->code == KWITNESS_OP_CGROUP)
		outcome = decode(op, record, 0, &result);
	else if (op->code == KWITNESS_OP_START || op->code == KWITNESS_OP_START_DATA)
		outcome = copy_from_start(op, hit->start, record, &result);
	else if (op->code == KWITNESS_OP_GLOB)
		outcome = match(step, record, &result);
	else
		outcome = run_on_slots(op, record, &result);
	record->slots[op->dst] = result;
	return outcome;
}

enum kw_verdict kw_fetch(const struct kw_step *step, const struct kw_hit *hit,
			 struct kwitness_record *record)
{
	enum kw_verdict verdict = KW_WANTED;
	u8 *status = kw_status_bytes(record);
	enum kw_stop stop;

	for (; (stop = kw_take_shortcuts(&step, hit->regs, record, status)) == KW_STOP_NO_SHORTCUT;
	     step++) {
		const struct kwitness_op *op = &step->op;

		if (kw_copy_name(step, record, status))
			continue;
		if (op->code != KWITNESS_OP_REQUIRE) {
			status[op->dst] = run_operation(step, hit, record);
			if (status[op->dst] == STATUS_PENDING)
				verdict = KW_WANTED_WITH_RETRY;
		} else if (!(op->flags & KWITNESS_OP_F_RETRY)) {
			/* Its shortcut takes every other case: the slot has failed. */
			return KW_UNDECIDED;
		}
	}
	return stop == KW_STOP_AT_END ? verdict : KW_FILTERED;
}

void kw_fetch_retry(const struct kw_program *program, struct kwitness_record *record,
		    bool same_memory)
{
	u8 *status = kw_status_bytes(record);
	const struct kw_step *step;

	for (step = program->steps; step < program->return_steps; step++) {
		const struct kwitness_op *op = &step->op;
		u8 outcome = KWITNESS_STATUS_FAULT;
		u64 result = 0;

		if (op->code == KWITNESS_OP_REQUIRE || !(op->flags & KWITNESS_OP_F_RETRY) ||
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
