// SPDX-License-Identifier: GPL-2.0
/* The cheapest BPF that does the job: no hash table, no look-up helper and no wake-ups. */
#include <linux/bpf.h>
#include <linux/ptrace.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "peer.h"

#define MAX_THREADS (1 << 22)

const volatile __u32 process;
/* A kernel function's arguments are still there at its exit; a program's are not. */
static __u64 started[MAX_THREADS], kept[MAX_THREADS];

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 16 << 20);
} ring SEC(".maps");

static __always_inline int enter(const __u64 *argument)
{
	__u64 ids = bpf_get_current_pid_tgid();

	if (ids >> 32 != process)
		return 0;
	if (argument)
		kept[ids & (MAX_THREADS - 1)] = *argument;
	started[ids & (MAX_THREADS - 1)] = bpf_ktime_get_ns();
	return 0;
}

static __always_inline int leave(const __u64 *arguments, __s64 result)
{
	__u64 ids = bpf_get_current_pid_tgid(), thread = ids & (MAX_THREADS - 1);
	struct peer_record *record;

	record = ids >> 32 == process ? bpf_ringbuf_reserve(&ring, sizeof(*record), 0) : NULL;
	if (!record)
		return 0;
	record->time_ns = started[thread];
	record->duration_ns = bpf_ktime_get_ns() - record->time_ns;
	record->arguments[0] = arguments ? arguments[0] : kept[thread];
	record->arguments[1] = arguments ? arguments[1] : 0;
	record->arguments[2] = arguments ? arguments[2] : 0;
	record->arguments[3] = arguments ? arguments[3] : 0;
	record->result = result;
	record->tid = ids;
	bpf_get_current_comm(record->comm, sizeof(record->comm));
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	return 0;
}

SEC("fentry/vfs_read")
int kernel_entry(const __u64 *context)
{
	return enter(NULL);
}

SEC("fexit/vfs_read")
int kernel_exit(const __u64 *context)
{
	return leave(context, context[4]);
}

SEC("uprobe")
int user_entry(struct pt_regs *context)
{
	__u64 argument = PT_REGS_PARM1(context);

	return enter(&argument);
}

SEC("uretprobe")
int user_exit(struct pt_regs *context)
{
	return leave(NULL, PT_REGS_RC(context));
}

char licence[] SEC("license") = "GPL";
