/* SPDX-License-Identifier: GPL-2.0 */
#include <asm/unistd.h>

#include "patterns.h"

#define VECTORS 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15

/* The job is in r8 throughout. */
.macro	load state
	.irp	n, VECTORS
	vmovdqu	\state + 32 * \n(%r8), %ymm\n
	.endr
	ldmxcsr	\state + STATE_CONTROL(%r8)
	fninit
	fldcw	\state + STATE_CONTROL + 8(%r8)
	.irp	n, 2,1,0
	fldt	\state + STATE_X87 + 16 * \n(%r8)
	.endr
.endm

.macro	store state
	.irp	n, VECTORS
	vmovdqu	%ymm\n, \state + 32 * \n(%r8)
	.endr
	stmxcsr	\state + STATE_CONTROL(%r8)
	fnstcw	\state + STATE_CONTROL + 8(%r8)
	fnstsw	\state + STATE_CONTROL + 16(%r8)
	.irp	n, 0,1,2
	fstpt	\state + STATE_X87 + 16 * \n(%r8)
	.endr
.endm

	.text
	.type	patterns_turn, @function
patterns_turn:
	nop
	store	JOB_SEEN_BEFORE
	load	JOB_AFTER
	ret
	.size	patterns_turn, . - patterns_turn

	.globl	patterns_run
	.type	patterns_run, @function
patterns_run:
	mov	%rdi, %r8
	stmxcsr	JOB_SAVED(%r8)
	load	JOB_BEFORE
	mov	JOB_SEED(%r8), %rax
	mov	%rax, JOB_LOADED(%r8)
	mov	JOB_SYSCALL(%r8), %rax
	mov	JOB_WAIT(%r8), %rcx
	test	%rcx, %rcx
	jnz	2f
	test	%rax, %rax
	jns	1f
	call	patterns_turn
	jmp	3f
1:	mov	JOB_ARGUMENTS(%r8), %rdi
	mov	JOB_ARGUMENTS + 8(%r8), %rsi
	mov	JOB_ARGUMENTS + 16(%r8), %rdx
	syscall
	jmp	3f
2:	cmpq	$0, (%rcx)
	je	2b
3:	movq	$0, JOB_LOADED(%r8)
	store	JOB_SEEN_AFTER
	ldmxcsr	JOB_SAVED(%r8)
	fninit
	vzeroupper
	ret
	.size	patterns_run, . - patterns_run

/* Sleeps for a millisecond, and exits. */
	.globl	pristine_start
pristine_start:
	push	$1000000
	push	$0
	mov	%rsp, %rdi
	xor	%esi, %esi
	mov	$__NR_nanosleep, %eax
	syscall
	mov	%eax, %edi
	mov	$__NR_exit, %eax
	syscall

	.section .note.GNU-stack, "", @progbits
