// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "base/progress.h"
#include "commands/attach.h"
#include "commands/copies.h"
#include "commands/following.h"
#include "commands/skips.h"
#include "kernel/blacklist.h"
#include "kernel/compat_calls.h"
#include "kernel/settings.h"
#include "session/signals.h"
#include "user/unwinders.h"

/*
 * Room for calls in progress in each function. Even with many, a thousand tasks can sleep in one.
 */
#define CALLS_FOR_FEW	2048
#define CALLS_FOR_MANY	1024
#define FEW_FUNCTIONS	64
#define FEWEST_CALLS	16
/* The kernel's own part of each call's storage, roughly. */
#define CALL_OVERHEAD	96
#define MEMORY_BUDGET	(256ULL << 20)

/* Only so many are printed, since a pattern can have thousands. */
#define MAX_CAVEATS 8

static u64 storage_size(u64 record_size)
{
	u64 size = 1;

	while (size < record_size + CALL_OVERHEAD)
		size *= 2;
	return size;
}

/* What each call in progress adds to the memory of one kernel function. */
static u64 cost_of_call(const struct session *session, const struct planned *planned, bool may_wrap)
{
	bool is_wrapped = may_wrap && planned->takes_only_registers;
	u64 bytes = storage_size(planned->program.record_size);

	if (!is_wrapped && session->info.features & KWITNESS_FEATURE_POOLS_PER_CPU)
		bytes += session->setup.nr_cpus * sizeof(u64);
	return bytes;
}

static u32 choose_max_calls(const struct session *session, const struct plan *plans,
			    size_t nr_plans, bool may_wrap)
{
	u64 budget = min_u64(MEMORY_BUDGET, settings_available_memory() / 4), bytes = 0;
	size_t count = 0;
	u32 calls;

	for (const struct plan *plan = plans; plan < plans + nr_plans; plan++) {
		for (size_t i = 0; i < plan->count; i++) {
			const struct planned *planned = &plan->items[i];

			if (planned->site->binary || planned->site->is_point || planned->first)
				continue;
			bytes += cost_of_call(session, planned, may_wrap) *
				 (1 + planned->site->nr_compat);
			count++;
		}
	}
	calls = count <= FEW_FUNCTIONS ? CALLS_FOR_FEW : CALLS_FOR_MANY;
	while (calls > FEWEST_CALLS && calls * bytes > budget)
		calls /= 2;
	if (calls < CALLS_FOR_MANY)
		notice("to save memory among %zu functions, one with a kretprobe follows %u calls "
		       "at once; more are counted as missed (--max-calls)", count, calls);
	return calls;
}

static bool add_in_kernel(struct session *session, const struct site *site,
			  struct probe_request *request, u32 *id)
{
	if (should_follow(session, site, request))
		return attach_follower(session, site, request, id);
	request->program = program_for_this_load(site, request->program);
	return session_add(session, request, id);
}

bool attach_function(struct session *session, const struct site *site,
		     struct probe_request *request, u32 *id)
{
	const struct symbol *symbol = site->kernel_symbol;

	if (site->kind == SITE_SAMPLE) {
		request->period_ns = site->period_ns;
		request->is_point = true;
		return session_add(session, request, id);
	}
	if (site->kind == SITE_TRACEPOINT) {
		request->symbol = symbol->module ?
				  pool_printf("%s:%s", symbol->module, site->name) :
				  site->name;
		request->is_point = request->is_tracepoint = true;
		return add_in_kernel(session, site, request, id);
	}
	if (site->is_init) {
		session->refusal = (struct refusal) { .reason = REASON_INIT_CODE };
		return false;
	}
	if (!symbol->address && site->has_namesakes) {
		session->refusal = (struct refusal) { .reason = REASON_HIDDEN_NAMESAKE };
		return false;
	}
	request->address = symbol->address;
	if (!symbol->address)
		request->symbol = symbol->module ?
					  pool_printf("%s:%s", symbol->module, symbol->name) :
					  symbol->name;
	request->offset = site->offset;
	request->is_point = site->is_point;
	return add_in_kernel(session, site, request, id);
}

/* If a return instruction cannot be probed, breakpoints in the callers see that return instead. */
static bool attach_user_function(struct session *session, struct user_request *user,
				 struct probe_request request, u32 *id)
{
	request.user = user;
	request.is_point = user->kind == KWITNESS_PROBE_USER_POINT;
	if (user->nr_returns <= session->info.max_returns) {
		if (session_add(session, &request, id))
			return true;
		if (!refusal_label(session->refusal) || !session->refusal.index)
			return false;
	}
	user->nr_returns = 0;
	user->flags |= KWITNESS_PROBE_OTHER_EXITS;
	return session_add(session, &request, id);
}

enum status fail_to_attach(const struct session *session, const struct site *site,
			   const struct probe_syntax *syntax, struct error *error)
{
	const char *title = site->copy.host ?
			    pool_printf("%s in %s", site->title, site->copy.host) : site->title;

	fail_refused(error, session->refusal,
		     pool_printf(site->kind == SITE_INSIDE && site->offset ?
				 "cannot probe %s+%#llx" : "cannot probe %s",
				 title, (unsigned long long)site->offset));
	if (!refusal_label(session->refusal))
		return STATUS_FAILED;
	error->source = syntax->text;
	error->at = syntax->target.function_at;
	return STATUS_USAGE;
}

struct attacher {
	struct session *session;
	struct output *output;
	struct routes *routes;
	u32 kernel_calls, user_calls;
	size_t nr_tried, nr_planned;
	bool may_wrap, only_unfinished;
	struct blacklist blacklist;
};

static bool attach_in_kernel(const struct attacher *attacher, struct planned *planned,
			     const struct site *site, const struct program *program)
{
	struct probe_request request = {
		.max_calls = attacher->kernel_calls,
		.program = program,
		.takes_only_registers = attacher->may_wrap && planned->takes_only_registers,
		.is_off_blacklist = !site->is_point && blacklist_spares(&attacher->blacklist, site),
		.role = planned->role,
	};
	u32 id;

	if (!attach_function(attacher->session, site, &request, &id))
		return false;
	*pool_append(planned->probes, planned->nr_probes) = id;
	planned->address = planned->address ?: request.address;
	return true;
}

static bool attach_hooks(const struct attacher *attacher, struct planned *planned)
{
	const struct site *site = planned->site;
	struct probe_request request = {
		.max_calls = attacher->user_calls, .program = &planned->program, .role = planned->role
	};
	u32 id;

	if (site->binary) {
		if (attach_user_function(attacher->session, &planned->hook.request, request, &id))
			*pool_append(planned->probes, planned->nr_probes) = id;
		return planned->nr_probes;
	}
	if (!site->is_compat_only &&
	    !attach_in_kernel(attacher, planned, site, &planned->program))
		return false;
	for (size_t i = 0; i < site->nr_compat; i++) {
		struct site entry = *site;

		entry.kernel_symbol = site->compat[i].symbol;
		if (attach_in_kernel(attacher, planned, &entry, &planned->compat_programs[i]))
			continue;
		if (!planned->nr_probes || !refusal_label(attacher->session->refusal))
			return false;
		planned->caveat = pool_printf("%s is not seen from 32-bit programs: %s is %s",
					      site->name, entry.kernel_symbol->name,
					      refusal_label(attacher->session->refusal));
	}
	return true;
}

static struct place *add_place(const struct attacher *attacher, const struct planned *planned,
			       const struct planned *hooked)
{
	struct output *output = attacher->output;
	struct place *place = pool_append(output->places, output->nr_places);

	*place = (struct place) {
		.id = (u32)output->nr_places,
		.probe = planned->probe,
		.returns_reference = hooked->returns_reference,
		.layout = planned->layout,
		.nr_slots = planned->program.nr_slots,
		.has_only_slots = !layout_has_data(&planned->layout),
		.is_outer = planned->role.kind == KWITNESS_ROLE_OUTER,
		.is_unfinished = attacher->only_unfinished,
	};
	place_from_site(place, (planned->start ?: planned)->site);
	place->address = hooked->address ?: place->address;
	return place;
}

static void add_routes(const struct attacher *attacher, const struct planned *planned, u32 place_id)
{
	for (size_t i = 0; i < planned->nr_probes; i++)
		routes_add(attacher->routes, planned->probes[i], place_id, planned->role.kind,
			   planned->span ? planned->span->first_id : place_id);
}

/* A span has a place for each pair of a start and an end; with --unfinished, for each start. */
static bool attach_side(const struct attacher *attacher, struct planned *planned)
{
	const struct planned *start = planned->start;
	struct span_places *span = planned->span;
	struct place *place;

	if (start && !start->nr_probes)
		return true;
	if (!attach_hooks(attacher, planned))
		return false;
	if (planned->role.kind == KWITNESS_ROLE_START && !attacher->only_unfinished)
		return true;
	if (planned->role.kind == KWITNESS_ROLE_END && !start) {
		add_routes(attacher, planned, span->first_id);
		return true;
	}
	place = add_place(attacher, planned, start ?: planned);
	span->first_id = span->first_id ?: place->id;
	place->span = span->title;
	place->end = start ? planned->site->title : NULL;
	place->copies.first_id = span->first_id;
	place->is_point = false;
	add_routes(attacher, planned, place->id);
	if (start)
		add_routes(attacher, start, place->id);
	return true;
}

static bool attach_planned(const struct attacher *attacher, struct planned *planned)
{
	bool is_hooked = planned->first && planned->first->nr_probes;
	const struct planned *hooked = is_hooked ? planned->first : planned;

	if (planned->span)
		return attach_side(attacher, planned);
	if (!is_hooked && !attach_hooks(attacher, planned))
		return false;
	planned->probes = hooked->probes;
	planned->nr_probes = hooked->nr_probes;
	if (!is_hooked || !planned->is_repeat)
		add_routes(attacher, planned, add_place(attacher, planned, hooked)->id);
	return true;
}

/* A function without values often cannot be probed at all, and that is the better reason. */
static const char *label_of_unfit(const struct attacher *attacher, const struct unfit *unfit)
{
	const struct site *site = unfit->site;
	struct probe_request request = {
		.only_asks = true,
		.is_off_blacklist = site->object && blacklist_spares(&attacher->blacklist, site),
	};
	u32 id;

	if (!site->object || attach_function(attacher->session, site, &request, &id))
		return unfit->label;
	return refusal_label(attacher->session->refusal) ?: unfit->label;
}

struct caveats {
	const char *told[MAX_CAVEATS];
	size_t nr_told, nr_untold;
	const char *last_hint;
};

static void tell_caveat(struct caveats *caveats, const char *caveat, const char *hint)
{
	if (!caveat)
		return;
	for (size_t i = 0; i < caveats->nr_told; i++)
		if (!strcmp(caveats->told[i], caveat))
			return;
	if (caveats->nr_told == MAX_CAVEATS) {
		caveats->nr_untold++;
		return;
	}
	caveats->told[caveats->nr_told++] = caveat;
	if (hint && !strcmp(hint, caveats->last_hint ?: ""))
		hint = NULL;
	caveats->last_hint = hint ?: caveats->last_hint;
	error_print(&(struct error) { .cause = caveat, .hint = hint });
}

static void tell_caveats(struct caveats *caveats, const struct planned *planned)
{
	tell_caveat(caveats, planned->caveat, planned->caveat_hint);
	tell_caveat(caveats, planned->hook.caveat, NULL);
	tell_caveat(caveats, planned->unseen_calls, NULL);
}

static enum status attach_plan(struct attacher *attacher, struct plan *plan,
			       struct caveats *caveats, struct error *error)
{
	const struct target *target = &plan->syntax.target;
	const struct session *session = attacher->session;
	const struct site *first = plan->items->site;
	size_t nr_before = attacher->output->nr_places;
	struct skips skips = {};

	for (size_t i = 0; i < plan->nr_unfit && !signals_stop_requested(); i++) {
		progress_show("attaching", attacher->nr_tried++, attacher->nr_planned);
		skips_add(&skips, label_of_unfit(attacher, &plan->unfit[i]));
	}
	for (size_t i = 0; i < plan->count && !signals_stop_requested(); i++) {
		struct planned *planned = &plan->items[i];

		progress_show("attaching", attacher->nr_tried++, attacher->nr_planned);
		if (attach_planned(attacher, planned))
			tell_caveats(caveats, planned);
		else if (planned->spare && refusal_label(session->refusal) &&
			 attach_planned(attacher, planned->spare))
			tell_caveats(caveats, planned->spare);
		else if (fail_to_attach(session, planned->site, &plan->syntax, error) ==
			 STATUS_USAGE)
			skips_add(&skips, refusal_label(session->refusal));
		else
			return STATUS_FAILED;
	}
	if (skips.total < plan->nr_unfit + plan->count || signals_stop_requested()) {
		if (first->copy.host && !plan->items->span)
			copies_attached(attacher->output, nr_before, target,
					skips.total || first->copy.lacks_siblings);
		skips_report(&skips, target->function, plan->nr_matches, sites_noun(first));
		return STATUS_OK;
	}
	if (plan->nr_matches > 1)
		error_add_hint(error, "none of the %zu %s can be probed (%s)", plan->nr_matches,
			       sites_noun(first), skips_text(&skips));
	return STATUS_USAGE;
}

enum status attach_plans(struct session *session, struct plan *plans, size_t nr_plans,
			 const struct options *options, struct output *output,
			 struct routes *routes, struct error *error)
{
	struct attacher attacher = {
		.session = session,
		.output = output,
		.routes = routes,
		/* A wrapper cannot tell the stack at a call's entry. */
		.may_wrap = !options->only_kprobes &&
			    !(options->query.only_unfinished && options->kstack) &&
			    session->info.features & KWITNESS_FEATURE_WRAPPERS,
		.only_unfinished = options->query.only_unfinished,
	};
	struct caveats caveats = {};
	enum status status = STATUS_OK;
	size_t count = 0;

	for (size_t i = 0; i < nr_plans; i++) {
		for (size_t j = 0; j < plans[i].count; j++)
			count += !plans[i].items[j].first;
		attacher.nr_planned += plans[i].count + plans[i].nr_unfit;
	}
	if (count > session->info.max_probes) {
		error_set(error, NULL, "that is %zu functions, and a session holds %u at most",
			  count, session->info.max_probes);
		return STATUS_USAGE;
	}
	if (attacher.nr_planned >= BLACKLIST_PAYS_FROM)
		attacher.blacklist = blacklist_read();
	/* A user call's storage is made when it begins, so a high limit costs nothing. */
	attacher.kernel_calls = (u32)options->max_calls ?:
				choose_max_calls(session, plans, nr_plans, attacher.may_wrap);
	attacher.user_calls = (u32)options->max_calls ?: session->info.max_calls;
	for (size_t i = 0; i < nr_plans && !status; i++)
		if (plans[i].count)
			status = attach_plan(&attacher, &plans[i], &caveats, error);
	progress_wipe();
	if (!status && caveats.nr_untold)
		notice("and so in %zu more function%s; 'kwitness list' says which",
		       caveats.nr_untold, plural(caveats.nr_untold));
	return status;
}

bool attach_unwinders_in(struct session *session, struct binary *binary, struct error *error)
{
	struct user_request *unwinders = NULL;
	size_t count = binary->sought_unwinders ? 0 : find_unwinders(binary, &unwinders);

	binary->sought_unwinders = true;
	for (size_t i = 0; i < count; i++) {
		struct probe_request request = { .user = &unwinders[i] };
		u32 id;

		if (!session_add(session, &request, &id) && !refusal_label(session->refusal))
			return fail_refused(error, session->refusal,
					    "cannot watch for longjmp and exceptions");
	}
	return true;
}

bool attach_unwinders(struct session *session, struct programs *programs, const struct plan *plans,
		      size_t nr_plans, struct error *error)
{
	bool has_calls = false;

	for (const struct plan *plan = plans; plan < plans + nr_plans; plan++)
		for (size_t i = 0; i < plan->count; i++)
			has_calls |= plan->items[i].hook.request.kind == KWITNESS_PROBE_USER_CALL;
	if (!has_calls)
		return true;
	open_runtimes(programs);
	for (struct binary *binary = programs->opened; binary; binary = binary->next)
		if (!attach_unwinders_in(session, binary, error))
			return false;
	return true;
}
