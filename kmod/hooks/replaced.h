/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions that this module's kprobes have replaced, for unwinders that read code. */
#ifndef KW_REPLACED_H
#define KW_REPLACED_H

#include "core/probe.h"

/* For a registered kprobe. After the removal, it must stay until an RCU period has passed. */
void kw_replaced_add(struct kw_probe *probe);
void kw_replaced_remove(struct kw_probe *probe);

/* The 4-byte instruction that belongs there, or 0 if it cannot be read. With interrupts off. */
u32 kw_instruction_at(unsigned long address);

#endif
