/* SPDX-License-Identifier: GPL-2.0 */
/* Stands in for all of the kernel's headers, so that the module's parsers build as they are. */
#ifndef KW_SHIM_KERNEL_H
#define KW_SHIM_KERNEL_H
/* NOLINTBEGIN(bugprone-reserved-identifier): the names are the kernel's. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/types.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;
typedef unsigned int gfp_t;
typedef int atomic_t;

#define __user
#define __percpu
#define __rcu
#define noinline
#define likely(condition)	(condition)
#define unlikely(condition)	(condition)
#define WRITE_ONCE(to, value)	((to) = (value))
#undef __always_inline
#define __always_inline		inline
#define fallthrough		__attribute__((__fallthrough__))
#define IS_ENABLED(option)	0
#define BUILD_BUG_ON(condition)	_Static_assert(!(condition), "")

#define U8_MAX			UINT8_MAX
#define U16_MAX			UINT16_MAX
#define U32_MAX			UINT32_MAX
#define U64_MAX			UINT64_MAX
#define BITS_PER_BYTE		8
#define SZ_1M			(1 << 20)
#define PAGE_SHIFT		12
#define THREAD_SIZE		16384UL
#define TASK_COMM_LEN		16
#define KSYM_SYMBOL_LEN		700
#define NSEC_PER_USEC		1000L
#define USEC_PER_SEC		1000000L

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define __stringify(macro)	QUOTED(macro)
#define QUOTED(words)		#words
#define DIV_ROUND_UP(n, d)	(((n) + (d) - 1) / (d))
#define ALIGN(n, to)		(DIV_ROUND_UP(n, to) * (to))
#define BIT_ULL(n)		(0x1ULL << (n))
#define BIT			BIT_ULL
#define REPEAT_BYTE(byte)	(~0UL / 0xff * (byte))
#define __ffs			__builtin_ctzl
#define GENMASK_ULL(high, low)	(~0ULL >> (63 - (high)) & ~0ULL << (low))
#define GENMASK			GENMASK_ULL
#define lower_32_bits(n)	((u32)(n))
#define upper_32_bits(n)	((u32)((n) >> 32))
#define is_power_of_2(n)	(__builtin_popcountll(n) == 1)
#define sign_extend64(n, top)	((s64)((u64)(n) << (63 - (top))) >> (63 - (top)))
#define min(a, b)		((a) < (b) ? (a) : (b))
#define max(a, b)		((a) > (b) ? (a) : (b))
#define min_t(type, a, b)	min((type)(a), (type)(b))
#define max_t(type, a, b)	max((type)(a), (type)(b))
#define clamp_t(type, n, a, b)	min_t(type, max_t(type, n, a), b)
#define min_not_zero(a, b)	min((a) ?: (b), (b) ?: (a))

#define ERR_PTR(err)		((void *)(long)(err))
#define PTR_ERR(pointer)	((long)(pointer))
#define IS_ERR(pointer)		((unsigned long)(pointer) > -4096UL)

/* The kernel's letters are those of Latin-1. */
#define isascii(c)		((u8)(c) < 0x80)
#define isdigit(c)		((u8)((c) - '0') < 10)
#define isalnum(c)		(isdigit(c) || (u8)(((c) | 0x20) - 'a') < 26 || \
				 ((u8)(c) >= 0xc0 && ((u8)(c) | 0x20) != 0xf7))

#define scnprintf		snprintf
#define kbasename(path)		((const char *)basename(path))
size_t str_has_prefix(const char *text, const char *prefix);
void strscpy(char *to, const char *from, size_t size);
int kstrtou64(const char *text, unsigned int base, u64 *number);
int kstrtouint(const char *text, unsigned int base, unsigned int *number);
void sprint_symbol(char *to, unsigned long address);

/* The allocation that takes this from 1 to 0 fails. */
extern unsigned int allocations_until_failure;
bool may_allocate(void);

#define kzalloc(size, gfp)		(may_allocate() ? calloc(size, 1) : NULL)
#define kstrdup(text, gfp)		(may_allocate() ? strdup(text) : NULL)
#define kstrndup(text, size, gfp)	(may_allocate() ? strndup(text, size) : NULL)
#define kfree(memory)			free((void *)(memory))
#define kvzalloc			kzalloc
#define kvfree				kfree
#define flex_array_size(p, member, n)	((size_t)(n) * sizeof(*(p)->member))
#define struct_size(p, member, n)	(sizeof(*(p)) + flex_array_size(p, member, n))
long totalram_pages(void);
long si_mem_available(void);

struct seq_buf {
	FILE *stream;
};

#define seq_buf_printf(out, ...) fprintf((out)->stream, __VA_ARGS__)

/* No real file is touched: a path's own text says what it leads to. */
struct path {
	const char *dentry;
};

#define kern_path(name, flags, path)	((path)->dentry = (name), strstr(name, "no") ? -ENOENT : 0)
#define d_is_reg(dentry)		(!strstr(dentry, "dev"))
#define path_permission(path, mask)	(strstr((path)->dentry, "root") ? -EACCES : 0)
#define dentry_open(path, flags, cred)	(kzalloc(1, 0) ?: ERR_PTR(-ENOMEM))
#define path_put(path)			((void)(path))
#define fput				kfree

struct file {
	long other;
	struct path f_path;
};

struct dentry {
	struct { u64 hash_len; const char *name; } d_name;
};

#define local_irq_save(flags)		((flags) = 0)
#define local_irq_restore(flags)	((void)(flags))
#define UNIX_PATH_MAX			108

/* The registers are x86's, on any machine. */
#define __KERNEL_CS 0x10

struct pt_regs {
	unsigned long r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di;
	unsigned long orig_ax, ip, cs, flags, sp, ss;
};

/* Only their names matter. */
struct list_head {};
struct hlist_node {};
struct hlist_head {};

/* NOLINTEND(bugprone-reserved-identifier) */
#endif
