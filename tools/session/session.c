// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "session/device.h"
#include "session/session.h"

static bool send(struct session *session, unsigned long command, struct kwitness_request *request,
		 size_t size)
{
	if (device_request(session->device, command, request, size))
		return true;
	session->refusal = (struct refusal) { request->reason, request->index, errno };
	return false;
}

bool session_open(struct session *session, struct error *error)
{
	*session = (struct session) {};
	session->device = device_open(&session->info, error);
	return session->device >= 0;
}

struct program_limits session_limits(const struct session *session)
{
	return (struct program_limits) {
		session->info.max_ops, session->info.max_slots, session->info.max_record_size
	};
}

bool session_setup(struct session *session, struct kwitness_setup asked)
{
	session->setup = asked;
	return send(session, KWITNESS_IOC_SETUP, &session->setup.request, sizeof(session->setup));
}

bool session_select(struct session *session, pid_t pid, bool from_exec)
{
	struct kwitness_select select = {
		.request.flags = from_exec ? KWITNESS_SELECT_FROM_EXEC : 0,
		.pid = (u32)pid,
	};

	return send(session, KWITNESS_IOC_SELECT, &select.request, sizeof(select));
}

bool session_narrow(struct session *session, const char *comm, int cgroup)
{
	struct kwitness_narrow narrow = {};

	if (comm) {
		narrow.request.flags |= KWITNESS_NARROW_COMM;
		memcpy(narrow.comm, comm, strnlen(comm, sizeof(narrow.comm) - 1));
	}
	if (cgroup >= 0) {
		narrow.request.flags |= KWITNESS_NARROW_CGROUP;
		narrow.cgroup = cgroup;
	}
	return send(session, KWITNESS_IOC_NARROW, &narrow.request, sizeof(narrow));
}

bool session_add(struct session *session, struct probe_request *request, u32 *id)
{
	const struct user_request *user = request->user;
	const struct program *program = request->program;
	struct kwitness_probe probe = {
		.request.flags = request->only_asks ? KWITNESS_PROBE_DRY_RUN : 0,
		.kind = request->is_point ? KWITNESS_PROBE_KERNEL_POINT :
					    KWITNESS_PROBE_KERNEL_CALL,
		.address = request->address,
		.symbol = request->address ? 0 : (uintptr_t)request->symbol,
		.offset = request->offset,
		.max_calls = request->is_point ? 0 : request->max_calls,
		.role = request->role.kind,
		.span = request->role.span,
		.start = request->role.start,
		.period_ns = request->period_ns,
	};

	if (request->is_tracepoint)
		probe.kind = KWITNESS_PROBE_TRACEPOINT;
	if (request->period_ns)
		probe.kind = KWITNESS_PROBE_SAMPLE;
	if (request->takes_only_registers && probe.kind == KWITNESS_PROBE_KERNEL_CALL)
		probe.request.flags |= KWITNESS_PROBE_ONLY_REGISTERS;
	if (request->is_off_blacklist && probe.kind == KWITNESS_PROBE_KERNEL_CALL)
		probe.request.flags |= KWITNESS_PROBE_OFF_BLACKLIST;
	if (user) {
		probe.request.flags |= user->flags;
		probe.kind = user->kind;
		probe.file = user->file;
		probe.offset = user->offset;
		probe.returns = (uintptr_t)user->returns;
		probe.nr_returns = (u32)user->nr_returns;
		probe.semaphore = user->semaphore;
	}
	if (request->module) {
		probe.request.flags |= KWITNESS_PROBE_FOLLOW_MODULE;
		probe.build_id = (uintptr_t)request->module->build_id;
		probe.build_id_size = request->module->build_id_size;
		probe.symbols = (uintptr_t)request->module->symbols;
		probe.symbols_size = request->module->symbols_size;
		probe.distance = request->distance;
	}
	if (program) {
		probe.entry_ops = (uintptr_t)program->ops;
		probe.return_ops = probe.entry_ops + program->nr_entry_ops * sizeof(*program->ops);
		probe.nr_entry_ops = program->nr_entry_ops;
		probe.nr_return_ops = program->nr_return_ops;
		probe.nr_slots = program->nr_slots;
	}
	if (!send(session, KWITNESS_IOC_ADD, &probe.request, sizeof(probe)))
		return false;
	*id = probe.id;
	request->address = probe.address;
	return true;
}

bool session_start(struct session *session, u64 *start_ns)
{
	struct kwitness_start start = {};
	bool started = send(session, KWITNESS_IOC_START, &start.request, sizeof(start));

	*start_ns = start.start_ns;
	return started;
}

bool session_stop(struct session *session)
{
	struct kwitness_request request = {};

	session->is_stopped = send(session, KWITNESS_IOC_STOP, &request, sizeof(request));
	return session->is_stopped;
}

bool session_read_unfinished(struct session *session, struct kwitness_unfinished *read)
{
	return send(session, KWITNESS_IOC_UNFINISHED, &read->request, sizeof(*read));
}

bool session_counts(struct session *session, u32 id, struct kwitness_counts *counts)
{
	*counts = (struct kwitness_counts) { .id = id };
	return send(session, KWITNESS_IOC_COUNTS, &counts->request, sizeof(*counts));
}

bool session_loads(struct session *session, u32 id, struct kwitness_loads *loads)
{
	struct kwitness_counts counts = { .id = id, .loads = (uintptr_t)loads };

	return send(session, KWITNESS_IOC_COUNTS, &counts.request, sizeof(counts));
}

bool session_take_tallies(struct session *session, u32 cpu, void *buffer, size_t *size)
{
	struct kwitness_tallies tallies = { .cpu = cpu, .buffer = (uintptr_t)buffer };
	bool is_taken = send(session, KWITNESS_IOC_TALLIES, &tallies.request, sizeof(tallies));

	*size = tallies.size;
	return is_taken;
}

u64 session_last_module_load(struct session *session)
{
	struct kwitness_info info = {};

	return send(session, KWITNESS_IOC_INFO, &info.request, sizeof(info)) ?
		info.module_loaded_ns : UINT64_MAX;
}

bool session_next_mapping(struct session *session, struct kwitness_mapping *mapping)
{
	*mapping = (struct kwitness_mapping) {};
	return send(session, KWITNESS_IOC_MAPPING, &mapping->request, sizeof(*mapping));
}

int session_open_mapped(struct session *session)
{
	struct kwitness_mapped_file mapped = {};

	return send(session, KWITNESS_IOC_MAPPED_FILE, &mapped.request, sizeof(mapped)) ?
		mapped.file : -1;
}

bool session_next_new_file(struct session *session, struct kwitness_new_file *next)
{
	*next = (struct kwitness_new_file) {};
	return send(session, KWITNESS_IOC_NEW_FILE, &next->request, sizeof(*next));
}

u64 session_identify(void *session, int file)
{
	struct kwitness_identify identify = { .file = file };

	return send(session, KWITNESS_IOC_IDENTIFY, &identify.request, sizeof(identify)) ?
		identify.identity : 0;
}
