// SPDX-License-Identifier: GPL-2.0
/* Follows the back chain. A function keeps its return address in its caller's frame. */
#include <linux/sched/task.h>
#include <linux/sched/task_stack.h>
#include <asm/ppc-opcode.h>

#include "arch/instances.h"
#include "arch/lookahead.h"
#include "arch/stack_trace.h"
#include "compat.h"

/* 6.2 named these. */
#ifndef STACK_INT_FRAME_REGS
#define STACK_INT_FRAME_REGS	STACK_FRAME_OVERHEAD
#define STACK_INT_FRAME_MARKER	(STACK_FRAME_MARKER * sizeof(long))
#endif

#define LINK_SLOT	(STACK_FRAME_LR_SAVE * sizeof(long))
#define TOC_SLOT	24
/* More frames than any set of stacks can hold. */
#define MAX_STEPS	4096

enum { BC = 16, B = 18, XL_FORM = 19 };
enum { XL_BCLR = 16, XL_BCCTR = 528 };
enum { HAS_FRAME = 1, HAS_NO_FRAME = 2, LINK_IS_SAVED = 4, LINK_IS_LIVE = 8 };

#define TWI_ALWAYS	0x0fe00000
#define ANY_REGISTER	(31 << 21)
#define ANY_OFFSET	0xfffc

struct walk {
	struct kw_stack_trace *trace;
	unsigned long sp;		/* in the function that was added last */
	unsigned int nr_hooked;
};

/* 0 if there is none to be read. */
static unsigned long stack_word(unsigned long address)
{
	unsigned long word;

	return is_kernel_addr(address) && IS_ALIGNED(address, sizeof(word)) &&
	       !copy_from_kernel_nofault(&word, (void *)address, sizeof(word)) ? word : 0;
}

static bool is_branch_to(u32 word, unsigned int extended)
{
	return word >> 26 == XL_FORM && (word >> 1 & 0x3ff) == extended;
}

static bool is_call(u32 word)
{
	return word & 1 && (word >> 26 == B || word >> 26 == BC || is_branch_to(word, XL_BCLR) ||
			    is_branch_to(word, XL_BCCTR));
}

/* How a module's stub for a far call ends. Any other bctr may belong to a switch. */
static bool ends_far_call(unsigned long pc)
{
	return kw_instruction_at(pc - 4) == PPC_RAW_MTCTR(12) &&
	       kw_instruction_at(pc - 8) == PPC_RAW_LD(12, 11, 32) &&
	       kw_instruction_at(pc - 12) == PPC_RAW_STD(2, 1, TOC_SLOT);
}

/* What one instruction shows, if nothing before it has. The context is the frame's size. */
static unsigned int findings_of(const struct kw_lookahead *look)
{
	u32 word = look->word, any = word & ~ANY_REGISTER;

	/* An ftrace site comes before the prologue. */
	if (is_call(word))
		return kw_instruction_at(look->pc - 4) == PPC_RAW_MFLR(0) ?
			HAS_NO_FRAME | LINK_IS_LIVE : HAS_FRAME | LINK_IS_SAVED;
	if (is_branch_to(word, XL_BCLR) || word == PPC_RAW_STD(0, 1, LINK_SLOT))
		return HAS_NO_FRAME | LINK_IS_LIVE;
	if (word == PPC_RAW_BCTR() && ends_far_call(look->pc))
		return HAS_NO_FRAME | LINK_IS_LIVE;
	if ((word & ~ANY_OFFSET) == PPC_RAW_STDU(1, 1, 0))
		return HAS_NO_FRAME;
	if ((word & ~0xffff) == PPC_RAW_ADDI(1, 1, 0) || word == PPC_RAW_LD(1, 1, 0))
		return HAS_FRAME;
	if ((word & ~ANY_OFFSET) == PPC_RAW_STD(0, 1, 0) &&
	    (word & ANY_OFFSET) == (unsigned long)look->context + LINK_SLOT)
		return HAS_FRAME | LINK_IS_LIVE;
	if (any == PPC_RAW_MFLR(0))
		return LINK_IS_LIVE;
	return any == PPC_RAW_MTLR(0) ? LINK_IS_SAVED : 0;
}

/* Another tool's kprobe: a trap, or a jump to code that starts by making room for all registers. */
static bool is_probed(unsigned long address)
{
	u32 word = kw_instruction_at(address);

	if (word >> 26 == B && !(word & 3))
		return kw_instruction_at(address + sign_extend64(word, 25)) ==
		       PPC_RAW_STDU(1, 1, -STACK_INT_FRAME_SIZE);
	return word == BREAKPOINT_INSTRUCTION;
}

static enum kw_step examine(struct kw_lookahead *look)
{
	const unsigned int of_frame = HAS_FRAME | HAS_NO_FRAME;
	const unsigned int of_link = LINK_IS_SAVED | LINK_IS_LIVE;
	unsigned int found = findings_of(look);
	u32 word = look->word;

	if (is_probed(look->pc) || (is_call(word) && is_probed(look->pc - 4)))
		return KW_STEP_DEAD_END;
	/* A prologue that has yet to make the frame has made no call either. */
	if (!look->findings && found == HAS_NO_FRAME)
		found |= LINK_IS_LIVE;
	if (!(look->findings & of_frame))
		look->findings |= found & of_frame;
	if (!(look->findings & of_link))
		look->findings |= found & of_link;
	if (look->findings & of_frame && look->findings & of_link)
		return KW_STEP_DECIDED;

	if (word >> 26 == B) {
		look->distance = sign_extend64(word & ~3, 25);
		return KW_STEP_JUMP;
	}
	if (word >> 26 == BC) {
		look->distance = sign_extend64(word & ~3, 15);
		return KW_STEP_BRANCH;
	}
	return is_branch_to(word, XL_BCCTR) || (word & ~0x1fffff) == TWI_ALWAYS ?
		KW_STEP_DEAD_END : KW_STEP_ON;
}

/* function_graph has a trampoline too, and exports no way to see through it. */
static u64 checked(unsigned long address)
{
	return is_kernel_addr(address) &&
	       (is_call(kw_instruction_at(address - 4)) || is_probed(address - 4)) ?
		address : KWITNESS_FRAME_UNKNOWN;
}

/* A kretprobe's trampoline stays for now. */
static void add_caller(struct walk *walk, unsigned long address)
{
	walk->nr_hooked += kw_is_trampoline(address);
	kw_stack_trace_add(walk->trace, kw_is_trampoline(address) ? address : checked(address));
}

static bool add_direct_caller(struct walk *walk, const struct pt_regs *regs, unsigned long pc)
{
	unsigned long sp = regs->gpr[1], above = stack_word(sp);
	struct kw_lookahead look = { .pc = pc, .context = (void *)(above - sp) };

	if (!kw_look_ahead(&look, examine)) {
		/* The frame above is a caller's in any case, if not the direct one's. */
		kw_stack_trace_add(walk->trace, KWITNESS_FRAME_UNKNOWN);
		walk->sp = above;
		return above;
	}
	walk->sp = look.findings & HAS_FRAME ? above : sp;
	add_caller(walk, look.findings & LINK_IS_LIVE ? regs->link :
							stack_word(walk->sp + LINK_SLOT));
	return true;
}

/* A marker alone may be left over from an earlier interrupt. */
static const struct pt_regs *interrupt_at(unsigned long sp)
{
	const struct pt_regs *regs = (void *)(sp + STACK_INT_FRAME_REGS);

	return (u32)stack_word(sp + STACK_INT_FRAME_MARKER) == (u32)STACK_FRAME_REGS_MARKER &&
	       stack_word((unsigned long)&regs->gpr[1]) == stack_word(sp) &&
	       stack_word((unsigned long)&regs->msr) ? regs : NULL;
}

/* The first idle task is still in start_kernel(), whose code is freed and cannot be checked. */
static bool is_boot_frame(unsigned long sp)
{
	/* On older kernels, so is the function after it. */
	return current == &init_task && object_is_on_stack((void *)sp) && stack_word(sp) &&
	       !stack_word(stack_word(stack_word(sp)));
}

static bool follow_chain(struct walk *walk)
{
	unsigned int steps;

	for (steps = 0; steps < MAX_STEPS; steps++) {
		const struct pt_regs *regs = interrupt_at(walk->sp);
		unsigned long above = stack_word(walk->sp);

		if (regs && user_mode(regs))
			return true;
		if (regs) {
			kw_stack_trace_add_exact(walk->trace, regs->nip);
			if (!add_direct_caller(walk, regs, regs->nip))
				return false;
			continue;
		}
		/* A kernel thread ends at the top of its stack, in frames with no caller. */
		if (!above || (!stack_word(above) && !stack_word(above + LINK_SLOT)))
			return object_is_on_stack((void *)walk->sp);
		/* A function that moves to another stack has a frame on both. */
		if (is_boot_frame(above))
			kw_stack_trace_add(walk->trace, stack_word(above + LINK_SLOT));
		else if ((above ^ walk->sp) < THREAD_SIZE)
			add_caller(walk, stack_word(above + LINK_SLOT));
		walk->sp = above;
	}
	return false;
}

/* Further hooks on one return address have the trampoline as theirs. */
static struct llist_node *next_hooked(struct llist_node *node)
{
	while (node && kw_is_trampoline(kw_return_address(node)))
		node = node->next;
	return node;
}

/* 6.1 does not note the frame of a hooked return. So they go by order, if their numbers agree. */
static void replace_trampolines(struct walk *walk, const struct kw_hit *hit, bool is_whole)
{
	struct llist_node *first = next_hooked(kw_first_return()), *node;
	struct kw_stack_trace *trace = walk->trace;
	unsigned int i, count = 0;

	for (node = first; node; node = next_hooked(node->next))
		count++;
	/* The hooks of the call that is returning are still listed, some with its real address. */
	for (; hit->at_return && count > walk->nr_hooked && kw_return_address(first) == hit->pc;
	     count--)
		first = next_hooked(first->next);
	node = is_whole && count == walk->nr_hooked ? first : NULL;
	for (i = 0; i < trace->count; i++) {
		if (!kw_is_trampoline(trace->words[i]) ||
		    (i && trace->words[i - 1] == KWITNESS_FRAME_EXACT))
			continue;
		trace->words[i] = node ? checked(kw_return_address(node)) : KWITNESS_FRAME_UNKNOWN;
		node = node ? next_hooked(node->next) : NULL;
	}
}

bool kw_arch_unwind(struct kw_stack_trace *trace, const struct kw_hit *hit)
{
	struct walk walk = { .trace = trace, .sp = hit->regs->gpr[1] };
	bool is_whole = true;

	if (hit->at_return || hit->in_tracepoint)
		add_caller(&walk, hit->pc);
	else if (hit->at_entry || hit->via_ftrace)
		add_caller(&walk, hit->regs->link);
	else
		is_whole = add_direct_caller(&walk, hit->regs, hit->pc);
	is_whole = is_whole && follow_chain(&walk);
	if (walk.nr_hooked)
		replace_trampolines(&walk, hit, is_whole);
	return is_whole;
}
