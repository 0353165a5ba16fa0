/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions that this module's kprobes have replaced, for unwinders that read code. */
#ifndef KW_REPLACED_H
#define KW_REPLACED_H

#include <linux/kprobes.h>

struct kw_replaced {
	struct hlist_node node;
	struct kprobe *kp;
};

/* For a registered kprobe. After the removal, both must stay until an RCU period has passed. */
void kw_replaced_add(struct kw_replaced *replaced, struct kprobe *kp);
void kw_replaced_remove(struct kw_replaced *replaced);

/* These two need interrupts off. False, with *@opcode as it was, if no kprobe of ours is there. */
bool kw_replaced_opcode(unsigned long address, kprobe_opcode_t *opcode);
/* The 4-byte instruction that belongs there, or 0 if it cannot be read. */
u32 kw_instruction_at(unsigned long address);

#endif
