/* SPDX-License-Identifier: GPL-2.0 */
/* Fetch programs: checked once by verify.c, run at each hit by fetch.c. */
#ifndef KW_PROGRAM_H
#define KW_PROGRAM_H

#include "arch/hit.h"
#include "core/limits.h"
#include "core/refusal.h"

struct pid_namespace;

/* A program as a front end hands it over, in kernel memory and not yet trusted. */
struct kw_source {
	const struct kwitness_op *ops;	/* those for the entry, then those for the return */
	u32 nr_entry_ops;
	u32 nr_return_ops;
	u32 nr_slots;
	bool has_return;
};

#define KW_NO_SLOT U32_MAX

/* How a program's records are aggregated. */
struct kw_aggregation_spec {
	bool is_wanted, is_signed;
	u32 slot;			/* KW_NO_SLOT for the duration */
	u32 nr_keys;
	struct {
		u8 slot;
		bool is_data;
	} keys[KW_MAX_KEYS];
};

struct kw_program {
	u32 nr_entry_ops;
	u32 nr_ops;
	u32 nr_slots;
	u32 max_record_size;
	/* The program leaves these two unavailable, for call.c to fill. Or KW_NO_SLOT. */
	u32 kernel_stack_slot, user_stack_slot;
	u32 user_stack_size;
	bool lacks_fp;
	struct kw_aggregation_spec aggregate;
	/*
	 * As given, less those that went into @aggregate. But a REG has its enum kw_reg_kind
	 * in a, and its offset in imm or, for KW_REG_FP, its number in size.
	 */
	struct kwitness_op ops[];
};

/* Returns a program to kfree(), or an ERR_PTR. The counts in @source are within limits. */
struct kw_program *kw_program_verify(const struct kw_source *source, struct kw_refusal *why);

/* Gives a REG the form that struct kw_program has. False if there is no such register. */
bool kw_resolve_register(struct kwitness_op *op);

/* Makes every FP register that the program reads unavailable. */
void kw_program_drop_fp(struct kw_program *program);

/* For a tracepoint: makes the general registers that hold no argument unavailable. */
void kw_program_keep_arguments(struct kw_program *program);

/* For a user probe: it reads only user memory, pages that in, and so sleeps. */
void kw_program_confine_to_user(struct kw_program *program);

enum kw_verdict {
	KW_WANTED,
	KW_WANTED_WITH_RETRY,	/* a string is waiting for kw_fetch_retry() */
	/* A REQUIRE ended the program, so the record is not whole. */
	KW_FILTERED,
	KW_UNDECIDED,
};

/*
 * These run in any context, on a record with room for max_record_size bytes.
 * They keep its size field up to date, unpadded.
 */
enum kw_verdict kw_fetch_entry(const struct kw_program *program, const struct kw_hit *hit,
			       struct pid_namespace *ns, struct kwitness_record *record);
void kw_fetch_retry(const struct kw_program *program, struct kwitness_record *record,
		    bool same_memory);
enum kw_verdict kw_fetch_return(const struct kw_program *program, const struct kw_hit *hit,
				struct pid_namespace *ns, struct kwitness_record *record);

/* Reads a register that the program did not ask for. Returns false if it cannot be known. */
bool kw_fetch_register(const struct kw_program *program, const struct kw_hit *hit, u32 number,
		       u64 *value);

static inline u8 *kw_status_bytes(const struct kwitness_record *record)
{
	return (u8 *)record + KWITNESS_STATUS_OFFSET(record->nr_slots);
}

#endif
