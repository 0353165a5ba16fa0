// SPDX-License-Identifier: GPL-2.0
/*
 * Each job in lean BPF, as the programs JOB_entry and JOB_exit. There is no task filter and
 * no wake-up, the start is kept in a plain array, and a dropped call has nothing read for it.
 */
#include <linux/bpf.h>
#include <linux/ptrace.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "peer.h"

#define MAX_THREADS (1 << 22)
#define NAME_SIZE 64
#define SLOW_NS 10000000
#define LARGE_COUNT 4096

/* libbpf finds where these members are in the running kernel. */
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct qstr {
	const unsigned char *name;
};

struct dentry {
	struct qstr d_name;
};

struct path {
	struct dentry *dentry;
};

struct file {
	struct path f_path;
};

struct task_struct {
	int pid;
	char comm[16];
};

#pragma clang attribute pop

/* What fentry and fexit are given for vfs_read. */
struct read_call {
	struct file *file;
	__u64 buffer, count, position;
	__s64 result;
};

struct system_call {
	struct pt_regs *registers;
	__s64 result;
};

/* A kernel function's arguments are still there at its exit; a program's are not. */
static __u64 started[MAX_THREADS], kept[MAX_THREADS];
__u64 filtered SEC(".data");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 16 << 20);
} ring SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_HASH);
	__uint(max_entries, 1024);
	__type(key, union peer_comm);
	__type(value, struct peer_histogram);
} histograms SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 10240);
	__type(key, __u64);
	__type(value, __u64);
} open_spans SEC(".maps");

/* Loads from the task cost less than the helpers for its id and its name. */
static __always_inline __u32 slot_of(const struct task_struct *task)
{
	return task->pid & (MAX_THREADS - 1);
}

static __always_inline void copy_comm(union peer_comm *to, const struct task_struct *task)
{
	to->words[0] = ((const __u64 *)task->comm)[0];
	to->words[1] = ((const __u64 *)task->comm)[1];
}

static __always_inline int start(void)
{
	started[slot_of(bpf_get_current_task_btf())] = bpf_ktime_get_ns();
	return 0;
}

/* Gives a record with all but the values, or NULL for a call that was too quick. */
static __always_inline struct peer_record *finish(__s64 result, __u64 least_ns, __u32 name_size)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	__u64 tid = slot_of(task), time_ns = started[tid];
	__u64 duration_ns = bpf_ktime_get_ns() - time_ns;
	struct peer_record *record;

	if (duration_ns < least_ns) {
		filtered++;
		return NULL;
	}
	record = bpf_ringbuf_reserve(&ring, sizeof(*record) + name_size, 0);
	if (!record)
		return NULL;
	record->time_ns = time_ns;
	record->duration_ns = duration_ns;
	record->result = result;
	record->tid = tid;
	copy_comm(&record->comm, task);
	return record;
}

static __always_inline int send_arguments(const struct read_call *call)
{
	struct peer_record *record = finish(call->result, 0, 0);

	if (!record)
		return 0;
	record->arguments[0] = (__u64)call->file;
	record->arguments[1] = call->buffer;
	record->arguments[2] = call->count;
	record->arguments[3] = call->position;
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	return 0;
}

static __always_inline int send_name(const struct read_call *call, __u64 least_ns)
{
	struct peer_record *record = finish(call->result, least_ns, NAME_SIZE);

	if (!record)
		return 0;
	record->arguments[0] = call->count;
	bpf_probe_read_kernel_str(record->name, NAME_SIZE, call->file->f_path.dentry->d_name.name);
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	return 0;
}

#define START_AT(function, job) \
	SEC("fentry/" #function) int job##_entry(void *call) { return start(); }

START_AT(vfs_read, plain)
START_AT(vfs_read, name)
START_AT(vfs_read, slower)
START_AT(vfs_read, stat)
START_AT(__x64_sys_read, syscall)

SEC("fexit/vfs_read")
int plain_exit(const struct read_call *call)
{
	return send_arguments(call);
}

SEC("fexit/vfs_read")
int name_exit(const struct read_call *call)
{
	return send_name(call, 0);
}

SEC("fexit/vfs_read")
int slower_exit(const struct read_call *call)
{
	return send_name(call, SLOW_NS);
}

SEC("fentry/vfs_read")
int large_entry(const struct read_call *call)
{
	return call->count > LARGE_COUNT ? start() : 0;
}

SEC("fexit/vfs_read")
int large_exit(const struct read_call *call)
{
	if (call->count > LARGE_COUNT)
		return send_arguments(call);
	filtered++;
	return 0;
}

static __always_inline __u64 logarithm(__u64 number)
{
	__u64 bits = 0;

#pragma unroll
	for (int step = 32; step; step /= 2)
		if (number >> step) {
			number >>= step;
			bits += step;
		}
	return bits;
}

SEC("fexit/vfs_read")
int stat_exit(void *call)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	__u64 duration_ns = bpf_ktime_get_ns() - started[slot_of(task)];
	static struct peer_histogram empty;
	struct peer_histogram *histogram;
	union peer_comm comm;

	copy_comm(&comm, task);
	histogram = bpf_map_lookup_elem(&histograms, &comm);
	if (!histogram) {
		bpf_map_update_elem(&histograms, &comm, &empty, BPF_NOEXIST);
		histogram = bpf_map_lookup_elem(&histograms, &comm);
		if (!histogram)
			return 0;
	}
	histogram->sum += duration_ns;
	histogram->buckets[logarithm(duration_ns) % PEER_BUCKETS]++;
	return 0;
}

SEC("tp_btf/sys_enter")
int span_entry(const struct system_call *call)
{
	__u64 key = (__u64)call->registers, now = bpf_ktime_get_ns();

	bpf_map_update_elem(&open_spans, &key, &now, BPF_ANY);
	return 0;
}

/* Its one histogram is a plain array, and its spans are counted as if they were dropped. */
SEC("tp_btf/sys_exit")
int span_exit(const struct system_call *call)
{
	__u64 key = (__u64)call->registers, *start = bpf_map_lookup_elem(&open_spans, &key);
	static struct peer_histogram histogram;
	__u64 duration_ns;

	if (!start)
		return 0;
	duration_ns = bpf_ktime_get_ns() - *start;
	bpf_map_delete_elem(&open_spans, &key);
	__sync_fetch_and_add(&histogram.sum, duration_ns);
	__sync_fetch_and_add(&histogram.buckets[logarithm(duration_ns) % PEER_BUCKETS], 1);
	filtered++;
	return 0;
}

SEC("fexit/__x64_sys_read")
int syscall_exit(const struct system_call *call)
{
	struct peer_record *record = finish(call->result, 0, 0);

	if (!record)
		return 0;
	record->arguments[0] = PT_REGS_PARM1(call->registers);
	record->arguments[1] = PT_REGS_PARM2(call->registers);
	record->arguments[2] = PT_REGS_PARM3(call->registers);
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	return 0;
}

SEC("uprobe")
int user_entry(struct pt_regs *registers)
{
	__u32 slot = slot_of(bpf_get_current_task_btf());

	kept[slot] = PT_REGS_PARM1(registers);
	started[slot] = bpf_ktime_get_ns();
	return 0;
}

SEC("uretprobe")
int user_exit(struct pt_regs *registers)
{
	struct peer_record *record = finish(PT_REGS_RC(registers), 0, 0);

	if (!record)
		return 0;
	record->arguments[0] = kept[record->tid & (MAX_THREADS - 1)];
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	return 0;
}

char licence[] SEC("license") = "GPL";
