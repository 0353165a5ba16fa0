/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the instruction to hook, and decides whether it may be hooked. All of it sleeps. */
#ifndef KW_SITE_H
#define KW_SITE_H

#include "core/refusal.h"

struct kprobe;
struct pt_regs;

/* A place as a user names it: by the function's start, or else by its name. */
struct kw_place {
	unsigned long address;
	const char *symbol;
	unsigned long offset;
	bool is_off_blacklist;	/* see KWITNESS_PROBE_OFF_BLACKLIST */
	bool is_module_exit;
};

struct kw_site {
	unsigned long function, size;
	unsigned long address;
	u32 identity;		/* a hash of the function's name, size and module */
	bool is_entry;
	bool in_module;
	bool is_off_blacklist;
	/* Its calls can outlast their task or their CPU, or be cut off before its body. */
	bool is_unfit_to_wrap;
	bool moves_fp_state;
};

int kw_site_find(const struct kw_place *place, struct kw_site *site, struct kw_refusal *why);

/* Asks kprobes whether it would take the site, without hooking it. That is slow on x86. */
int kw_site_try(const struct kw_site *site, struct kw_refusal *why);

/*
 * Refuses a site whose module has left since it was found, since another may be in its place.
 * To be asked after hooking, from when on the kernel tells of an unloading.
 */
int kw_site_confirm(const struct kw_site *site, struct kw_refusal *why);

/* Gives the reason for an error from registering a kprobe at the site. */
int kw_site_refuse(const struct kw_site *site, int err, struct kw_refusal *why);

/* A kprobe that has this as its post_handler is never turned into a jump. */
void kw_keep_trap(struct kprobe *kp, struct pt_regs *regs, unsigned long flags);

/*
 * disable_kprobe(), which in a module also takes a jump out at once. kprobes would put that off,
 * and if the code went meanwhile, warn at every later probe on that address and refuse it.
 */
int kw_site_disable(const struct kw_site *site, struct kprobe *kp);

int kw_function_size(unsigned long start, unsigned long *size, struct kw_refusal *why);

/* The place of any address in a function. One in the code before its entry is that entry. */
int kw_place_at(unsigned long address, struct kw_place *place, struct kw_refusal *why);

void kw_site_exit(void);

#endif
