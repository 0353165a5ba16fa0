/* SPDX-License-Identifier: GPL-2.0 */
/* The differences between kernels that all architectures share. compat.mk has the tests. */
#ifndef KW_COMPAT_H
#define KW_COMPAT_H

#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/hrtimer.h>
#include <linux/hugetlb.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sched/coredump.h>
#include <linux/slab.h>
#include <linux/uprobes.h>

/* 6.9 added this. */
#ifndef __uninitialized
#if __has_attribute(__uninitialized__)
#define __uninitialized __attribute__((__uninitialized__))
#else
#define __uninitialized
#endif
#endif

/* 6.16 added an argument to sched_process_exit. */
#ifdef KW_HAVE_EXIT_GROUP_DEAD
#define KW_PROCESS_EXIT_ARGS struct task_struct *task, bool group_dead
#else
#define KW_PROCESS_EXIT_ARGS struct task_struct *task
#endif

#ifdef CONFIG_DYNAMIC_FTRACE

/* 6.2 renamed this, and until then arm64 had it only with all registers saved. */
#ifdef CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS
#define KW_FTRACE_FLAGS_TO_CONTINUE 0
#else
#define KW_FTRACE_FLAGS_TO_CONTINUE FTRACE_OPS_FL_SAVE_REGS
#endif

static __always_inline void kw_ftrace_continue_at(struct ftrace_regs *regs, unsigned long pc)
{
#if !defined(CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS)
	instruction_pointer_set(ftrace_get_regs(regs), pc);
#elif defined(KW_HAVE_FTRACE_REGS_SET)
	ftrace_regs_set_instruction_pointer(regs, pc);
#else
	ftrace_instruction_pointer_set(regs, pc);
#endif
}

/*
 * Stands in for ftrace_location(), which is not exported. Returns 0 if @ip is an ftrace site, or
 * the start of a function that has one, and -EINVAL if it is neither. Sleeps.
 */
static inline int kw_ftrace_lookup(unsigned long ip)
{
	struct ftrace_ops *ops = kzalloc(sizeof(*ops), GFP_KERNEL);
	int err;

	if (!ops)
		return -ENOMEM;
	/* Removing it from an empty filter fails sooner than adding it would succeed. */
	err = ftrace_set_filter_ip(ops, ip, 1, 0);
	ftrace_free_filter(ops);
	kfree(ops);
	return err == -ENOENT ? 0 : err;
}

#else

static inline int kw_ftrace_lookup(unsigned long ip)
{
	return -EINVAL;
}

#endif /* CONFIG_DYNAMIC_FTRACE */

/* On POWER since 6.6, the code around a site is only looked at when it is loaded. */
#ifdef ftrace_init_nop
#define KW_FTRACE_CHECKS_ONCE true
#else
#define KW_FTRACE_CHECKS_ONCE false
#endif

/* 6.7 hid the field. */
static inline struct timespec64 kw_inode_mtime(const struct inode *inode)
{
#ifdef KW_HAVE_INODE_GET_MTIME
	return inode_get_mtime(inode);
#else
	return inode->i_mtime;
#endif
}

/* Since 6.7 a file that overlayfs maps has the path of the layer underneath. */
static inline const struct path *kw_file_user_path(struct file *file)
{
#ifdef KW_HAVE_FILE_USER_PATH
	return file_user_path(file);
#else
	return &file->f_path;
#endif
}

/* 6.18 made these a bitmap. */
#ifdef KW_HAVE_MM_FLAGS
#define kw_mm_has_flag(flag, mm) mm_flags_test(flag, mm)
#define kw_mm_clear_flag(flag, mm) mm_flags_clear(flag, mm)
#else
#define kw_mm_has_flag(flag, mm) test_bit(flag, &(mm)->flags)
#define kw_mm_clear_flag(flag, mm) clear_bit(flag, &(mm)->flags)
#endif

/* Under the mm's lock: a page to put, or NULL. 6.5 dropped an argument. */
static inline struct page *kw_get_user_page(struct mm_struct *mm, unsigned long address,
					    unsigned int flags)
{
	struct page *page;
#ifdef KW_HAVE_GUP_VMAS
	long count = get_user_pages_remote(mm, address, 1, flags, &page, NULL, NULL);
#else
	long count = get_user_pages_remote(mm, address, 1, flags, &page, NULL);
#endif

	return count > 0 ? page : NULL;
}

#ifdef CONFIG_HUGETLBFS
#define kw_hugetlb_seals(inode) (HUGETLBFS_I(inode)->seals)
#else
#define kw_hugetlb_seals(inode) ((void)(inode), 0)
#endif

/* Before 6.4 io_uring's were the only such workers. */
#ifndef PF_USER_WORKER
#define PF_USER_WORKER 0
#endif

/* Whether the current task has any, or has had. Before 6.2 there were two contexts for them. */
static __always_inline bool kw_has_perf_events(void)
{
	void *const *contexts = (void *const __force *)&current->perf_event_ctxp;
	size_t size = sizeof_field(struct task_struct, perf_event_ctxp);

	return READ_ONCE(contexts[0]) || (size > sizeof(void *) && READ_ONCE(contexts[1]));
}

#ifdef CONFIG_UPROBES

/* 6.12 dropped the filter's second argument, and 6.13 gave the handler a third. */
#ifdef KW_HAVE_UPROBE_FILTER_CTX
#define KW_UPROBE_FILTER_ARGS \
	struct uprobe_consumer *consumer, enum uprobe_filter_ctx context, struct mm_struct *mm
#else
#define KW_UPROBE_FILTER_ARGS struct uprobe_consumer *consumer, struct mm_struct *mm
#endif

#ifdef KW_HAVE_UPROBE_COOKIE
#define KW_UPROBE_HANDLER_ARGS struct uprobe_consumer *consumer, struct pt_regs *regs, u64 *cookie
#else
#define KW_UPROBE_HANDLER_ARGS struct uprobe_consumer *consumer, struct pt_regs *regs
#endif

struct kw_uprobe {
	struct uprobe_consumer consumer;
	struct uprobe *handle;
	struct inode *inode;
	loff_t offset;
};

/* Whether its place has no other consumer. Before 6.12, one cannot see those ahead of it. */
static __always_inline bool kw_uprobe_is_alone(const struct kw_uprobe *uprobe)
{
#ifdef KW_HAVE_UPROBE_CONSUMER_LIST
	const struct list_head *node = &uprobe->consumer.cons_node;

	return READ_ONCE(node->next) == READ_ONCE(node->prev);
#else
	return false;
#endif
}

/* Since 6.12 a uprobe has a handle, and its handlers outlive unregistering until a sync. */
#ifdef KW_HAVE_UPROBE_NOSYNC

static inline int kw_uprobe_register(struct kw_uprobe *uprobe, loff_t counter)
{
	uprobe->handle = uprobe_register(uprobe->inode, uprobe->offset, counter, &uprobe->consumer);
	return PTR_ERR_OR_ZERO(uprobe->handle);
}

static inline void kw_uprobe_unregister(struct kw_uprobe *uprobe)
{
	uprobe_unregister_nosync(uprobe->handle, &uprobe->consumer);
}

static inline void kw_uprobe_sync(void)
{
	uprobe_unregister_sync();
}

#else

static inline int kw_uprobe_register(struct kw_uprobe *uprobe, loff_t counter)
{
	return uprobe_register_refctr(uprobe->inode, uprobe->offset, counter, &uprobe->consumer);
}

static inline void kw_uprobe_unregister(struct kw_uprobe *uprobe)
{
	uprobe_unregister(uprobe->inode, uprobe->offset, &uprobe->consumer);
}

static inline void kw_uprobe_sync(void)
{
}

#endif /* KW_HAVE_UPROBE_NOSYNC */
#endif /* CONFIG_UPROBES */

/*
 * A task's hooked returns, newest first. kretprobes moved onto rethook in 5.18
 * on x86 and in 6.12 on POWER, and share that list with other users; arm64
 * keeps the older list.
 */
#ifdef CONFIG_KRETPROBE_ON_RETHOOK

static inline struct llist_node *kw_first_return(void)
{
	return current->rethooks.first;
}

static inline struct kretprobe_instance *kw_return_instance(struct llist_node *node)
{
	return container_of(node, struct kretprobe_instance, node.llist);
}

static inline unsigned long kw_return_address(struct llist_node *node)
{
	return container_of(node, struct rethook_node, llist)->ret_addr;
}

static inline unsigned long kw_return_frame(struct llist_node *node)
{
	return container_of(node, struct rethook_node, llist)->frame;
}

/* What tells the nodes of registered kretprobes from all others. */
static inline void *kw_kretprobe_mark(struct kretprobe *rp)
{
	return rcu_access_pointer(rp->rh->handler);
}

/* Under RCU. NULL if the node is not a kretprobe's, or that is unregistered. */
static inline struct kretprobe *kw_return_owner(struct llist_node *node, void *mark)
{
	struct rethook *rethook = container_of(node, struct rethook_node, llist)->rethook;

	return mark && rcu_access_pointer(rethook->handler) == mark ? rethook->data : NULL;
}

#else

static inline struct llist_node *kw_first_return(void)
{
	return current->kretprobe_instances.first;
}

static inline struct kretprobe_instance *kw_return_instance(struct llist_node *node)
{
	return container_of(node, struct kretprobe_instance, llist);
}

static inline unsigned long kw_return_address(struct llist_node *node)
{
	return (unsigned long)kw_return_instance(node)->ret_addr;
}

static inline unsigned long kw_return_frame(struct llist_node *node)
{
	return (unsigned long)kw_return_instance(node)->fp;
}

static inline void *kw_kretprobe_mark(struct kretprobe *rp)
{
	return NULL;
}

static inline struct kretprobe *kw_return_owner(struct llist_node *node, void *mark)
{
	return get_kretprobe(kw_return_instance(node));
}

#endif /* CONFIG_KRETPROBE_ON_RETHOOK */

static inline void kw_hrtimer_setup(struct hrtimer *timer,
				    enum hrtimer_restart (*function)(struct hrtimer *),
				    enum hrtimer_mode mode)
{
#ifdef KW_HAVE_HRTIMER_SETUP
	hrtimer_setup(timer, function, CLOCK_MONOTONIC, mode);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = function;
#endif
}

#endif
