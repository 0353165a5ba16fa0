/* SPDX-License-Identifier: GPL-2.0 */
/* System calls for a 32-bit program that has no C library. Include it once. */
#ifndef KW_COMPAT_SYSTEM_CALL_H
#define KW_COMPAT_SYSTEM_CALL_H

/* i386 and ARM have the same numbers. */
enum { EXIT = 1, READ = 3, WRITE = 4, OPEN = 5, IOCTL = 54, GETPPID = 64 };
enum { PREAD64 = 180, MMAP2 = 192 };
enum { READ_WRITE = 2, MAY_READ_WRITE = 3, SHARED = 1 };

/* Takes the number of a system call, and six arguments. */
long call(const long *words);

#ifdef __arm__
enum { ARGUMENT_REGISTER = 0, OPENAT = 322 };
__asm__("call: push {r4-r7}; ldr r7, [r0], #4; ldm r0, {r0-r5}; svc 0; pop {r4-r7}; bx lr");
#else
enum { ARGUMENT_REGISTER = 5, OPENAT = 295 };
__asm__("call: push %ebx; push %esi; push %edi; push %ebp; mov 20(%esp), %eax; mov 4(%eax), %ebx;"
	"mov 8(%eax), %ecx; mov 12(%eax), %edx; mov 16(%eax), %esi; mov 20(%eax), %edi;"
	"mov 24(%eax), %ebp; mov (%eax), %eax; int $0x80; pop %ebp; pop %edi; pop %esi; pop %ebx;"
	"ret");
#endif

#define CALL(...) call((const long[7]) { __VA_ARGS__ })
#define NEED(condition) ((condition) ? 0 : CALL(EXIT, __LINE__))

void start(void);

#endif
