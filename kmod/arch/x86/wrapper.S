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

.macro end_frame
	.if LINK
	popq	%rbp
	.endif
.endm

	.text
	.balign KW_STUB_SIZE
SYM_CODE_START_NOALIGN(kw_stubs)
	.set number, 0
	.rept KW_NR_STUBS
	UNWIND_HINT_FUNC
	/* It is entered by a return. */
	ANNOTATE_NOENDBR
	movl	$number, %eax
	jmp	kw_wrapper
	.balign	KW_STUB_SIZE, 0xcc
	.set number, number + 1
	.endr
SYM_CODE_END(kw_stubs)

SYM_CODE_START_LOCAL(kw_wrapper)
	UNWIND_HINT_FUNC
	.if LINK
	pushq	%rbp
	movq	%rsp, %rbp
	.endif
	pushq	%r9
	pushq	%r8
	pushq	%rcx
	pushq	%rdx
	pushq	%rsi
	pushq	%rdi
	movq	%rsp, %rdi
	movl	%eax, %esi
	call	kw_wrapper_enter
	movq	%rdx, %r11
	popq	%rdi
	popq	%rsi
	popq	%rdx
	popq	%rcx
	popq	%r8
	popq	%r9
	testq	%rax, %rax
	jz	.Lstep_aside

	movq	%rdi, (%rax)
	movq	%rsi, 8(%rax)
	movq	%rdx, 16(%rax)
	movq	%rcx, 24(%rax)
	movq	%r8, 32(%rax)
	movq	%r9, 40(%rax)
	pushq	%rax
	ANNOTATE_INTRA_FUNCTION_CALL
	call	.Ljump_to_body
SYM_INNER_LABEL(kw_wrapper_return, SYM_L_GLOBAL)
	UNWIND_HINT type=UNWIND_HINT_TYPE_CALL sp_reg=ORC_REG_SP sp_offset=(16+LINK)
	ANNOTATE_NOENDBR
	popq	%rsi
	pushq	%rdx
	pushq	%rax
	movq	%rsp, %rdi
	movq	%rbp, %rdx
	call	kw_wrapper_leave
	popq	%rax
	popq	%rdx
	end_frame
	RET

.Lstep_aside:
	end_frame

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
