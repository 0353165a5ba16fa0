// SPDX-License-Identifier: GPL-2.0
#include "arch/go.h"
#include "debuginfo/rust.h"
#include "site/trust.h"

struct scope site_scope(const struct site *site, const struct arch *arch)
{
	return (struct scope) {
		.function = site->title,
		.arch = arch,
		.has_return = !site->is_point,
		.never_returns = site->never_returns,
		.is_inlined = site->kind == SITE_INLINED,
		.result.name = "$retval",
		.context = (void *)site,
	};
}

static bool is_at_entry(const struct site *site)
{
	return site->kind != SITE_INSIDE && site->kind != SITE_INLINED;
}

const char *site_convention_doubt(const struct site *site)
{
	const char *name = site->title;

	if (!is_at_entry(site))
		return pool_printf("only DWARF says where values are inside %s", name);
	if (site->is_clone)
		return pool_printf("%s is a clone, and only DWARF says where its values are", name);
	if (site->language != LANGUAGE_C)
		return pool_printf("only DWARF says how %s takes its arguments", name);
	if (site->may_be_private)
		return pool_printf("%s is %s, and the compiler may have changed its parameters",
				   name, site->object && site->module ? "not exported" : "static");
	return NULL;
}

static bool may_lack_result(const struct site *site)
{
	return site->is_clone || (debug_function_is_private_call(site->debug) &&
				  !debug_function_keeps_result(site->debug));
}

/* Rust promises nothing, but returns a lone number or pointer where C does. */
static bool has_plain_result(const struct site *site, const struct scope *scope)
{
	enum debug_language language = debug_function_language(site->debug);
	struct type *type = scope->result.type;

	if (may_lack_result(site))
		return false;
	if (language == LANGUAGE_C)
		return !scope->arch->is_foreign || !type_is_record(type);
	return language == LANGUAGE_RUST && !scope->arch->is_foreign && !type_is_record(type) &&
	       type_size(type) <= sizeof(u64);
}

static void mend_variables(const struct site *site, struct scope *scope)
{
	if (debug_function_language(site->debug) != LANGUAGE_GO)
		return;
	for (size_t i = 0; i < scope->nr_variables; i++)
		go_restore_padding(&scope->variables[i]);
}

bool site_describe_by_dwarf(const struct site *site, struct scope *scope)
{
	struct debug_function *debug = site->debug;

	if (!debug || !debug_function_prototype(debug))
		return false;
	if (site->kind == SITE_INLINED) {
		scope->prototype = debug_function_copy_variables(debug, scope->arch, site->offset,
								 &scope->variables,
								 &scope->nr_variables);
		scope->nr_parameters = scope->prototype->nr_members;
		scope->result.type = type_void();
		mend_variables(site, scope);
		return true;
	}
	scope_declare(scope, debug_function_prototype(debug));
	if (is_at_entry(site) && !site->is_clone && debug_function_language(debug) == LANGUAGE_C &&
	    !debug_function_is_private_call(debug)) {
		scope_follow_convention(scope, debug);
		return true;
	}
	if (has_plain_result(site, scope))
		arch_place_call(scope->arch, &scope->result, NULL, 0);
	else if (debug_function_language(debug) == LANGUAGE_RUST && !scope->arch->is_foreign &&
		 is_at_entry(site) && !may_lack_result(site))
		debug_function_place_rust_result(debug, &scope->result);
	/* With regparm, the convention that would fill the gaps differs between functions. */
	if (scope->arch->has_regparm)
		debug_function_described(debug, scope->arch, site->offset, scope->variables);
	else
		debug_function_locate(debug, scope->arch, site->offset, scope->variables);
	if (site->kind == SITE_INSIDE)
		scope_add_locals(scope, debug, site->offset);
	mend_variables(site, scope);
	return true;
}

void site_describe_without_dwarf(const struct site *site, struct lookup prototype,
				 struct scope *scope)
{
	bool may_be_anothers = prototype.type && (prototype.ambiguous || site->has_namesakes);

	/* A doubted prototype still gives names, so that their values can be marked. */
	if (prototype.type)
		scope_declare(scope, prototype.type);
	if (!prototype.type || may_be_anothers)
		scope_forget_types(scope);
	scope->caveat = site_convention_doubt(site);
	if (scope->caveat)
		return;
	scope_follow_convention(scope, NULL);
	if (may_be_anothers)
		scope->caveat = pool_printf("BTF may describe another function that is called %s",
					    site->name);
}

/* Whether it has padding that its members do not explain. */
static bool looks_overaligned(struct type *type)
{
	u64 end = 0;

	type = type_whole(type);
	if (!type_is_record(type) || type->size % 16)
		return false;
	for (size_t i = 0; i < type->nr_members; i++)
		end = max_u64(end,
			      type->members[i].bit_offset / 8 + type_size(type->members[i].type));
	return round_up(end, POINTER_SIZE) < type->size;
}

void scope_doubt_alignment(struct scope *scope, bool may_assume)
{
	bool (*is_doubted)(struct type *) = may_assume ? looks_overaligned : type_is_record;
	size_t i = 0;

	if (scope->trust != TRUST_PROTOTYPE || scope->arch->is_foreign ||
	    !arch_alignment_matters(scope->arch, scope->prototype))
		return;
	while (i < scope->nr_parameters && !is_doubted(scope->variables[i].type))
		i++;
	if (i == scope->nr_parameters) {
		scope->trust = TRUST_CONVENTION;
		scope->caveat = pool_printf("%s takes a struct by value: BTF cannot say, so it is "
					    "taken not to be __aligned(16)", scope->function);
		return;
	}
	while (i < scope->nr_parameters)
		variable_set_absent(&scope->variables[i++], ABSENT_UNAVAILABLE);
	scope->trust = TRUST_LOCATIONS;
	scope->caveat = pool_printf("%s takes %s, and only DWARF can place that", scope->function,
				    may_assume ? "an aligned struct" : "a struct by value");
}

void scope_make_tracepoint(struct scope *scope, const char *name, argument_placer *place)
{
	struct type *prototype = pool_new(struct type);

	scope->function = name;
	scope->place_argument = place;
	scope->register_problem = "a tracepoint has arguments, and no general registers";
	if (!scope->prototype || !scope->nr_parameters)
		return;
	/* The first parameter is the callbacks' own pointer. */
	*prototype = *scope->prototype;
	prototype->target = type_void();
	prototype->members++;
	prototype->nr_members--;
	scope->prototype = prototype;
	scope->variables++;
	scope->nr_variables = --scope->nr_parameters;
}
