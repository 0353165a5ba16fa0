// SPDX-License-Identifier: GPL-2.0
/*
 * A 32-bit program, with no C library, that traces its parent's calls of kwf_count(). It writes
 * a byte when it is ready, and its report once its input has ended. If a step fails, the exit
 * status is that line's number.
 */
#include "subjects/compat/report.h"
#include "subjects/compat/system_call.h"

static struct compat_report report;
static long device;

static long send(unsigned long command, struct kwitness_request *request, __u32 size)
{
	request->size = size;
	return CALL(IOCTL, device, (long)command, (long)request);
}

#define SEND(command, argument) send(KWITNESS_IOC_##command, &(argument).request, sizeof(argument))

static long add(struct kwitness_probe *probe, __u64 high_bits)
{
	static const struct kwitness_op ops[] = {
		{ .code = KWITNESS_OP_REG, .imm = ARGUMENT_REGISTER },
		{ .code = KWITNESS_OP_REG, .dst = 1 },
	};

	probe->kind = KWITNESS_PROBE_KERNEL_CALL;
	probe->symbol = (unsigned long)"kwfixture:kwf_count";
	probe->entry_ops = (unsigned long)ops | high_bits;
	probe->return_ops = (unsigned long)(ops + 1);
	probe->nr_entry_ops = probe->nr_return_ops = 1;
	probe->nr_slots = 2;
	return SEND(ADD, *probe);
}

void start(void)
{
	static struct kwitness_request stop;
	static struct kwitness_select select;
	static struct kwitness_start going;
	const volatile __u64 *ring;
	char byte = 0;

	device = CALL(OPEN, (long)KWITNESS_DEVICE, READ_WRITE);
	NEED(!SEND(INFO, report.info));
	report.setup.ring_size = report.info.min_ring_size;
	NEED(!SEND(SETUP, report.setup));
	/* The parent keeps to the first CPU. */
	ring = (__u64 *)CALL(MMAP2, 0, (long)report.setup.map_size, MAY_READ_WRITE, SHARED, device);
	NEED((unsigned long)ring < -4095UL);
	select.pid = (__u32)CALL(GETPPID);
	NEED(!SEND(SELECT, select));
	NEED(add(&report.with_wild_pointer, 1ULL << 32));
	NEED(!add(&report.probe, 0));
	NEED(!SEND(START, going));

	CALL(WRITE, 1, (long)&byte, 1);
	CALL(READ, 0, (long)&byte, 1);
	NEED(!send(KWITNESS_IOC_STOP, &stop, sizeof(stop)));
	report.counts.id = report.probe.id;
	NEED(!SEND(COUNTS, report.counts));
	report.head = *ring;
	for (unsigned long i = 0; i < sizeof(report.record) / sizeof(__u64); i++)
		report.record[i] = ring[report.setup.data_offset / sizeof(__u64) + i];
	CALL(WRITE, 1, (long)&report, sizeof(report));
	CALL(EXIT, 0);
}
