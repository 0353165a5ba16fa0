// SPDX-License-Identifier: GPL-2.0
/*
 * flush_all_to_thread() is not for a probe. save_fpu() scrambles registers as it
 * goes, with interrupts on; a second flush from an interrupt would save them so,
 * and the task would get them back that way. This only reads.
 */
#include <linux/sched.h>
#include <asm/cpu_has_feature.h>
#include <asm/irq_regs.h>

#include "arch/fp.h"

/* vs0 to vs31 hold the FP registers, and the rest are the VMX registers. */
#define FIRST_VMX	32
#define VECTOR_COUNT	64
#define VECTOR_WORDS	2

#define WITH_VSX(code) ".machine push\n.machine power8\n" code "\n.machine pop"
/* Puts the more significant word first. */
#define STORE_VS(n, to) \
	({ asm volatile(WITH_VSX("stxvd2x %2,0,%1") : "=m" (to) : "r" (to), "i" (n)); })

/* The code that moves the state is in assembly, and cannot be probed. */
const char *const kw_arch_fp_functions[] = { NULL };

bool kw_arch_has_fp_reg(u64 number)
{
	return cpu_has_feature(CPU_FTR_VSX) &&
	       (kw_fp_in_bank(number, KWITNESS_REG_VECTOR(0, 0), VECTOR_COUNT, VECTOR_WORDS) ||
		number == KWITNESS_REG_PPC_FPSCR || number == KWITNESS_REG_PPC_VSCR);
}

/* A control register can only be copied to a vector register, which is borrowed for that. */
static u64 read_enabled(u32 number)
{
	u64 words[VECTOR_WORDS] = {};
	u64 control;

	if (number == KWITNESS_REG_PPC_FPSCR) {
		asm volatile(WITH_VSX("stxvd2x 0,0,%2; mffs 0; mfvsrd %0,0; lxvd2x 0,0,%2")
			     : "=&r" (control), "=m" (words) : "r" (words));
		return control;
	}
	if (number == KWITNESS_REG_PPC_VSCR) {
		asm volatile(WITH_VSX("stxvd2x 32,0,%2; mfvscr 0; xxswapd 32,32;"
				      "mfvsrwz %0,32; lxvd2x 32,0,%2")
			     : "=&r" (control), "=m" (words) : "r" (words));
		return control;
	}
	KW_FP_STORE_16(kw_fp_index(number), 0, STORE_VS, words);
	KW_FP_STORE_16(kw_fp_index(number), 16, STORE_VS, words);
	KW_FP_STORE_16(kw_fp_index(number), 32, STORE_VS, words);
	KW_FP_STORE_16(kw_fp_index(number), 48, STORE_VS, words);
	return words[!kw_fp_word(number)];
}

/* Leaves the MSR as it was, since the probed code may itself be about to use these units. */
static u64 read_live(u32 number)
{
	unsigned long msr = mfmsr();
	u64 value;

	mtmsr_isync((msr | MSR_FP | MSR_VEC | MSR_VSX) & ~MSR_EE);
	value = read_enabled(number);
	/* An interrupt that came just after mfmsr() was put off, and turned MSR_EE off. */
	if (READ_ONCE(local_paca->irq_happened) & PACA_IRQ_HARD_DIS)
		msr &= ~MSR_EE;
	mtmsr_isync(msr);
	return value;
}

static u64 read_saved(const struct thread_struct *thread, u32 number)
{
	unsigned int n = kw_fp_index(number);

	if (number == KWITNESS_REG_PPC_FPSCR)
		return thread->fp_state.fpscr;
	if (number == KWITNESS_REG_PPC_VSCR)
		return thread->vr_state.vscr.u[0];
	if (n < FIRST_VMX)
		return thread->fp_state.fpr[n][kw_fp_word(number)];
	return ((const u64 *)&thread->vr_state.vr[n - FIRST_VMX])[kw_fp_word(number)];
}

/* The bit of the task's MSR that is set while the CPU holds this register. */
static unsigned long unit_of(u32 number)
{
	if (number == KWITNESS_REG_PPC_FPSCR)
		return MSR_FP;
	return number == KWITNESS_REG_PPC_VSCR || kw_fp_index(number) >= FIRST_VMX ? MSR_VEC :
										     MSR_FP;
}

/* Any kernel code underneath might be save_fpu() or save_altivec(). */
static bool interrupted_user_code(void)
{
	struct pt_regs *regs = get_irq_regs();

	return in_hardirq() && regs && user_mode(regs);
}

bool kw_arch_read_fp(u32 number, enum kw_fp_moment moment, u64 *value)
{
	struct pt_regs *user = current->thread.regs;

	/* A transaction has two sets of registers, and may yet be rolled back. */
	if (!user || MSR_TM_ACTIVE(user->msr))
		return false;
	if (user->msr & unit_of(number)) {
		if (moment == KW_FP_IN_INTERRUPT && !interrupted_user_code())
			return false;
		*value = read_live(number);
		return true;
	}
	/* sigreturn and swapcontext set this mark, drop the registers, and then fill the memory. */
	if (moment != KW_FP_IN_USER && trap_norestart(user))
		return false;
	*value = read_saved(&current->thread, number);
	return true;
}
