// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/machine.h"

int send_request(int device, unsigned long command, struct kwitness_request *request, size_t size)
{
	request->size = size;
	return ioctl(device, command, request) ? errno : 0;
}

int open_device(void)
{
	int device = open(KWITNESS_DEVICE, O_RDWR | O_CLOEXEC);

	if (device < 0)
		give_up("cannot open " KWITNESS_DEVICE ": %m");
	return device;
}

struct session open_session(void)
{
	struct session session = { .device = open_device(), .setup.ring_size = TEST_RING_SIZE };
	struct kwitness_select select = { .pid = getpid() };
	int cpu = sched_getcpu();

	move_to_cpu(cpu);
	if (SEND(session.device, SETUP, &session.setup) || SEND(session.device, SELECT, &select))
		give_up("cannot set up a session: %m");
	session.ring = mmap(NULL, session.setup.map_size, PROT_READ | PROT_WRITE, MAP_SHARED,
			    session.device, (off_t)(cpu * session.setup.map_size));
	if (session.ring == MAP_FAILED)
		give_up("cannot map a ring: %m");
	return session;
}

void close_session(struct session *session)
{
	munmap(session->ring, session->setup.map_size);
	close(session->device);
}

void start_session(const struct session *session)
{
	struct kwitness_start start = {};

	if (SEND(session->device, START, &start))
		give_up("cannot start a session: %m");
}

void stop_session(const struct session *session)
{
	struct kwitness_request request = {};

	if (send_request(session->device, KWITNESS_IOC_STOP, &request, sizeof(request)))
		give_up("cannot stop a session: %m");
}

struct kwitness_counts counts_of(const struct session *session, uint32_t id)
{
	struct kwitness_counts counts = { .id = id };

	if (SEND(session->device, COUNTS, &counts))
		give_up("cannot read the counts of probe %u: %m", id);
	return counts;
}

struct kwitness_info module_info(void)
{
	struct kwitness_info info = {};
	int device = open_device();

	SEND(device, INFO, &info);
	close(device);
	return info;
}

bool has_wrappers(void)
{
	return module_info().features & KWITNESS_FEATURE_WRAPPERS;
}

enum kwitness_hook expected_hook(void)
{
	return has_wrappers() && !prefers_kprobes() ? KWITNESS_HOOK_WRAPPER :
						      KWITNESS_HOOK_KRETPROBE;
}

struct kwitness_probe probe_on(const char *function)
{
	return (struct kwitness_probe) {
		.request.flags = prefers_kprobes() ? 0 : KWITNESS_PROBE_ONLY_REGISTERS,
		.kind = KWITNESS_PROBE_KERNEL_CALL,
		.symbol = (uintptr_t)text("kwfixture:%s", function),
	};
}

static int find_offset(struct dl_phdr_info *object, size_t size, void *address)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uint64_t offset = *(uint64_t *)address - object->dlpi_addr - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && offset < segment->p_filesz) {
			*(uint64_t *)address = segment->p_offset + offset;
			return 1;
		}
	}
	return 0;
}

uint64_t offset_in_program(const void *code)
{
	uint64_t offset = (uintptr_t)code;

	dl_iterate_phdr(find_offset, &offset);
	return offset;
}

void add_offsets(const char *function, uint64_t gap, const char **words, size_t *count)
{
	int device = open_device();

	for (uint64_t offset = 1; ; offset++) {
		struct kwitness_probe probe = probe_on(function);

		probe.symbol = (uintptr_t)function;
		probe.kind = KWITNESS_PROBE_KERNEL_POINT;
		probe.request.flags = KWITNESS_PROBE_DRY_RUN;
		probe.offset = offset;
		if (!SEND(device, ADD, &probe)) {
			words[(*count)++] = text("%s+%ju $pid", function, offset);
			offset += gap;
		} else if (probe.request.reason == KWITNESS_REASON_PAST_END) {
			break;
		} else if (probe.request.reason != KWITNESS_REASON_MID_INSTRUCTION &&
			   probe.request.reason != KWITNESS_REASON_INSTRUCTION) {
			give_up("%s+%ju is refused for reason %u", function, offset,
				probe.request.reason);
		}
	}
	close(device);
}

struct kwitness_probe probe_with(const struct kwitness_op *ops, __u32 nr_ops, __u32 nr_slots)
{
	struct kwitness_probe probe = probe_on("kwf_count");

	probe.entry_ops = (uintptr_t)ops;
	probe.nr_entry_ops = nr_ops;
	probe.nr_slots = nr_slots;
	return probe;
}

const struct kwitness_record *next_record(const struct session *session)
{
	struct kwitness_ring *ring = session->ring;
	const struct kwitness_record *record;

	if (ring->tail == __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE))
		return NULL;
	record = (const void *)((const char *)ring + session->setup.data_offset +
				ring->tail % session->setup.ring_size);
	__atomic_store_n(&ring->tail, ring->tail + record->size, __ATOMIC_RELEASE);
	return record;
}

uint8_t status_of(const struct kwitness_record *record, unsigned int slot)
{
	return ((const uint8_t *)record)[KWITNESS_STATUS_OFFSET(record->nr_slots) + slot];
}
