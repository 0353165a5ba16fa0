// SPDX-License-Identifier: GPL-2.0
/*
 * stack_trace_save() sees through return hooks, but starts in the tracer, and knows
 * only frame records. So the same records are walked here beside it, to find where
 * the hit begins, and where a function was stopped with its caller still in x30.
 */
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <asm/insn.h>

#include "arch/instances.h"
#include "arch/lookahead.h"
#include "arch/stack_trace.h"
#include "compat.h"

enum { SHADOW_SP = 18, FP = 29, LR = 30 };
enum {
	HAS_RECORD = BIT(0),
	/* Without a record, the caller is on the shadow call stack, and no longer in x30. */
	POPS_SHADOW = BIT(1),
	PUSHES_SHADOW = BIT(2),
};

#define NOP		0xd503201f
#define PACIASP		0xd503233f
#define AUTIASP		0xd50323bf
#define MOV_X9_LR	0xaa1e03e9	/* the start of an ftrace site */
#define PUSH_SHADOW	0xf800865e	/* str x30, [x18], #8 */
#define POP_SHADOW	0xf85f8e5e	/* ldr x30, [x18, #-8]! */

static bool is_call(u32 word)
{
	return aarch64_insn_is_bl(word) || aarch64_insn_is_blr(word) ||
	       aarch64_insn_is_blr_auth(word);
}

/* ldp or stp of x29 and x30, by sp. */
static bool moves_record(u32 word)
{
	return (word & 0xfe007fff) == 0xa8007bfd;
}

/* With a shadow call stack, GCC takes only x29 from the record: ldr x29, [sp], #N or [sp, #N]. */
static bool loads_frame_pointer(u32 word)
{
	return (word & 0xffe00fff) == 0xf84007fd || (word & 0xffc003ff) == 0xf94003fd;
}

/* A module's stub for a far call ends so: adrp x16; add x16, x16; br x16. */
static bool ends_veneer(unsigned long pc, u32 word)
{
	return word == 0xd61f0200 && (kw_instruction_at(pc - 4) & 0xffc003ff) == 0x91000210 &&
	       (kw_instruction_at(pc - 8) & 0x9f00001f) == 0x90000010;
}

/* Another tool's probe hides the first half of an ftrace site. */
static bool is_probed_entry(unsigned long pc, u32 word)
{
	return aarch64_insn_is_brk(word) && kw_instruction_at(pc + 4) == NOP &&
	       kw_instruction_at(pc + 8) == PACIASP;
}

static enum kw_step examine(struct kw_lookahead *look)
{
	enum { IS_LOAD = BIT(22) };
	u32 word = look->word;

	if (is_call(word)) {
		u32 before = kw_instruction_at(look->pc - 4);

		look->findings |= before == MOV_X9_LR ? 0 : HAS_RECORD;
		return aarch64_insn_is_brk(before) ? KW_STEP_DEAD_END : KW_STEP_DECIDED;
	}
	if (moves_record(word) || loads_frame_pointer(word)) {
		look->findings |= word & IS_LOAD ? HAS_RECORD : 0;
		return KW_STEP_DECIDED;
	}
	if (word == PUSH_SHADOW)
		look->findings |= PUSHES_SHADOW;
	else if (word == POP_SHADOW && !(look->findings & PUSHES_SHADOW))
		look->findings |= POPS_SHADOW;
	/* The first of these is add x29, sp, #N. */
	if ((word & 0xffc003ff) == 0x910003fd || word == PACIASP || word == AUTIASP ||
	    aarch64_insn_is_ret(word) || aarch64_insn_is_ret_auth(word) ||
	    ends_veneer(look->pc, word) || is_probed_entry(look->pc, word))
		return KW_STEP_DECIDED;
	if (aarch64_insn_is_b(word)) {
		look->distance = 4 * sign_extend64(word, 25);
		return KW_STEP_JUMP;
	}
	if (aarch64_insn_is_bcond(word) || aarch64_insn_is_cbz(word) ||
	    aarch64_insn_is_cbnz(word)) {
		look->distance = 4 * sign_extend64(word >> 5, 18);
		return KW_STEP_BRANCH;
	}
	if (aarch64_insn_is_tbz(word) || aarch64_insn_is_tbnz(word)) {
		look->distance = 4 * sign_extend64(word >> 5, 13);
		return KW_STEP_BRANCH;
	}
	return aarch64_insn_is_br(word) || aarch64_insn_is_br_auth(word) ||
	       aarch64_insn_is_eret(word) || aarch64_insn_is_brk(word) ? KW_STEP_DEAD_END :
									 KW_STEP_ON;
}

/* That of function_graph is the one trampoline that cannot be seen through here. */
static u64 checked(unsigned long address)
{
	u32 before = kw_instruction_at(address - 4);

	/* The boot code that is still on the first idle task's stack is no longer mapped. */
	return is_call(before) || aarch64_insn_is_brk(before) ||
	       (!before && is_idle_task(current)) ? address : KWITNESS_FRAME_UNKNOWN;
}

/* @link is the return address of the function that is stopped with @regs. */
static u64 caller_in(unsigned long link, const struct pt_regs *regs)
{
	struct llist_node *node;

	/* Pointer authentication has its code in the upper bits. */
	link |= GENMASK(63, VA_BITS_MIN);
	if (!kw_is_trampoline(link))
		return checked(link);
	for (node = kw_first_return(); node; node = node->next)
		if (kw_return_frame(node) == regs->regs[FP] &&
		    !kw_is_trampoline(kw_return_address(node)))
			return checked(kw_return_address(node));
	return KWITNESS_FRAME_UNKNOWN;
}

static void add_direct_caller(struct kw_stack_trace *trace, const struct pt_regs *regs)
{
	struct kw_lookahead look = { .pc = regs->pc };
	unsigned long link = regs->regs[LR];
	bool is_known = kw_look_ahead(&look, examine);

	if (is_known && look.findings & HAS_RECORD)
		return;
	if (is_known && look.findings & POPS_SHADOW)
		is_known = !copy_from_kernel_nofault(&link, (u64 *)regs->regs[SHADOW_SP] - 1,
						     sizeof(link));
	kw_stack_trace_add(trace, is_known ? caller_in(link, regs) : KWITNESS_FRAME_UNKNOWN);
}

/*
 * Steps to the next record. An exception's is part of its registers: it repeats
 * x29 and the PC or, since 6.13, is empty. Then *@stopped is set to those.
 */
static bool step(unsigned long *fp, const struct pt_regs **stopped)
{
	const struct pt_regs *regs = (void *)(*fp - offsetof(struct pt_regs, stackframe));
	u64 record[2], saved[4];

	if (copy_from_kernel_nofault(record, (void *)*fp, sizeof(record)))
		return false;
	*stopped = NULL;
	*fp = record[0];
	/* x29, x30, sp and the PC */
	if (!copy_from_kernel_nofault(saved, &regs->regs[FP], sizeof(saved)) &&
	    ((!record[0] && !record[1]) ||
	     (record[0] == saved[0] && record[1] == saved[3] && saved[2] == (u64)(regs + 1)))) {
		*stopped = regs;
		*fp = saved[0];
	}
	return true;
}

noinline bool kw_arch_unwind(struct kw_stack_trace *trace, const struct kw_hit *hit)
{
	const unsigned long last = (unsigned long)&task_pt_regs(current)->stackframe;
	unsigned int i = 0, count = stack_trace_save(trace->scratch, ARRAY_SIZE(trace->scratch), 0);
	unsigned long fp = (unsigned long)__builtin_frame_address(0);
	const struct pt_regs *stopped;
	bool has_begun = false;

	if (hit->at_return || hit->in_tracepoint)
		kw_stack_trace_add(trace, checked(hit->pc));
	else if (hit->at_entry)
		kw_stack_trace_add(trace, caller_in(hit->regs->regs[LR], hit->regs));
	else
		add_direct_caller(trace, hit->regs);

	while (i < count && trace->scratch[i] != _RET_IP_)
		i++;
	for (; i < count && fp != last; i++) {
		has_begun |= fp == hit->regs->regs[FP];
		if (!step(&fp, &stopped))
			return false;
		if (has_begun && stopped) {
			kw_stack_trace_add_exact(trace, stopped->pc);
			add_direct_caller(trace, stopped);
		} else if (has_begun) {
			kw_stack_trace_add(trace, checked(trace->scratch[i]));
		}
	}
	trace->is_cut |= count == ARRAY_SIZE(trace->scratch);
	return fp == last && (has_begun || hit->regs->regs[FP] == last);
}
