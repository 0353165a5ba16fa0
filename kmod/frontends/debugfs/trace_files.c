// SPDX-License-Identifier: GPL-2.0
/* "trace" shows the records that are there when it is opened; "trace_pipe" consumes, and waits. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "frontends/debugfs/files.h"
#include "frontends/debugfs/print.h"
#include "frontends/debugfs/state.h"
#include "sinks/ring.h"

#define LINE_ROOM	SZ_64K
#define CUT_SHORT	" (truncated)\n"

struct reader {
	struct mutex lock;
	bool consumes, has_told_lost, is_first_line;
	/* The line that is being read. */
	size_t length, done;
	char line[LINE_ROOM];
	/* For each CPU, unless it consumes. */
	struct { u64 position, end; } cpus[];
};

static u64 position_of(const struct reader *reader, int cpu)
{
	return max(reader->cpus[cpu].position, kw_rings_tail(kw_debugfs.rings, cpu));
}

/* The CPU whose next record ended first, or -1. */
static int earliest(const struct reader *reader)
{
	struct kw_rings *rings = kw_debugfs.rings;
	u64 first_end = U64_MAX;
	int cpu, first = -1;

	for_each_possible_cpu(cpu) {
		u64 position = position_of(reader, cpu);
		const struct kwitness_record *record;

		if (position >= min(reader->cpus[cpu].end, kw_rings_head(rings, cpu)))
			continue;
		record = kw_rings_at(rings, cpu, position);
		if (record->time_ns + record->duration_ns < first_end) {
			first_end = record->time_ns + record->duration_ns;
			first = cpu;
		}
	}
	return first;
}

static void consume(int cpu)
{
	struct kw_rings *rings = kw_debugfs.rings;
	u64 tail = kw_rings_tail(rings, cpu);
	const struct kwitness_record *record = kw_rings_at(rings, cpu, tail);

	kw_debugfs_consumed(xa_load(&kw_debugfs.by_id, record->probe));
	kw_rings_release(rings, cpu, tail + record->size);
}

static void print_losses(struct reader *reader, struct seq_buf *out)
{
	u64 lost = kw_rings_lost(kw_debugfs.rings) - kw_debugfs.nr_told_lost;

	if (lost && !reader->has_told_lost)
		seq_buf_printf(out, "# lost %llu records: the buffer was full\n", lost);
	if (reader->consumes)
		kw_debugfs.nr_told_lost += lost;
	else
		reader->has_told_lost = true;
}

static void print_next(struct reader *reader, struct seq_buf *out)
{
	/* If a thread has changed CPU, the first look may have missed a record's forerunner. */
	int cpu = earliest(reader) < 0 ? -1 : earliest(reader);
	const struct kwitness_record *record;

	/* Under a lasting flood the rings are never empty. */
	if (cpu < 0 || (reader->consumes && reader->is_first_line))
		print_losses(reader, out);
	reader->is_first_line = false;
	if (cpu < 0)
		return;
	record = kw_rings_at(kw_debugfs.rings, cpu, position_of(reader, cpu));
	kw_print_record(out, xa_load(&kw_debugfs.by_id, record->probe), record);
	reader->cpus[cpu].position = position_of(reader, cpu) + record->size;
	if (reader->consumes)
		consume(cpu);
}

/* The line is empty if there is no more for now. */
static int next_line(struct reader *reader)
{
	struct seq_buf out;

	seq_buf_init(&out, reader->line, LINE_ROOM - sizeof(CUT_SHORT));
	if (mutex_lock_interruptible(&kw_debugfs.lock))
		return -ERESTARTSYS;
	print_next(reader, &out);
	mutex_unlock(&kw_debugfs.lock);

	reader->done = 0;
	reader->length = seq_buf_used(&out);
	if (seq_buf_has_overflowed(&out)) {
		reader->length = strnlen(reader->line, reader->length);
		reader->length += sprintf(reader->line + reader->length, CUT_SHORT);
	}
	return 0;
}

static ssize_t read_lines(struct reader *reader, char __user *to, size_t size)
{
	size_t done = 0;
	int err = 0;

	reader->is_first_line = true;
	while (done < size && !err) {
		size_t part;

		if (reader->done == reader->length)
			err = next_line(reader);
		part = min(size - done, reader->length - reader->done);
		if (!part)
			break;
		if (copy_to_user(to + done, reader->line + reader->done, part))
			return done ?: -EFAULT;
		reader->done += part;
		done += part;
		cond_resched();
	}
	return done ?: err;
}

static ssize_t read_trace(struct file *file, char __user *to, size_t size, loff_t *position)
{
	struct reader *reader = file->private_data;
	ssize_t got;

	do {
		if (mutex_lock_interruptible(&reader->lock))
			return -ERESTARTSYS;
		got = read_lines(reader, to, size);
		mutex_unlock(&reader->lock);
		if (got || !size || !reader->consumes)
			return got;
		got = file->f_flags & O_NONBLOCK ? -EAGAIN : kw_rings_wait(kw_debugfs.rings);
	} while (!got);
	return got;
}

static void clear(void)
{
	struct kw_rings *rings = kw_debugfs.rings;
	int cpu;

	for_each_possible_cpu(cpu) {
		u64 end = kw_rings_head(rings, cpu);

		while (kw_rings_tail(rings, cpu) < end)
			consume(cpu);
		cond_resched();
	}
	kw_debugfs.nr_told_lost = kw_rings_lost(rings);
}

static int open_reader(struct inode *inode, struct file *file, bool consumes)
{
	struct reader *reader = kvzalloc(struct_size(reader, cpus, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	int cpu, err = reader ? mutex_lock_killable(&kw_debugfs.lock) : -ENOMEM;
	struct kw_refusal ignored;

	if (!err) {
		err = kw_debugfs_make_rings(&ignored);
		if (!err && kw_is_truncating(file) && !consumes)
			clear();
		for_each_possible_cpu(cpu)
			reader->cpus[cpu].end = err || consumes ? U64_MAX :
						kw_rings_head(kw_debugfs.rings, cpu);
		mutex_unlock(&kw_debugfs.lock);
	}
	if (err) {
		kvfree(reader);
		return err;
	}
	mutex_init(&reader->lock);
	reader->consumes = consumes;
	file->private_data = reader;
	return nonseekable_open(inode, file);
}

static int open_trace(struct inode *inode, struct file *file)
{
	return open_reader(inode, file, false);
}

static int open_pipe(struct inode *inode, struct file *file)
{
	return open_reader(inode, file, true);
}

static int release_reader(struct inode *inode, struct file *file)
{
	kvfree(file->private_data);
	return 0;
}

static __poll_t poll_pipe(struct file *file, poll_table *table)
{
	const struct reader *reader = file->private_data;
	__poll_t events = kw_rings_poll(kw_debugfs.rings, file, table);
	bool has_more = READ_ONCE(reader->done) < READ_ONCE(reader->length) ||
			kw_rings_lost(kw_debugfs.rings) != READ_ONCE(kw_debugfs.nr_told_lost);

	return has_more ? EPOLLIN | EPOLLRDNORM : events;
}

const struct file_operations kw_trace_file = {
	.owner = THIS_MODULE,
	.open = open_trace,
	.read = read_trace,
	.write = kw_ignore_write,
	.release = release_reader,
};

const struct file_operations kw_trace_pipe_file = {
	.owner = THIS_MODULE,
	.open = open_pipe,
	.read = read_trace,
	.poll = poll_pipe,
	.release = release_reader,
};
