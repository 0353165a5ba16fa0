// SPDX-License-Identifier: GPL-2.0
/* BTF as the kernel gives it, and the three calling conventions on whatever types it has. */
#include <string.h>

#include "base/pool.h"
#include "lib/apart.h"
#include "lib/damage.h"
#include "lib/fuzz.h"
#include "lib/tracing.h"

static void try_probe(struct btf_file *file, const char *text, const struct arch *arch, u64 seed)
{
	struct compile_options options = usual_options();
	struct probe_syntax probe;
	struct error error = {};
	struct program program;
	struct layout layout;
	struct scope scope;

	CHECK(parse_probe(text, &probe, &error));
	if (!describe_from_btf(file, probe.target.function, arch, true, &scope))
		return;
	CHECK(type_declaration(scope.prototype, "f"));
	arch_alignment_matters(arch, scope.prototype);
	if (compile_probe(&probe, &scope, &options, &program, &layout, &error))
		trace_once(&program, &layout, true, seed);
	else
		check_error(&error);
}

static void try_file(const char *path)
{
	static const char *const probes[] = {
		"f *p", "f p->next->inner.label p->low (p->items[n]+p->negative) p->either",
		"f *(struct pair *)p (enum colour)n (size)n", "g", "g $retval.items[1] two.second",
	};
	struct btf_file *file = btf_file_open(path, NULL);

	if (!file)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
		try_probe(file, probes[i], &arch_x86_64, 4 + i);
	try_probe(file, "g", &arch_arm64, 0);
	try_probe(file, "g", &arch_ppc64le, 0);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	run_and_free(try_file, input_file(data, size));
	return 0;
}

/* Bytes that are put in or taken out would only get the file refused. */
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room, unsigned int seed)
{
	u64 state = seed;

	if (size < sizeof(u32) || !pick(&state, 32))
		return LLVMFuzzerMutate(data, size, room);
	damage_field(data, size, sizeof(u32), &state);
	return size;
}
