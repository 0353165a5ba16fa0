// SPDX-License-Identifier: GPL-2.0
#include "commands/overlaps.h"

#include <stdlib.h>
#include <string.h>

#include "base/pool.h"

struct entry {
	struct planned *planned;
	const struct probe_syntax *syntax;
	size_t order;
};

static int compare_numbers(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

/* Where kernel addresses are hidden, the symbol must tell. */
static int compare_sites(const struct entry *x, const struct entry *y)
{
	const struct site *a = x->planned->site, *b = y->planned->site;
	bool is_by_name = !a->address || a->kind == SITE_TRACEPOINT;

	return compare_numbers((uintptr_t)a->binary, (uintptr_t)b->binary) ?:
	       compare_numbers((uintptr_t)a->object, (uintptr_t)b->object) ?:
	       compare_numbers(a->address, b->address) ?: compare_numbers(a->offset, b->offset) ?:
	       compare_numbers(a->kind, b->kind) ?: compare_numbers(a->is_point, b->is_point) ?:
	       compare_numbers(a->copy.view, b->copy.view) ?:
	       (a->copy.host ? strcmp(a->name, b->name) : 0) ?:
	       compare_numbers(a->line, b->line) ?: strcmp(a->module ?: "", b->module ?: "") ?:
	       (is_by_name ? strcmp(a->symbol, b->symbol) : 0);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare_sites(a, b) ?: compare_numbers(a->order, b->order);
}

static bool is_same_value(const struct value *a, const struct value *b)
{
	return !strcmp(a->name, b->name) && a->nr_parts == b->nr_parts &&
	       a->nr_strings == b->nr_strings &&
	       (!a->nr_parts || (a->parts->word.slot == b->parts->word.slot &&
				 a->parts->word.constant == b->parts->word.constant)) &&
	       type_bare(a->type)->style == type_bare(b->type)->style &&
	       !strcmp(type_declaration(a->type, ""), type_declaration(b->type, ""));
}

static bool is_same_record(const struct planned *a, const struct planned *b)
{
	const struct program *x = &a->program, *y = &b->program;

	if (x->nr_entry_ops != y->nr_entry_ops || x->nr_return_ops != y->nr_return_ops ||
	    memcmp(x->ops, y->ops, (x->nr_entry_ops + x->nr_return_ops) * sizeof(*x->ops)) != 0 ||
	    a->layout.values.count != b->layout.values.count)
		return false;
	for (size_t i = 0; i < a->layout.values.count; i++)
		if (!is_same_value(&a->layout.values.items[i], &b->layout.values.items[i]))
			return false;
	return true;
}

static void mark_repeats(struct entry *entries, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct planned *later = entries[i].planned;

		for (size_t j = 0; j < i && !later->is_repeat; j++) {
			if (!is_same_record(entries[j].planned, later))
				continue;
			later->first = entries[j].planned;
			later->is_repeat = true;
			if (strcmp(entries[j].planned->site->name, later->site->name) != 0 &&
			    !entries[i].syntax->target.is_pattern)
				notice("%s is the same code as %s, whose name its calls get",
				       later->site->name, entries[j].planned->site->name);
		}
	}
}

/* Compiles all probes of one site into one record. If that fails, each keeps a hook of its own. */
static void share_hook(struct entry *entries, size_t count, const struct compile_options *options)
{
	struct planned *first = entries->planned, joint = *first;
	struct compilation *parts = NULL;
	size_t nr_parts = 0;
	u64 record_size = 0;

	for (size_t i = 0; i < count; i++) {
		const struct planned *planned = entries[i].planned;

		if (planned->is_repeat)
			continue;
		/* A program has one verdict for the whole record. */
		if (entries[i].syntax->condition)
			return;
		*pool_append(parts, nr_parts) = (struct compilation) {
			entries[i].syntax, planned->is_lenient, pool_new(struct layout)
		};
		record_size += planned->program.record_size;
	}
	/* A joint record that is too large would have its strings cut shorter. */
	if (nr_parts == 1 || options->query.is_aggregated ||
	    record_size > options->limits.record_size ||
	    !plan_compile(&joint, parts, nr_parts, options, &(struct error) {}))
		return;
	for (size_t i = 0; i < count; i++) {
		struct planned *planned = entries[i].planned;

		if (planned->is_repeat)
			continue;
		planned->layout = *parts++->layout;
		planned->program = joint.program;
		planned->compat_programs = joint.compat_programs;
		planned->hook = joint.hook;
		planned->first = i ? first : NULL;
	}
}

void leave_to_outer(const struct plan *outer, struct plan *plans, size_t nr_plans)
{
	struct entry *sites = must_realloc(NULL, outer->count * sizeof(*sites));

	for (size_t i = 0; i < outer->count; i++)
		sites[i] = (struct entry) { .planned = &outer->items[i] };
	qsort(sites, outer->count, sizeof(*sites), compare_entries);
	for (struct plan *plan = plans; plan < plans + nr_plans; plan++) {
		size_t count = 0;

		for (size_t i = 0; i < plan->count; i++) {
			struct entry site = { .planned = &plan->items[i] };

			if (!plan->syntax.target.is_pattern ||
			    !bsearch(&site, sites, outer->count, sizeof(*sites), compare_entries))
				plan->items[count++] = plan->items[i];
		}
		plan->count = count;
	}
	free(sites);
}

void merge_overlaps(struct plan *plans, size_t nr_plans, const struct compile_options *options)
{
	struct entry *entries;
	size_t count = 0;

	if (nr_plans < 2)
		return;
	for (size_t i = 0; i < nr_plans; i++)
		count += plans[i].count;
	entries = must_realloc(NULL, count * sizeof(*entries));
	count = 0;
	for (struct plan *plan = plans; plan < plans + nr_plans; plan++) {
		for (size_t i = 0; i < plan->count; i++, count++)
			entries[count] = (struct entry) { &plan->items[i], &plan->syntax, count };
	}
	qsort(entries, count, sizeof(*entries), compare_entries);
	for (size_t start = 0, end = 1; start < count; start = end++) {
		while (end < count && !compare_sites(&entries[start], &entries[end]))
			end++;
		if (end - start == 1)
			continue;
		mark_repeats(entries + start, end - start);
		share_hook(entries + start, end - start, options);
	}
	free(entries);
}
