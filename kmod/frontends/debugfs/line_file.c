// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/access.h"
#include "frontends/debugfs/files.h"
#include "frontends/debugfs/line_file.h"

/* How much of a line that is too long goes into the log. */
#define SHOWN 60

/* NULL unless it is open for writing. */
static struct kw_line_file *lines_of(struct file *file)
{
	return ((struct seq_file *)file->private_data)->private;
}

int kw_line_file_open(struct file *file, const char *name,
		      int (*take_line)(struct kw_line_file *file, char *text),
		      int (*show)(struct seq_file *out, void *unused))
{
	struct kw_line_file *lines = NULL;
	int err;

	if (file->f_mode & FMODE_WRITE) {
		lines = kvzalloc(sizeof(*lines), GFP_KERNEL_ACCOUNT);
		if (!lines)
			return -ENOMEM;
		lines->name = name;
		lines->take_line = take_line;
		lines->must_replace = kw_is_truncating(file);
		mutex_init(&lines->lock);
	}
	err = single_open(file, show, lines);
	if (err)
		kvfree(lines);
	return err;
}

static int end_line(struct kw_line_file *lines)
{
	bool is_skipped = lines->is_skipping;

	lines->text[lines->length] = '\0';
	lines->length = 0;
	lines->is_skipping = false;
	return is_skipped ? 0 : lines->take_line(lines, lines->text);
}

/* CRLF is two of them, with a blank line between. */
static bool is_line_end(char byte)
{
	return byte == '\n' || byte == '\r';
}

static int take_byte(struct kw_line_file *lines, char byte)
{
	bool is_full = lines->length == KW_MAX_LINE;

	if (is_line_end(byte))
		return end_line(lines);
	if (lines->is_skipping)
		return 0;
	if (byte && !is_full) {
		lines->text[lines->length++] = byte;
		return 0;
	}
	lines->text[is_full ? SHOWN : lines->length] = '\0';
	kw_log_error(lines->name, lines->text, strlen(lines->text),
		     is_full ? "a line may be 16384 bytes long at most" :
			       "there is a NUL byte; save the file as UTF-8");
	lines->is_skipping = true;
	return is_full ? -E2BIG : -EINVAL;
}

/* The lines before a bad one stand, and the rest of the write is dropped. */
ssize_t kw_line_file_write(struct file *file, const char __user *from, size_t size,
			   loff_t *position)
{
	struct kw_line_file *lines = lines_of(file);
	size_t done;
	int err = 0;
	char byte;

	if (mutex_lock_killable(&lines->lock))
		return -EINTR;
	for (done = 0; done < size && !err; done++) {
		err = fatal_signal_pending(current) ? -EINTR : get_user(byte, from + done);
		err = err ?: take_byte(lines, byte);
		cond_resched();
	}
	if (err) {
		lines->length = 0;
		lines->must_replace = false;
		lines->is_skipping = !get_user(byte, from + size - 1) && !is_line_end(byte);
	}
	mutex_unlock(&lines->lock);
	return err ?: size;
}

/* A process that is killed has not finished its line. Late in an exit, paths mean nothing. */
static int end_last_line(struct kw_line_file *lines)
{
	int err = 0;

	if (!lines || current->flags & (PF_SIGNALED | PF_KTHREAD) || !current->fs)
		return 0;
	mutex_lock(&lines->lock);
	if (lines->length || lines->must_replace)
		err = kw_check_access() ?: end_line(lines);
	mutex_unlock(&lines->lock);
	return err;
}

/* A line with no newline ends at the last close, which can then report it. */
int kw_line_file_flush(struct file *file, fl_owner_t owner)
{
	return file_count(file) == 1 ? end_last_line(lines_of(file)) : 0;
}

int kw_line_file_release(struct inode *inode, struct file *file)
{
	end_last_line(lines_of(file));
	kvfree(lines_of(file));
	return single_release(inode, file);
}
