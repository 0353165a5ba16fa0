/* SPDX-License-Identifier: GPL-2.0 */
/* See arch/wrapper.h. */
#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/ibt.h>
#include <asm/nospec-branch.h>
#include <asm/unwind_hints.h>

#include "arch/wrapper.h"

/* What the frame pointer adds to the wrapper's frame, where the kernel's unwinder follows it. */
#ifdef CONFIG_UNWINDER_FRAME_POINTER
#define LINK 8
#else
#define LINK 0
#endif

	.text
/* rax points to the call's slot, which starts with the address of the body. */
SYM_CODE_START(kw_wrapper)
	UNWIND_HINT_FUNC
	/* It is entered by a return. */
	ANNOTATE_NOENDBR
	.if LINK
	pushq	%rbp
	movq	%rsp, %rbp
	.endif
	movq	(%rax), %r11
	pushq	%rax
	ANNOTATE_INTRA_FUNCTION_CALL
	call	.Ljump_to_body
SYM_INNER_LABEL(kw_wrapper_return, SYM_L_GLOBAL)
	UNWIND_HINT type=UNWIND_HINT_TYPE_CALL sp_reg=ORC_REG_SP sp_offset=(16+LINK)
	ANNOTATE_NOENDBR
	popq	%rsi
	pushq	%rdx
	/* In the place of rcx, for an unwinder. */
	pushq	%rbp
	pushq	%rax
	movq	%rsp, %rdi
	call	kw_wrapper_leave
	popq	%rax
	popq	%rcx
	popq	%rdx
	.if LINK
	popq	%rbp
	.endif
	RET

	/*
	 * The body has no ENDBR, so it is entered by a return. The call before that keeps the
	 * CPU's own stack of return addresses in step.
	 */
.Ljump_to_body:
	UNWIND_HINT_FUNC
	ANNOTATE_INTRA_FUNCTION_CALL
	call	1f
	int3
1:	movq	%r11, (%rsp)
	/* A return to the body is no call: the unwinder must step over that word. */
	UNWIND_HINT type=UNWIND_HINT_TYPE_CALL sp_reg=ORC_REG_SP sp_offset=16
	RET
SYM_CODE_END(kw_wrapper)
