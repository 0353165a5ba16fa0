/* SPDX-License-Identifier: GPL-2.0 */
/* See samples.h. */

#ifdef __x86_64__
#define JUMP jmp
#else
#define JUMP b
#endif

.macro name label
	.globl	\label
	.hidden	\label
\label:
.endm

.macro list label
	.pushsection .data
	.balign	8
	name	\label
	.popsection
.endm

.macro end_list
	.pushsection .data
	.quad	0, 0
	.popsection
.endm

.macro sample text
1:	\text
	JUMP	sample_end
	.pushsection .rodata
2:	.asciz	"\text"
	.popsection
	.pushsection .data
	.quad	1b, 2b
	.popsection
.endm

	.section .note.GNU-stack, "", %progbits
	.data
	.balign	8
	name	cpu
	.zero	8 * 33
own_stack:
	.quad	0
start:
	.quad	0
constant:
	.quad	0x8877665500010203
	.text
	.balign	4
	name	unused_entry
	nop

#if defined(__x86_64__)

#define REGISTERS rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15

	name	run_sample
	.irp	register, rbx, rbp, r12, r13, r14, r15
	push	%\register
	.endr
	mov	%rsp, own_stack(%rip)
	mov	%rdi, start(%rip)
	pushq	cpu + 8 * 32(%rip)
	popfq
	.set	number, 0
	.irp	register, REGISTERS
	mov	cpu + 8 * number(%rip), %\register
	.set	number, number + 1
	.endr
	jmp	*start(%rip)

	name	sample_end
	.set	number, 0
	.irp	register, REGISTERS
	mov	%\register, cpu + 8 * number(%rip)
	.set	number, number + 1
	.endr
	mov	own_stack(%rip), %rsp
	pushfq
	popq	cpu + 8 * 32(%rip)
	pushq	$0
	popfq
	.irp	register, r15, r14, r13, r12, rbp, rbx
	pop	%\register
	.endr
	ret

	list	performed
	name	load_sample
	sample	"mov (%rdi), %rax"
	name	stack_sample
	sample	"ret"
	name	frame_sample
	sample	"sub $0x18, %rsp"
	sample	"rep ret"
	sample	"endbr64"
	sample	"nopl 8(%rax,%rax,2)"
	sample	"sub $0x1a8, %rsp"
	sample	"add $-128, %rsp"
	sample	"and $-32, %rsp"
	sample	"mov %rsp, %rbp"
	sample	"mov %esi, %r9d"
	sample	"mov %r15, %rdx"
	sample	"{load} mov %r8d, %ecx"
	sample	"mov $0x80000001, %r10d"
	sample	"mov $-2, %rbx"
	sample	"movabs $0x8877665544332211, %r11"
	sample	"mov 12(%rdi), %r8d"
	sample	"mov -8(%r13,%r12,8), %rsi"
	sample	"mov 0x100(%rsp), %r14"
	sample	"mov (%r13), %edx"
	sample	"mov constant(%rip), %rax"
	sample	"movzbl 3(%rdi), %eax"
	sample	"movzwl 6(%rdi), %r9d"
	sample	"movzbl %sil, %ecx"
	sample	"movsbl (%rdi), %ebp"
	sample	"movsbq %dl, %rdx"
	sample	"movswq 2(%r13), %r15"
	sample	"movswl %si, %esi"
	sample	"movslq %esi, %rax"
	sample	"movslq 4(%rdi), %rbx"
	sample	"lea (%rsi,%rsi,2), %rax"
	sample	"lea -1(%rdx,%r9), %ecx"
	sample	"lea 0x12345(,%r12,4), %r8"
	sample	"lea -0x400(%rsp), %r12"
	sample	"lea (%r12), %rbx"
	sample	"lea constant(%rip), %rdx"
	sample	"add %rsi, %rax"
	sample	"add $1, %ecx"
	sample	"add $0x12345, %eax"
	sample	"add 8(%rdi), %r10"
	sample	"sub %edx, %esi"
	sample	"sub %r8, %r9"
	sample	"or $-1, %r8d"
	sample	"or %rdx, %rcx"
	sample	"and $0x7fffffff, %esi"
	sample	"and (%rdi), %rax"
	sample	"xor %eax, %eax"
	sample	"xor %r9, %r10"
	sample	"xor $-0x1000, %rax"
	sample	"cmp %rsi, %rdx"
	sample	"cmp %r8d, %ecx"
	sample	"cmp %sil, %dl"
	sample	"cmp $-1, %esi"
	sample	"cmp $0x80, %al"
	sample	"cmp $0x1000, %r9"
	sample	"cmp 16(%r13), %rsp"
	sample	"cmp %eax, 4(%rdi)"
	sample	"cmpb $0, constant(%rip)"
	sample	"cmpl $0x10203, constant(%rip)"
	sample	"cmpq $-5, 8(%rdi)"
	sample	"test %rsi, %rsi"
	sample	"test %edx, %r11d"
	sample	"test %bpl, %cl"
	sample	"test $0x81, %al"
	sample	"test $0x80000000, %eax"
	sample	"test $-256, %r8"
	sample	"testb $0x90, 1(%rdi)"
	end_list

	list	stepped
	sample	"adc %rsi, %rax"
	sample	"sbb $1, %ecx"
	sample	"cmp %ah, %dl"
	sample	"movzbl %ch, %eax"
	sample	"add %sil, %al"
	sample	"mov %si, %ax"
	sample	"mov %rsi, (%rdi)"
	sample	"addl $1, (%rdi)"
	sample	"movl $1, (%rdi)"
	sample	"mov 1(%rdi), %rax"
	sample	"mov %fs:0, %rax"
	sample	"lea (%esi,%edx), %rax"
	sample	"neg %rsi"
	sample	"not %edx"
	sample	"pop %rbx"
	sample	"ret $8"
	end_list

#elif defined(__aarch64__)

/* x17 is the harness's own. */
#define LOW 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18
#define PRESERVED 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30

	name	run_sample
	.irp	number, PRESERVED
	str	x\number, [sp, #-16]!
	.endr
	adrp	x17, cpu
	add	x17, x17, :lo12:cpu
	mov	x1, sp
	stp	x1, x0, [x17, #own_stack - cpu]
	ldp	x0, x1, [x17, #8 * 31]
	mov	sp, x0
	msr	nzcv, x1
	.irp	number, LOW, PRESERVED
	ldr	x\number, [x17, #8 * \number]
	.endr
	ldr	x17, [x17, #start - cpu]
	br	x17

	name	sample_end
	adrp	x17, cpu
	add	x17, x17, :lo12:cpu
	.irp	number, LOW, PRESERVED
	str	x\number, [x17, #8 * \number]
	.endr
	mov	x0, sp
	mrs	x1, nzcv
	stp	x0, x1, [x17, #8 * 31]
	ldr	x0, [x17, #own_stack - cpu]
	mov	sp, x0
	.irp	number, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19
	ldr	x\number, [sp], #16
	.endr
	ret

	list	performed
	name	load_sample
	sample	"ldr x1, [x0]"
	name	stack_sample
	sample	"stp x29, x30, [sp, #-16]!"
	name	frame_sample
	sample	"sub sp, sp, #0x30"
	sample	"stp x19, xzr, [sp, #-512]!"
	sample	"hint #34"
	sample	"hint #38"
	sample	"mov x29, sp"
	sample	"mov x3, x30"
	sample	"mov w4, w5"
	sample	"mov x6, xzr"
	sample	"mov w1, #0x8000"
	sample	"mov w2, #-2"
	sample	"mov w3, #0x80000000"
	sample	"mov x7, #-1"
	sample	"mov x8, #0x1234000000000000"
	sample	"movn x9, #5, lsl #32"
	sample	"sxtw x2, w3"
	sample	"add x1, x2, #0xfff"
	sample	"add w1, w2, #1, lsl #12"
	sample	"sub w3, w3, #1"
	sample	"subs x4, x5, #1"
	sample	"adds w4, w5, #1"
	sample	"cmp x1, #0"
	sample	"cmp w2, #1"
	sample	"cmn x3, #1"
	sample	"cmp sp, #16"
	sample	"cmp x1, x2"
	sample	"cmp w3, w4"
	sample	"cmn w5, w6"
	sample	"add x1, x2, x3"
	sample	"sub w7, w8, w9"
	sample	"neg x1, x2"
	sample	"negs w1, w2"
	sample	"ldr x16, [x28, #16]"
	sample	"ldr w1, [x0, #4]"
	sample	"ldrh w2, [x0, #6]"
	sample	"ldrb w3, [x0, #255]"
	sample	"ldr x30, [sp, #8]"
	sample	"ldr xzr, [x0]"
	end_list

	list	stepped
	sample	"movk x1, #5"
	sample	"add x1, x2, x3, lsl #2"
	sample	"orr x1, x2, x3"
	sample	"adc x1, x2, x3"
	sample	"ldrsw x1, [x0]"
	sample	"ldr x1, [x0], #8"
	sample	"str x1, [x0]"
	sample	"stp x1, x2, [sp, #16]"
	sample	"stp w1, w2, [sp, #-16]!"
	sample	"stp x1, x2, [x0, #-16]!"
	sample	"ldp x1, x2, [x0]"
	end_list

#endif
