/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_ARM64_EMULATION_H
#define KW_ARM64_EMULATION_H

#include <linux/types.h>

struct kw_emulation {
	u32 word;
	/* Returns false, with @regs unchanged, to leave it to the CPU. It does not move the PC. */
	bool (*perform)(u32 word, struct pt_regs *regs);
};

#endif
