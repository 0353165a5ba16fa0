// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>
#include <linux/uaccess.h>

#include "arch/replaced.h"

#define UNWINDER_READS_CODE (!IS_ENABLED(CONFIG_X86) || IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER))

static DEFINE_HASHTABLE(by_address, 10);
static DEFINE_MUTEX(lock);

void kw_replaced_add(struct kw_replaced *replaced, struct kprobe *kp)
{
	if (!UNWINDER_READS_CODE || kprobe_ftrace(kp))
		return;
	replaced->kp = kp;
	mutex_lock(&lock);
	hash_add_rcu(by_address, &replaced->node, (unsigned long)kp->addr);
	mutex_unlock(&lock);
}

void kw_replaced_remove(struct kw_replaced *replaced)
{
	mutex_lock(&lock);
	hash_del_rcu(&replaced->node);
	mutex_unlock(&lock);
}

bool kw_replaced_opcode(unsigned long address, kprobe_opcode_t *opcode)
{
	struct kw_replaced *replaced;

	hash_for_each_possible_rcu_notrace(by_address, replaced, node, address) {
		if ((unsigned long)replaced->kp->addr == address && !kprobe_gone(replaced->kp)) {
			*opcode = replaced->kp->opcode;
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
