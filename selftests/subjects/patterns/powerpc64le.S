/* SPDX-License-Identifier: GPL-2.0 */
#include <asm/unistd.h>

#include "patterns.h"

/* The job is in r31 throughout. The control registers pass through f0 and v0. */
.macro	load state
	lfd	0, \state + STATE_CONTROL(31)
	mtfsf	0xff, 0
	addi	4, 31, \state + STATE_CONTROL + 16
	lvx	0, 0, 4
	mtvscr	0
	.set	n, 0
	.rept	64
	addi	4, 31, \state + 16 * n
	lxvd2x	n, 0, 4
	xxswapd	n, n
	.set	n, n + 1
	.endr
.endm

.macro	store state
	.set	n, 0
	.rept	64
	addi	4, 31, \state + 16 * n
	xxswapd	n, n
	stxvd2x	n, 0, 4
	.set	n, n + 1
	.endr
	mffs	0
	stfd	0, \state + STATE_CONTROL(31)
	mfvscr	0
	addi	4, 31, \state + STATE_CONTROL + 16
	stvx	0, 0, 4
.endm

	.abiversion 2
	.text
	.type	patterns_turn, @function
patterns_turn:
	nop
	store	JOB_SEEN_BEFORE
	load	JOB_AFTER
	blr
	.size	patterns_turn, . - patterns_turn

	.globl	patterns_run
	.type	patterns_run, @function
patterns_run:
	mflr	0
	std	0, 16(1)
	std	31, -8(1)
	stdu	1, -48(1)
	mr	31, 3
	store	JOB_SAVED
	load	JOB_BEFORE
	ld	4, JOB_SEED(31)
	std	4, JOB_LOADED(31)
	ld	0, JOB_SYSCALL(31)
	ld	4, JOB_WAIT(31)
	cmpdi	4, 0
	bne	2f
	cmpdi	0, 0
	bge	1f
	bl	patterns_turn
	b	3f
1:	ld	3, JOB_ARGUMENTS(31)
	ld	4, JOB_ARGUMENTS + 8(31)
	ld	5, JOB_ARGUMENTS + 16(31)
	sc
	b	3f
2:	ld	5, 0(4)
	cmpdi	5, 0
	beq	2b
3:	li	4, 0
	std	4, JOB_LOADED(31)
	store	JOB_SEEN_AFTER
	load	JOB_SAVED
	addi	1, 1, 48
	ld	31, -8(1)
	ld	0, 16(1)
	mtlr	0
	blr
	.size	patterns_run, . - patterns_run

/* Sleeps for a millisecond, and exits. */
	.globl	pristine_start
pristine_start:
	li	4, 0
	lis	5, 1000000@h
	ori	5, 5, 1000000@l
	std	4, -16(1)
	std	5, -8(1)
	addi	3, 1, -16
	li	0, __NR_nanosleep
	sc
	li	0, __NR_exit
	sc

	.section .note.GNU-stack, "", @progbits
