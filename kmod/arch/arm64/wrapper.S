/* SPDX-License-Identifier: GPL-2.0 */
/* See arch/wrapper.h. The frame is made as a compiler would, for unwind.c to recognise. */
#include <linux/linkage.h>
#include <asm/assembler.h>

#include "arch/wrapper.h"

#define FRAME	32
#define SLOT	16
/* x0 to x7, and the address for a large result. */
#define SAVED	80

/* Where the kernel chooses at boot, x18 may not be set up, and it would rather sign addresses. */
#if defined(CONFIG_SHADOW_CALL_STACK) && !defined(CONFIG_DYNAMIC_SCS)
#define HAS_SHADOW_STACK
#endif

.macro end_frame
	ldp	x29, x30, [sp], #FRAME
#ifdef HAS_SHADOW_STACK
	ldr	x30, [x18, #-8]!
#endif
#ifdef CONFIG_ARM64_PTR_AUTH_KERNEL
	hint	#29	// autiasp
#endif
.endm

	.text
	.balign KW_STUB_SIZE
SYM_CODE_START_NOALIGN(kw_stubs)
	.set number, 0
	.rept KW_NR_STUBS
	mov	w9, #number
	b	kw_wrapper
	.set number, number + 1
	.endr
SYM_CODE_END(kw_stubs)

SYM_CODE_START_LOCAL(kw_wrapper)
#ifdef CONFIG_ARM64_PTR_AUTH_KERNEL
	hint	#25	// paciasp
#endif
#ifdef HAS_SHADOW_STACK
	str	x30, [x18], #8
#endif
	stp	x29, x30, [sp, #-FRAME]!
	mov	x29, sp
	stp	x0, x1, [sp, #-SAVED]!
	stp	x2, x3, [sp, #16]
	stp	x4, x5, [sp, #32]
	stp	x6, x7, [sp, #48]
	str	x8, [sp, #64]
	mov	x0, sp
	mov	x1, x9
	bl	kw_wrapper_enter
	mov	x9, x0
	mov	x10, x1
	ldr	x8, [sp, #64]
	ldp	x6, x7, [sp, #48]
	ldp	x4, x5, [sp, #32]
	ldp	x2, x3, [sp, #16]
	ldp	x0, x1, [sp], #SAVED
	cbz	x9, .Lstep_aside

	str	x9, [sp, #SLOT]
	blr	x10
SYM_INNER_LABEL(kw_wrapper_return, SYM_L_GLOBAL)
	stp	x0, x1, [sp, #-16]!
	mov	x0, sp
	ldr	x1, [x29, #SLOT]
	bl	kw_wrapper_leave
	ldp	x0, x1, [sp], #16
	end_frame
	ret

.Lstep_aside:
	end_frame
	br	x10
SYM_CODE_END(kw_wrapper)
