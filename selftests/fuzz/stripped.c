// SPDX-License-Identifier: GPL-2.0
/* An ELF file as the holder of .gnu_debugdata, of Go's table, and of split units. */
#include <fcntl.h>

#include "lib/apart.h"
#include "lib/damage.h"
#include "lib/fuzz.h"
#include "user/symbols.h"

static void try_names(struct binary *binary)
{
	const struct go_table *table = binary_go_table(binary);
	size_t count;
	const struct go_function *functions = go_table_functions(table, &count);

	binary_symbols(binary);
	for (size_t i = 0; i < count; i++) {
		u64 address = functions[i].address + scramble(i) % functions[i].size, size;
		struct source *sources;
		size_t depth = go_sources(table, &functions[i], address, &sources);

		CHECK(go_function_at(table, address) == &functions[i]);
		go_frame_size(table, &functions[i], address, &size);
		CHECK(depth && !sources[depth - 1].function);
		while (depth--)
			CHECK(!sources[depth].file == !sources[depth].line);
	}
}

static const char *give_input(void *path, const char **title)
{
	*title = "input";
	return path;
}

static void try_package(const char *path, const char *skeleton)
{
	const struct debug_mapping mapping = {
		.is_program = true, .find_package = give_input, .context = (void *)path
	};
	struct debug_function *function;
	struct debug_file *file;

	CHECK(debug_file_open(skeleton, NULL, &mapping, &file, &(struct error) {}));
	debug_file_type(file, TYPE_STRUCT, "pair");
	function = debug_file_function(file, "f", 0);
	if (function)
		debug_function_prototype(function);
}

static void try_file(const char *path)
{
	static const struct paths none;
	struct binary binary = { .path = path, .root = &own_root, .debug_folders = &none };

	if (binary_load(&binary, open(path, O_RDONLY), arch_running(), &(struct error) {})) {
		try_names(&binary);
		return;
	}
	try_package(path, SEEDS "/skeleton4");
	try_package(path, SEEDS "/skeleton5");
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
