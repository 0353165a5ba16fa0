// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/uaccess.h>

#include "hooks/replaced.h"

static DEFINE_HASHTABLE(probes, 10);
static DEFINE_MUTEX(lock);

void kw_replaced_add(struct kw_probe *probe)
{
	if (!KW_UNWINDER_READS_CODE || kprobe_ftrace(&probe->hook.kp))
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

bool kw_replaced_opcode(unsigned long address, kprobe_opcode_t *opcode)
{
	struct kw_probe *probe;

	hash_for_each_possible_rcu_notrace(probes, probe, replaced, address) {
		if ((unsigned long)probe->hook.kp.addr == address &&
		    !kprobe_gone(&probe->hook.kp)) {
			*opcode = probe->hook.kp.opcode;
			return true;
		}
	}
	return false;
}

u32 kw_instruction_at(unsigned long address)
{
	kprobe_opcode_t opcode;
	u32 word;

	if (kw_replaced_opcode(address, &opcode))
		return (__force u32)opcode;
	return IS_ALIGNED(address, sizeof(word)) &&
	       !copy_from_kernel_nofault(&word, (void *)address, sizeof(word)) ? word : 0;
}
