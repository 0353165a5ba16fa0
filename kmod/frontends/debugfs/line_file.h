/* SPDX-License-Identifier: GPL-2.0 */
/* A file that is written in lines, however the writes cut them, and read as a list. */
#ifndef KW_LINE_FILE_H
#define KW_LINE_FILE_H

#include <linux/seq_file.h>

#include "frontends/debugfs/line.h"

struct kw_line_file {
	const char *name;
	/* Logs its own errors. It may change @text. */
	int (*take_line)(struct kw_line_file *file, char *text);
	bool must_replace;	/* opened to be truncated; for take_line's use */

	struct mutex lock;
	bool is_skipping;	/* the rest of a line that was refused */
	size_t length;
	char text[KW_MAX_LINE + 1];
};

int kw_line_file_open(struct file *file, const char *name,
		      int (*take_line)(struct kw_line_file *file, char *text),
		      int (*show)(struct seq_file *out, void *unused));

/* For the file's operations, beside seq_read() and seq_lseek(). */
ssize_t kw_line_file_write(struct file *file, const char __user *from, size_t size,
			   loff_t *position);
int kw_line_file_flush(struct file *file, fl_owner_t owner);
int kw_line_file_release(struct inode *inode, struct file *file);

#endif
