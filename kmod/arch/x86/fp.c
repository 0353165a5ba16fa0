// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/sched/task_stack.h>
#include <asm/fpu/api.h>
#include <asm/fsgsbase.h>

#include "arch/fp.h"

#define FCW_INITIAL	0x37f
#define FSW_TOP_SHIFT	11
#define X87_COUNT	8

#define XMM_WORDS	2
#define YMM_WORDS	4
#define ZMM_WORDS	8
/* The registers that exist without AVX-512. */
#define LOW_COUNT	16

#define STORE_XMM(n, to) ({ asm volatile("movups %%xmm%c1, %0" : "=m" (to) : "i" (n)); })
#define STORE_YMM(n, to) ({ asm volatile("vmovups %%ymm%c1, %0" : "=m" (to) : "i" (n)); })
#define STORE_ZMM(n, to) ({ asm volatile("vmovups %%zmm%c1, %0" : "=m" (to) : "i" (n)); })

/* kernel_fpu_begin_mask() and the task switch set TIF_NEED_FPU_LOAD before they save. */
const char *const kw_arch_fp_functions[] = {
	"kernel_fpu_begin_mask", "save_fpregs_to_fpstate", "os_xsave", "xfd_validate_state", NULL
};

static bool is_vector(u64 number, unsigned int count, unsigned int words)
{
	return kw_fp_in_bank(number, KWITNESS_REG_VECTOR(0, 0), count, words);
}

bool kw_arch_has_fp_reg(u64 number)
{
	if (is_vector(number, LOW_COUNT, XMM_WORDS) || number == KWITNESS_REG_X86_FS_BASE)
		return true;
	if (is_vector(number, LOW_COUNT, YMM_WORDS))
		return boot_cpu_has(X86_FEATURE_AVX) && cpu_has_xfeatures(XFEATURE_MASK_YMM, NULL);
	if (is_vector(number, 2 * LOW_COUNT, ZMM_WORDS))
		return boot_cpu_has(X86_FEATURE_AVX512F) &&
		       cpu_has_xfeatures(XFEATURE_MASK_AVX512, NULL);
	return kw_fp_in_bank(number, KWITNESS_REG_X87(0, 0), X87_COUNT, 2) ||
	       number == KWITNESS_REG_X86_MXCSR || number == KWITNESS_REG_X86_FCW ||
	       number == KWITNESS_REG_X86_FSW;
}

/* All but the vectors. The image has the x87 stack from its top, but the tags by position. */
static bool read_image(const struct fxregs_state *image, u32 number, u64 *value)
{
	unsigned int n = kw_fp_index(number);
	const u64 *words;

	switch (number) {
	case KWITNESS_REG_X86_MXCSR:
		*value = image->mxcsr;
		return true;
	case KWITNESS_REG_X86_FCW:
		*value = image->cwd;
		return true;
	case KWITNESS_REG_X86_FSW:
		*value = image->swd;
		return true;
	}
	if (!(image->twd & BIT(((image->swd >> FSW_TOP_SHIFT) + n) % X87_COUNT)))
		return false;
	words = (const u64 *)image->st_space + 2 * n;
	*value = kw_fp_word(number) ? (u16)words[1] : words[0];
	return true;
}

/* FXSAVE is the only way to look at the x87 stack that leaves it as it is. */
static noinline bool read_live_image(u32 number, u64 *value)
{
	/* The kernel's stack is less aligned than the image must be. */
	u8 room[sizeof(struct fxregs_state) + __alignof__(struct fxregs_state)];
	struct fxregs_state *image = (void *)PTR_ALIGN(&room[0], __alignof__(*image));

	asm volatile("fxsaveq %0" : "=m" (*image));
	return read_image(image, number, value);
}

/* Takes the narrowest store that has the word, which is the one that the CPU is known to have. */
static u64 live_vector(unsigned int n, unsigned int word)
{
	u64 words[ZMM_WORDS] = {};

	if (n >= LOW_COUNT || word >= YMM_WORDS) {
		KW_FP_STORE_16(n, 0, STORE_ZMM, words);
		KW_FP_STORE_16(n, 16, STORE_ZMM, words);
	} else if (word >= XMM_WORDS) {
		KW_FP_STORE_16(n, 0, STORE_YMM, words);
	} else {
		KW_FP_STORE_16(n, 0, STORE_XMM, words);
	}
	return words[word];
}

/* XSAVE skips a component that is in its initial state, and leaves old values in its place. */
static bool is_initial(const struct xregs_state *saved, enum xfeature component)
{
	return boot_cpu_has(X86_FEATURE_XSAVE) && !(saved->header.xfeatures & BIT_ULL(component));
}

static bool is_compacted(const struct xregs_state *saved)
{
	return boot_cpu_has(X86_FEATURE_XSAVE) &&
	       (saved->header.xcomp_bv & XCOMP_BV_COMPACTED_FORMAT);
}

/* NULL for AVX-512 in the standard format, where its place depends on the CPU's maker. */
static const u64 *find_component(const struct xregs_state *saved, enum xfeature component)
{
	/* All are multiples of 64 bytes, so the compacted format has no padding between them. */
	static const u16 sizes[XFEATURE_Hi16_ZMM] = {
		[XFEATURE_YMM] = sizeof(struct ymmh_struct),
		[XFEATURE_BNDREGS] = sizeof(struct mpx_bndreg_state),
		[XFEATURE_BNDCSR] = sizeof(struct mpx_bndcsr_state),
		[XFEATURE_OPMASK] = sizeof(struct avx_512_opmask_state),
		[XFEATURE_ZMM_Hi256] = sizeof(struct avx_512_zmm_uppers_state),
	};
	const u8 *place = saved->extended_state_area;
	unsigned int i;

	if (component == XFEATURE_SSE)
		return (const u64 *)saved->i387.xmm_space;
	if (component != XFEATURE_YMM && !is_compacted(saved))
		return NULL;
	for (i = XFEATURE_YMM; i < component; i++)
		if (saved->header.xcomp_bv & BIT_ULL(i))
			place += sizes[i];
	return (const u64 *)place;
}

static bool read_component(const struct xregs_state *saved, enum xfeature component,
			   unsigned int index, u64 *value)
{
	const u64 *words = find_component(saved, component);

	if (is_initial(saved, component))
		*value = 0;
	else if (words)
		*value = words[index];
	else
		return false;
	return true;
}

/* Each extension keeps only the bits that it added. */
static bool read_saved_vector(const struct xregs_state *saved, unsigned int n, unsigned int word,
			      u64 *value)
{
	if (n >= LOW_COUNT)
		return read_component(saved, XFEATURE_Hi16_ZMM, (n - LOW_COUNT) * ZMM_WORDS + word,
				      value);
	if (word >= YMM_WORDS)
		return read_component(saved, XFEATURE_ZMM_Hi256, n * YMM_WORDS + word - YMM_WORDS,
				      value);
	return read_component(saved, word < XMM_WORDS ? XFEATURE_SSE : XFEATURE_YMM,
			      n * XMM_WORDS + word % XMM_WORDS, value);
}

/* Gives what XRSTOR will load. In the standard format it takes MXCSR from memory in any case. */
static bool read_saved_image(const struct xregs_state *saved, u32 number, u64 *value)
{
	static const struct fxregs_state initial = { .cwd = FCW_INITIAL, .mxcsr = MXCSR_DEFAULT };
	bool skipped = is_initial(saved, XFEATURE_FP);

	if (number == KWITNESS_REG_X86_MXCSR)
		skipped = is_initial(saved, XFEATURE_SSE) && is_compacted(saved);
	return read_image(skipped ? &initial : &saved->i387, number, value);
}

static const struct fpstate *current_fpstate(void)
{
#ifdef KW_HAVE_X86_TASK_FPU
	/* As x86_task_fpu(), which is not exported. */
	return ((struct fpu *)(current + 1))->fpstate;
#else
	return current->thread.fpu.fpstate;
#endif
}

/* TIF_NEED_FPU_LOAD is set at times when the memory has yet to be filled. */
static bool saved_state_is_whole(enum kw_fp_moment moment)
{
	if (moment == KW_FP_IN_USER)
		return true;
	if (moment == KW_FP_IN_INTERRUPT && !irq_fpu_usable())
		return false;
	/* A 32-bit sigreturn, which has wiped its own number by then. */
	return !in_ia32_syscall() || (int)task_pt_regs(current)->orig_ax != -1;
}

bool kw_arch_read_fp(u32 number, enum kw_fp_moment moment, u64 *value)
{
	const struct fpstate *state = current_fpstate();
	bool vector = is_vector(number, 2 * LOW_COUNT, ZMM_WORDS);

	if (number == KWITNESS_REG_X86_FS_BASE) {
		if (moment != KW_FP_IN_USER)
			return false;
		*value = x86_fsbase_read_cpu();
		return true;
	}
	if (state->is_guest)
		return false;
	if (!test_thread_flag(TIF_NEED_FPU_LOAD)) {
		if (!vector)
			return read_live_image(number, value);
		*value = live_vector(kw_fp_index(number), kw_fp_word(number));
		return true;
	}
	if (!saved_state_is_whole(moment))
		return false;
	if (!vector)
		return read_saved_image(&state->regs.xsave, number, value);
	return read_saved_vector(&state->regs.xsave, kw_fp_index(number), kw_fp_word(number),
				 value);
}
