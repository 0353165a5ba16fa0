/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Arms many kprobes on ftrace sites for the price of two. Enabling one makes ftrace go through
 * every function in the kernel, and so does disabling it. These stay disabled instead: one
 * ftrace callback takes all their hits, and passes them through a single kprobe of its own to
 * their handlers. So those run only when kprobes would have run them, never inside another's.
 */
#ifndef KW_KPROBE_BATCH_H
#define KW_KPROBE_BATCH_H

#include "hooks/kprobe/kprobe.h"

/* Arms the listed kprobes that it can, if there are enough to be worth the slower hits. */
void kw_kprobe_batch_arm(struct list_head *probes);
/* Stops forwarding hits to the listed probes, so that their kprobes can be unregistered. */
void kw_kprobe_batch_end(struct list_head *probes);

/* Take and drop a reference to the kprobe that forwards hits. Both sleep. */
int kw_kprobe_batch_get(void);
void kw_kprobe_batch_put(void);
/* Runs the handler of @to from an ftrace callback. Returns false if kprobes has missed the hit. */
bool kw_kprobe_batch_forward(struct kprobe *to, struct pt_regs *regs);

/* The empty function that the forwarding kprobe sits on. */
void kw_kprobe_batch_point(void *message);

#endif
