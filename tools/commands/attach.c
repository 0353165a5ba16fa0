// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "commands/attach.h"
#include "kernel/settings.h"
#include "session/signals.h"

/* Calls in progress at once, in each function. The second still holds a thousand sleepers. */
#define CALLS_FOR_FEW	2048
#define CALLS_FOR_MANY	1024
#define FEW_FUNCTIONS	64
#define FEWEST_CALLS	16
/* The kernel's own part of each call's storage, roughly. */
#define CALL_OVERHEAD	96
#define MEMORY_BUDGET	(256ULL << 20)

/* A pattern can have thousands. */
#define MAX_CAVEATS 8

static u64 storage_size(u64 record_size)
{
	u64 size = 1;

	while (size < record_size + CALL_OVERHEAD)
		size *= 2;
	return size;
}

static u32 choose_max_calls(const struct plan *plans, size_t nr_plans)
{
	u64 budget = min_u64(MEMORY_BUDGET, settings_available_memory() / 4), bytes = 0;
	size_t count = 0;
	u32 calls;

	for (const struct plan *plan = plans; plan < plans + nr_plans; plan++) {
		for (size_t i = 0; !plan->syntax.target.is_point && i < plan->count; i++) {
			bytes += storage_size(plan->items[i].program.record_size);
			count++;
		}
	}
	calls = count <= FEW_FUNCTIONS ? CALLS_FOR_FEW : CALLS_FOR_MANY;
	while (calls > FEWEST_CALLS && calls * bytes > budget)
		calls /= 2;
	if (calls < CALLS_FOR_MANY)
		notice("to save memory, each of the %zu functions follows %u calls at once; "
		       "more are counted as missed (--max-calls)", count, calls);
	return calls;
}

bool attach_function(struct session *session, const struct function *function,
		     const struct target *target, struct probe_request *request, u32 *id)
{
	const struct symbol *symbol = function->symbol;

	if (function->is_init) {
		session->refusal = (struct refusal) { .reason = REASON_INIT_CODE };
		return false;
	}
	if (!symbol->address && function->has_namesakes) {
		session->refusal = (struct refusal) { .reason = REASON_HIDDEN_NAMESAKE };
		return false;
	}
	request->address = symbol->address;
	if (!symbol->address)
		request->symbol = symbol->module ?
					  pool_printf("%s:%s", symbol->module, symbol->name) :
					  symbol->name;
	request->offset = function->offset;
	request->is_point = target->is_point;
	return session_add(session, request, id);
}

enum status fail_to_attach(const struct session *session, const struct function *function,
			   const struct probe_syntax *syntax, struct error *error)
{
	const struct target *target = &syntax->target;
	const char *offset = function->offset ?
		pool_printf("+%#llx", (unsigned long long)function->offset) : "";

	fail_refused(error, session->refusal,
		     pool_printf("cannot probe %s%s", function->symbol->name, offset));
	if (!refusal_is_of_place(session->refusal))
		return STATUS_FAILED;
	error->source = syntax->text;
	error->at = target->function_at;
	return STATUS_USAGE;
}

static void add_place(struct output *output, const struct planned *planned,
		      const struct probe_request *request, u32 id)
{
	*pool_append(output->places, output->nr_places) = (struct place) {
		.id = id,
		.name = planned->function.name,
		.symbol = planned->function.symbol->name,
		.module = planned->function.symbol->module,
		.address = request->address,
		.offset = request->offset,
		.is_point = request->is_point,
		.layout = planned->layout,
		.nr_slots = planned->program.nr_slots,
	};
}

struct caveats {
	const char *told[MAX_CAVEATS];
	size_t nr_told, nr_untold;
	const char *last_cure;
};

static void tell_caveat(struct caveats *caveats, const struct planned *planned)
{
	const char *cure = planned->caveat_cure;

	if (!planned->caveat)
		return;
	for (size_t i = 0; i < caveats->nr_told; i++)
		if (!strcmp(caveats->told[i], planned->caveat))
			return;
	if (caveats->nr_told == MAX_CAVEATS) {
		caveats->nr_untold++;
		return;
	}
	caveats->told[caveats->nr_told++] = planned->caveat;
	if (cure && !strcmp(cure, caveats->last_cure ?: ""))
		cure = NULL;
	caveats->last_cure = cure ?: caveats->last_cure;
	error_print(&(struct error) { .cause = planned->caveat, .cure = cure });
}

static enum status attach_plan(struct session *session, struct plan *plan, u32 max_calls,
			       struct caveats *caveats, struct output *output, struct error *error)
{
	const struct target *target = &plan->syntax.target;
	size_t before = output->nr_places;

	for (size_t i = 0; i < plan->count && !signals_stop_requested(); i++) {
		const struct planned *planned = &plan->items[i];
		struct probe_request request = { .max_calls = max_calls,
						 .program = &planned->program };
		u32 id;

		if (attach_function(session, &planned->function, target, &request, &id)) {
			add_place(output, planned, &request, id);
			tell_caveat(caveats, planned);
		} else if (fail_to_attach(session, &planned->function, &plan->syntax, error) ==
			   STATUS_USAGE) {
			skips_add(&plan->skips, refusal_label(session->refusal));
		} else {
			return STATUS_FAILED;
		}
	}
	if (output->nr_places > before || signals_stop_requested()) {
		skips_report(&plan->skips, target->function, plan->nr_matches);
		return STATUS_OK;
	}
	if (plan->nr_matches > 1)
		error_add_cure(error, "none of the %zu functions can be probed (%s)",
			       plan->nr_matches, skips_text(&plan->skips));
	return STATUS_USAGE;
}

enum status attach_plans(struct session *session, struct plan *plans, size_t nr_plans,
			 u64 max_calls, struct output *output, struct error *error)
{
	struct caveats caveats = {};
	enum status status = STATUS_OK;
	size_t count = 0;

	for (size_t i = 0; i < nr_plans; i++)
		count += plans[i].count;
	if (count > session->info.max_probes) {
		error_set(error, NULL, "that is %zu functions, and a session holds %u at most",
			  count, session->info.max_probes);
		return STATUS_USAGE;
	}
	max_calls = max_calls ?: choose_max_calls(plans, nr_plans);
	for (size_t i = 0; i < nr_plans && !status; i++)
		status = attach_plan(session, &plans[i], (u32)max_calls, &caveats, output, error);
	if (!status && caveats.nr_untold)
		notice("and so in %zu more function%s; 'kwitness list' says which",
		       caveats.nr_untold, plural(caveats.nr_untold));
	return status;
}
