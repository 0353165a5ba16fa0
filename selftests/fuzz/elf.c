// SPDX-License-Identifier: GPL-2.0
/* ELF files with their DWARF or BTF, as define, list, trace and user stacks read them. */
#include <string.h>

#include "base/pool.h"
#include "commands/plan.h"
#include "lib/apart.h"
#include "lib/damage.h"
#include "lib/fuzz.h"
#include "lib/tracing.h"
#include "stack/user_site.h"
#include "user/symbols.h"

/* For seeds/types.c, and for described.c and described.cc among the subjects. */
static const char *const probes[] = {
	"*", "f *p p->next->inner.label p->low counter (struct pair *)p", "f@types.c:67 $vars",
	"cost@described.c:27 $vars *order exported per_thread", "total *this level stock",
	"h *object", "main+4 $vars", "inlined", "*%inlined $vars", "inlined@types.c:51",
};

static void define(const char *path, bool is_kernel)
{
	const char *format = is_kernel ? "--format=tracefs" : "--format=debugfs";
	const char *all = pool_printf("%s:*", path);

	if (is_kernel)
		RUN_TOOL("define", format, "--vmlinux", path, "*", probes[1], "g $retval",
			 "inlined",
			 probes[2]);
	else
		RUN_TOOL("define", format, all, pool_printf("%s $retval", all));
}

static void trace(struct resolver *resolver, const char *text)
{
	struct compile_options options = usual_options();
	struct error error = {};
	struct plan plan = {};

	CHECK(parse_probe(text, &plan.syntax, &error));
	if (!plan_probe(&plan, resolver, &options, &error))
		check_error(&error);
	for (size_t i = 0; i < plan.count; i++)
		trace_once(&plan.items[i].program, &plan.items[i].layout,
			   !plan.items[i].site->is_point, 4 + i);
}

static void unwind(struct binary *binary)
{
	struct mapped_file file = {
		.is_vdso = true, .binary = binary, .tables = dwarf_getcfi_elf(binary->elf)
	};
	const struct binary_symbols *symbols = binary_symbols(binary);

	for (size_t i = 0; i < symbols->count; i++)
		user_site_at(&file, symbols->items[i].address + symbols->items[i].size / 2, i & 1);
}

static void read_as_module(const char *path)
{
	struct error error = {};
	struct object object = { .file = module_file_open(path, &error) };

	if (!object.file) {
		check_error(&error);
		return;
	}
	object.module = object.file->name;
	module_file_btf(object.file, btf_file_open(SEEDS "/btf/types", NULL));
	for_each_symbol(symbol, &object.file->symbols) {
		CHECK(module_file_section_at(object.file, symbol->address));
		module_file_lacks_site(object.file, symbol);
		anchor_of_function(&object, symbol);
		anchored_address(&object, symbol->address);
	}
}

static void try_file(const char *path)
{
	struct resolver resolver;
	struct options options = {};
	struct error error = {};

	read_as_module(path);
	/* This fails unless it is a program for this machine. */
	if (RUN_TOOL("list", pool_printf("%s:*", path))) {
		define(path, true);
		return;
	}
	CHECK(resolver_init(&resolver, &options, -1, &error));
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
		trace(&resolver, pool_printf("%s:%s", path, probes[i]));
	trace(&resolver, pool_printf("usdt:%s:*:*", path));
	RUN_TOOL("define", pool_printf("usdt:%s:*:*", path));
	unwind(resolver.programs.opened);
	define(path, false);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	run_in_child(try_file, input_file(data, size));
	return 0;
}

size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room, unsigned int seed)
{
	return damage_elf(data, size, seed);
}
