// SPDX-License-Identifier: GPL-2.0
/* The last lines that were refused, in the form of tracefs's file of this name. */
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "frontends/debugfs/files.h"
#include "frontends/debugfs/print.h"

#define NR_KEPT 8

static DEFINE_MUTEX(lock);
static char *errors[NR_KEPT];
static unsigned int nr_errors;

/* Each character keeps one column, so that the caret is right. Returns the column of @at. */
static int make_plain(char *line, const char *at)
{
	const char *end = line + strlen(line);
	int column = 0;

	while (line < end) {
		size_t plain = kw_plain_length(line, end - line);

		if (!plain)
			*line = *line == '\t' || *line == '\r' ? ' ' : '?';
		column += line < at;
		line += plain ?: 1;
	}
	return column;
}

void kw_log_error(const char *file, const char *line, size_t column, const char *what)
{
	u64 micros = ktime_get_ns() / NSEC_PER_USEC;
	char *plain = kstrdup(line, GFP_KERNEL), *error;

	if (!plain)
		return;
	column = make_plain(plain, plain + column);
	error = kasprintf(GFP_KERNEL, "[%5llu.%06llu] %s: error: %s\n  Command: %s\n%*s^\n",
			  micros / USEC_PER_SEC, micros % USEC_PER_SEC, file, what, plain,
			  (int)(strlen("  Command: ") + column), "");
	kfree(plain);
	mutex_lock(&lock);
	swap(errors[nr_errors % NR_KEPT], error);
	nr_errors++;
	mutex_unlock(&lock);
	kfree(error);
}

void kw_clear_errors(void)
{
	unsigned int i;

	mutex_lock(&lock);
	for (i = 0; i < NR_KEPT; i++) {
		kfree(errors[i]);
		errors[i] = NULL;
	}
	mutex_unlock(&lock);
}

static int show(struct seq_file *out, void *unused)
{
	unsigned int i;

	mutex_lock(&lock);
	for (i = 0; i < NR_KEPT; i++)
		seq_puts(out, errors[(nr_errors + i) % NR_KEPT] ?: "");
	mutex_unlock(&lock);
	return 0;
}

static int open_log(struct inode *inode, struct file *file)
{
	if (kw_is_truncating(file))
		kw_clear_errors();
	return single_open(file, show, NULL);
}

const struct file_operations kw_error_log_file = {
	.owner = THIS_MODULE,
	.open = open_log,
	.read = seq_read,
	.write = kw_ignore_write,
	.llseek = seq_lseek,
	.release = single_release,
};
