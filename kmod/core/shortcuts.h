/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The usual case of the usual steps, in which nothing fails. None of this calls anything that
 * can be traced. One that returns false has changed nothing that counts, and its step then goes the
 * long way, in fetch.c.
 */
#ifndef KW_CORE_SHORTCUTS_H
#define KW_CORE_SHORTCUTS_H

#include "arch/ram.h"
#include "arch/words.h"
#include "core/program.h"
#include "core/tasks.h"
#include "decode/decode.h"

static __always_inline void *kw_data_end(struct kwitness_record *record)
{
	return (void *)record + record->size;
}

/* Takes the @length bytes at kw_data_end() into the record; returns the slot for them. */
static __always_inline u64 kw_keep_data(struct kwitness_record *record, u64 length)
{
	u64 offset = record->size;

	record->size = offset + length;
	return length << 32 | offset;
}

static __always_inline u64 kw_keep_comm(struct kwitness_record *record, const char *comm)
{
	void *to = kw_data_end(record);
	u64 nuls;

	__builtin_memcpy(to, comm, TASK_COMM_LEN);
	nuls = kw_nuls_in(kw_get_word(to));
	if (nuls)
		return kw_keep_data(record, kw_first_nul(nuls));
	nuls = kw_nuls_in(kw_get_word(to + sizeof(u64)));
	return kw_keep_data(record, nuls ? sizeof(u64) + kw_first_nul(nuls) : TASK_COMM_LEN);
}

/* The result of a WORD, from the data that @slot refers to. */
static __always_inline u64 kw_word_of(const struct kwitness_record *record, u64 slot, u64 at)
{
	const void *data = kw_data_of(record, slot);
	u64 length = KWITNESS_SLOT_LENGTH(slot);

	if (at >= length)
		return 0;
	return length - at > sizeof(u64) ? kw_get_word(data + at) :
					   kw_last_bytes(data + length, length - at);
}

/* These two return the whole length, or more than the op's size; or if they fail, less than 0. */
static __always_inline s64 kw_copy_string(void *to, u64 address, u64 size)
{
	u64 length, word;

	for (length = 0; length <= size; length += sizeof(word)) {
		/* It may reach into a missing page. The long way then reads only what it must. */
		if (unlikely(!kw_load_ram(address + length, &word)))
			return -EFAULT;
		kw_put_word(to + length, word);
		word = kw_nuls_in(word);
		if (word)
			return length + kw_first_nul(word);
	}
	return length;
}

static __always_inline s64 kw_copy_buffer(void *to, u64 address, s64 size, s64 length)
{
	s64 done, end = min(length, size);
	u64 word;

	for (done = 0; done < end; done += sizeof(word)) {
		if (unlikely(!kw_load_ram(address + done, &word)))
			return -EFAULT;
		kw_put_word(to + done, word);
	}
	return length;
}

/* @status is NULL if it is known that no slot has failed. */
static __always_inline bool kw_has_failed(const u8 *status, unsigned long slot)
{
	return status && unlikely(status[slot] & ~KWITNESS_STATUS_F_TRUNCATED);
}

static __always_inline void kw_set_slot(struct kwitness_record *record, u8 *status,
					unsigned long slot, u64 value)
{
	record->slots[slot] = value;
	if (status)
		status[slot] = KWITNESS_STATUS_OK;
}

static __always_inline bool kw_load(const struct kw_step *step, struct kwitness_record *record,
				    u8 *status)
{
	u64 word, address = record->slots[step->op.a] + step->op.imm;

	if (kw_has_failed(status, step->op.a) || !kw_word_is_surely_ram(address) ||
	    unlikely(!kw_load_ram(address, &word)))
		return false;
	kw_set_slot(record, status, step->op.dst, word & step->mask);
	return true;
}

static __always_inline bool kw_copy_text(const struct kw_step *step, struct kwitness_record *record,
					 u8 *status)
{
	const struct kwitness_op *op = &step->op;
	u64 address = record->slots[op->a] + op->imm;
	s64 length, size = op->size;

	if (!kw_is_surely_ram(address))
		return false;
	if (step->shortcut == KW_SHORTCUT_STRING)
		length = kw_copy_string(kw_data_end(record), address, size);
	else if (step->shortcut == KW_SHORTCUT_BUFFER && !kw_has_failed(status, op->b))
		length = kw_copy_buffer(kw_data_end(record), address, size, record->slots[op->b]);
	else
		return false;
	if (unlikely(length < 0))
		return false;
	kw_set_slot(record, status, op->dst, kw_keep_data(record, min(length, size)));
	if (length > size)
		kw_status_bytes(record)[op->dst] = KWITNESS_STATUS_F_TRUNCATED;
	return true;
}

/* For PATH and FD. Their calls make the caller save registers, so they are not among the rest. */
static __always_inline bool kw_copy_name(const struct kw_step *step, struct kwitness_record *record,
					 u8 *status)
{
	const struct kwitness_op *op = &step->op;
	long length;
	u64 input;

	if (step->shortcut < KW_SHORTCUT_PATH || kw_has_failed(status, op->a))
		return false;
	input = record->slots[op->a];
	if (step->shortcut == KW_SHORTCUT_PATH)
		length = kw_copy_path(kw_data_end(record), op->size, input + op->imm);
	else if ((int)input >= 0)
		length = kw_copy_descriptors_path(kw_data_end(record), op->size, input);
	else
		length = op->flags & KWITNESS_OP_F_CWD ? -1 : 0;
	if (unlikely(length < 0))
		return false;
	kw_set_slot(record, status, op->dst, kw_keep_data(record, length));
	return true;
}

/* For REGISTER to COMM. */
static __always_inline u64 kw_read_source(const struct kw_step *step, const struct pt_regs *regs,
					  struct kwitness_record *record)
{
	if (step->shortcut == KW_SHORTCUT_REGISTER)
		return kw_get_word((void *)regs + step->op.imm);
	if (step->shortcut == KW_SHORTCUT_PID)
		return kw_current_id(step->ns, PIDTYPE_TGID);
	return kw_keep_comm(record, record->comm);
}

/* For RANGE to LOGIC, whose inputs have not failed. */
static __always_inline u64 kw_calculate_quickly(const struct kw_step *step,
						const struct kwitness_record *record)
{
	u64 a = record->slots[step->op.a];

	if (step->shortcut == KW_SHORTCUT_RANGE)
		return a - step->low <= step->span;
	if (step->shortcut == KW_SHORTCUT_BITS)
		return ((a >> step->shift & step->mask) ^ step->sign) - step->sign;
	if (step->shortcut == KW_SHORTCUT_WORD)
		return kw_word_of(record, a, step->op.imm);
	return !!a + !!record->slots[step->op.b] >= step->low;
}

enum kw_stop { KW_STOP_AT_END, KW_STOP_FILTERED, KW_STOP_NO_SHORTCUT };

/*
 * Runs steps for as long as their shortcuts apply. Without one, *@next is left at the step that
 * has none. @status is as above, and else the record's.
 */
static __always_inline enum kw_stop kw_take_shortcuts(const struct kw_step **next,
						      const struct pt_regs *regs,
						      struct kwitness_record *record, u8 *status)
{
	for (;; ++*next) {
		const struct kw_step *step = *next;
		const struct kwitness_op *op = &step->op;

		if (step->shortcut == KW_SHORTCUT_LOAD) {
			if (!kw_load(step, record, status))
				break;
		} else if (step->shortcut == KW_SHORTCUT_END) {
			return KW_STOP_AT_END;
		} else if (step->shortcut < KW_SHORTCUT_LOAD) {
			if (!step->shortcut)
				break;
			kw_set_slot(record, status, op->dst, kw_read_source(step, regs, record));
		} else if (kw_has_failed(status, op->a)) {
			break;
		} else if (step->shortcut >= KW_SHORTCUT_STRING) {
			if (!kw_copy_text(step, record, status))
				break;
		} else if (step->shortcut == KW_SHORTCUT_FILTER) {
			if (record->slots[op->a] - step->low > step->span)
				return KW_STOP_FILTERED;
			kw_set_slot(record, status, op->dst, 1);
			++*next;
		} else if (step->shortcut == KW_SHORTCUT_REQUIRE) {
			if (!record->slots[op->a])
				return KW_STOP_FILTERED;
		} else {
			if (step->shortcut == KW_SHORTCUT_LOGIC && kw_has_failed(status, op->b))
				break;
			kw_set_slot(record, status, op->dst, kw_calculate_quickly(step, record));
		}
	}
	return KW_STOP_NO_SHORTCUT;
}

#endif
