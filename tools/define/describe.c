// SPDX-License-Identifier: GPL-2.0
/* What names mean at a place. A value is unavailable until something vouches for it. */
#include <string.h>

#include "base/pool.h"
#include "define/place.h"
#include "kernel/btf_entry.h"
#include "user/names.h"

static struct lookup find_type(const struct scope *scope, enum type_kind kind, const char *name)
{
	const struct place *place = scope->context;
	struct lookup lookup = {};

	if (place->debug)
		lookup = debug_function_type(place->debug, kind, name);
	return lookup.type ? lookup : image_find_type(place->image, kind, name);
}

static bool find_global(const struct scope *scope, const char *name, struct variable *global)
{
	const struct place *place = scope->context;
	const struct offline_image *image = place->image;
	const struct image_symbol *symbol;

	if (image->debug && debug_file_global(image->debug, place->debug, name, global))
		return true;
	symbol = image_symbol_named(image, name);
	/* A static one may be any file's; a library's may have been copied into the program. */
	if (!symbol || symbol->is_function || (!symbol->is_external && !image->module) ||
	    image->is_program)
		return false;
	*global = (struct variable) { .name = name, .type = type_void() };
	location_add_memory(&global->location, LOAD_BIAS_REGISTER, symbol->address, 0);
	return true;
}

const char *place_return_problem(const struct place *place)
{
	if (place->kind == PLACE_INLINED)
		return pool_printf("%s is inlined in %s, and has no return there", place->name,
				   place->symbol->name);
	if (place->image->is_go)
		return "a return probe crashes a Go program when its stack moves";
	if (place->symbol->is_windowed)
		return "a return probe belongs on the first instruction, where xtensa's register "
		       "window has not yet turned";
	return NULL;
}

static void from_dwarf(const struct place *place, struct scope *scope)
{
	struct debug_function *debug = place->debug;
	bool is_c = debug_function_language(debug) == LANGUAGE_C;

	scope_declare(scope, debug_function_prototype(debug));
	if (place->kind == PLACE_ENTRY && is_c && !place->is_clone &&
	    !debug_function_is_private_call(debug)) {
		place_at_entry(place, scope);
		return;
	}
	if (is_c && !place->is_clone && debug_function_keeps_result(debug) &&
	    !(scope->arch->is_foreign && type_is_record(scope->result.type)))
		arch_place_call(scope->arch, &scope->result, NULL, 0);
	/* There, the convention that would fill the gaps differs from function to function. */
	if (scope->arch->has_regparm)
		debug_function_described(debug, scope->arch, place->offset, scope->variables);
	else
		debug_function_locate(debug, scope->arch, place->offset, scope->variables);
	if (place->kind == PLACE_INSIDE)
		scope_add_locals(scope, debug, place->offset);
}

static void from_inlined(const struct place *place, struct scope *scope)
{
	scope->prototype = debug_function_copy_variables(place->debug, scope->arch, place->offset,
							 &scope->variables, &scope->nr_variables);
	scope->nr_parameters = scope->prototype->nr_members;
	scope->result.type = type_void();
}

static struct lookup btf_prototype(const struct place *place, const char *name)
{
	const struct offline_image *image = place->image;

	return btf_prototype_of(image->btf, &image->listing,
				&image->listing.all[place->symbol - image->symbols], name);
}

/* Why the calling convention cannot be trusted without DWARF, or NULL. */
static const char *convention_doubt(const struct place *place)
{
	const struct offline_image *image = place->image;
	const char *name = place->symbol->name;

	if (place->kind != PLACE_ENTRY)
		return pool_printf("only DWARF says where values are inside %s", name);
	if (place->is_clone || image->is_go || source_name_of(name, false).is_rust)
		return pool_printf("only DWARF says how %s takes its arguments", name);
	if (!place->symbol->is_external &&
	    (image->built_by_llvm ||
	     (image->is_program && image->machine.arch->has_regparm)))
		return pool_printf("%s is static, and the compiler may have changed its parameters",
				   name);
	return NULL;
}

static const char *why_untyped(const struct place *place)
{
	const struct offline_image *image = place->image;

	if (image->debug || image->btf)
		return pool_printf("the debug information of %s leaves out %s", image->path,
				   place->name);
	return pool_printf("%s, and no BTF that can be read%s", image->debug_problem,
			   image->module && !image->kernel ? " without --vmlinux" : "");
}

/* BTF leaves out __aligned(), which can move a struct and all that follows it. */
static void doubt_records(struct scope *scope)
{
	if (scope->arch->is_foreign || !arch_alignment_matters(scope->arch, scope->prototype))
		return;
	scope->by_convention = false;
	scope->caveat = "BTF does not say how a struct that is passed by value is aligned";
	for (size_t i = 0, is_past = 0; i < scope->nr_parameters; i++) {
		is_past |= type_is_record(scope->variables[i].type);
		if (is_past)
			variable_set_absent(&scope->variables[i], ABSENT_UNAVAILABLE);
	}
}

static void without_dwarf(const struct place *place, struct scope *scope)
{
	struct lookup lookup = btf_prototype(place, place->name);
	const char *doubt = convention_doubt(place);
	bool is_shared = lookup.ambiguous || place->symbol->has_namesakes;

	if (lookup.type && !is_shared)
		scope_declare(scope, lookup.type);
	else
		scope_forget_types(scope);
	if (doubt)
		scope->caveat = doubt;
	else if (!lookup.type)
		scope->caveat = why_untyped(place);
	else if (is_shared)
		scope->caveat = pool_printf("BTF may describe another function that is called %s",
					    place->name);
	if (!doubt)
		place_at_entry(place, scope);
	if (!doubt && scope->prototype)
		doubt_records(scope);
}

static void place_tracepoint_argument(const struct scope *scope, size_t index,
				      struct variable *argument)
{
	u64 size = type_size(argument->type);

	argument->location = (struct location) {};
	if (index < MAX_TRACEPOINT_ARGUMENTS && size <= POINTER_SIZE)
		location_add_register(&argument->location, TRACEPOINT_REGISTER((u32)index), size);
	else
		variable_set_absent(argument, ABSENT_UNAVAILABLE);
}

/* The function that calls its callbacks takes a pointer of its own, and then its arguments. */
static void describe_tracepoint(const struct place *place, struct scope *scope)
{
	struct type *caller = place->debug ? debug_function_prototype(place->debug) :
					     btf_prototype(place, place->symbol->name).type;
	struct type *prototype = pool_new(struct type);

	scope->has_return = false;
	scope->place_argument = place_tracepoint_argument;
	scope->register_problem = "a tracepoint has no general registers";
	if (!caller || !caller->nr_members) {
		scope_forget_types(scope);
		scope->caveat = why_untyped(place);
		return;
	}
	*prototype = *caller;
	prototype->members++;
	prototype->nr_members--;
	scope_declare(scope, prototype);
	for (size_t i = 0; i < scope->nr_parameters; i++)
		place_tracepoint_argument(scope, i, &scope->variables[i]);
}

/* The instruction that turned the window also moved the stack pointer. */
static void forget_stack(struct scope *scope)
{
	scope->by_convention = false;
	for (size_t i = 0; i < scope->nr_variables; i++)
		if (scope->variables[i].location.pieces->in_memory)
			variable_set_absent(&scope->variables[i], ABSENT_UNAVAILABLE);
}

void describe_place(const struct place *place, const struct target *target, struct scope *scope)
{
	*scope = (struct scope) {
		.function = place->name,
		.arch = place->image->machine.arch,
		.has_return = !target->is_point && !place_return_problem(place),
		.result.name = "$retval",
		.find_type = find_type,
		.find_global = find_global,
		.context = (void *)place,
	};
	if (place->kind == PLACE_TRACEPOINT)
		describe_tracepoint(place, scope);
	else if (place->kind == PLACE_INLINED)
		from_inlined(place, scope);
	else if (place->debug && debug_function_prototype(place->debug))
		from_dwarf(place, scope);
	else
		without_dwarf(place, scope);
	if (place->symbol->is_windowed && place_address(place) - place->symbol->address ==
					  place->symbol->entry)
		forget_stack(scope);
}
