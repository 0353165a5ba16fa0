/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions that this module's kprobes have replaced, for unwinders that read code. */
#ifndef KW_REPLACED_H
#define KW_REPLACED_H

#include "core/probe.h"

#define KW_UNWINDER_READS_CODE \
	(!IS_ENABLED(CONFIG_X86) || IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER))

/* For a registered kprobe. After the removal, it must stay until an RCU period has passed. */
void kw_replaced_add(struct kw_probe *probe);
void kw_replaced_remove(struct kw_probe *probe);

/* These two need interrupts off. False, with *@opcode as it was, if no kprobe of ours is there. */
bool kw_replaced_opcode(unsigned long address, kprobe_opcode_t *opcode);
/* The 4-byte instruction that belongs there, or 0 if it cannot be read. */
u32 kw_instruction_at(unsigned long address);

#endif
