/* SPDX-License-Identifier: GPL-2.0 */
/* What user probes need to know of an architecture. All of it is for 64-bit programs. */
#ifndef KW_USER_H
#define KW_USER_H

#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/ptrace.h>

#define KW_CODE_BEFORE	64
#define KW_CODE_AFTER	32

/* A file's bytes around one instruction; zero beyond the file's ends. */
struct kw_code {
	u8 before[KW_CODE_BEFORE];
	u8 at[KW_CODE_AFTER];
} __aligned(4);

/* The start of those at it: enough for the longest instruction. */
struct kw_instruction {
	u32 words[4];
};

/*
 * False for an instruction that the program would not survive a uprobe on, and
 * for the common ones that the kernel refuses.
 */
bool kw_arch_code_probeable(const struct kw_code *code);

/*
 * Whether it is a call that uprobes would run without the shadow stack, on a machine where tasks
 * can have one. Any task may: it is turned on while a program runs, with its breakpoints in place.
 */
#ifdef CONFIG_X86_USER_SHADOW_STACK
bool kw_arch_code_breaks_shadow_stack(const struct kw_code *code);
#else
static inline bool kw_arch_code_breaks_shadow_stack(const struct kw_code *code)
{
	return false;
}
#endif

/* Whether it is one of the commonest that uprobes are known to emulate. */
bool kw_arch_code_is_emulated(const struct kw_code *code);

bool kw_arch_code_follows_call(const struct kw_code *code);

/* The length of an instruction that cannot be probed, and changes nothing that matters; or 0. */
unsigned int kw_arch_code_filler(const struct kw_code *code);

/* Where a function will return to, at its entry. 0 if that cannot be read. May sleep. */
unsigned long kw_arch_user_return_address(struct pt_regs *regs);

/* In the handler of a return instruction: false if its condition does not hold. */
bool kw_arch_user_will_return(const struct kw_instruction *own, const struct pt_regs *regs);

/* If the last instruction was a return: the address that it took. May sleep. */
unsigned long kw_arch_user_returned_to(struct pt_regs *regs);

/* The stack pointer after a return, less that at the function's entry. */
#define KW_ARCH_RETURN_POPS (IS_ENABLED(CONFIG_X86) ? sizeof(u64) : 0)

/* For a multiple of that. */
static __always_inline void kw_arch_user_move_stack(struct pt_regs *regs, long distance)
{
#ifdef CONFIG_X86
	regs->sp += distance;
#endif
}

/* Whether uprobes take a debugger's trap instruction for their own. */
extern const bool kw_arch_uprobes_take_any_trap;

/* A hash of the registers that a function gives back unchanged. */
u64 kw_arch_user_preserved(const struct pt_regs *regs);

/* Adds a word to a hash. Two series that differ in one word never have the same. */
static __always_inline u64 kw_mix(u64 hash, u64 word)
{
	return rol64((hash ^ word) * GOLDEN_RATIO_64, 29);
}

static __always_inline u64 kw_mix_all(const void *words, size_t count)
{
	u64 hash = 0;
	size_t i;

	for (i = 0; i < count; i++)
		hash = kw_mix(hash, ((const u64 *)words)[i]);
	return hash;
}

bool kw_arch_user_is_64bit(struct pt_regs *regs);

/* The current thread's, as its C library has set it. It may be out of date. */
unsigned long kw_arch_thread_pointer(const struct pt_regs *regs);

/* In code that Go has compiled, the address of the running goroutine. */
unsigned long kw_arch_goroutine(const struct pt_regs *regs);

/* Mend what the kernel's uprobes get wrong: before any is set, after each hit, and at unload. */
#ifdef CONFIG_PPC
int kw_arch_uprobes_prepare(void);
void kw_arch_uprobe_hit(const struct kw_instruction *own);
void kw_arch_uprobes_exit(void);
#else
static inline int kw_arch_uprobes_prepare(void) { return 0; }
static inline void kw_arch_uprobe_hit(const struct kw_instruction *own) { }
static inline void kw_arch_uprobes_exit(void) { }
#endif

#endif
