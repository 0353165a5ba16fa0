// SPDX-License-Identifier: GPL-2.0
/* Tracers of other modules. A record holds the arguments and then the result. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "arch/arch.h"
#include "arch/fp.h"
#include "arch/register_names.h"
#include "core/builder.h"
#include "core/call.h"
#include "core/fetch.h"
#include "core/symbols.h"
#include "core/tasks.h"
#include "frontends/api/api.h"

struct kwitness_tracer_hook {
	struct kw_consumer consumer;
	struct kwitness_tracer *tracer;
	struct kw_probe *probe;
};

/* Wrappers of one serial number share their room for calls, and that of debugfs is 0. */
static struct kw_tasks all_tasks = { .ns = &init_pid_ns, .serial = U64_MAX };

/* Reading the counts changes the probe, and may race with kwitness_unregister(). */
static DEFINE_MUTEX(totals_lock);

static void tell(const struct kw_probe *probe, struct kwitness_record *record,
		 const struct kw_hit *hit)
{
	struct kwitness_tracer *tracer =
		container_of(probe->consumer, struct kwitness_tracer_hook, consumer)->tracer;
	struct kwitness_call call = { probe, record, hit, tracer->may_wrap };

	if (hit->at_return)
		tracer->on_return(tracer, &call);
	else if (tracer->on_entry)
		tracer->on_entry(tracer, &call);
}

static const char *find_mistake(const struct kwitness_tracer *tracer)
{
	if (tracer->hook)
		return "it is registered already";
	if (!!tracer->symbol + !!tracer->address + !!tracer->tracepoint != 1)
		return "set one of symbol, address and tracepoint";
	if (!tracer->on_entry && !tracer->on_return)
		return "there is no callback";
	if (tracer->tracepoint && tracer->offset)
		return "a tracepoint takes no offset";
	if (tracer->on_return && (tracer->tracepoint || tracer->offset))
		return "a tracepoint or an offset has no return";
	if (tracer->may_wrap && !tracer->on_return)
		return "may_wrap needs on_return";
	if (tracer->storage_size > KWITNESS_MAX_STORAGE)
		return "storage_size is above KWITNESS_MAX_STORAGE";
	if (tracer->nr_arguments > KWITNESS_MAX_ARGUMENTS)
		return "nr_arguments is above KWITNESS_MAX_ARGUMENTS";
	if (tracer->nr_arguments && tracer->offset)
		return "arguments are not known at an offset";
	return tracer->max_calls > KW_MAX_CALLS ? "max_calls is above 65536" : NULL;
}

static void build_program(const struct kwitness_tracer *tracer, struct kw_builder *builder)
{
	unsigned int first = !!tracer->tracepoint, i;
	unsigned int count = tracer->nr_arguments ?: KW_ARCH_ARGUMENT_REGISTERS - first;

	for (i = 0; i < count && !tracer->offset; i++)
		kw_build_argument(builder, kw_build_slot(builder), first + i);
	if (tracer->on_return)
		kw_build_register(builder, KW_AT_RETURN, kw_build_slot(builder),
				  KW_ARCH_RESULT_NUMBER);
}

static struct kw_probe *new_probe(struct kwitness_tracer_hook *hook, struct kw_refusal *why)
{
	const struct kwitness_tracer *tracer = hook->tracer;
	struct kw_builder *builder = kvzalloc(sizeof(*builder), GFP_KERNEL_ACCOUNT);
	const struct kw_owner owner = {
		.tasks = &all_tasks, .consumer = &hook->consumer, .known_since_ns = ktime_get_ns()
	};
	struct kw_description description = {
		.is_tracepoint = tracer->tracepoint,
		.place = { tracer->address, tracer->symbol ?: tracer->tracepoint, tracer->offset },
		.max_calls = tracer->max_calls,
		.takes_only_registers = tracer->may_wrap,
	};
	struct kw_probe *probe;

	if (!builder)
		return ERR_PTR(kw_no_memory(why));
	build_program(tracer, builder);
	description.source = kw_build_source(builder, tracer->on_return);
	probe = kw_probe_new(&description, 0, &owner, why);
	kvfree(builder);
	return probe;
}

static int start(struct kwitness_tracer *tracer, struct kw_refusal *why)
{
	struct kwitness_tracer_hook *hook = kzalloc(sizeof(*hook), GFP_KERNEL_ACCOUNT);
	int err;

	if (!hook)
		return kw_no_memory(why);
	hook->consumer = (struct kw_consumer) { tell, tracer->storage_size };
	hook->tracer = tracer;
	hook->probe = new_probe(hook, why);
	err = PTR_ERR_OR_ZERO(hook->probe) ?: kw_probe_arm(hook->probe, why);
	if (err) {
		if (!IS_ERR(hook->probe))
			kw_probe_discard(hook->probe);
		kfree(hook);
		return err;
	}
	mutex_lock(&totals_lock);
	tracer->hook = hook;
	tracer->is_wrapped = hook->probe->hook_id == KWITNESS_HOOK_WRAPPER;
	kw_probe_go_live(hook->probe);
	mutex_unlock(&totals_lock);
	return 0;
}

int kwitness_register(struct kwitness_tracer *tracer)
{
	struct kw_refusal why = {};
	unsigned long address;
	int err;

	might_sleep();
	tracer->refusal = find_mistake(tracer);
	if (tracer->refusal)
		return -EINVAL;
	/* kprobes would take the first of them. */
	if (tracer->symbol &&
	    kw_symbol_address(tracer->symbol, strlen(tracer->symbol), &address) == -EADDRNOTAVAIL) {
		tracer->refusal = kw_symbol_error(-EADDRNOTAVAIL);
		return -EADDRNOTAVAIL;
	}
	err = start(tracer, &why);
	if (err)
		tracer->refusal = kw_refusal_text(&why);
	return err;
}
EXPORT_SYMBOL_GPL(kwitness_register);

void kwitness_unregister(struct kwitness_tracer *tracer)
{
	struct kwitness_tracer_hook *hook;

	mutex_lock(&totals_lock);
	hook = tracer->hook;
	tracer->hook = NULL;
	tracer->is_wrapped = false;
	mutex_unlock(&totals_lock);
	if (!hook)
		return;
	kw_probe_discard(hook->probe);
	kfree(hook);
}
EXPORT_SYMBOL_GPL(kwitness_unregister);

void kwitness_read_totals(struct kwitness_tracer *tracer, struct kwitness_totals *totals)
{
	struct kwitness_counts counts = {};

	mutex_lock(&totals_lock);
	if (tracer->hook)
		kw_probe_read_counts(tracer->hook->probe, &counts);
	mutex_unlock(&totals_lock);
	*totals = (struct kwitness_totals) {
		counts.hits, counts.delivered, kw_total_lost(&counts), counts.missed
	};
}
EXPORT_SYMBOL_GPL(kwitness_read_totals);

void *kwitness_storage(struct kwitness_call *call)
{
	return kw_storage_of(call->probe, call->record);
}
EXPORT_SYMBOL_GPL(kwitness_storage);

static int read_slot(const struct kwitness_call *call, unsigned int slot, unsigned long *value)
{
	if (kw_status_bytes(call->record)[slot])
		return -ENODATA;
	*value = call->record->slots[slot];
	return 0;
}

int kwitness_argument(struct kwitness_call *call, unsigned int position, unsigned long *value)
{
	*value = 0;
	if (!position || position > call->record->nr_slots - call->probe->has_return)
		return -ERANGE;
	return read_slot(call, position - 1, value);
}
EXPORT_SYMBOL_GPL(kwitness_argument);

int kwitness_result(struct kwitness_call *call, unsigned long *value)
{
	*value = 0;
	return call->hit->at_return ? read_slot(call, call->record->nr_slots - 1, value) : -ENODATA;
}
EXPORT_SYMBOL_GPL(kwitness_result);

u64 kwitness_duration_ns(struct kwitness_call *call)
{
	return call->hit->at_return ? call->record->duration_ns : 0;
}
EXPORT_SYMBOL_GPL(kwitness_duration_ns);

static int read_words(const struct kwitness_call *call, struct kw_register reg, void *buffer,
		      size_t size)
{
	size_t done;
	u64 word;

	if (size > reg.size)
		return -ERANGE;
	if (call->may_be_wrapped && !kw_arch_has_fp_reg(reg.number))
		return -ENODATA;
	for (done = 0; done < size; done += sizeof(word)) {
		if (!kw_fetch_register(call->probe->program, call->hit, reg.number++, &word))
			return -ENODATA;
		memcpy(buffer + done, &word, min(sizeof(word), size - done));
	}
	return 0;
}

int kwitness_read_register(struct kwitness_call *call, const char *name, void *buffer, size_t size)
{
	struct kw_register reg;

	memset(buffer, 0, size);
	name += *name == '%';
	return kw_register_named(name, &reg) ? read_words(call, reg, buffer, size) : -ENOENT;
}
EXPORT_SYMBOL_GPL(kwitness_read_register);

int kwitness_read_dwarf_register(struct kwitness_call *call, unsigned int number, void *buffer,
				 size_t size)
{
	struct kw_register reg;

	memset(buffer, 0, size);
	return kw_register_by_dwarf(number, &reg) ? read_words(call, reg, buffer, size) : -ENOENT;
}
EXPORT_SYMBOL_GPL(kwitness_read_dwarf_register);
