// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "debuginfo/debuginfod.h"
#include "kernel/kernel.h"
#include "kernel/modules.h"
#include "kernel/name_index.h"
#include "kernel/settings.h"

/* Sorting the symbols by name costs about as much as this many walks through all of them. */
#define LOOKUPS_BEFORE_INDEX 64

struct known_type {
	enum type_kind kind;
	const char *name;
	struct lookup lookup;
};

bool kernel_open(struct kernel *kernel, struct error *error)
{
	*kernel = (struct kernel) {
		.arch = arch_running(),
		.modules_fingerprint = modules_fingerprint(),
		.built_by_clang = settings_built_by_clang(),
		.core.kernel = kernel,
	};
	if (!kernel->arch)
		return fail(error, "this machine is not x86_64, arm64 or ppc64le");
	return symbols_read(&kernel->symbols, error);
}

const struct symbols *kernel_symbols_starting(struct kernel *kernel, const char *prefix)
{
	if (kernel->nr_lookups++ < LOOKUPS_BEFORE_INDEX)
		return &kernel->symbols;
	kernel->index = kernel->index ?: name_index_new(&kernel->symbols);
	return name_index_run(kernel->index, prefix);
}

struct object *kernel_object(struct kernel *kernel, const char *module)
{
	struct object *object = &kernel->core;

	for (struct object *of_file = kernel->files; of_file; of_file = of_file->next)
		if (of_file->module == module)
			return of_file;
	while (module && !(object->module && !strcmp(object->module, module))) {
		if (!object->next) {
			object->next = pool_new(struct object);
			object->next->kernel = kernel;
			object->next->module = module;
			object->next->own_build_id = running_build_id(module);
		}
		object = object->next;
	}
	return object;
}

struct object *kernel_object_of_file(struct kernel *kernel, const char *path, struct error *error)
{
	const struct module_file *file;
	struct object *object;

	for (object = kernel->files; object; object = object->next)
		if (!strcmp(object->file->path, path))
			return object;
	file = module_file_open(path, error);
	if (!file)
		return NULL;
	if (arch_of_machine(file->machine) != kernel->arch) {
		error_set(error, NULL, "%s is a module for another architecture", path);
		return NULL;
	}
	for (object = kernel->files; object; object = object->next)
		if (!strcmp(object->own_build_id, file->build_id))
			return object;
	object = pool_new(struct object);
	*object = (struct object) {
		.kernel = kernel, .module = file->name, .next = kernel->files, .file = file,
		.own_build_id = file->build_id,
	};
	kernel->files = object;
	return object;
}

const struct symbols *object_symbols(const struct object *object)
{
	return object->file ? &object->file->symbols : &object->kernel->symbols;
}

const struct symbols *object_symbols_starting(struct object *object, const char *prefix)
{
	return object->file ? &object->file->symbols :
			      kernel_symbols_starting(object->kernel, prefix);
}

const char *object_title(const struct object *object)
{
	return object->module ? pool_printf("the module %s", object->module) : "the kernel";
}

struct btf_file *object_btf(struct object *object)
{
	struct btf_file *base;

	if (object->sought_btf)
		return object->btf;
	object->sought_btf = true;
	base = object->module ? object_btf(&object->kernel->core) : NULL;
	if (base && object->file)
		object->btf = module_file_btf(object->file, base);
	else if (base || !object->module)
		object->btf = btf_file_open(pool_printf("/sys/kernel/btf/%s",
							object->module ?: "vmlinux"), base);
	return object->btf;
}

static u64 section_address(void *context, const char *section)
{
	const struct object *object = context;

	if (object->file)
		return module_file_section_address(object->file, section);
	/* The kernel frees these once the module is live, and still lists them. */
	return strncmp(section, ".init", 5) ? module_section_address(object->module, section) : 0;
}

static struct piece movable_address(void *object, u64 address)
{
	return anchored_address(object, address);
}

static struct lookup find_definition(void *object, enum type_kind kind, const char *name)
{
	return object_find_type(object, kind, name);
}

static bool open_debug(struct object *object, const char *path, const char *build_id,
		       struct error *error)
{
	struct debug_mapping mapping = { .find_definition = find_definition, .context = object };

	object->build_id = build_id;
	if (object->module) {
		mapping.section_address = section_address;
		mapping.movable_address = movable_address;
	} else {
		mapping.anchor = "_stext";
		mapping.anchor_address = object->kernel->symbols.text.start;
	}
	return debug_file_open(path, build_id, &mapping, &object->debug, error);
}

struct debug_file *object_debug(struct object *object)
{
	struct paths candidates;
	const char *build_id, *fetched;
	struct error error;

	if (object->sought_debug)
		return object->debug;
	object->sought_debug = true;
	build_id = object->file ? object->own_build_id : running_build_id(object->module);
	if (object->file && object->file->has_dwarf &&
	    open_debug(object, object->file->path, build_id, &error))
		return object->debug;
	if (!build_id) {
		object->debug_problem = pool_printf("%s has no build id to match a file with",
						    object_title(object));
		return NULL;
	}
	candidates = debug_search_candidates(&object->kernel->search, object->module, build_id);
	for (size_t i = 0; i < candidates.count; i++) {
		/* Unpacking it once more would be slow. */
		if (object->file && !object->file->has_dwarf &&
		    !strcmp(candidates.items[i], object->file->path))
			continue;
		if (open_debug(object, candidates.items[i], build_id, &error))
			return object->debug;
		object->debug_problem = object->debug_problem ?: error.cause;
	}
	fetched = debuginfod_fetch(build_id, object_title(object));
	if (fetched && !open_debug(object, fetched, build_id, &error))
		object->debug_problem = error.cause;
	return object->debug;
}

const char *object_debug_hint(const struct object *object)
{
	const char *hint;

	if (object->module)
		hint = pool_printf("give --debug-dir DIR with an unstripped %s.ko, "
				   "or install its debug package", object->module);
	else
		hint = pool_printf("give --vmlinux FILE, or on Debian install linux-image-%s-dbg",
				   kernel_release());
	hint = pool_printf("%s%s", hint, debuginfod_hint());
	return object->debug_problem ? pool_printf("%s\n%s", object->debug_problem, hint) : hint;
}

bool kernel_use_debug_search(struct kernel *kernel, const struct debug_search *search,
			     struct error *error)
{
	const char *build_id;

	kernel->search = *search;
	if (!debug_search_check(search, error))
		return false;
	if (!search->vmlinux)
		return true;
	kernel->core.sought_debug = true;
	build_id = running_build_id(NULL);
	if (!build_id)
		return fail(error, "cannot tell whether %s is the running kernel",
			    search->vmlinux) ||
		       hint(error, "its build id is read from /sys/kernel/notes: mount /sys");
	return open_debug(&kernel->core, search->vmlinux, build_id, error) ||
	       hint(error, "--vmlinux takes the unstripped vmlinux of %s", kernel_release());
}

bool kernel_prefers_dwarf(const struct kernel *kernel)
{
	return kernel->search.vmlinux || kernel->search.folders.count;
}

static struct lookup search_type(struct object *object, enum type_kind kind, const char *name)
{
	struct lookup lookup = {};

	if (object_btf(object))
		lookup = btf_file_type(object->btf, kind, name);
	else if (object_debug(object))
		lookup = debug_file_type(object->debug, kind, name);
	if (!lookup.type && object->module)
		lookup = object_find_type(&object->kernel->core, kind, name);
	return lookup;
}

/* A pattern asks the same thing for thousands of functions, and each search reads all types. */
struct lookup object_find_type(struct object *object, enum type_kind kind, const char *name)
{
	struct lookup lookup;

	for (size_t i = 0; i < object->nr_known_types; i++)
		if (object->known_types[i].kind == kind &&
		    !strcmp(object->known_types[i].name, name))
			return object->known_types[i].lookup;
	lookup = search_type(object, kind, name);
	*pool_append(object->known_types, object->nr_known_types) = (struct known_type) {
		kind, name, lookup
	};
	return lookup;
}

struct known_enumerator {
	const char *name;
	size_t nr_values;
	s64 value;
};

bool object_find_enumerator(struct object *object, const char *name, s64 *value)
{
	struct known_enumerator *known = NULL;

	for (size_t i = 0; i < object->nr_known_enumerators; i++)
		if (!strcmp(object->known_enumerators[i].name, name))
			known = &object->known_enumerators[i];
	if (!known) {
		known = pool_append(object->known_enumerators, object->nr_known_enumerators);
		known->name = name;
		if (object_btf(object))
			known->nr_values = btf_file_enumerator(object->btf, name, &known->value);
	}
	if (!known->nr_values && object->module)
		return object_find_enumerator(&object->kernel->core, name, value);
	*value = known->value;
	return known->nr_values == 1;
}
