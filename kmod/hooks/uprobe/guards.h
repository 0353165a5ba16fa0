/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps watch for debuggers and for copies of code, while anybody has user probes. It sleeps. */
#ifndef KW_GUARDS_H
#define KW_GUARDS_H

int kw_guards_get(void);
void kw_guards_put(void);
void kw_guards_exit(void);

#endif
