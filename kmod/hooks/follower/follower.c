// SPDX-License-Identifier: GPL-2.0
/*
 * The hook for a place in a module that may come and go. A follower hooks nothing itself. At each
 * load it makes an instance, which is an ordinary probe with the same id, and keeps its counts.
 */
#include <linux/ktime.h>
#include <linux/slab.h>

#include "hooks/follower/loaded.h"
#include "hooks/hook.h"

/* What the followers of one owner share, if they name the same build and the same symbols. */
struct watch {
	struct list_head node, followers;
	struct kw_owner owner;
	struct kw_charge charge;
	char name[MODULE_NAME_LEN];
	struct kw_build build;
	struct module *module;		/* the one of that name, while it is loaded */
	bool is_same_build, has_init;
	struct kwitness_loads loads;
	DECLARE_BITMAP(init_symbols, KWITNESS_MAX_MODULE_SYMBOLS);	/* of the last load */
	char symbols[];
};

enum stage { ADDED, ARMED, LIVE, STOPPED };

struct follower {
	struct kw_probe probe;
	struct list_head node;
	struct watch *watch;
	struct kw_description description;	/* of its instances; owns its ops and symbol */
	s64 distance;
	enum stage stage;

	struct kw_probe *instance;		/* or NULL */
	bool is_in_init, is_armed;		/* the instance */
	struct kwitness_counts past;		/* of the instances that have ended */
	bool has_had_instance, has_lost_module;
	enum kwitness_reason stayed_out;	/* of the last load that it missed */
};

/*
 * Guards all watches and followers. It is taken inside an owner's lock or the module notifiers',
 * and outside those of the other hooks. A module that a watch has can neither go live nor leave
 * without it. The loader holds no lock of its own but the notifiers' meanwhile.
 */
static DEFINE_MUTEX(lock);
static LIST_HEAD(watches);

static struct follower *follower_of(struct kw_probe *probe)
{
	return container_of(probe, struct follower, probe);
}

static struct kwitness_load *last_load(struct watch *watch)
{
	return &watch->loads.last[(watch->loads.count - 1) % KWITNESS_KEPT_LOADS];
}

static bool is_in_init(const struct watch *watch, unsigned long address)
{
	return watch->has_init && within_module_init(address, watch->module);
}

/* Whether the function's notifier is on its way. kprobes turn it down already. */
static bool is_leaving(const struct follower *follower)
{
	enum module_state state = READ_ONCE(follower->watch->module->state);

	return state == MODULE_STATE_GOING || (follower->is_in_init && state == MODULE_STATE_LIVE);
}

/* Leaves no instance, and returns 0, if the function has gone or is about to. */
static int make_instance(struct follower *follower, struct kw_refusal *why)
{
	struct kw_description description = follower->description;
	struct watch *watch = follower->watch;
	u64 addresses[KWITNESS_MAX_MODULE_SYMBOLS];
	struct kw_place *place = &description.place;
	struct kw_probe *instance;
	u32 i;

	if (!description.is_tracepoint) {
		place->address = kw_loaded_symbol(watch->module, strchr(place->symbol, ':') + 1,
						  watch->has_init);
		if (!place->address && !watch->has_init)
			return 0;
		follower->is_in_init = is_in_init(watch, place->address);
		place->address += follower->distance;
		if (follower->is_in_init ? !is_in_init(watch, place->address) :
					   !within_module_core(place->address, watch->module))
			return kw_refuse(why, -ENOENT, KWITNESS_REASON_NO_FUNCTION);
		place->is_module_exit = kw_loaded_is_exit(watch->module, place->address);
		place->is_off_blacklist |= !kw_loaded_has_blacklist(watch->module);
	}
	/* An instance must not outlast what it reads. */
	for (i = 0; i < description.source.nr_addresses; i++) {
		addresses[i] = last_load(watch)->addresses[i];
		if (!follower->is_in_init && test_bit(i, watch->init_symbols))
			addresses[i] = 0;
	}
	description.source.addresses = addresses;
	instance = kw_probe_new(&description, follower->probe.id, &watch->owner, why);
	if (IS_ERR(instance))
		return is_leaving(follower) ? 0 : PTR_ERR(instance);
	follower->instance = instance;
	follower->is_armed = false;
	follower->has_had_instance = true;
	return 0;
}

static int arm_instance(struct follower *follower, struct kw_refusal *why)
{
	int err = follower->instance ? kw_probe_arm(follower->instance, why) : 0;

	follower->is_armed = follower->instance && !err;
	return err;
}

/* What is armed together can only be stopped together, so the init sections have their own turn. */
static void arm_together(struct watch *watch, enum stage stage)
{
	struct follower *follower;
	LIST_HEAD(of_init);
	LIST_HEAD(lasting);

	list_for_each_entry(follower, &watch->followers, node)
		if (follower->instance && follower->stage == stage)
			list_add_tail(&follower->instance->list,
				      follower->is_in_init ? &of_init : &lasting);
	kw_probes_arm_together(&of_init);
	kw_probes_arm_together(&lasting);
}

static void add_counts(struct kwitness_counts *sum, struct kw_probe *instance)
{
	struct kwitness_counts counts = {};
	unsigned int cause;

	kw_probe_read_counts(instance, &counts);
	sum->hook = counts.hook;
	sum->hits += counts.hits;
	sum->delivered += counts.delivered;
	sum->filtered += counts.filtered;
	sum->missed += counts.missed;
	for (cause = 0; cause < KWITNESS_MAX_LOSSES; cause++)
		sum->lost[cause] += counts.lost[cause];
}

/* The instance has stopped. */
static void free_instance(struct follower *follower)
{
	add_counts(&follower->past, follower->instance);
	kw_probe_free(follower->instance);
	follower->instance = NULL;
	follower->is_armed = false;
	cond_resched();
}

/* @spared is a hook whose instances go on, or NULL. */
static void end_instances(struct watch *watch, bool only_init, const struct kw_hook_ops *spared)
{
	struct follower *follower;
	LIST_HEAD(instances);

	list_for_each_entry(follower, &watch->followers, node)
		if (follower->instance && follower->instance->hook != spared &&
		    (follower->is_in_init || !only_init))
			list_add_tail(&follower->instance->list, &instances);
	if (list_empty(&instances))
		return;
	kw_probes_stop(&instances);
	list_for_each_entry(follower, &watch->followers, node)
		if (follower->instance && follower->instance->stopped)
			free_instance(follower);
}

static void note_load(struct watch *watch, struct module *module)
{
	const struct kw_build *build = &watch->build;
	const char *name = watch->symbols;
	struct kwitness_load *load;
	u32 i;

	watch->module = module;
	watch->has_init = READ_ONCE(module->state) == MODULE_STATE_COMING;
	watch->is_same_build = kw_loaded_has_build_id(module, build->id, build->id_size);
	if (!watch->is_same_build)
		return;
	watch->loads.count++;
	load = last_load(watch);
	memset(load, 0, sizeof(*load));
	load->loaded_ns = ktime_get_mono_fast_ns();
	load->live_ns = watch->has_init ? 0 : load->loaded_ns;
	for (i = 0; name < watch->symbols + build->symbols_size; i++, name += strlen(name) + 1) {
		load->addresses[i] = kw_loaded_symbol(module, name, watch->has_init);
		__assign_bit(i, watch->init_symbols, is_in_init(watch, load->addresses[i]));
	}
}

/* Nothing that fails here fails the module: its followers stay out, and tell why. */
static void enter(struct watch *watch, struct module *module)
{
	struct mem_cgroup *before = kw_charge_act_for(&watch->charge);
	struct follower *follower;
	struct kw_refusal why;

	note_load(watch, module);
	list_for_each_entry(follower, &watch->followers, node) {
		if (follower->stage == STOPPED)
			continue;
		if (!watch->is_same_build)
			follower->stayed_out = KWITNESS_REASON_OTHER_BUILD;
		else if (make_instance(follower, &why))
			follower->stayed_out = why.reason;
		follower->has_lost_module &= !watch->is_same_build;
		cond_resched();
	}
	/* One that is not live yet may still be discarded alone. */
	arm_together(watch, LIVE);
	list_for_each_entry(follower, &watch->followers, node) {
		if (!follower->instance || follower->stage == ADDED)
			continue;
		if (arm_instance(follower, &why))
			follower->stayed_out = why.reason;
		else if (follower->stage == LIVE)
			kw_probe_go_live(follower->instance);
		cond_resched();
	}
	kw_charge_stop_acting(before);
}

static void end_init(struct watch *watch)
{
	end_instances(watch, true, NULL);
	if (watch->is_same_build && watch->has_init)
		last_load(watch)->live_ns = ktime_get_mono_fast_ns();
	watch->has_init = false;
}

static void leave(struct watch *watch)
{
	struct follower *follower;

	end_instances(watch, false, NULL);
	if (watch->is_same_build) {
		last_load(watch)->unloaded_ns = ktime_get_mono_fast_ns();
		list_for_each_entry(follower, &watch->followers, node)
			follower->has_lost_module |= follower->stage != STOPPED;
	}
	watch->module = NULL;
}

/* The wrapper hook would take its sites out one by one, which is slow. */
static int before_others(struct notifier_block *block, unsigned long state, void *module)
{
	struct watch *watch;

	mutex_lock(&lock);
	list_for_each_entry(watch, &watches, node)
		if (watch->module == module)
			end_instances(watch, state == MODULE_STATE_LIVE, &kw_kprobe_hook);
	mutex_unlock(&lock);
	return NOTIFY_OK;
}

/*
 * By now kprobes, jump labels, static calls and tracepoints know a module that comes. In code that
 * goes, kprobes has killed its probes, and that must come first: it would lose track of one that
 * was just unregistered, and still had its jump. ftrace is told before and after all notifiers.
 */
static int after_others(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;
	struct watch *watch;

	mutex_lock(&lock);
	list_for_each_entry(watch, &watches, node) {
		if (watch->module == module && state == MODULE_STATE_GOING)
			leave(watch);
		else if (watch->module == module)
			end_init(watch);
		/* A watch that began just after the module came sees it only as it goes live. */
		else if (state != MODULE_STATE_GOING && !strcmp(watch->name, module->name))
			enter(watch, module);
	}
	mutex_unlock(&lock);
	return NOTIFY_OK;
}

static struct notifier_block first = { .notifier_call = before_others, .priority = INT_MAX };
static struct notifier_block last = { .notifier_call = after_others, .priority = INT_MIN };

static bool accepts(const struct kw_description *description)
{
	return description->build;
}

static int prepare(struct kw_probe *probe, const struct kw_description *description,
		   struct kw_refusal *why)
{
	return 0;
}

static bool is_watch_for(const struct watch *watch, const struct kw_owner *owner, const char *name,
			 const struct kw_build *build)
{
	return watch->owner.tasks == owner->tasks && !strcmp(watch->name, name) &&
	       watch->build.id_size == build->id_size &&
	       !memcmp(watch->build.id, build->id, build->id_size) &&
	       watch->build.symbols_size == build->symbols_size &&
	       !memcmp(watch->symbols, build->symbols, build->symbols_size);
}

static void put_watch(struct watch *watch)
{
	if (!list_empty(&watch->followers))
		return;
	list_del(&watch->node);
	kw_charge_end(&watch->charge);
	kvfree(watch);
}

/* Returns an ERR_PTR on failure. */
static struct watch *get_watch(const struct kw_description *description,
			       const struct kw_owner *owner, struct kw_refusal *why)
{
	const struct kw_build *build = description->build;
	const char *symbol = description->place.symbol;
	char name[MODULE_NAME_LEN];
	struct module *module;
	struct watch *watch;
	size_t size = struct_size(watch, symbols, build->symbols_size);
	int err;

	strscpy(name, symbol, min(sizeof(name), strcspn(symbol, ":") + 1));
	list_for_each_entry(watch, &watches, node)
		if (is_watch_for(watch, owner, name, build))
			return watch;
	watch = kvzalloc(size, GFP_KERNEL_ACCOUNT);
	if (!watch)
		return ERR_PTR(kw_no_memory(why));
	list_add(&watch->node, &watches);
	INIT_LIST_HEAD(&watch->followers);
	err = kw_charge_set(&watch->charge, size, why);
	if (err) {
		put_watch(watch);
		return ERR_PTR(err);
	}
	watch->owner = *owner;
	/* The build id vouches for the descriptions, however late the module. */
	watch->owner.known_since_ns = U64_MAX;
	strscpy(watch->name, name, sizeof(watch->name));
	watch->build = *build;
	watch->build.symbols = memcpy(watch->symbols, build->symbols, build->symbols_size);
	module = kw_loaded_module(name);
	if (module)
		note_load(watch, module);
	return watch;
}

static int copy_description(struct follower *follower, const struct kw_description *description,
			    struct kw_refusal *why)
{
	const struct kw_source *source = &description->source;
	size_t of_ops = (source->nr_entry_ops + source->nr_return_ops) * sizeof(*source->ops);
	size_t of_symbol = strlen(description->place.symbol) + 1;
	struct kw_charge *charge = &follower->probe.charge;
	int err = kw_charge_set(charge, charge->bytes + of_ops + of_symbol, why);
	void *copy = err ? NULL : kvmalloc(of_ops + of_symbol, GFP_KERNEL_ACCOUNT);

	if (!copy)
		return err ?: kw_no_memory(why);
	follower->distance = description->distance;
	follower->description = *description;
	follower->description.build = NULL;
	follower->description.source.ops = memcpy(copy, source->ops, of_ops);
	follower->description.place.symbol = memcpy(copy + of_ops, description->place.symbol,
						    of_symbol);
	return 0;
}

static int join(struct follower *follower, struct watch *watch, struct kw_refusal *why)
{
	int err = 0;

	follower->watch = watch;
	if (watch->module && watch->is_same_build)
		err = make_instance(follower, why);
	else if (watch->module)
		follower->stayed_out = KWITNESS_REASON_OTHER_BUILD;
	if (err) {
		put_watch(watch);
		return err;
	}
	list_add_tail(&follower->node, &watch->followers);
	follower->probe.function = follower->instance ? follower->instance->function : 0;
	return 0;
}

static int attach(struct kw_probe *probe, const struct kw_description *description,
		  const struct kw_owner *owner, struct kw_refusal *why)
{
	struct follower *follower = follower_of(probe);
	int err = copy_description(follower, description, why);
	struct watch *watch;

	if (err)
		return err;
	mutex_lock(&lock);
	watch = get_watch(description, owner, why);
	err = IS_ERR(watch) ? PTR_ERR(watch) : join(follower, watch, why);
	mutex_unlock(&lock);
	if (err)
		kvfree(follower->description.source.ops);
	return err;
}

/* NULL for a list of instances, which comes with the lock held. */
static struct kw_probe *first_follower(struct list_head *probes)
{
	struct kw_probe *probe;

	list_for_each_entry(probe, probes, list)
		if (probe->hook == &kw_follower_hook)
			return probe;
	return NULL;
}

static void arm_all(struct list_head *probes)
{
	struct kw_probe *any = first_follower(probes);
	struct watch *watch;

	if (!any)
		return;
	mutex_lock(&lock);
	list_for_each_entry(watch, &watches, node)
		if (watch->owner.tasks == any->tasks)
			arm_together(watch, ADDED);
	mutex_unlock(&lock);
}

static int arm(struct kw_probe *probe, struct kw_refusal *why)
{
	struct follower *follower = follower_of(probe);
	int err;

	mutex_lock(&lock);
	err = arm_instance(follower, why);
	if (!err)
		follower->stage = ARMED;
	mutex_unlock(&lock);
	return err;
}

static void go_live(struct kw_probe *probe)
{
	struct follower *follower = follower_of(probe);

	mutex_lock(&lock);
	follower->stage = LIVE;
	if (follower->is_armed)
		kw_probe_go_live(follower->instance);
	mutex_unlock(&lock);
}

static void detach_all(struct list_head *probes)
{
	struct kw_probe *probe;
	LIST_HEAD(instances);

	if (!first_follower(probes))
		return;
	mutex_lock(&lock);
	list_for_each_entry(probe, probes, list) {
		if (probe->hook != &kw_follower_hook)
			continue;
		follower_of(probe)->stage = STOPPED;
		if (follower_of(probe)->instance)
			list_add_tail(&follower_of(probe)->instance->list, &instances);
	}
	kw_probes_stop(&instances);
	list_for_each_entry(probe, probes, list)
		if (probe->hook == &kw_follower_hook && follower_of(probe)->instance)
			free_instance(follower_of(probe));
	mutex_unlock(&lock);
}

static void free_follower(struct kw_probe *probe)
{
	struct follower *follower = follower_of(probe);

	mutex_lock(&lock);
	list_del(&follower->node);
	put_watch(follower->watch);
	mutex_unlock(&lock);
	kvfree(follower->description.source.ops);
	kw_probe_destroy(probe);
}

static void read_counts(struct kw_probe *probe, struct kwitness_counts *counts)
{
	struct follower *follower = follower_of(probe);
	enum kwitness_reason reason;

	mutex_lock(&lock);
	counts->hook = follower->past.hook;
	counts->hits = follower->past.hits;
	counts->delivered = follower->past.delivered;
	counts->filtered = follower->past.filtered;
	counts->missed = follower->past.missed;
	memcpy(counts->lost, follower->past.lost, sizeof(counts->lost));
	if (follower->instance)
		add_counts(counts, follower->instance);
	reason = follower->stayed_out;
	if (!reason && !follower->has_had_instance)
		reason = KWITNESS_REASON_NOT_LOADED;
	counts->state = reason << KWITNESS_STATE_REASON_SHIFT;
	if (reason)
		counts->state |= KWITNESS_STATE_STAYED_OUT;
	if (follower->has_had_instance && follower->has_lost_module)
		counts->state |= KWITNESS_STATE_GONE;
	mutex_unlock(&lock);
}

static void read_loads(struct kw_probe *probe, struct kwitness_loads *loads)
{
	mutex_lock(&lock);
	*loads = follower_of(probe)->watch->loads;
	loads->time_ns = ktime_get_mono_fast_ns();
	mutex_unlock(&lock);
}

static int followers_init(void)
{
	int err = register_module_notifier(&first);

	if (err)
		return err;
	err = register_module_notifier(&last);
	if (err)
		unregister_module_notifier(&first);
	return err;
}

static void followers_exit(void)
{
	unregister_module_notifier(&last);
	unregister_module_notifier(&first);
}

const struct kw_hook_ops kw_follower_hook = {
	.probe_size = sizeof(struct follower),
	.init = followers_init,
	.exit = followers_exit,
	.features = KWITNESS_FEATURE_FOLLOWING,
	.accepts = accepts,
	.prepare = prepare,
	/* Nothing can be told of a place before its module has come. */
	.dry_run = prepare,
	.attach = attach,
	.arm_all = arm_all,
	.arm = arm,
	.go_live = go_live,
	.detach_all = detach_all,
	.free = free_follower,
	.read_counts = read_counts,
	.read_loads = read_loads,
};
