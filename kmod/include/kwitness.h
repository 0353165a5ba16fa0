/* SPDX-License-Identifier: GPL-2.0 */
/*
 * kwitness for other modules: a callback at the entry and at the return of a kernel
 * function. Code that is written against this header builds with every later one.
 * All that returns an int gives a negative errno on failure.
 */
#ifndef _KWITNESS_H
#define _KWITNESS_H

#include <linux/types.h>

struct pt_regs;

/* One call, as its callbacks see it. It is valid only until the callback returns. */
struct kwitness_call;

#define KWITNESS_MAX_STORAGE	2048
#define KWITNESS_MAX_ARGUMENTS	32

/**
 * struct kwitness_tracer - what to trace, and whom to tell
 * @symbol:       the function, as "NAME" or "MODULE:NAME"; or NULL for one of the next two
 * @address:      the start of the function
 * @tracepoint:   "NAME" or "MODULE:NAME"; it has no return
 * @offset:       an instruction that far into the function; it has no return and no arguments
 * @on_entry:     called at the entry; may be NULL
 * @on_return:    called at the return; may be NULL
 * @storage_size: of the storage that the two share, up to %KWITNESS_MAX_STORAGE
 * @nr_arguments: how many to keep, up to %KWITNESS_MAX_ARGUMENTS; 0 for those in registers
 * @max_calls:    how many can be in progress at once; 0 for 2048
 * @refusal:      out: why kwitness_register() failed, in words
 * @hook:         private; zero it, and all else that is not used
 * @may_wrap:     allows the cheaper hook for a tracer with @on_return; see below
 * @is_wrapped:   out: whether it got that hook
 *
 * Callbacks run in the context of the traced code, which may be an interrupt or
 * hold any lock, and with interrupts off. They must not sleep. A hit that one
 * of them causes is counted, and has no callbacks.
 *
 * By @may_wrap you vouch that the function is not variadic, and takes nothing on the
 * stack, where it would find wrong arguments. Six integers or pointers of up to 64 bits
 * fit in registers, unless it returns a struct. Whichever hook the tracer gets, its
 * callbacks then have no general registers, and a stack only at the return.
 */
struct kwitness_tracer {
	const char *symbol;
	unsigned long address;
	const char *tracepoint;
	unsigned long offset;
	void (*on_entry)(struct kwitness_tracer *tracer, struct kwitness_call *call);
	void (*on_return)(struct kwitness_tracer *tracer, struct kwitness_call *call);
	size_t storage_size;
	unsigned int nr_arguments;
	unsigned int max_calls;

	const char *refusal;
	struct kwitness_tracer_hook *hook;

	bool may_wrap;
	bool is_wrapped;
};

/**
 * kwitness_register() - start tracing, in all tasks
 * @tracer: must stay where it is, unchanged, until kwitness_unregister() returns
 *
 * Context: may sleep.
 * Return: 0, or an error with @tracer->refusal set.
 */
int kwitness_register(struct kwitness_tracer *tracer);

/**
 * kwitness_unregister() - stop tracing
 * @tracer: nothing happens if it is not registered
 *
 * Once this returns, no callback runs, even for calls that are in progress. Their
 * storage goes without notice, so it must own nothing. The caller's module may then
 * be unloaded, though a wrapped call holds kwitness itself until it returns.
 *
 * Context: may sleep.
 */
void kwitness_unregister(struct kwitness_tracer *tracer);

/**
 * struct kwitness_totals - what became of the calls so far
 * @hits:      those that reached kwitness
 * @delivered: those that had all their callbacks
 * @lost:      those that came during a callback or an overload, or whose task ended in them;
 *             in a wrapper, also those past max_calls or with little stack left
 * @missed:    those that the kernel did not pass on: in another probe, or past max_calls
 */
struct kwitness_totals {
	u64 hits;
	u64 delivered;
	u64 lost;
	u64 missed;
};

/**
 * kwitness_read_totals() - count a tracer's calls
 * @tracer: one that is registered
 * @totals: out
 *
 * Context: may sleep.
 */
void kwitness_read_totals(struct kwitness_tracer *tracer, struct kwitness_totals *totals);

/**
 * kwitness_storage() - get this call's own storage
 * @call: the callback's
 *
 * Return: storage_size bytes, aligned to 8, which were zero before the entry.
 */
void *kwitness_storage(struct kwitness_call *call);

/**
 * kwitness_argument() - get an argument as it was at the entry, in either callback
 * @call:     the callback's
 * @position: from 1; each argument before it must take one word
 * @value:    out: the whole word, so cast it to the argument's type
 *
 * Return: 0; -ERANGE past nr_arguments; or -ENODATA if it could not be read.
 */
int kwitness_argument(struct kwitness_call *call, unsigned int position, unsigned long *value);

/**
 * kwitness_result() - get what the function has returned
 * @call:  that of on_return
 * @value: out: the whole register, so cast it to the result's type
 *
 * Return: 0, or -ENODATA before the return.
 */
int kwitness_result(struct kwitness_call *call, unsigned long *value);

/**
 * kwitness_duration_ns() - get how long the call took
 * @call: the callback's
 *
 * Return: the time from the end of on_entry to the return; 0 before that.
 */
u64 kwitness_duration_ns(struct kwitness_call *call);

/**
 * kwitness_read_register() - read a register as it is now
 * @call:   the callback's
 * @name:   one that /sys/kernel/debug/kwitness/registers lists, such as "di" or "xmm0"
 * @buffer: out: its low bytes
 * @size:   their number
 *
 * Floating-point and vector registers are the task's user-mode ones, wherever the
 * kernel has them. POWER's f0 to f31 always hold a double.
 *
 * Return: 0; -ENOENT if this CPU has no such register; -ERANGE if it is smaller
 * than @size; or -ENODATA if its value cannot be known here, as with may_wrap.
 */
int kwitness_read_register(struct kwitness_call *call, const char *name, void *buffer, size_t size);

/**
 * kwitness_read_dwarf_register() - as kwitness_read_register(), by number
 * @call:   the callback's
 * @number: as in the architecture's DWARF
 * @buffer: out: its low bytes
 * @size:   their number
 *
 * Return: as kwitness_read_register().
 */
int kwitness_read_dwarf_register(struct kwitness_call *call, unsigned int number, void *buffer,
				 size_t size);

/**
 * enum kwitness_stack_kind - what an entry of a stack is
 * @KWITNESS_STACK_RETURN:      a return address; print it with %pB
 * @KWITNESS_STACK_INSTRUCTION: where code was probed or interrupted; print it with %pS
 * @KWITNESS_STACK_UNKNOWN:     no address: frames may be missing here
 * @KWITNESS_STACK_TRUNCATED:   no address: there was no room for the rest
 */
enum kwitness_stack_kind {
	KWITNESS_STACK_RETURN,
	KWITNESS_STACK_INSTRUCTION,
	KWITNESS_STACK_UNKNOWN,
	KWITNESS_STACK_TRUNCATED,
};

/**
 * struct kwitness_stack_entry - one frame, or a mark
 * @address: 0 for a mark
 * @kind:    which of them it is
 */
struct kwitness_stack_entry {
	unsigned long address;
	enum kwitness_stack_kind kind;
};

/**
 * kwitness_stack() - get the kernel stack of a call, from the traced function out
 * @call:    the callback's
 * @entries: out
 * @room:    how many fit there; at least 1
 *
 * Return: their number; -EBUSY in an NMI that came during another unwinding; or
 * -ENODATA in the on_entry of a tracer with may_wrap.
 */
int kwitness_stack(struct kwitness_call *call, struct kwitness_stack_entry *entries,
		   unsigned int room);

/**
 * kwitness_stack_from_regs() - get the stack of code that was stopped on this CPU
 * @regs:    of the current task, such as get_irq_regs(). The PC must be that of the
 *           next instruction to run: in a kprobe's handler on x86 it is one more
 * @entries: out
 * @room:    how many fit there; at least 1
 *
 * Context: any.
 * Return: as kwitness_stack(); 0 if @regs are those of user mode.
 */
int kwitness_stack_from_regs(struct pt_regs *regs, struct kwitness_stack_entry *entries,
			     unsigned int room);

/**
 * kwitness_stack_here() - get the stack from the caller of this function out
 * @entries: out
 * @room:    how many fit there; at least 1
 *
 * Context: any.
 * Return: as kwitness_stack().
 */
int kwitness_stack_here(struct kwitness_stack_entry *entries, unsigned int room);

/**
 * kwitness_print_stack() - write a stack to the kernel's log, a line for each entry
 * @entries: from one of the three above
 * @count:   what that returned
 *
 * Context: as printk(), so not where the traced code may hold a run queue's lock.
 */
void kwitness_print_stack(const struct kwitness_stack_entry *entries, int count);

#endif /* _KWITNESS_H */
