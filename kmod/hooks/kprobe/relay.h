/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Arms many kprobes on ftrace sites for the price of two. Enabling one makes ftrace go through
 * every function in the kernel, and so does disabling it. These stay disabled instead: one
 * ftrace callback takes all their hits, and passes them through a single kprobe of its own to
 * their handlers. So those run only when kprobes would have run them, never inside another's.
 */
#ifndef KW_HOOKS_RELAY_H
#define KW_HOOKS_RELAY_H

#include "hooks/kprobe/kprobe.h"

/* Arms those in the list that it can, if they are enough to be worth the dearer hits. */
void kw_relay_all(struct list_head *probes);
/* Afterwards no entry reaches them, and their kprobes can be unregistered. */
void kw_relay_end_all(struct list_head *probes);

/* Both sleep. kw_relay() works between them. */
int kw_relay_get(void);
void kw_relay_put(void);
/* From an ftrace callback: runs the handler of @to. False if kprobes would not have. */
bool kw_relay(struct kprobe *to, struct pt_regs *regs);

/* Where the relay's own kprobe is. */
void kw_relay_point(void *message);

#endif
