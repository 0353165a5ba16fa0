// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/sched.h>
#include <asm/fpsimd.h>

#include "arch/fp.h"

#define VECTOR_COUNT	32
#define VECTOR_WORDS	2

/* The kernel is built for general registers only. All of these are legal in streaming mode. */
#define WITH_FP ".arch_extension fp\n.arch_extension simd\n"
#define STORE_Q(n, to) ({ asm volatile(WITH_FP "str q%c1, %0" : "=Q" (to) : "i" (n)); })

/* These leave streaming mode, which clears the registers, before they set TIF_FOREIGN_FPSTATE. */
const char *const kw_arch_fp_functions[] = {
	"fpsimd_flush_cpu_state", "fpsimd_save_and_flush_cpu_state", "fpsimd_thread_switch", NULL
};

bool kw_arch_has_fp_reg(u64 number)
{
	if (number == KWITNESS_REG_ARM64_TPIDR)
		return true;
	return system_supports_fpsimd() &&
	       (kw_fp_in_bank(number, KWITNESS_REG_VECTOR(0, 0), VECTOR_COUNT, VECTOR_WORDS) ||
		number == KWITNESS_REG_ARM64_FPSR || number == KWITNESS_REG_ARM64_FPCR);
}

static u64 read_live(u32 number)
{
	u64 words[VECTOR_WORDS] = {};
	u64 control;

	if (number == KWITNESS_REG_ARM64_FPSR) {
		asm volatile(WITH_FP "mrs %0, fpsr" : "=r" (control));
		return control;
	}
	if (number == KWITNESS_REG_ARM64_FPCR) {
		asm volatile(WITH_FP "mrs %0, fpcr" : "=r" (control));
		return control;
	}
	KW_FP_STORE_16(kw_fp_index(number), 0, STORE_Q, words);
	KW_FP_STORE_16(kw_fp_index(number), 16, STORE_Q, words);
	return words[kw_fp_word(number)];
}

/* Then the vectors are the low bits of those in sve_state, and fpsimd_state has old ones. */
static bool saved_as_sve(struct thread_struct *thread)
{
#ifdef KW_HAVE_ARM64_FP_TYPE
	return thread->fp_type == FP_STATE_SVE;
#else
	return test_thread_flag(TIF_SVE) || thread_sm_enabled(thread);
#endif
}

static bool read_saved(struct thread_struct *thread, u32 number, u64 *value)
{
	const struct user_fpsimd_state *saved = &thread->uw.fpsimd_state;
	const void *vectors = saved->vregs;
	size_t stride = sizeof(saved->vregs[0]);

	if (number == KWITNESS_REG_ARM64_FPSR || number == KWITNESS_REG_ARM64_FPCR) {
		*value = number == KWITNESS_REG_ARM64_FPSR ? saved->fpsr : saved->fpcr;
		return true;
	}
	if (saved_as_sve(thread)) {
		vectors = thread->sve_state;
		stride = thread_get_cur_vl(thread);
	}
	if (!vectors)
		return false;
	*value = ((const u64 *)(vectors + kw_fp_index(number) * stride))[kw_fp_word(number)];
	return true;
}

/*
 * The kernel moves the state with softirqs disabled, and TIF_FOREIGN_FPSTATE is
 * wrong meanwhile: it is cleared while the CPU still has another task's values.
 * A real-time kernel only disables preemption, as every probe does.
 */
static bool may_be_moving(void)
{
	return IS_ENABLED(CONFIG_PREEMPT_RT) || softirq_count() >= SOFTIRQ_DISABLE_OFFSET;
}

/* sigreturn and a change of vector length disown the CPU, and then rewrite or free the memory. */
static bool may_be_rewritten(const struct thread_struct *thread)
{
	return thread->fpsimd_cpu >= nr_cpu_ids;
}

bool kw_arch_read_fp(u32 number, enum kw_fp_moment moment, u64 *value)
{
	bool at_rest = moment == KW_FP_IN_USER;

	if (number == KWITNESS_REG_ARM64_TPIDR) {
		if (at_rest)
			*value = read_sysreg(tpidr_el0);
		return at_rest;
	}
	/* A 32-bit task has other registers under the same names. */
	if (is_compat_task() || (!at_rest && may_be_moving()))
		return false;
	if (!test_thread_flag(TIF_FOREIGN_FPSTATE)) {
		*value = read_live(number);
		return true;
	}
	return (at_rest || !may_be_rewritten(&current->thread)) &&
	       read_saved(&current->thread, number, value);
}
