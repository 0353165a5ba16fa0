/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The contract between the kwitness module and its users: the commands of
 * /dev/kwitness, fetch programs, rings and records. docs/abi.md is the guide.
 *
 * Every struct has one layout for 32-bit and 64-bit callers. Numbers given
 * out here are never reused, and requests only grow at their end. Any enum may get
 * more values; docs/abi.md says what a reader does with those that it does not know.
 */
#ifndef _UAPI_KWITNESS_H
#define _UAPI_KWITNESS_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define KWITNESS_DEVICE		"/dev/kwitness"

/* Additions are announced by feature bits and leave this number alone. */
#define KWITNESS_ABI_VERSION	1

/**
 * struct kwitness_request - the start of every command's argument
 * @size:   in: the size of the whole argument as the caller knows it. Bytes
 *          that the module does not know must be zero.
 *          out: how many bytes the module knows and has filled in.
 * @flags:  the command's flags; unknown ones are refused
 * @reason: out: enum kwitness_reason; not zero if the command failed
 * @index:  out: what was wrong, as told beside each reason
 */
struct kwitness_request {
	__u32 size;
	__u32 flags;
	__u32 reason;
	__u32 index;
};

enum kwitness_reason {
	KWITNESS_REASON_NONE		= 0,

	/* The request. Index: the byte offset of the field in it. */
	KWITNESS_REASON_FIELD		= 1,	/* not a valid value */
	KWITNESS_REASON_UNKNOWN		= 2,	/* a flag or field of a later version */
	KWITNESS_REASON_POINTER		= 3,	/* points at unreadable memory */
	KWITNESS_REASON_LIMIT		= 4,	/* beyond a limit in kwitness_info */

	/* The session and the machine. Index: 0. */
	KWITNESS_REASON_ORDER		= 16,	/* not at this stage of the session */
	KWITNESS_REASON_LOCKDOWN	= 17,
	KWITNESS_REASON_MEMORY		= 18,
	KWITNESS_REASON_NO_TASK		= 19,
	KWITNESS_REASON_INTERRUPTED	= 20,	/* by a signal; repeat to go on */
	KWITNESS_REASON_TOO_MANY_PROBES	= 21,
	KWITNESS_REASON_KERNEL		= 22,	/* errno is the kernel's own */
	KWITNESS_REASON_PRIVILEGE	= 23,	/* the caller lacks CAP_SYS_ADMIN */
	KWITNESS_REASON_MEMORY_LIMIT	= 24,	/* for all sessions together */
	KWITNESS_REASON_CGROUP_LIMIT	= 25,	/* for those in the caller's memory cgroup */
	KWITNESS_REASON_NO_UPROBES	= 26,	/* the kernel was built without them */
	KWITNESS_REASON_NO_FTRACE	= 27,	/* likewise; so no function is known to be safe */

	/*
	 * The place. Index: 0; for one of a user call's returns, its position from 1;
	 * from KWITNESS_IOC_START, the probe's id.
	 */
	KWITNESS_REASON_NO_FUNCTION	= 32,	/* no function has that name or start */
	KWITNESS_REASON_BLACKLISTED	= 33,	/* by the kernel's kprobes */
	KWITNESS_REASON_NOTRACE		= 34,
	KWITNESS_REASON_UNSAFE		= 35,	/* known to crash the machine */
	KWITNESS_REASON_FRAGMENT	= 36,	/* a .cold part: jumped to, not called */
	KWITNESS_REASON_PAST_END	= 37,	/* the offset is outside the function */
	KWITNESS_REASON_MID_INSTRUCTION	= 38,
	KWITNESS_REASON_INSTRUCTION	= 39,	/* of a kind that cannot be probed */
	KWITNESS_REASON_BUSY		= 40,	/* someone else rewrites this code */
	KWITNESS_REASON_FILE_FORMAT	= 41,	/* not a 64-bit ELF file of this machine's */
	KWITNESS_REASON_FILE_SYSTEM	= 42,	/* its code cannot be mapped or probed there */
	KWITNESS_REASON_FILE_REWRITTEN	= 43,	/* a session still probes its old contents */
	KWITNESS_REASON_NO_TRACEPOINT	= 44,
	KWITNESS_REASON_CHECKED_CALLS	= 45,	/* the kernel's CFI forbids the callback */
	KWITNESS_REASON_GRAPH_TRACER	= 46,	/* function_graph would undo a hooked return */
	KWITNESS_REASON_SHADOW_STACK	= 47,	/* a call, which uprobes run without one */
	/* These two are only in a probe's state. */
	KWITNESS_REASON_NOT_LOADED	= 48,	/* no load of its module has been seen */
	KWITNESS_REASON_OTHER_BUILD	= 49,	/* its module came with another build id */
	KWITNESS_REASON_NO_SEMAPHORE	= 50,	/* no counter in the file's data there */
	KWITNESS_REASON_OTHER_SEMAPHORE	= 51,	/* another tracer has given the place another */
	KWITNESS_REASON_SAMPLE_RATE	= 52,	/* too high, with those that are taken already */

	/* The program. Index: the operation, counting the entry ones first. */
	KWITNESS_REASON_OP_CODE		= 64,
	KWITNESS_REASON_OP_FIELD	= 65,	/* a bad size or flag, or an unused field set */
	KWITNESS_REASON_OP_SLOT		= 66,	/* out of range, unwritten, or holding data */
	KWITNESS_REASON_OP_REGISTER	= 67,
	KWITNESS_REASON_OP_RECORD_SIZE	= 68,	/* the record outgrows max_record_size */
	KWITNESS_REASON_SLOT_UNWRITTEN	= 69,	/* index: the slot */
	KWITNESS_REASON_OP_KEYS		= 70,	/* more than max_keys */
};

#define KWITNESS_FEATURE_KERNEL_CALL	(1ULL << 0)
#define KWITNESS_FEATURE_KERNEL_POINT	(1ULL << 1)
#define KWITNESS_FEATURE_FP_REGISTERS	(1ULL << 2)
#define KWITNESS_FEATURE_USER_PROBES	(1ULL << 3)	/* the four KWITNESS_PROBE_USER_* */
#define KWITNESS_FEATURE_TRACEPOINTS	(1ULL << 4)
#define KWITNESS_FEATURE_STACKS		(1ULL << 5)	/* both, and KWITNESS_IOC_MAPPING */
#define KWITNESS_FEATURE_CONDITIONS	(1ULL << 6)	/* REQUIRE, the operations that serve it,
							 * and KWITNESS_IOC_NARROW
							 */
#define KWITNESS_FEATURE_TALLIES	(1ULL << 7)
#define KWITNESS_FEATURE_WRAPPERS	(1ULL << 8)	/* only on kernels where they are safe */
#define KWITNESS_FEATURE_POOLS_PER_CPU	(1ULL << 9)	/* each of a kretprobe's @max_calls also
							 * takes a pointer on every possible CPU
							 */
#define KWITNESS_FEATURE_TEXT_BUFFERS	(1ULL << 10)	/* BUFFER takes F_RETRY and F_NULLABLE */
#define KWITNESS_FEATURE_DECODING	(1ULL << 11)	/* CURRENT to GLOB, PATH to CGROUP, PATTERN,
							 * and F_KERNEL
							 */
#define KWITNESS_FEATURE_FOLLOWING	(1ULL << 12)	/* KWITNESS_PROBE_FOLLOW_MODULE */
#define KWITNESS_FEATURE_SEMAPHORES	(1ULL << 13)
#define KWITNESS_FEATURE_NEW_FILES	(1ULL << 14)	/* and KWITNESS_IOC_IDENTIFY */
#define KWITNESS_FEATURE_ROLES		(1ULL << 15)	/* enum kwitness_role, what serves it, and
							 * KWITNESS_IOC_UNFINISHED
							 */
#define KWITNESS_FEATURE_SAMPLES	(1ULL << 16)

/* KWITNESS_IOC_INFO. All fields are results. */
struct kwitness_info {
	struct kwitness_request request;
	__u32 abi_version;
	__u32 machine;		/* the kernel's ELF machine, EM_* */
	__u64 features;
	char  release[32];	/* of the module; for people */
	__u64 min_ring_size;
	__u64 max_ring_size;
	__u32 max_probes;	/* in a session */
	__u32 max_ops;		/* in a probe, entry and return together */
	__u32 max_slots;
	__u32 max_record_size;
	__u32 max_calls;
	__u32 max_symbol_size;	/* with the final NUL */
	__u32 max_returns;	/* of a user call */
	__u32 max_user_stack;	/* bytes */
	/* When a module was last loaded, or 0. An older record may have addresses that it took. */
	__u64 module_loaded_ns;
	__u32 max_keys;		/* in a probe */
	/* Wrapped calls of stopped sessions that have yet to return; they hold the module. */
	__u32 lingering_calls;
	char  lingering_in[64];	/* the function of one of them; for people */
};

/* Leave out the calls of the process that sets the session up. */
#define KWITNESS_SETUP_SKIP_SELF	(1U << 0)
/* Make room for KWITNESS_ROLE_OUTER and _INNER. */
#define KWITNESS_SETUP_WITHIN		(1U << 1)

/* Of all open spans together. Each takes its span_size, and KWITNESS_SPAN_OVERHEAD at most. */
#define KWITNESS_MAX_SPAN_BYTES		(1U << 31)
#define KWITNESS_SPAN_OVERHEAD		48
/* What a span needs for a kernel stack. */
#define KWITNESS_SPAN_STACK_SIZE	2048

/**
 * struct kwitness_setup - KWITNESS_IOC_SETUP: make the rings; once, and first
 * @request:     takes KWITNESS_SETUP_*
 * @ring_size:   bytes of records per CPU, a power of two
 * @wakeup_size: poll() reports a ring that holds this much; 0: a quarter of it
 * @map_size:    out: map CPU n's ring, shared, at n * @map_size with this length
 * @data_offset: out: where the records start in that mapping
 * @nr_cpus:     out: n is below this; mapping a CPU that has no ring fails with ENXIO
 * @reserved:    zero
 * @tally_size:  bytes of tallies per CPU, within the limits of a ring; or 0 for none
 * @max_spans:   make room for at least so many open spans and held calls; or 0 for none
 * @span_size:   with that: the bytes for each one's record and kernel stack, a multiple of 8
 */
struct kwitness_setup {
	struct kwitness_request request;
	__u64 ring_size;
	__u64 wakeup_size;
	__u64 map_size;
	__u64 data_offset;
	__u32 nr_cpus;
	__u32 reserved;
	__u64 tally_size;
	__u32 max_spans;
	__u32 span_size;
};

/* The process is selected only from its next successful exec on. */
#define KWITNESS_SELECT_FROM_EXEC	(1U << 0)

/*
 * KWITNESS_IOC_SELECT: trace this process, with all its threads and later
 * descendants. A session that selects nothing traces every task.
 */
struct kwitness_select {
	struct kwitness_request request;
	__u32 pid;		/* of any thread, in the caller's namespace */
	__u32 reserved;
};

#define KWITNESS_NARROW_COMM	(1U << 0)
#define KWITNESS_NARROW_CGROUP	(1U << 1)

/*
 * KWITNESS_IOC_NARROW, before the start: of the selected tasks, trace only those that
 * have this name, or are in or below this cgroup, at the moment of the entry.
 */
struct kwitness_narrow {
	struct kwitness_request request;
	char  comm[16];		/* ends with a NUL. Each is zero without its flag */
	__s32 cgroup;		/* a descriptor of a folder of cgroup version 2 */
	__u32 reserved;
};

/*
 * Fetch programs. A program fills the slots of a record. A slot holds a 64-bit
 * number, or refers to bytes in the record's data area, and has a status. An
 * operation whose input has failed passes that status on and reads nothing.
 * Slots keep their contents from a call's entry to its return.
 */
enum kwitness_op_code {
	KWITNESS_OP_CONST	= 1,	/* dst = imm */
	KWITNESS_OP_REG		= 2,	/* dst = register number imm */
	KWITNESS_OP_PID		= 3,	/* dst = the current process id */
	KWITNESS_OP_LOAD	= 4,	/* dst = the size (1 to 8) bytes at a + imm */
	KWITNESS_OP_BITS	= 5,	/* dst = size (1 to 64) bits of a, from bit imm up */
	KWITNESS_OP_DURATION	= 6,	/* among the return operations: dst = nanoseconds */
	KWITNESS_OP_WORD	= 7,	/* dst = 8 bytes of a's data from byte imm, 0 past its end;
					 * unavailable for a string that waits for the return
					 */
	/* dst = a && b, or a || b. One input that decides it is enough: the other may fail. */
	KWITNESS_OP_BOTH	= 8,
	KWITNESS_OP_EITHER	= 9,
	KWITNESS_OP_CURRENT	= 10,	/* dst = what enum kwitness_current imm names */
	KWITNESS_OP_SWAP	= 11,	/* dst = the lowest size (1 to 8) bytes of a, reversed */
	KWITNESS_OP_GLOB	= 12,	/* dst = whether a's data matches the PATTERNs before it;
					 * unavailable if that depends on bytes that were cut off
					 * or wait for the return, or takes too many steps
					 */
	KWITNESS_OP_START	= 13,	/* among an end's return operations: dst = slot imm of the
					 * record of the span's start
					 */

	/* dst = a OP b, or a OP imm with KWITNESS_OP_F_IMM, in 64 bits. */
	KWITNESS_OP_ADD		= 16,
	KWITNESS_OP_SUB		= 17,
	KWITNESS_OP_MUL		= 18,
	KWITNESS_OP_DIV		= 19,	/* unavailable for a zero divisor */
	KWITNESS_OP_MOD		= 20,	/* likewise */
	KWITNESS_OP_AND		= 21,
	KWITNESS_OP_OR		= 22,
	KWITNESS_OP_XOR		= 23,
	KWITNESS_OP_SHL		= 24,	/* unavailable for a count above 63 */
	KWITNESS_OP_SHR		= 25,	/* likewise */
	KWITNESS_OP_EQ		= 26,	/* these give 1 or 0 */
	KWITNESS_OP_NE		= 27,
	KWITNESS_OP_LT		= 28,
	KWITNESS_OP_LE		= 29,
	KWITNESS_OP_GT		= 30,
	KWITNESS_OP_GE		= 31,

	/* dst refers to data: it is not written again, and read only by WORD, GLOB and KEY. */
	KWITNESS_OP_BYTES	= 32,	/* the size bytes at a + imm */
	KWITNESS_OP_BUFFER	= 33,	/* b bytes at a + imm, at most size; none if b < 0 */
	KWITNESS_OP_STRING	= 34,	/* the string at a + imm: at most size bytes, no NUL */
	KWITNESS_OP_COMM	= 35,	/* the current task's name */
	/* These make at most size bytes of text. docs/abi.md has its forms. */
	KWITNESS_OP_PATH	= 36,	/* of mount a and dentry b; with F_IMM, of the struct path
					 * at a + imm
					 */
	KWITNESS_OP_FD		= 37,	/* what the task's descriptor (int)a is open for */
	KWITNESS_OP_SOCKET	= 38,	/* the two ends of the struct sock at a + imm */
	KWITNESS_OP_SOCKADDR	= 39,	/* the address of b bytes at a + imm; b < 0: not known */
	KWITNESS_OP_IPV4	= 40,	/* the address in the lowest 4 bytes of a */
	KWITNESS_OP_IPV6	= 41,	/* the one whose first 8 bytes are a, and the rest b */
	KWITNESS_OP_STRINGS	= 42,	/* for each string in the NULL-ended array at a + imm:
					 * a status byte, its characters and a NUL
					 */
	KWITNESS_OP_GATHER	= 43,	/* the bytes of the b struct iovec at a + imm */
	KWITNESS_OP_CGROUP	= 44,	/* the path of the current task's, of version 2 */
	KWITNESS_OP_START_DATA	= 45,	/* as START, for at most size bytes of that slot's data */

	/* These too end the use of dst. Each can be used once, among the entry operations. */
	KWITNESS_OP_KERNEL_STACK = 48,	/* dst refers to __u64 words: see enum kwitness_frame */
	KWITNESS_OP_USER_STACK	= 49,	/* dst = the token of a struct kwitness_user_stack
					 * with at most size bytes of the stack, a multiple of 8
					 */

	/* The rest have no dst. */
	KWITNESS_OP_REQUIRE	= 64,	/* ends the call's tracing if a is 0, or has failed */
	/*
	 * The slot of one of these is not written again. With one of the last two, the
	 * record goes into a struct kwitness_tally, and can have no stacks.
	 */
	KWITNESS_OP_KEY		= 65,	/* a is a part of the tally's key */
	KWITNESS_OP_TALLY	= 66,	/* of the number in a */
	KWITNESS_OP_TALLY_DURATION = 67,
	/*
	 * Adds the lowest size (1 to 8) bytes of imm to the next GLOB's pattern. In that, * is any
	 * text, ? any one character of UTF-8, and a backslash makes the next byte plain.
	 */
	KWITNESS_OP_PATTERN	= 68,
	/*
	 * Once in a start, or among an end's entry operations: the number in a pairs them, and is
	 * not written again. Without it, the thread does.
	 */
	KWITNESS_OP_SPAN_KEY	= 69,
	/*
	 * Once in a start that is a point in the kernel, and has no stacks: the span is of the thread
	 * whose id in the initial namespace is in a. That one must be selected, and is in the record.
	 */
	KWITNESS_OP_SPAN_TASK	= 70,
};

#define KWITNESS_MAX_PATTERN	256

/* Ids of tasks are those of a record's namespace. */
enum kwitness_current {
	KWITNESS_CURRENT_TID	= 0,
	KWITNESS_CURRENT_PPID	= 1,
	KWITNESS_CURRENT_UID	= 2,	/* the real ones, in the initial user namespace */
	KWITNESS_CURRENT_GID	= 3,
	KWITNESS_CURRENT_CPU	= 4,
	KWITNESS_CURRENT_TASK	= 5,	/* the address of its struct task_struct */
	KWITNESS_CURRENT_TIME	= 6,	/* CLOCK_MONOTONIC, in nanoseconds */
};

/*
 * A kernel stack is a list of return addresses from the innermost out, and of these
 * marks. It does not count towards max_record_size. A user probe's is empty.
 * Every word below 4096 is a mark.
 */
enum kwitness_frame {
	KWITNESS_FRAME_EXACT	= 1,	/* the next word is an instruction's own address */
	KWITNESS_FRAME_UNKNOWN	= 2,	/* frames may be missing here */
	KWITNESS_FRAME_CUT	= 3,	/* there was no room for the rest */
};

#define KWITNESS_OP_F_IMM	(1U << 0)	/* ADD to GE, PATH */
#define KWITNESS_OP_F_SIGNED	(1U << 1)	/* BITS, DIV, MOD, SHR, LT to GE, TALLY */
#define KWITNESS_OP_F_USER	(1U << 2)	/* reads of memory: a kernel address faults */
#define KWITNESS_OP_F_RETRY	(1U << 3)	/* STRING, BUFFER, SOCKADDR, GATHER at entry: user
						 * memory that faults is read again at return, so
						 * b is not written again. REQUIRE at entry: a
						 * failed slot lets the call go on
						 */
#define KWITNESS_OP_F_NULLABLE	(1U << 4)	/* BUFFER: the address 0 gives STATUS_NULL */
#define KWITNESS_OP_F_KERNEL	(1U << 5)	/* reads of memory: a user address faults. Without
						 * it, a user probe's reads all have F_USER
						 */
#define KWITNESS_OP_F_CWD	(1U << 6)	/* FD: AT_FDCWD gives the working directory. Without
						 * it, all negative numbers give an empty text
						 */
#define KWITNESS_OP_F_JOINED	(1U << 7)	/* STRINGS: one text, with spaces between them */
#define KWITNESS_OP_F_BYTES	(1U << 8)	/* GATHER: b counts bytes, and not buffers */
#define KWITNESS_OP_F_PROCESS	(1U << 9)	/* SPAN_KEY: each process has keys of its own */

/* Fields that an operation does not use must be zero. */
struct kwitness_op {
	__u16 code;
	__u16 flags;
	__u16 dst;
	__u16 a;
	__u16 b;
	__u16 reserved;
	__u32 size;
	__u64 imm;
};

/* General registers go by their DWARF numbers, and the rest by these. */
enum kwitness_register {
	KWITNESS_REG_PC		= 0x8000,	/* at return, where the caller goes on */
	KWITNESS_REG_FLAGS	= 0x8001,	/* x86 flags, arm64 pstate, POWER msr */
	KWITNESS_REG_PPC_LR	= 0x8100,
	KWITNESS_REG_PPC_CTR	= 0x8101,
	KWITNESS_REG_PPC_XER	= 0x8102,
	KWITNESS_REG_PPC_CR	= 0x8103,

	/* These and the macros below are the task's user-mode values, in every kind of probe. */
	KWITNESS_REG_X86_MXCSR	= 0x8200,
	KWITNESS_REG_X86_FCW	= 0x8201,
	KWITNESS_REG_X86_FSW	= 0x8202,
	KWITNESS_REG_ARM64_FPSR	= 0x8210,
	KWITNESS_REG_ARM64_FPCR	= 0x8211,
	KWITNESS_REG_PPC_FPSCR	= 0x8220,
	KWITNESS_REG_PPC_VSCR	= 0x8221,

	/* The thread pointer, which is r13 on POWER. Unavailable except in a user probe. */
	KWITNESS_REG_X86_FS_BASE = 0x8300,
	KWITNESS_REG_ARM64_TPIDR = 0x8310,
};

/*
 * 64 bits of vector register n; word 0 is the least significant. That is xmm
 * and ymm on x86, v on arm64, and vs on POWER, where fN is word 1 of vsN and vN
 * is vs(32 + N).
 */
#define KWITNESS_REG_VECTOR(n, word)	(0x10000 + 0x100 * (n) + (word))
/* st(n): word 0 is the significand, word 1 the sign and the exponent. Unavailable if empty. */
#define KWITNESS_REG_X87(n, word)	(0x20000 + 0x100 * (n) + (word))
/*
 * With KWITNESS_PROBE_FOLLOW_MODULE: the address of the nth of @symbols. Unavailable if the
 * module has none or several of that name, or if it is init memory and the function is not.
 */
#define KWITNESS_REG_MODULE_SYMBOL(n)	(0x30000 + (n))

enum kwitness_probe_kind {
	KWITNESS_PROBE_KERNEL_CALL	= 1,	/* a function's entry and return */
	KWITNESS_PROBE_KERNEL_POINT	= 2,	/* one instruction */
	KWITNESS_PROBE_USER_CALL	= 3,	/* those two, in a program or library */
	KWITNESS_PROBE_USER_POINT	= 4,

	/*
	 * These have no program and no records. They are put on the entries of the
	 * functions by which a program leaves calls without returning from them, so
	 * that no later arrival at a return address is taken for the call's return.
	 */
	KWITNESS_PROBE_USER_JUMP	= 5,	/* as longjmp(): may leave any call */
	KWITNESS_PROBE_USER_CATCH	= 6,	/* called by a frame whose callees are left */

	/*
	 * By @symbol. Its registers are those at the entry of a function with a pointer
	 * and then the tracepoint's arguments; only these and the stack pointer are available.
	 */
	KWITNESS_PROBE_TRACEPOINT	= 7,

	/*
	 * A point wherever a timer finds each CPU, every @period_ns, unless that is idle. It has no
	 * place, and no floating-point registers.
	 */
	KWITNESS_PROBE_SAMPLE		= 8,
};

#define KWITNESS_MIN_PERIOD_NS	100000
#define KWITNESS_MAX_PERIOD_NS	1000000000

/* How a probe works with others. docs/abi.md has their counts. */
enum kwitness_role {
	KWITNESS_ROLE_NONE	= 0,
	/* Its finished record opens a span, and waits there. It takes the place of any earlier one. */
	KWITNESS_ROLE_START	= 1,
	/*
	 * A point, in any task; or for a user probe, in any selected process. After its entry
	 * operations it closes the span of its key, if that is open, and runs its return
	 * operations. Its record is a call, with the start's task and time. A KERNEL_STACK is the
	 * start's, and a START gives the token of a user stack.
	 */
	KWITNESS_ROLE_END	= 2,
	/* A call with no return operations. Its entry's record is held until it returns. */
	KWITNESS_ROLE_HELD	= 3,
	/* A call. An inner probe has hits only while its task, or its interrupt, is in such a one. */
	KWITNESS_ROLE_OUTER	= 4,
	KWITNESS_ROLE_INNER	= 5,
};

/* Only tell whether the probe would be accepted. Needs no KWITNESS_IOC_SETUP. */
#define KWITNESS_PROBE_DRY_RUN		(1U << 0)
/* A user call can end elsewhere than at its @returns: also watch where it was called from. */
#define KWITNESS_PROBE_OTHER_EXITS	(1U << 1)
/* The function jumps to its own first instruction, which is then no new call. */
#define KWITNESS_PROBE_LOOPS_TO_ENTRY	(1U << 2)
/* A user call, jump or catch in Go, whose stacks move in memory and between threads. */
#define KWITNESS_PROBE_GOROUTINES	(1U << 3)
/*
 * A kernel call: the caller is certain that the function is not variadic, and takes nothing
 * on the stack. This allows a wrapper. If it is untrue, the function gets wrong arguments.
 */
#define KWITNESS_PROBE_ONLY_REGISTERS	(1U << 4)
/* A kernel call: the caller has seen that kprobes' blacklist spares it, which is slow to ask. */
#define KWITNESS_PROBE_OFF_BLACKLIST	(1U << 5)
/*
 * A kernel probe or tracepoint whose @symbol is "MODULE:NAME": it is in that module whenever the
 * build with @build_id is loaded, from before its init runs. It need not be loaded yet.
 */
#define KWITNESS_PROBE_FOLLOW_MODULE	(1U << 6)

#define KWITNESS_MAX_BUILD_ID		64
#define KWITNESS_MAX_MODULE_SYMBOLS	64

/**
 * struct kwitness_probe - KWITNESS_IOC_ADD: add a probe
 * @request:       takes the KWITNESS_PROBE_* flags
 * @kind:          enum kwitness_probe_kind
 * @id:            out: counts from 1 in each session
 * @address:       the function's start, or 0 to use @symbol; out: its start
 * @symbol:        points to "NAME" or "MODULE:NAME"; 0 when @address is given
 * @offset:        a kernel point: bytes into the function; 0 is its entry.
 *                 A user probe: where the instruction is in @file
 * @entry_ops:     points to the operations to run at the entry, or at the point
 * @return_ops:    calls only: points to those to run at the return
 * @nr_entry_ops:  their number
 * @nr_return_ops: their number
 * @nr_slots:      slots in each record; the program must write them all
 * @max_calls:     calls only: make room for this many in progress at once; 0: 2048
 * @file:          user probes only: a descriptor that is open for reading
 * @nr_returns:    user calls only: the number of @returns
 * @returns:       points to the offsets in @file (__u64) of the function's return
 *                 instructions
 * @build_id:      this and the next four are only for KWITNESS_PROBE_FOLLOW_MODULE.
 *                 It points to the bytes of the module's GNU build id
 * @symbols:       points to names of the module's symbols, each with its NUL
 * @build_id_size: in bytes
 * @symbols_size:  likewise
 * @distance:      from NAME to the function's start, so that one with namesakes can be given
 * @semaphore:     user probes only: where a USDT probe's 16-bit counter is in @file, or 0.
 *                 It is not zero in the processes that have the breakpoint
 * @role:          enum kwitness_role
 * @span:          a start or an end: any number but 0. Only those with the same one are paired
 * @start:         a start: any number. An end closes only the spans of starts that have its
 *                 number, unless that is 0
 * @period_ns:     samples only
 *
 * A user probe has no @address or @symbol. The module cannot tell whether an
 * offset is the start of an instruction; one that is not corrupts the program.
 */
struct kwitness_probe {
	struct kwitness_request request;
	__u32 kind;
	__u32 id;
	__u64 address;
	__u64 symbol;
	__u64 offset;
	__u64 entry_ops;
	__u64 return_ops;
	__u32 nr_entry_ops;
	__u32 nr_return_ops;
	__u32 nr_slots;
	__u32 max_calls;
	__s32 file;
	__u32 nr_returns;
	__u64 returns;
	__u64 build_id;
	__u64 symbols;
	__u32 build_id_size;
	__u32 symbols_size;
	__s64 distance;
	__u64 semaphore;
	__u32 role;
	__u32 span;
	__u32 start;
	__u32 period_ns;
};

/* KWITNESS_IOC_START: make all probes live at once. Later ones are live when added. */
struct kwitness_start {
	struct kwitness_request request;
	__u64 start_ns;		/* out: CLOCK_MONOTONIC; no record is earlier */
};

enum kwitness_loss {
	KWITNESS_LOSS_BUFFER_FULL	= 0,
	KWITNESS_LOSS_RECURSION		= 1,	/* the CPU was writing another record */
	KWITNESS_LOSS_ABANDONED		= 2,	/* left by exit, exec, longjmp or an exception */
	KWITNESS_LOSS_UNFINISHED	= 3,	/* not returned when the session stopped */
	KWITNESS_LOSS_NO_BUFFER		= 4,	/* on a CPU that came later, and has no ring */
	KWITNESS_LOSS_TOO_DEEP		= 5,	/* no room for another call in progress */
	KWITNESS_LOSS_RETURN_UNSEEN	= 6,	/* a user call that may have returned unnoticed */
	KWITNESS_LOSS_UNREADABLE	= 7,	/* the slot of a REQUIRE or a TALLY had failed */
	KWITNESS_LOSS_TOO_MANY_KEYS	= 8,	/* no room for another tally */
	KWITNESS_LOSS_OVERLOAD		= 9,	/* hits kept the CPU from other work */
	KWITNESS_LOSS_SUSPEND		= 10,	/* the machine or the CPU was going to sleep */
	KWITNESS_LOSS_CPU_OFFLINE	= 11,	/* the CPU was going offline, or coming back */
	KWITNESS_LOSS_TOO_MANY_SPANS	= 12,	/* no room for another open span, or held call */
};

/* Room for causes to come. Add up all of them. */
#define KWITNESS_MAX_LOSSES	16

enum kwitness_hook {
	KWITNESS_HOOK_KRETPROBE	= 1,
	KWITNESS_HOOK_KPROBE	= 2,
	KWITNESS_HOOK_UPROBE	= 3,
	KWITNESS_HOOK_TRACEPOINT = 4,
	KWITNESS_HOOK_WRAPPER	= 5,
	KWITNESS_HOOK_TIMER	= 6,
};

/* The probed module was unloaded, or the file written to; the probe has been silent since. */
#define KWITNESS_STATE_GONE	(1U << 0)
/* It stayed out of a selected process, whose calls are in no count: one that a debugger had; */
#define KWITNESS_STATE_DEBUGGED	(1U << 1)
/* or one that put a copy of the code in the file's place. */
#define KWITNESS_STATE_COPIED	(1U << 2)
/* It follows a module, and has missed a load of it, or seen none. The top byte says why. */
#define KWITNESS_STATE_STAYED_OUT	(1U << 3)
#define KWITNESS_STATE_REASON_SHIFT	24

/* One load of a followed module. The times are on CLOCK_MONOTONIC, and 0 until then. */
struct kwitness_load {
	__u64 loaded_ns;	/* or first seen */
	__u64 live_ns;		/* its init sections are freed after this */
	__u64 unloaded_ns;
	__u64 addresses[KWITNESS_MAX_MODULE_SYMBOLS];	/* of the probe's @symbols, or 0 */
};

#define KWITNESS_KEPT_LOADS	16

struct kwitness_loads {
	__u64 time_ns;		/* when this was so */
	__u64 count;		/* load n, from 0, is in @last[n % KWITNESS_KEPT_LOADS] */
	struct kwitness_load last[KWITNESS_KEPT_LOADS];
};

/*
 * KWITNESS_IOC_COUNTS: what happened to a probe's hits. Once the session has
 * stopped, hits = delivered + filtered + the sum of lost.
 */
struct kwitness_counts {
	struct kwitness_request request;
	__u32 id;		/* in, as is @loads; the rest are results */
	__u32 state;
	__u32 hook;		/* enum kwitness_hook; settled once live */
	__u32 reserved;
	__u64 hits;		/* by selected tasks */
	__u64 delivered;	/* to a ring, or a tally */
	__u64 filtered;
	__u64 missed;		/* hits of any task that the kernel never passed on */
	__u64 lost[KWITNESS_MAX_LOSSES];
	__u64 loads;		/* 0, or points to room for a struct kwitness_loads */
};

enum kwitness_mapping_change {
	KWITNESS_MAPPING_NONE		= 0,	/* there is no more for now */
	/* Code was mapped, in the place of whatever was there. */
	KWITNESS_MAPPING_FILE		= 1,
	KWITNESS_MAPPING_ANONYMOUS	= 2,
	KWITNESS_MAPPING_VDSO		= 3,
	KWITNESS_MAPPING_FORK		= 4,	/* the process is new, with @parent's mappings */
	KWITNESS_MAPPING_EXIT		= 5,
	/* Changes were lost: forget all. What is mapped now will be told again. */
	KWITNESS_MAPPING_RESET		= 6,
};

/**
 * struct kwitness_mapping - KWITNESS_IOC_MAPPING: take the oldest change to the code
 *                           that selected processes have mapped. All fields are results.
 * @request:     no flags. The changes begin with the first KWITNESS_OP_USER_STACK
 * @change:      enum kwitness_mapping_change
 * @was_there:   1 if it was mapped before the process was followed; else 0
 * @time_ns:     CLOCK_MONOTONIC
 * @process:     as in struct kwitness_user_stack
 * @image:       likewise; with a new one, the process's earlier mappings are gone
 * @parent:      as @process
 * @pid:         of @process, as in a record
 * @start:       the addresses
 * @end:         exclusive
 * @offset:      of @start in the file
 * @device:      these four tell one file, and one version of it, from others
 * @inode:       its number
 * @size:        in bytes
 * @modified_ns: on CLOCK_REALTIME
 * @started_ns:  when @process began, on CLOCK_REALTIME. This and the rest are 0 for an exit
 * @own_pid:     of @process, in its own namespace
 * @uid:         the user that would own a file that it made
 * @has_own_root: 1 if its paths begin elsewhere than those of the session's owner; else 0
 * @reserved:    0
 */
struct kwitness_mapping {
	struct kwitness_request request;
	__u32 change;
	__u32 was_there;
	__u64 time_ns;
	__u32 process;
	__u32 image;
	__u32 parent;
	__u32 pid;
	__u64 start;
	__u64 end;
	__u64 offset;
	__u64 device;
	__u64 inode;
	__u64 size;
	__u64 modified_ns;
	__u64 started_ns;
	__u32 own_pid;
	__u32 uid;
	__u32 has_own_root;
	__u32 reserved;
};

/* KWITNESS_IOC_MAPPED_FILE: open the file of the change that was taken last. */
struct kwitness_mapped_file {
	struct kwitness_request request;
	__s32 file;		/* out: a descriptor for reading, closed on exec */
	__u32 reserved;
};

/**
 * struct kwitness_new_file - KWITNESS_IOC_NEW_FILE: take a file whose code a selected task in the
 *                            session's cgroup has mapped. All fields are results.
 * @request:   no flags. The first request gives no file: it starts the queue, with those that
 *             are mapped already. Narrow the session before that
 * @file:      a descriptor for reading, closed on exec; or -1 if there is no more for now
 * @pid:       of a process that has mapped it, as in a record
 * @nr_unheld: how often, in all, a task has run on without waiting
 *
 * poll() gives POLLPRI while tasks wait. They go on once a request has found no more, so a probe
 * that is added before then sees their first call. A file may be given more than once.
 */
struct kwitness_new_file {
	struct kwitness_request request;
	__s32 file;
	__u32 pid;
	__u64 nr_unheld;
};

/*
 * KWITNESS_IOC_IDENTIFY: two open files have the same identity if they are one to a probe. On
 * overlayfs, fstat() does not tell. Needs no KWITNESS_IOC_SETUP.
 */
struct kwitness_identify {
	struct kwitness_request request;
	__s32 file;
	__u32 reserved;
	__u64 identity;		/* out */
};

/**
 * struct kwitness_tallies - KWITNESS_IOC_TALLIES: take a CPU's tallies, and begin anew there
 * @request:  no flags. It works after the stop too
 * @cpu:      below nr_cpus; an absent one has none
 * @reserved: zero
 * @buffer:   points to room for tally_size bytes, which get one struct kwitness_tally after
 *            another. If it cannot be written to, the next request gets them first
 * @size:     out: how many bytes that was
 */
struct kwitness_tallies {
	struct kwitness_request request;
	__u32 cpu;
	__u32 reserved;
	__u64 buffer;
	__u64 size;
};

/**
 * struct kwitness_tally - the values of one probe's records that had the same key
 * @size:       to the next tally, a multiple of 8
 * @nr_buckets: 65; for signed values, 128
 * @internal:   means nothing to a reader
 * @count:      not 0
 * @sum:        the low half, then the high half of 128 bits
 * @min:        signed or not, as the operation was
 * @max:        likewise
 * @buckets:    [0] counts 0, and [n] counts from 2^(n-1) to below 2^n. If signed, [64] counts
 *              -1, and [64 + n] from -2^n to below -2^(n-1). After them comes the first
 *              of the records, which tells the probe and the key
 */
struct kwitness_tally {
	__u32 size;
	__u32 nr_buckets;
	__u32 internal[2];
	__u64 count;
	__u64 sum[2];
	__u64 min;
	__u64 max;
	__u64 buckets[];
};

/**
 * struct kwitness_unfinished - KWITNESS_IOC_UNFINISHED: after the stop, read the records of the
 *                              spans that are open and the calls that are held, in no order
 * @request:  no flags
 * @position: 0 at first; out: for the next request
 * @buffer:   points to room for records, which come one after another
 * @size:     of that room, at least span_size; out: how much was filled, or 0 at the end
 */
struct kwitness_unfinished {
	struct kwitness_request request;
	__u64 position;
	__u64 buffer;
	__u64 size;
};

/* The size in a command's number is the header's, so it stays when a request grows. */
#define KWITNESS_IOC(nr)	_IOWR(0xE7, nr, struct kwitness_request)
#define KWITNESS_IOC_INFO	KWITNESS_IOC(0)
#define KWITNESS_IOC_SETUP	KWITNESS_IOC(1)
#define KWITNESS_IOC_SELECT	KWITNESS_IOC(2)
#define KWITNESS_IOC_ADD	KWITNESS_IOC(3)
#define KWITNESS_IOC_START	KWITNESS_IOC(4)
#define KWITNESS_IOC_STOP	KWITNESS_IOC(5)	/* takes the bare header; final */
#define KWITNESS_IOC_COUNTS	KWITNESS_IOC(6)
#define KWITNESS_IOC_MAPPING	KWITNESS_IOC(7)
#define KWITNESS_IOC_MAPPED_FILE KWITNESS_IOC(8)
#define KWITNESS_IOC_NARROW	KWITNESS_IOC(9)
#define KWITNESS_IOC_TALLIES	KWITNESS_IOC(10)
#define KWITNESS_IOC_NEW_FILE	KWITNESS_IOC(11)
#define KWITNESS_IOC_IDENTIFY	KWITNESS_IOC(12)
#define KWITNESS_IOC_UNFINISHED	KWITNESS_IOC(13)

/**
 * struct kwitness_ring - the start of a ring's mapping
 * @head:      bytes ever written; load it with acquire order
 * @lost:      changes when a record is dropped here; KWITNESS_IOC_COUNTS has details
 * @reserved1: keeps @tail on another cache line
 * @tail:      bytes ever consumed; the reader stores it with release order
 *
 * The next record is at data_offset + (@tail % ring_size). The data is mapped
 * twice in a row, so a record that wraps around can be read in one piece.
 */
struct kwitness_ring {
	__u64 head;
	__u64 lost;
	__u64 reserved1[30];
	__u64 tail;
};

/* Readers skip the types that they do not know. */
enum kwitness_record_type {
	KWITNESS_RECORD_CALL	= 1,
	KWITNESS_RECORD_HIT	= 2,
	KWITNESS_RECORD_USER_STACK = 3,	/* no slots; a struct kwitness_user_stack follows */
	/* No slots; a __u64 token follows, whose call was turned down at its return. */
	KWITNESS_RECORD_UNUSED_STACK = 4,
	/* From KWITNESS_IOC_UNFINISHED. Its duration is its age at the stop. */
	KWITNESS_RECORD_UNFINISHED = 5,
	/* No slots. An outer call that had inner hits was filtered or lost, and no other is open. */
	KWITNESS_RECORD_DROPPED	= 6,
};

/* Outside a task's own context, the task is the one that was interrupted. */
enum kwitness_context {
	KWITNESS_CONTEXT_TASK		= 0,
	KWITNESS_CONTEXT_SOFTIRQ	= 1,
	KWITNESS_CONTEXT_HARDIRQ	= 2,	/* or an NMI */
};

/**
 * struct kwitness_record - one call, or one hit of a point
 * @size:        of the whole record, a multiple of 8
 * @type:        enum kwitness_record_type
 * @context:     enum kwitness_context
 * @nr_slots:    as in the probe
 * @probe:       its id
 * @cpu:         where the record ended
 * @pid:         in the namespace of the session's opener; 0 if not visible there
 * @tid:         likewise
 * @time_ns:     the entry, on CLOCK_MONOTONIC
 * @duration_ns: 0 for a hit
 * @comm:        the task's name at entry, padded with NULs
 * @slots:       then one status byte per slot, padded to 8 bytes; then the data
 */
struct kwitness_record {
	__u32 size;
	__u8  type;
	__u8  context;
	__u16 nr_slots;
	__u32 probe;
	__u32 cpu;
	__u32 pid;
	__u32 tid;
	__u64 time_ns;
	__u64 duration_ns;
	char  comm[16];
	__u64 slots[];
};

/* Offsets from the start of a record with n slots. */
#define KWITNESS_STATUS_OFFSET(n)	(sizeof(struct kwitness_record) + 8UL * (n))
#define KWITNESS_DATA_OFFSET(n)		(KWITNESS_STATUS_OFFSET(n) + ((n) + 7UL) / 8 * 8)

/* A slot that refers to data: where it is from the start of the record, and how long. */
#define KWITNESS_SLOT_OFFSET(slot)	((__u32)(slot))
#define KWITNESS_SLOT_LENGTH(slot)	((__u32)((slot) >> 32))

/* The low bits of a status byte. Unless they are OK, the slot means nothing. */
enum kwitness_status {
	KWITNESS_STATUS_OK		= 0,
	KWITNESS_STATUS_FAULT		= 1,
	KWITNESS_STATUS_UNAVAILABLE	= 2,
	KWITNESS_STATUS_NULL		= 3,	/* of data: the address was 0 */
};

#define KWITNESS_STATUS_MASK		0x0f
#define KWITNESS_STATUS_F_TRUNCATED	0x10	/* of data: there was more */
#define KWITNESS_STATUS_F_RETRIED	0x20	/* likewise: read at return instead */
#define KWITNESS_STATUS_F_SHARED	0x40	/* USER_STACK: a forked child has the token too */

/**
 * struct kwitness_user_stack - a task's user state at the entry of a call, or at a point
 * @size:         of this struct. Then come the hidden returns, and pieces to the record's end
 * @nr_hidden:    the number of struct kwitness_hidden_return
 * @token:        never used again. The record that has it comes later, perhaps on another
 *                CPU, unless it is lost
 * @process:      an id, whatever the namespace; it is used again after an exit
 * @image:        changes with each exec
 * @address_mask: the bits of a return address that are not a signature
 * @pc:           the instruction that the task is stopped at
 * @link:         POWER's link register
 * @regs:         by DWARF number
 */
struct kwitness_user_stack {
	__u32 size;
	__u32 nr_hidden;
	__u64 token;
	__u32 process;
	__u32 image;
	__u64 address_mask;
	__u64 pc;
	__u64 link;
	__u64 regs[32];
};

/* A return address that another tracer's return probe has replaced. The newest is first. */
struct kwitness_hidden_return {
	__u64 sp;		/* at the entry of the call */
	__u64 address;
};

/* The size bytes that were at this address follow; both are multiples of 8. */
struct kwitness_stack_piece {
	__u64 address;
	__u64 size;
};

#endif /* _UAPI_KWITNESS_H */
