/* SPDX-License-Identifier: GPL-2.0 */
/* /sys/kernel/debug/kwitness. An open file holds the module, and they go only with that. */
#ifndef KW_FILES_H
#define KW_FILES_H

#include <linux/fs.h>

extern const struct file_operations kw_probes_file, kw_pids_file, kw_error_log_file;
extern const struct file_operations kw_trace_file, kw_trace_pipe_file;

/* @column counts bytes from 0. */
void kw_log_error(const char *file, const char *line, size_t column, const char *what);
void kw_clear_errors(void);

static inline bool kw_is_truncating(const struct file *file)
{
	return file->f_mode & FMODE_WRITE && file->f_flags & O_TRUNC;
}

/* For a file that is cleared by "echo >". */
ssize_t kw_ignore_write(struct file *file, const char __user *from, size_t size, loff_t *position);

int kw_debugfs_init(void);
void kw_debugfs_exit(void);

#endif
