/* SPDX-License-Identifier: GPL-2.0 */
/* See arch/wrapper.h. The frames are made as a compiler would, for unwind.c to recognise. */
#include <linux/linkage.h>
#include <asm/ppc_asm.h>

#include "arch/wrapper.h"

#define LINK		16
/* The frame for the entry. */
#define ARGUMENTS	32
#define ENTRY_TOC	96
#define ENTRY_FRAME	112
/* The smaller one that stays during the call. */
#define SLOT		32
#define OWN_TOC		40
#define RESULT		32	/* in the place of those two */
#define BODYS_TOC	48
#define FRAME		64

	.abiversion 2
	.text
	.balign KW_STUB_SIZE
SYM_CODE_START_NOALIGN(kw_stubs)
	.set number, 0
	.rept KW_NR_STUBS
	li	r11, number
	b	kw_wrapper
	.set number, number + 1
	.endr
SYM_CODE_END(kw_stubs)

/* ctr has the stub's address, and r2 the TOC of the function's module. */
SYM_CODE_START_LOCAL(kw_wrapper)
	mflr	r0
	std	r0, LINK(r1)
	stdu	r1, -ENTRY_FRAME(r1)
	std	r2, ENTRY_TOC(r1)
	.irp n, 3, 4, 5, 6, 7, 8, 9, 10
	std	\n, ARGUMENTS + 8 * (\n - 3)(r1)
	.endr
	mfctr	r2
	sldi	r12, r11, 3
	sub	r2, r2, r12
	addis	r2, r2, (.TOC. - kw_stubs)@ha
	addi	r2, r2, (.TOC. - kw_stubs)@l
	addi	r3, r1, ARGUMENTS
	mr	r4, r11
	bl	kw_wrapper_enter
	nop
	mr.	r11, r3
	mtctr	r4
	mr	r12, r2
	.irp n, 3, 4, 5, 6, 7, 8, 9, 10
	ld	\n, ARGUMENTS + 8 * (\n - 3)(r1)
	.endr
	ld	r2, ENTRY_TOC(r1)
	addi	r1, r1, ENTRY_FRAME
	ld	r0, LINK(r1)
	mtlr	r0
	beq	.Lstep_aside

	stdu	r1, -FRAME(r1)
	std	r11, SLOT(r1)
	std	r2, BODYS_TOC(r1)
	std	r12, OWN_TOC(r1)
	/* After its ftrace site, a function may expect its return address in r0 too. */
	addis	r12, r12, kw_wrapper_return@toc@ha
	addi	r0, r12, kw_wrapper_return@toc@l
	bctrl
SYM_INNER_LABEL(kw_wrapper_return, SYM_L_GLOBAL)
	ld	r2, OWN_TOC(r1)
	std	r4, RESULT + 8(r1)
	ld	r4, SLOT(r1)
	std	r3, RESULT(r1)
	addi	r3, r1, RESULT
	bl	kw_wrapper_leave
	nop
	ld	r3, RESULT(r1)
	ld	r4, RESULT + 8(r1)
	ld	r2, BODYS_TOC(r1)
	addi	r1, r1, FRAME
	ld	r0, LINK(r1)
	mtlr	r0
	blr

.Lstep_aside:
	bctr
SYM_CODE_END(kw_wrapper)
