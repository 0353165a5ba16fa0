// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "hooks/replaced.h"

static DEFINE_HASHTABLE(probes, 10);
static DEFINE_MUTEX(lock);

void kw_replaced_add(struct kw_probe *probe)
{
	if (!kw_arch_has_link_reg || kprobe_ftrace(&probe->hook.kp))
		return;
	mutex_lock(&lock);
	hash_add_rcu(probes, &probe->replaced, (unsigned long)probe->hook.kp.addr);
	mutex_unlock(&lock);
}

void kw_replaced_remove(struct kw_probe *probe)
{
	mutex_lock(&lock);
	hash_del_rcu(&probe->replaced);
	mutex_unlock(&lock);
}

u32 kw_instruction_at(unsigned long address)
{
	struct kw_probe *probe;
	u32 word;

	hash_for_each_possible_rcu_notrace(probes, probe, replaced, address)
		if ((unsigned long)probe->hook.kp.addr == address && !kprobe_gone(&probe->hook.kp))
			return (__force u32)probe->hook.kp.opcode;
	return IS_ALIGNED(address, sizeof(word)) &&
	       !copy_from_kernel_nofault(&word, (void *)address, sizeof(word)) ? word : 0;
}
