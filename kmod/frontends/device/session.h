/* SPDX-License-Identifier: GPL-2.0 */
/* A session owns probes, rings and a choice of tasks. Concurrent calls are safe. */
#ifndef KW_SESSION_H
#define KW_SESSION_H

#include <linux/poll.h>

#include "hooks/hook.h"

struct kw_session;

struct kw_session *kw_session_new(void);
void kw_session_free(struct kw_session *session);

int kw_session_setup(struct kw_session *session, const struct kwitness_setup *asked,
		     struct kw_refusal *why);
int kw_session_select(struct kw_session *session, pid_t pid, bool from_exec,
		      struct kw_refusal *why);
int kw_session_narrow(struct kw_session *session, const struct kwitness_narrow *narrow,
		      struct kw_refusal *why);
int kw_session_add(struct kw_session *session, const struct kw_description *description, u32 *id,
		   unsigned long *function, struct kw_refusal *why);
int kw_session_start(struct kw_session *session, u64 *start_ns, struct kw_refusal *why);
void kw_session_stop(struct kw_session *session);

/* False if counts->id is no probe's. @loads may be NULL. */
bool kw_session_read_counts(struct kw_session *session, struct kwitness_counts *counts,
			    struct kwitness_loads *loads);

/* NULL before the setup. Takes no lock, so mmap() may call it. */
struct kw_rings *kw_session_rings(struct kw_session *session);

int kw_session_take_tallies(struct kw_session *session, struct kwitness_tallies *taken,
			    struct kw_refusal *why);

int kw_session_read_unfinished(struct kw_session *session, struct kwitness_unfinished *read,
			       struct kw_refusal *why);

int kw_session_next_mapping(struct kw_session *session, struct kwitness_mapping *next,
			    struct kw_refusal *why);
/* An ERR_PTR on failure. */
struct file *kw_session_open_mapped(struct kw_session *session, struct kw_refusal *why);

/* Fills in all but the descriptor. Returns its file, NULL if there is none, or an ERR_PTR. */
struct file *kw_session_next_new_file(struct kw_session *session, struct kwitness_new_file *next,
				      struct kw_refusal *why);

__poll_t kw_session_poll(struct kw_session *session, struct file *file, poll_table *table);

#endif
