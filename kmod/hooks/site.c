// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/llist.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "arch/arch.h"
#include "arch/fp.h"
#include "arch/text_end.h"
#include "arch/wrapper.h"
#include "compat.h"
#include "hooks/kprobe/kprobe_batch.h"
#include "hooks/site.h"

#define TRIAL_BATCH 256
#define JUMP_TIMEOUT (2 * HZ)

/*
 * The kernel does not export its checks, so a question is put by registering a
 * disabled kprobe. Unregistering waits for RCU; that is done later, in batches.
 */
struct trial {
	struct kprobe kp;
	struct llist_node node;
};

static LLIST_HEAD(finished_trials);

static void reap_trials(struct work_struct *work)
{
	/* A work item never runs twice at once. */
	static struct kprobe *batch[TRIAL_BATCH];
	struct llist_node *node = llist_del_all(&finished_trials);

	while (node) {
		int count;

		for (count = 0; node && count < TRIAL_BATCH; node = node->next)
			batch[count++] = &llist_entry(node, struct trial, node)->kp;
		unregister_kprobes(batch, count);
		while (count--)
			kfree(container_of(batch[count], struct trial, kp));
	}
}

static DECLARE_WORK(reaper, reap_trials);

static void finish_trial(struct trial *trial)
{
	llist_add(&trial->node, &finished_trials);
	queue_work(system_long_wq, &reaper);
}

/* Takes @symbol, or else *@address; gives back the address that kprobes chose, if any. */
static int run_trial(const char *symbol, unsigned long *address)
{
	struct trial *trial = kzalloc(sizeof(*trial), GFP_KERNEL_ACCOUNT);
	int err;

	if (!trial)
		return -ENOMEM;
	trial->kp.symbol_name = symbol;
	trial->kp.offset = symbol ? kw_arch_lookup_offset : 0;
	trial->kp.addr = symbol ? NULL : (kprobe_opcode_t *)*address;
	trial->kp.flags = KPROBE_FLAG_DISABLED;
	err = register_kprobe(&trial->kp);
	if (trial->kp.addr)
		*address = (unsigned long)trial->kp.addr - trial->kp.offset;
	if (err) {
		kfree(trial);
		return err;
	}
	trial->kp.symbol_name = NULL;
	finish_trial(trial);
	return 0;
}

void kw_keep_trap(struct kprobe *kp, struct pt_regs *regs, unsigned long flags)
{
}

/* Zero once the code is gone. */
static u32 code_at(const struct kw_site *site)
{
	u32 code;

	return get_kernel_nofault(code, (u32 *)site->address) ? 0 : code;
}

/* Another's kprobe may keep the jump there, so the wait is bounded. */
static void wait_for_jump_to_go(const struct kw_site *site, struct kprobe *kp, u32 armed_code)
{
	unsigned long deadline = jiffies + JUMP_TIMEOUT;

	while (!kprobe_gone(kp) && code_at(site) == armed_code && time_before(jiffies, deadline))
		schedule_timeout_uninterruptible(1);
}

int kw_site_disable(const struct kw_site *site, struct kprobe *kp)
{
	bool may_jump = IS_ENABLED(CONFIG_OPTPROBES) && site->in_module && !kprobe_ftrace(kp) &&
			!kprobe_gone(kp) && !kp->post_handler;
	struct trial *trial = may_jump ? kzalloc(sizeof(*trial), GFP_KERNEL) : NULL;
	u32 armed_code = may_jump ? code_at(site) : 0;
	bool has_trial = false;
	int err;

	if (trial) {
		trial->kp.addr = (kprobe_opcode_t *)site->address;
		trial->kp.flags = KPROBE_FLAG_DISABLED;
		trial->kp.post_handler = kw_keep_trap;
		has_trial = !register_kprobe(&trial->kp);
	}
	err = disable_kprobe(kp);
	if (has_trial) {
		finish_trial(trial);
		return err;
	}
	kfree(trial);
	/* Code that is about to go takes no trial, but kprobes still looks after what is registered. */
	if (may_jump && !err)
		wait_for_jump_to_go(site, kp, armed_code);
	return err;
}

struct symbol {
	char name[KSYM_SYMBOL_LEN];
	unsigned long offset;
	unsigned long size;
	u32 identity;
	bool in_module;
};

/* sprint_symbol(), "NAME+0xOFFSET/0xSIZE [MODULE]", is the only exported look-up. */
static bool find_symbol(unsigned long address, struct symbol *symbol)
{
	char *plus, *slash;

	sprint_symbol(symbol->name, address);
	plus = strchr(symbol->name, '+');
	slash = plus ? strchr(plus, '/') : NULL;
	if (!slash)
		return false;
	*plus = '\0';
	symbol->in_module = strchr(slash, '[');
	symbol->identity = jhash(slash, strlen(slash), jhash(symbol->name, plus - symbol->name, 0));
	return sscanf(plus + 1, "%lx/%lx", &symbol->offset, &symbol->size) == 2;
}

int kw_site_confirm(const struct kw_site *site, struct kw_refusal *why)
{
	static DEFINE_MUTEX(lock);
	static struct symbol now;
	bool is_same;

	if (!site->in_module)
		return 0;
	mutex_lock(&lock);
	is_same = find_symbol(site->function, &now) && !now.offset &&
		  now.identity == site->identity;
	mutex_unlock(&lock);
	return is_same ? 0 : kw_refuse(why, -ENOENT, KWITNESS_REASON_NO_FUNCTION);
}

int kw_site_refuse(const struct kw_site *site, int err, struct kw_refusal *why)
{
	switch (kw_site_confirm(site, why) ?: err) {
	case -ENOENT:
		return kw_refuse(why, -ENOENT, KWITNESS_REASON_NO_FUNCTION);
	case -EILSEQ:
		return kw_refuse(why, err, KWITNESS_REASON_MID_INSTRUCTION);
	case -EBUSY:
		return kw_refuse(why, err, KWITNESS_REASON_BUSY);
	case -EINVAL:
	case -EOPNOTSUPP:
		/* For an offset, kw_site_find() has already tried the function's entry. */
		return kw_refuse(why, -EINVAL, site->is_entry ? KWITNESS_REASON_BLACKLISTED :
								KWITNESS_REASON_INSTRUCTION);
	default:
		return kw_pass_on(why, err);
	}
}

int kw_site_try(const struct kw_site *site, struct kw_refusal *why)
{
	unsigned long address = site->address;
	int err = site->is_entry && site->is_off_blacklist ? 0 : run_trial(NULL, &address);

	return err ? kw_site_refuse(site, err, why) : kw_site_confirm(site, why);
}

#ifdef CONFIG_DYNAMIC_FTRACE
#define check_traceable kw_ftrace_lookup
#else
static bool trust_blacklist;
module_param_unsafe(trust_blacklist, bool, 0600);
MODULE_PARM_DESC(trust_blacklist, "Probe whatever kprobes allow, even what may crash the kernel");

/* Without ftrace nothing tells which functions are notrace, so the user must accept the risk. */
static int check_traceable(unsigned long function)
{
	if (!READ_ONCE(trust_blacklist))
		return -EOPNOTSUPP;
	return within_module(function, THIS_MODULE) ? -EINVAL : 0;
}
#endif

static bool is_cold_part(const char *name)
{
	const char *suffix = strstr(name, ".cold");

	return suffix && (suffix[5] == '\0' || suffix[5] == '.');
}

/* No exit is announced for those who stay in these. The last announces it, and returns. */
static const char *const unending_functions[] = {
	"do_task_dead", "__switch_to", "do_idle", "cpu_startup_entry",
	"__traceiter_sched_process_exit", NULL
};

static const char *const unsafe_functions[] = {
	/* A kretprobe's trampoline calls these outside its guard, so a hooked return recurses. */
	"kprobe_busy_begin", "kprobe_busy_end",
	/* It takes away what a breakpoint's trap needs. */
	"machine_kexec",
	NULL
};

/*
 * A BPF program that returns in the place of these is doing its everyday job, and a wrapper on
 * a claimed site would have no record of the call.
 */
static bool is_often_overridden(const char *name)
{
	if (KW_ARCH_WRAPPER_UNDOES_INJECTION && IS_ENABLED(CONFIG_FUNCTION_ERROR_INJECTION) &&
	    (str_has_prefix(name, "sys_") || str_has_prefix(name, "should_fail")))
		return true;
	return str_has_prefix(name, "bpf_lsm_") || str_has_prefix(name, "security_") ||
	       !strcmp(name, "update_socket_protocol");
}

static bool is_among(const char *name, const char *const *functions)
{
	const char *const *function;

	for (function = functions; *function; function++) {
		size_t length = str_has_prefix(name, *function);

		/* A compiler's clone has a suffix after a dot. */
		if (length && (name[length] == '\0' || name[length] == '.'))
			return true;
	}
	return false;
}

static int find_by_name(const char *name, unsigned long *address, struct symbol *symbol)
{
	unsigned long peeked = kw_peek_module_symbol(name), again = 0;
	const char *colon = strchr(name, ':');
	int err;

	/* No trial is safe there; check_function() refuses it. */
	if (peeked && find_symbol(peeked, symbol) &&
	    kw_text_end_is_unsafe(peeked, symbol->size, true)) {
		*address = peeked;
		return 0;
	}
	err = run_trial(name, address);
	/* kprobes say EINVAL too if the module leaves after they have found the name. */
	if (!*address || !find_symbol(*address, symbol))
		return err == -ENOMEM ? err : -ENOENT;
	if (!symbol->in_module || !strcmp(symbol->name, colon ? colon + 1 : name))
		return err;
	/* It is an alias, or another module has taken the place. */
	err = run_trial(name, &again);
	return again == *address || err == -ENOMEM ? err : -ENOENT;
}

static int find_function(const struct kw_place *place, struct kw_site *site,
			 struct symbol *symbol, struct kw_refusal *why)
{
	unsigned long address = place->address;

	site->is_entry = true;
	if (!address) {
		int err = find_by_name(place->symbol, &address, symbol);

		if (err)
			return kw_site_refuse(site, err, why);
	} else if (!find_symbol(address, symbol) || symbol->offset) {
		return kw_refuse(why, -ENOENT, KWITNESS_REASON_NO_FUNCTION);
	}
	site->function = address - symbol->offset;
	site->address = site->function;
	site->size = symbol->size;
	site->identity = symbol->identity;
	site->in_module = symbol->in_module;
	site->is_off_blacklist = place->is_off_blacklist;
	site->is_unfit_to_wrap = is_among(symbol->name, unending_functions) ||
				 (KW_CLAIMS_SITES && is_often_overridden(symbol->name));
	site->moves_fp_state = is_among(symbol->name, kw_arch_fp_functions);
	return 0;
}

static int check_text_end(const struct kw_site *site, bool at_entry, struct kw_refusal *why)
{
	if (!site->in_module || !kw_text_end_is_unsafe(site->function, site->size, at_entry))
		return 0;
	return kw_site_confirm(site, why) ?: kw_refuse(why, -EINVAL, KWITNESS_REASON_UNSAFE);
}

/*
 * kprobes takes notrace functions, but they are notrace because a tracer in
 * them recurses or runs before the kernel is ready for it. A module's exit
 * function is the exception: it is notrace since it is dropped if built in.
 */
static int check_function(const struct kw_place *place, struct kw_site *site,
			  const struct symbol *symbol, struct kw_refusal *why)
{
	int err;

	if (kw_arch_function_unsafe(symbol->name) || is_among(symbol->name, unsafe_functions) ||
	    site->function == (unsigned long)kw_kprobe_batch_point)
		return kw_refuse(why, -EINVAL, KWITNESS_REASON_UNSAFE);
	if (is_cold_part(symbol->name))
		return kw_refuse(why, -EINVAL, KWITNESS_REASON_FRAGMENT);
	err = check_text_end(site, true, why);
	if (err)
		return err;
	err = check_traceable(site->function);
	if (err == -EOPNOTSUPP)
		return kw_refuse(why, err, KWITNESS_REASON_NO_FTRACE);
	if (err == -EINVAL && place->is_module_exit) {
		site->address = kw_arch_entry_address(site->function, symbol->size);
		return kw_arch_offset_unsafe(site->function, symbol->size,
					     site->address - site->function) ?
		       kw_refuse(why, err, KWITNESS_REASON_INSTRUCTION) : 0;
	}
	if (err == -EINVAL) {
		/* ftrace forgets a module before its symbols go; only a trial tells. */
		site->is_off_blacklist &= !site->in_module;
		return kw_site_try(site, why) ?: kw_refuse(why, err, KWITNESS_REASON_NOTRACE);
	}
	if (err)
		return kw_pass_on(why, err);
	site->address = kw_arch_entry_address(site->function, symbol->size);
	return 0;
}

static int move_to_offset(struct kw_site *site, unsigned long offset, unsigned long size,
			  struct kw_refusal *why)
{
	int err;

	if (offset >= size)
		return kw_refuse(why, -ERANGE, KWITNESS_REASON_PAST_END);
	/* Where instructions differ in length, kprobes decodes the function to find out. */
	if (!IS_ALIGNED(offset, sizeof(kprobe_opcode_t)))
		return kw_refuse(why, -EILSEQ, KWITNESS_REASON_MID_INSTRUCTION);
	if (kw_arch_offset_unsafe(site->function, size, offset))
		return kw_site_confirm(site, why) ?:
		       kw_refuse(why, -EINVAL, KWITNESS_REASON_INSTRUCTION);
	err = check_text_end(site, false, why) ?: kw_site_try(site, why);
	site->address = site->function + offset;
	site->is_entry = false;
	return err;
}

int kw_site_find(const struct kw_place *place, struct kw_site *site, struct kw_refusal *why)
{
	struct symbol *symbol = kmalloc(sizeof(*symbol), GFP_KERNEL);
	int err;

	if (!symbol)
		return kw_no_memory(why);
	err = find_function(place, site, symbol, why) ?: check_function(place, site, symbol, why);
	if (!err && place->offset)
		err = move_to_offset(site, place->offset, symbol->size, why);
	kfree(symbol);
	return err;
}

int kw_function_size(unsigned long start, unsigned long *size, struct kw_refusal *why)
{
	struct symbol *symbol = kmalloc(sizeof(*symbol), GFP_KERNEL);

	if (!symbol)
		return kw_no_memory(why);
	*size = find_symbol(start, symbol) ? symbol->size - symbol->offset : 0;
	kfree(symbol);
	return 0;
}

int kw_place_at(unsigned long address, struct kw_place *place, struct kw_refusal *why)
{
	struct symbol *symbol = kmalloc(sizeof(*symbol), GFP_KERNEL);
	int err = 0;

	if (!symbol)
		return kw_no_memory(why);
	if (find_symbol(address, symbol)) {
		*place = (struct kw_place) { .address = address - symbol->offset };
		if (!kw_arch_is_still_entry(place->address, symbol->size, address))
			place->offset = symbol->offset;
	} else {
		err = kw_refuse(why, -ENOENT, KWITNESS_REASON_NO_FUNCTION);
	}
	kfree(symbol);
	return err;
}

void kw_site_exit(void)
{
	flush_work(&reaper);
}
