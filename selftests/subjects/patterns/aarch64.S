/* SPDX-License-Identifier: GPL-2.0 */
#include <asm/unistd.h>

#include "patterns.h"

#define VECTORS 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15, \
		16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31

/* By number, for assemblers without SVE and SME. */
#define RDVL_X10	.inst 0x04bf502a
#define SMSTART_SM	.inst 0xd503437f
#define SMSTOP_SM	.inst 0xd503427f

/* The job is in x9 throughout. */
.macro	vectors op, state
	mov	x10, #\state
	add	x10, x9, x10
	.irp	n, VECTORS
	\op	q\n, [x10, #16 * \n]
	.endr
.endm

.macro	load state
	vectors	ldr, \state
	ldr	x11, [x10, #STATE_CONTROL]
	msr	fpsr, x11
	ldr	x11, [x10, #STATE_CONTROL + 8]
	msr	fpcr, x11
.endm

.macro	store state
	vectors	str, \state
	mrs	x11, fpsr
	str	x11, [x10, #STATE_CONTROL]
	mrs	x11, fpcr
	str	x11, [x10, #STATE_CONTROL + 8]
.endm

.macro	if_variant variant, instruction:vararg
	ldr	x10, [x9, #JOB_VARIANT]
	cmp	x10, #\variant
	b.ne	. + 8
	\instruction
.endm

	.text
	.type	patterns_turn, %function
patterns_turn:
	nop
	store	JOB_SEEN_BEFORE
	load	JOB_AFTER
	ret
	.size	patterns_turn, . - patterns_turn

	.globl	patterns_run
	.type	patterns_run, %function
patterns_run:
	stp	x29, x30, [sp, #-16]!
	mov	x9, x0
	store	JOB_SAVED
	if_variant VARIANT_SVE, RDVL_X10
	if_variant VARIANT_STREAMING, SMSTART_SM
	load	JOB_BEFORE
	ldr	x10, [x9, #JOB_SEED]
	str	x10, [x9, #JOB_LOADED]
	ldr	x8, [x9, #JOB_SYSCALL]
	ldr	x10, [x9, #JOB_WAIT]
	cbnz	x10, 2f
	tbz	x8, #63, 1f
	bl	patterns_turn
	b	3f
1:	ldp	x0, x1, [x9, #JOB_ARGUMENTS]
	ldr	x2, [x9, #JOB_ARGUMENTS + 16]
	svc	#0
	b	3f
2:	ldr	x11, [x10]
	cbz	x11, 2b
3:	str	xzr, [x9, #JOB_LOADED]
	store	JOB_SEEN_AFTER
	if_variant VARIANT_STREAMING, SMSTOP_SM
	load	JOB_SAVED
	ldp	x29, x30, [sp], #16
	ret
	.size	patterns_run, . - patterns_run

/* Sleeps for a millisecond, and exits. */
	.globl	pristine_start
pristine_start:
	ldr	x1, =1000000
	stp	xzr, x1, [sp, #-16]!
	mov	x0, sp
	mov	x1, #0
	mov	x8, #__NR_nanosleep
	svc	#0
	mov	x8, #__NR_exit
	svc	#0

	.section .note.GNU-stack, "", %progbits
