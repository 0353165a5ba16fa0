/* SPDX-License-Identifier: GPL-2.0 */
/* Fetch programs: checked by verify.c and sped up by optimize.c, once; then see fetch.h. */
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
	bool has_return, is_in_program;
	enum kwitness_role role;
	/* For KWITNESS_REG_MODULE_SYMBOL: 0 where there is none, or NULL while none is known. */
	const u64 *addresses;
	u32 nr_addresses;
};

#define KW_NO_SLOT U32_MAX

enum kw_key_kind { KW_KEY_NONE, KW_KEY_WORDS, KW_KEY_WITH_TEXTS };

/* How a program's records are aggregated. */
struct kw_aggregation_spec {
	bool is_wanted, is_signed;
	u32 slot;			/* KW_NO_SLOT for the duration */
	/* The key: words at fixed offsets in a record, and the slots of other data. */
	enum kw_key_kind key_kind;
	u32 nr_words, nr_texts;
	struct {
		u16 offset, status_offset;
	} words[2 * KW_MAX_KEYS];
	u8 texts[KW_MAX_KEYS];
	/* A COMM that no step reads is needed only by a new tally. Or KW_NO_SLOT. */
	u32 comm_slot;
};

/* The shortcut that a step tries. kw_take_shortcuts() relies on their order. */
enum kw_shortcut {
	KW_SHORTCUT_NONE,
	KW_SHORTCUT_END,	/* of the entry's steps, or the return's; it has no operation */
	KW_SHORTCUT_REGISTER,
	KW_SHORTCUT_PID,
	KW_SHORTCUT_COMM,	/* at the entry */
	/* The rest read slot a. */
	KW_SHORTCUT_LOAD,	/* of kernel memory: the word there & mask */
	KW_SHORTCUT_RANGE,	/* a comparison with a constant: a - low <= span */
	KW_SHORTCUT_BITS,	/* ((a >> shift & mask) ^ sign) - sign */
	KW_SHORTCUT_WORD,
	KW_SHORTCUT_LOGIC,	/* at least low of a and b are true */
	KW_SHORTCUT_REQUIRE,	/* every one has it, even before the program is optimized */
	KW_SHORTCUT_FILTER,	/* a RANGE, and the REQUIRE of it that follows */
	KW_SHORTCUT_STRING,	/* in kernel memory, by words */
	KW_SHORTCUT_BUFFER,	/* likewise */
	KW_SHORTCUT_PATH,
	KW_SHORTCUT_FD,
};

struct kw_step {
	/*
	 * As given. But a REG has its enum kw_reg_kind in a, and its offset in imm or, for
	 * KW_REG_FP, its number in size.
	 */
	struct kwitness_op op;
	u8 shortcut;
	u8 shift;
	union {
		struct { u64 mask, sign; };
		struct { u64 low, span; };
		struct pid_namespace *ns;	/* of a PID or a CURRENT */
		struct { const char *pattern, *pattern_end; };
	};
};

/* Copying this many registers is quicker than counting them. */
#define KW_ALWAYS_COPIED 4
#define KW_MAX_COPIED 16

/* A place in a record that is written only at its delivery, and so can take unwanted values. */
#define KW_NOWHERE offsetof(struct kwitness_record, probe)

struct kw_program {
	u32 nr_slots;
	u32 max_record_size;		/* with room for words that reach past the end */
	u64 head;			/* the first 8 bytes of a record, as a call's begins */
	/* The first slots start as copies of the registers at these offsets in struct pt_regs. */
	u16 copied[KW_MAX_COPIED];
	u32 nr_copied;
	bool is_wide;			/* it has more of those, or of status bytes, than usual */
	bool lacks_fp;
	bool filters_at_return;
	/* Where in a record the result and its status go, if that is all that the return does. */
	u32 result_offset, result_status_offset;
	u64 min_duration;		/* a shorter call is filtered, before the return's steps */

	/* The program leaves these two for call.c to fill. Or KW_NO_SLOT. */
	u32 kernel_stack_slot, user_stack_slot;
	u32 user_stack_size;
	u32 span_key_slot;		/* or KW_NO_SLOT, for the thread */
	u32 span_task_slot;		/* or KW_NO_SLOT, for the current one */
	bool has_key_in_process, is_end;
	struct kw_aggregation_spec aggregate;

	/* The entry's steps and an end, then the return's and an end. Then any patterns. */
	u32 nr_steps;
	struct kw_step *return_steps;
	struct kw_step steps[];
};

#define kw_for_each_step(step, program) \
	for (step = (program)->steps; step < (program)->steps + (program)->nr_steps; step++)

/* The bytes that a program for @source takes. */
static inline size_t kw_program_size(const struct kw_source *source)
{
	return sizeof(struct kw_program) +
	       (source->nr_entry_ops + source->nr_return_ops + 2) * sizeof(struct kw_step);
}

/* Returns a program to kvfree(), or an ERR_PTR. The counts in @source are within limits. */
struct kw_program *kw_program_verify(const struct kw_source *source, struct kw_refusal *why);

/* Gives a REG the form that struct kw_program has. False if there is no such register. */
bool kw_resolve_register(struct kwitness_op *op);

/* Makes every FP register that the program reads unavailable. */
void kw_program_drop_fp(struct kw_program *program);

/* For a tracepoint: makes the general registers that hold no argument unavailable. */
void kw_program_keep_arguments(struct kw_program *program);

/* For a user probe: its reads without F_KERNEL are of user memory, page that in, and sleep. */
void kw_program_confine_to_user(struct kw_program *program);

/* Whether an operation of a verified program reads or writes that slot. */
bool kw_op_uses_slot(const struct kwitness_op *op, u32 slot);

/* Makes it quicker, and changes no result. Once, after the above. Ids will be those of @ns. */
void kw_program_optimize(struct kw_program *program, struct pid_namespace *ns);

static __always_inline const void *kw_data_of(const struct kwitness_record *record, u64 slot)
{
	return (const void *)record + KWITNESS_SLOT_OFFSET(slot);
}

static inline u8 *kw_status_bytes(const struct kwitness_record *record)
{
	return (u8 *)record + KWITNESS_STATUS_OFFSET(record->nr_slots);
}

#endif
