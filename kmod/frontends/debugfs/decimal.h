/* SPDX-License-Identifier: GPL-2.0 */
/* Writes floating-point numbers with integers alone, since the kernel may use no others. */
#ifndef KW_DECIMAL_H
#define KW_DECIMAL_H

#include <linux/seq_buf.h>

/* The fewest digits that read back as the same float (@size 4) or double (8). */
void kw_print_float(struct seq_buf *out, u64 bits, unsigned int size);

/* A double that stands for a float: as that float if it is one, else as it is. */
void kw_print_widened(struct seq_buf *out, u64 bits);

#endif
