/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_POWERPC_EMULATION_H
#define KW_POWERPC_EMULATION_H

/* The kernel emulates nearly every instruction itself. */
struct kw_emulation {
};

#endif
