// SPDX-License-Identifier: GPL-2.0
/* /dev/kwitness: checks what comes from user space, and hands it to the file's session. */
#include <linux/elf.h>
#include <linux/file.h>
#include <linux/kallsyms.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/access.h"
#include "core/identity.h"
#include "core/limits.h"
#include "core/module_loads.h"
#include "frontends/device/device.h"
#include "frontends/device/session.h"
#include "sinks/ring.h"

#define MAX_SYMBOL_SIZE (MODULE_NAME_LEN + KSYM_NAME_LEN)
#define MAX_REQUEST_SIZE SZ_4K

union argument {
	struct kwitness_request request;
	struct kwitness_info info;
	struct kwitness_setup setup;
	struct kwitness_select select;
	struct kwitness_probe probe;
	struct kwitness_start start;
	struct kwitness_counts counts;
	struct kwitness_mapping mapping;
	struct kwitness_mapped_file mapped_file;
	struct kwitness_narrow narrow;
	struct kwitness_tallies tallies;
	struct kwitness_new_file new_file;
	struct kwitness_identify identify;
	struct kwitness_unfinished unfinished;
};

/* These name a field as a member of the union: probe.kind. */
#define refuse_field(why, err, reason, field) \
	kw_refuse_at(why, err, KWITNESS_REASON_##reason, offsetof(union argument, field))
#define invalid(why, field)	refuse_field(why, -EINVAL, FIELD, field)
#define unknown(why, field)	refuse_field(why, -EINVAL, UNKNOWN, field)
#define too_large(why, field)	refuse_field(why, -E2BIG, LIMIT, field)
#define unreadable(why, field)	refuse_field(why, -EFAULT, POINTER, field)

static int do_info(struct kw_session *session, union argument *arg, struct kw_refusal *why)
{
	arg->info = (struct kwitness_info) {
		.request = arg->request,
		.abi_version = KWITNESS_ABI_VERSION,
		.machine = ELF_ARCH,
		.features = KWITNESS_FEATURE_FP_REGISTERS | KWITNESS_FEATURE_STACKS |
			    KWITNESS_FEATURE_CONDITIONS | KWITNESS_FEATURE_TALLIES |
			    KWITNESS_FEATURE_TEXT_BUFFERS | KWITNESS_FEATURE_DECODING |
			    KWITNESS_FEATURE_NEW_FILES | KWITNESS_FEATURE_ROLES,
		.release = KW_RELEASE,
		.min_ring_size = KW_MIN_RING_SIZE,
		.max_ring_size = KW_MAX_RING_SIZE,
		.max_probes = KW_MAX_PROBES,
		.max_ops = KW_MAX_OPS,
		.max_slots = KW_MAX_SLOTS,
		.max_record_size = KW_MAX_RECORD_SIZE,
		.max_calls = KW_MAX_CALLS,
		.max_symbol_size = MAX_SYMBOL_SIZE,
		.max_returns = KW_MAX_RETURNS,
		.max_user_stack = KW_MAX_USER_STACK,
		.module_loaded_ns = kw_last_module_load(),
		.max_keys = KW_MAX_KEYS,
	};
	kw_hooks_fill_info(&arg->info);
	return 0;
}

static int do_setup(struct kw_session *session, union argument *arg, struct kw_refusal *why)
{
	struct kwitness_setup *setup = &arg->setup;
	int err;

	if (setup->reserved)
		return unknown(why, setup.reserved);
	if (setup->ring_size > KW_MAX_RING_SIZE)
		return too_large(why, setup.ring_size);
	if (setup->ring_size < KW_MIN_RING_SIZE || !is_power_of_2(setup->ring_size))
		return invalid(why, setup.ring_size);
	if (setup->wakeup_size > setup->ring_size)
		return invalid(why, setup.wakeup_size);
	if (setup->tally_size > KW_MAX_RING_SIZE)
		return too_large(why, setup.tally_size);
	if (setup->tally_size && setup->tally_size < KW_MIN_RING_SIZE)
		return invalid(why, setup.tally_size);
	if (setup->span_size > KW_MAX_RECORD_SIZE + KWITNESS_SPAN_STACK_SIZE)
		return too_large(why, setup.span_size);
	if (setup->span_size % sizeof(u64) || !setup->span_size != !setup->max_spans)
		return invalid(why, setup.span_size);
	if ((u64)setup->max_spans * (setup->span_size + KWITNESS_SPAN_OVERHEAD) >
	    KWITNESS_MAX_SPAN_BYTES)
		return too_large(why, setup.max_spans);

	err = kw_session_setup(session, setup, why);
	if (err)
		return err;
	setup->map_size = kw_rings_map_size(kw_session_rings(session));
	setup->data_offset = PAGE_SIZE;
	setup->nr_cpus = nr_cpu_ids;
	return 0;
}

static int do_select(struct kw_session *session, union argument *arg, struct kw_refusal *why)
{
	if (arg->select.reserved)
		return unknown(why, select.reserved);
	if (!arg->select.pid || arg->select.pid > INT_MAX)
		return invalid(why, select.pid);
	return kw_check_lockdown(why) ?:
	       kw_session_select(session, arg->select.pid,
				 arg->request.flags & KWITNESS_SELECT_FROM_EXEC, why);
}

static int do_narrow(struct kw_session *session, union argument *arg, struct kw_refusal *why)
{
	const struct kwitness_narrow *narrow = &arg->narrow;

	if (narrow->reserved)
		return unknown(why, narrow.reserved);
	if (strnlen(narrow->comm, sizeof(narrow->comm)) == sizeof(narrow->comm))
		return too_large(why, narrow.comm);
	if (narrow->comm[0] && !(arg->request.flags & KWITNESS_NARROW_COMM))
		return invalid(why, narrow.comm);
	if (narrow->cgroup && !(arg->request.flags & KWITNESS_NARROW_CGROUP))
		return invalid(why, narrow.cgroup);
	return kw_session_narrow(session, narrow, why);
}

static bool is_user(const struct kwitness_probe *probe)
{
	return probe->kind >= KWITNESS_PROBE_USER_CALL && probe->kind <= KWITNESS_PROBE_USER_CATCH;
}

static bool is_call(const struct kwitness_probe *probe)
{
	return probe->kind == KWITNESS_PROBE_KERNEL_CALL || probe->kind == KWITNESS_PROBE_USER_CALL;
}

/* The fields and flags that this kind of probe has no use for. */
static int check_kind(const struct kwitness_probe *probe, struct kw_refusal *why)
{
	const u32 of_kernel_calls = KWITNESS_PROBE_ONLY_REGISTERS | KWITNESS_PROBE_OFF_BLACKLIST;
	u32 flags = probe->request.flags & ~KWITNESS_PROBE_DRY_RUN;

	flags &= ~KWITNESS_PROBE_FOLLOW_MODULE;
	switch (probe->kind) {
	case KWITNESS_PROBE_USER_CALL:
		return flags & of_kernel_calls ? invalid(why, request.flags) : 0;
	case KWITNESS_PROBE_KERNEL_CALL:
		if (probe->offset)
			return invalid(why, probe.offset);
		flags &= ~of_kernel_calls;
		break;
	case KWITNESS_PROBE_USER_JUMP:
	case KWITNESS_PROBE_USER_CATCH:
		if (probe->nr_entry_ops)
			return invalid(why, probe.nr_entry_ops);
		if (probe->role)
			return invalid(why, probe.role);
		flags &= ~KWITNESS_PROBE_GOROUTINES;
		fallthrough;
	case KWITNESS_PROBE_TRACEPOINT:
	case KWITNESS_PROBE_KERNEL_POINT:
	case KWITNESS_PROBE_USER_POINT:
	case KWITNESS_PROBE_SAMPLE:
		if (probe->nr_return_ops && probe->role != KWITNESS_ROLE_END)
			return invalid(why, probe.nr_return_ops);
		if (probe->max_calls)
			return invalid(why, probe.max_calls);
		break;
	default:
		return unknown(why, probe.kind);
	}
	if (probe->nr_returns)
		return invalid(why, probe.nr_returns);
	return flags ? invalid(why, request.flags) : 0;
}

static int check_following(const struct kwitness_probe *probe, struct kw_refusal *why)
{
	if (!(probe->request.flags & KWITNESS_PROBE_FOLLOW_MODULE))
		return probe->build_id || probe->symbols || probe->build_id_size ||
		       probe->symbols_size || probe->distance ? invalid(why, request.flags) : 0;
	if (is_user(probe))
		return invalid(why, request.flags);
	if (!probe->symbol)
		return invalid(why, probe.symbol);
	if (!probe->build_id_size)
		return invalid(why, probe.build_id_size);
	if (probe->build_id_size > KWITNESS_MAX_BUILD_ID)
		return too_large(why, probe.build_id_size);
	if (probe->symbols_size > KWITNESS_MAX_MODULE_SYMBOLS * KSYM_NAME_LEN)
		return too_large(why, probe.symbols_size);
	if (probe->distance && probe->kind == KWITNESS_PROBE_TRACEPOINT)
		return invalid(why, probe.distance);
	return 0;
}

static int check_role(const struct kwitness_probe *probe, struct kw_refusal *why)
{
	bool is_paired = probe->role == KWITNESS_ROLE_START || probe->role == KWITNESS_ROLE_END;
	bool needs_call = probe->role == KWITNESS_ROLE_HELD || probe->role == KWITNESS_ROLE_OUTER;

	if (probe->role > KWITNESS_ROLE_INNER)
		return unknown(why, probe.role);
	if ((needs_call && !is_call(probe)) ||
	    (probe->role == KWITNESS_ROLE_END && (is_call(probe) || probe->period_ns)))
		return invalid(why, probe.role);
	if (probe->role == KWITNESS_ROLE_HELD && probe->nr_return_ops)
		return invalid(why, probe.nr_return_ops);
	if (is_paired == !probe->span)
		return invalid(why, probe.span);
	return probe->start && !is_paired ? invalid(why, probe.start) : 0;
}

static int check_period(const struct kwitness_probe *probe, struct kw_refusal *why)
{
	if (probe->kind != KWITNESS_PROBE_SAMPLE)
		return probe->period_ns ? invalid(why, probe.period_ns) : 0;
	if (probe->period_ns < KWITNESS_MIN_PERIOD_NS || probe->period_ns > KWITNESS_MAX_PERIOD_NS)
		return invalid(why, probe.period_ns);
	return probe->offset ? invalid(why, probe.offset) : 0;
}

static int check_probe(const struct kwitness_probe *probe, struct kw_refusal *why)
{
	int err = check_kind(probe, why) ?: check_following(probe, why) ?: check_role(probe, why) ?:
		  check_period(probe, why);

	if (err)
		return err;
	if (is_user(probe) || probe->period_ns ? probe->address || probe->symbol :
						 !probe->address == !probe->symbol)
		return invalid(why, probe.symbol);
	if (probe->kind == KWITNESS_PROBE_TRACEPOINT && (probe->address || probe->offset))
		return probe->address ? invalid(why, probe.address) : invalid(why, probe.offset);
	if (probe->file && !is_user(probe))
		return invalid(why, probe.file);
	if (probe->returns && !is_user(probe))
		return invalid(why, probe.returns);
	if (probe->semaphore && !is_user(probe))
		return invalid(why, probe.semaphore);
	if (probe->nr_returns > KW_MAX_RETURNS)
		return too_large(why, probe.nr_returns);
	if (probe->nr_entry_ops > KW_MAX_OPS)
		return too_large(why, probe.nr_entry_ops);
	if (probe->nr_return_ops > KW_MAX_OPS - probe->nr_entry_ops)
		return too_large(why, probe.nr_return_ops);
	if (probe->nr_slots > KW_MAX_SLOTS)
		return too_large(why, probe.nr_slots);
	if (probe->max_calls > KW_MAX_CALLS)
		return too_large(why, probe.max_calls);
	return 0;
}

/* What a probe's pointers point to. */
struct probe_copy {
	char symbol[MAX_SYMBOL_SIZE];
	struct file *file;
	struct kw_build build;	/* its symbols follow the returns */
	u32 nr_symbols;
	u64 *returns;		/* they follow the ops */
	struct kwitness_op ops[];
};

static int copy_user_place(const struct kwitness_probe *probe, struct probe_copy *copy,
			   struct kw_refusal *why)
{
	if (copy_from_user(copy->returns, u64_to_user_ptr(probe->returns),
			   probe->nr_returns * sizeof(*copy->returns)))
		return unreadable(why, probe.returns);
	copy->file = fget(probe->file);
	if (!copy->file || !(copy->file->f_mode & FMODE_READ))
		return refuse_field(why, -EBADF, FIELD, probe.file);
	return 0;
}

static int copy_build(const struct kwitness_probe *probe, struct probe_copy *copy,
		      struct kw_refusal *why)
{
	size_t length = strcspn(copy->symbol, ":"), size = probe->symbols_size, i;
	char *symbols = (char *)(copy->returns + probe->nr_returns);

	if (!length || length >= MODULE_NAME_LEN || !copy->symbol[length] ||
	    !copy->symbol[length + 1])
		return invalid(why, probe.symbol);
	if (copy_from_user(copy->build.id, u64_to_user_ptr(probe->build_id),
			   min_t(size_t, probe->build_id_size, sizeof(copy->build.id))))
		return unreadable(why, probe.build_id);
	if (copy_from_user(symbols, u64_to_user_ptr(probe->symbols), size))
		return unreadable(why, probe.symbols);
	if (size && symbols[size - 1])
		return invalid(why, probe.symbols);
	for (i = 0; i < size; i++)
		copy->nr_symbols += !symbols[i];
	copy->build.id_size = probe->build_id_size;
	copy->build.symbols = symbols;
	copy->build.symbols_size = size;
	return copy->nr_symbols > KWITNESS_MAX_MODULE_SYMBOLS ? too_large(why, probe.symbols) : 0;
}

static int copy_probe(const struct kwitness_probe *probe, struct probe_copy *copy,
		      struct kw_refusal *why)
{
	long length;

	if (copy_from_user(copy->ops, u64_to_user_ptr(probe->entry_ops),
			   flex_array_size(copy, ops, probe->nr_entry_ops)))
		return unreadable(why, probe.entry_ops);
	if (copy_from_user(copy->ops + probe->nr_entry_ops, u64_to_user_ptr(probe->return_ops),
			   flex_array_size(copy, ops, probe->nr_return_ops)))
		return unreadable(why, probe.return_ops);
	if (is_user(probe))
		return copy_user_place(probe, copy, why);
	if (!probe->symbol)
		return 0;
	length = strncpy_from_user(copy->symbol, u64_to_user_ptr(probe->symbol), MAX_SYMBOL_SIZE);
	if (length < 0)
		return unreadable(why, probe.symbol);
	if (length == MAX_SYMBOL_SIZE)
		return too_large(why, probe.symbol);
	if (!length)
		return invalid(why, probe.symbol);
	return probe->build_id_size ? copy_build(probe, copy, why) : 0;
}

static int add_copied(struct kw_session *session, struct kwitness_probe *probe,
		      const struct probe_copy *copy, struct kw_refusal *why)
{
	const struct kw_description description = {
		.is_tracepoint = probe->kind == KWITNESS_PROBE_TRACEPOINT,
		.place = {
			probe->address, copy->symbol, probe->offset,
			probe->request.flags & KWITNESS_PROBE_OFF_BLACKLIST
		},
		.user = {
			copy->file, probe->kind, probe->request.flags, probe->offset, copy->returns,
			probe->nr_returns, probe->semaphore
		},
		.source = {
			.ops = copy->ops,
			.nr_entry_ops = probe->nr_entry_ops,
			.nr_return_ops = probe->nr_return_ops,
			.nr_slots = probe->nr_slots,
			.has_return = is_call(probe),
			.is_in_program = is_user(probe),
			.role = probe->role,
			.nr_addresses = copy->nr_symbols,
		},
		.max_calls = probe->max_calls,
		.takes_only_registers = probe->request.flags & KWITNESS_PROBE_ONLY_REGISTERS,
		.build = probe->build_id_size ? &copy->build : NULL,
		.distance = probe->distance,
		.span = probe->span,
		.start = probe->start,
		.period_ns = probe->period_ns,
	};
	unsigned long function;
	int err;

	probe->id = 0;
	if (probe->request.flags & KWITNESS_PROBE_DRY_RUN)
		err = kw_probe_dry_run(&description, &function, why);
	else
		err = kw_session_add(session, &description, &probe->id, &function, why);
	if (!err)
		probe->address = function;
	return err;
}

static int do_add(struct kw_session *session, union argument *arg, struct kw_refusal *why)
{
	struct kwitness_probe *probe = &arg->probe;
	int err = check_probe(probe, why);
	struct probe_copy *copy;
	size_t nr_ops;

	if (err)
		return err;
	nr_ops = probe->nr_entry_ops + probe->nr_return_ops;
	copy = kvzalloc(struct_size(copy, ops, nr_ops) + probe->symbols_size +
			probe->nr_returns * sizeof(*copy->returns), GFP_KERNEL_ACCOUNT);
	if (!copy)
		return kw_no_memory(why);
	copy->returns = (u64 *)(copy->ops + nr_ops);
	err = copy_probe(probe, copy, why) ?: add_copied(session, probe, copy, why);
	if (copy->file)
		fput(copy->file);
	kvfree(copy);
	return err;
}

static int do_start(struct kw_session *session, union argument *arg, struct kw_refusal *why)
{
	return kw_check_lockdown(why) ?: kw_session_start(session, &arg->start.start_ns, why);
}

static int do_stop(struct kw_session *session, union argument *arg, struct kw_refusal *why)
{
	kw_session_stop(session);
	return 0;
}

static int do_counts(struct kw_session *session, union argument *arg, struct kw_refusal *why)
{
	struct kwitness_counts *counts = &arg->counts;
	struct kwitness_loads *loads;
	int err = 0;

	if (counts->reserved)
		return unknown(why, counts.reserved);
	*counts = (struct kwitness_counts) {
		.request = arg->request, .id = counts->id, .loads = counts->loads
	};
	loads = counts->loads ? kvzalloc(sizeof(*loads), GFP_KERNEL_ACCOUNT) : NULL;
	if (counts->loads && !loads)
		return kw_no_memory(why);
	if (!kw_session_read_counts(session, counts, loads))
		err = invalid(why, counts.id);
	else if (loads && copy_to_user(u64_to_user_ptr(counts->loads), loads, sizeof(*loads)))
		err = unreadable(why, counts.loads);
	kvfree(loads);
	return err;
}

static int do_tallies(struct kw_session *session, union argument *arg, struct kw_refusal *why)
{
	if (arg->tallies.reserved)
		return unknown(why, tallies.reserved);
	if (arg->tallies.cpu >= nr_cpu_ids)
		return invalid(why, tallies.cpu);
	return kw_session_take_tallies(session, &arg->tallies, why);
}

static int do_unfinished(struct kw_session *session, union argument *arg, struct kw_refusal *why)
{
	return kw_session_read_unfinished(session, &arg->unfinished, why);
}

static int do_mapping(struct kw_session *session, union argument *arg, struct kw_refusal *why)
{
	return kw_session_next_mapping(session, &arg->mapping, why);
}

/* Takes over @file, which may be an ERR_PTR whose refusal is set. */
static int give_file(struct file *file, s32 *descriptor, struct kw_refusal *why)
{
	if (IS_ERR(file))
		return PTR_ERR(file);
	*descriptor = get_unused_fd_flags(O_CLOEXEC);
	if (*descriptor < 0) {
		fput(file);
		return kw_pass_on(why, *descriptor);
	}
	fd_install(*descriptor, file);
	return 0;
}

static int do_mapped_file(struct kw_session *session, union argument *arg, struct kw_refusal *why)
{
	if (arg->mapped_file.reserved)
		return unknown(why, mapped_file.reserved);
	return give_file(kw_session_open_mapped(session, why), &arg->mapped_file.file, why);
}

static int do_new_file(struct kw_session *session, union argument *arg, struct kw_refusal *why)
{
	int err = kw_check_lockdown(why);
	struct file *file;

	if (err)
		return err;
	file = kw_session_next_new_file(session, &arg->new_file, why);
	arg->new_file.file = -1;
	return file ? give_file(file, &arg->new_file.file, why) : 0;
}

static int do_identify(struct kw_session *session, union argument *arg, struct kw_refusal *why)
{
	struct file *file;

	if (arg->identify.reserved)
		return unknown(why, identify.reserved);
	file = fget(arg->identify.file);
	if (!file)
		return refuse_field(why, -EBADF, FIELD, identify.file);
	arg->identify.identity = kw_file_identity(file);
	fput(file);
	return 0;
}

struct command {
	int (*run)(struct kw_session *session, union argument *arg, struct kw_refusal *why);
	u32 first_size;		/* in the first release; never changes */
	u32 size;
	u32 flags;
};

#define COMMAND(name, function, type, last_field, known_flags)		\
	[_IOC_NR(KWITNESS_IOC_##name)] = {				\
		.run = function,					\
		.first_size = offsetofend(struct type, last_field),	\
		.size = sizeof(struct type),				\
		.flags = known_flags,					\
	}

static const struct command commands[] = {
	COMMAND(INFO, do_info, kwitness_info, lingering_in, 0),
	COMMAND(SETUP, do_setup, kwitness_setup, tally_size,
		KWITNESS_SETUP_SKIP_SELF | KWITNESS_SETUP_WITHIN),
	COMMAND(SELECT, do_select, kwitness_select, reserved, KWITNESS_SELECT_FROM_EXEC),
	COMMAND(ADD, do_add, kwitness_probe, returns,
		KWITNESS_PROBE_DRY_RUN | KWITNESS_PROBE_OTHER_EXITS |
		KWITNESS_PROBE_LOOPS_TO_ENTRY | KWITNESS_PROBE_GOROUTINES |
		KWITNESS_PROBE_ONLY_REGISTERS | KWITNESS_PROBE_OFF_BLACKLIST |
		KWITNESS_PROBE_FOLLOW_MODULE),
	COMMAND(START, do_start, kwitness_start, start_ns, 0),
	COMMAND(STOP, do_stop, kwitness_request, index, 0),
	COMMAND(COUNTS, do_counts, kwitness_counts, lost, 0),
	COMMAND(MAPPING, do_mapping, kwitness_mapping, modified_ns, 0),
	COMMAND(MAPPED_FILE, do_mapped_file, kwitness_mapped_file, reserved, 0),
	COMMAND(NARROW, do_narrow, kwitness_narrow, reserved,
		KWITNESS_NARROW_COMM | KWITNESS_NARROW_CGROUP),
	COMMAND(TALLIES, do_tallies, kwitness_tallies, size, 0),
	COMMAND(NEW_FILE, do_new_file, kwitness_new_file, nr_unheld, 0),
	COMMAND(IDENTIFY, do_identify, kwitness_identify, identity, 0),
	COMMAND(UNFINISHED, do_unfinished, kwitness_unfinished, size, 0),
};

static int run_command(const struct command *command, struct kw_session *session,
		       union argument *arg, void __user *user, struct kw_refusal *why)
{
	u32 size = arg->request.size;
	int err;

	if (size < command->first_size)
		return invalid(why, request.size);
	if (size > MAX_REQUEST_SIZE)
		return too_large(why, request.size);
	err = copy_struct_from_user(arg, command->size, user, size);
	/* The caller may have changed it between the two copies. */
	arg->request.size = size;
	if (err == -E2BIG)
		return kw_refuse_at(why, err, KWITNESS_REASON_UNKNOWN, command->size);
	if (err)
		return unreadable(why, request.size);
	if (arg->request.flags & ~command->flags)
		return unknown(why, request.flags);

	/* A command whose answer cannot be given must have no effect. */
	if (copy_to_user(user, arg, min(size, command->size)))
		return unreadable(why, request.size);
	arg->request.size = min(size, command->size);
	return command->run(session, arg, why);
}

static long device_ioctl(struct file *file, unsigned int number, unsigned long address)
{
	struct kwitness_request __user *user = (void __user *)address;
	struct kw_refusal why = {};
	union argument arg;
	int err;

	if (_IOC_NR(number) >= ARRAY_SIZE(commands) || number != KWITNESS_IOC(_IOC_NR(number)))
		return -ENOTTY;
	memset(&arg, 0, sizeof(arg));
	if (get_user(arg.request.size, &user->size))
		return -EFAULT;

	err = kw_check_privilege(&why) ?:
	      run_command(&commands[_IOC_NR(number)], file->private_data, &arg, user, &why);
	if (err)
		return put_user(why.reason, &user->reason) ?:
		       put_user(why.index, &user->index) ?: err;
	arg.request.reason = KWITNESS_REASON_NONE;
	arg.request.index = 0;
	return copy_to_user(user, &arg, arg.request.size) ? -EFAULT : 0;
}

static int device_open(struct inode *inode, struct file *file)
{
	int err = kw_check_access();

	if (err)
		return err;
	file->private_data = kw_session_new();
	return file->private_data ? nonseekable_open(inode, file) : -ENOMEM;
}

static int device_release(struct inode *inode, struct file *file)
{
	kw_session_free(file->private_data);
	return 0;
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct kw_rings *rings = kw_session_rings(file->private_data);

	return kw_check_access() ?: rings ? kw_rings_mmap(rings, vma) : -EBADFD;
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	return kw_session_poll(file->private_data, file, table);
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = device_mmap,
	.poll = device_poll,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "kwitness",
	.fops = &device_operations,
	.mode = 0600,
};

int kw_device_init(void)
{
	return misc_register(&device);
}

void kw_device_exit(void)
{
	misc_deregister(&device);
}
