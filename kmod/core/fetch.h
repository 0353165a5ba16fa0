/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs a program on a record with room for max_record_size bytes, and keeps its size field up to
 * date, unpadded. Any context, with interrupts off; a user probe's program may sleep instead.
 */
#ifndef KW_CORE_FETCH_H
#define KW_CORE_FETCH_H

#include "arch/arch.h"
#include "arch/words.h"
#include "core/program.h"
#include "core/tasks.h"

enum kw_verdict {
	KW_WANTED,
	KW_WANTED_WITH_RETRY,	/* a string is waiting for kw_fetch_retry() */
	/* A REQUIRE ended the program, so the record is not whole. */
	KW_FILTERED,
	KW_UNDECIDED,
};

/* Comes first, at the entry: sets the record's size, name and statuses, and copies registers. */
static __always_inline void kw_fetch_begin(const struct kw_program *program,
					   const struct pt_regs *regs,
					   struct kwitness_record *record)
{
	unsigned long i;

	kw_put_word(record, program->head);
	kw_current_comm(record->comm);
#pragma GCC unroll 4
	for (i = 0; i < KW_ALWAYS_COPIED; i++)
		record->slots[i] = kw_get_word((void *)regs + program->copied[i]);
	if (unlikely(program->is_wide)) {
		for (; i < program->nr_copied; i++)
			record->slots[i] = kw_get_word((void *)regs + program->copied[i]);
		/* The compiler would make this a call of memset(), which can be traced. */
		for (i = 1; i * sizeof(u64) < program->nr_slots; i++)
			WRITE_ONCE(record->slots[program->nr_slots + i], 0);
	}
	record->slots[program->nr_slots] = 0;
}

/* Runs steps up to an end. */
enum kw_verdict kw_fetch(const struct kw_step *step, const struct kw_hit *hit,
			 struct kwitness_record *record);

/* Comes next: runs the entry's steps, from @step on. */
static __always_inline enum kw_verdict kw_fetch_entry(const struct kw_program *program,
						      const struct kw_step *step,
						      const struct kw_hit *hit,
						      struct kwitness_record *record)
{
	enum kw_verdict verdict = kw_fetch(step, hit, record);

	/* Until now, the result's slot may have served a value that failed. */
	((u8 *)record)[program->result_status_offset] = KWITNESS_STATUS_OK;
	return verdict;
}

/* At the return come a test of min_duration, a retry if one is due, this, and return_steps. */
static __always_inline void kw_fetch_result(const struct kw_program *program, struct pt_regs *regs,
					    struct kwitness_record *record)
{
	kw_put_word((void *)record + program->result_offset, *kw_arch_result(regs, 0));
}

void kw_fetch_retry(const struct kw_program *program, struct kwitness_record *record,
		    bool same_memory);

/* Pads the record with zeroes to whole words. Nothing more can be fetched into it. */
static __always_inline void kw_fetch_end(struct kwitness_record *record)
{
	unsigned int spare = -record->size % sizeof(u64);

	if (!spare)
		return;
	record->size += spare;
	((u64 *)((void *)record + record->size))[-1] &= U64_MAX >> spare * BITS_PER_BYTE;
}

/* Reads a register that the program did not ask for. Returns false if it cannot be known. */
bool kw_fetch_register(const struct kw_program *program, const struct kw_hit *hit, u32 number,
		       u64 *value);

#endif
