/* SPDX-License-Identifier: GPL-2.0 */
/* In the place of the module's own: the made-up machine's RAM. */
#ifndef KW_ARCH_RAM_H
#define KW_ARCH_RAM_H

#define kw_word_is_surely_ram kw_is_surely_ram

bool kw_is_surely_ram(unsigned long address);
bool kw_load_ram(unsigned long address, u64 *word);

#endif
