/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A queue of the files whose code the selected tasks map, each once. The task waits until the
 * reader has seen the file, so that probes can be put into it before its first call.
 */
#ifndef KW_NEW_FILES_H
#define KW_NEW_FILES_H

#include <linux/path.h>
#include <linux/poll.h>

struct kw_new_files;
struct kw_tasks;

struct kw_new_file {
	struct path path;	/* which the reader must put; empty if the queue is */
	pid_t pid;
	u64 nr_unheld;
	/* With an empty queue. */
	bool has_newcomers;	/* running processes have entered the cgroup */
	u64 ticket;
};

/* All but the poll sleep, and the caller serialises them. An ERR_PTR on failure. */
struct kw_new_files *kw_new_files_new(struct kw_tasks *tasks);
/* No task waits afterwards, and @tasks is no longer used. These two take NULL. */
void kw_new_files_stop(struct kw_new_files *files);
void kw_new_files_free(struct kw_new_files *files);

void kw_new_files_take(struct kw_new_files *files, struct kw_new_file *taken);
/* Lets the tasks go on that were waiting when the queue was found empty. */
void kw_new_files_release(struct kw_new_files *files, const struct kw_new_file *empty);

__poll_t kw_new_files_poll(struct kw_new_files *files, struct file *file, poll_table *table);

#endif
