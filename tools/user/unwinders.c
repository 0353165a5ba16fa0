// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "user/symbols.h"
#include "user/unwinders.h"

static const char *const libraries[] = { "libc.so.6", "libstdc++.so.6", "libc++abi.so.1" };

static const struct unwinder {
	const char *name;
	u32 kind, flags;
} unwinders[] = {
	{ "longjmp", KWITNESS_PROBE_USER_JUMP, 0 },
	{ "_longjmp", KWITNESS_PROBE_USER_JUMP, 0 },
	{ "siglongjmp", KWITNESS_PROBE_USER_JUMP, 0 },
	{ "__longjmp_chk", KWITNESS_PROBE_USER_JUMP, 0 },
	{ "runtime.gopanic", KWITNESS_PROBE_USER_JUMP, KWITNESS_PROBE_GOROUTINES },
	{ "runtime.Goexit", KWITNESS_PROBE_USER_JUMP, KWITNESS_PROBE_GOROUTINES },
	{ "__cxa_begin_catch", KWITNESS_PROBE_USER_CATCH, 0 },
	/* Rust reaches its catch through helpers, so how far it has come is not known. */
	{ "__rust_panic_cleanup", KWITNESS_PROBE_USER_JUMP, 0 },
};

struct finder {
	struct user_request *requests;
	size_t count;
};

static const struct unwinder *unwinder_of(const char *name)
{
	/* Newer compilers mangle it. */
	if (name[0] == '_' && name[1] == 'R')
		name = strstr(name, "__rust_panic_cleanup") ?: name;
	for (size_t i = 0; i < ARRAY_SIZE(unwinders); i++)
		if (name[0] == unwinders[i].name[0] && !strcmp(name, unwinders[i].name))
			return &unwinders[i];
	return NULL;
}

static void add_request(struct finder *finder, struct user_request request)
{
	for (size_t i = 0; i < finder->count; i++)
		if (finder->requests[i].offset == request.offset)
			return;
	*pool_append(finder->requests, finder->count) = request;
}

size_t find_unwinders(const struct binary *binary, struct user_request **requests)
{
	struct binary_symbols symbols = binary->sought_symbols ? binary->symbols :
								 binary_own_symbols(binary);
	struct finder finder = {};

	for (size_t i = 0; i < symbols.count; i++) {
		const struct binary_symbol *symbol = &symbols.items[i];
		const struct unwinder *unwinder = unwinder_of(symbol->name);
		struct user_request request = { .file = binary->descriptor };

		if (!unwinder || symbol->kind != STT_FUNC ||
		    !binary_code_offset(binary, symbol->address + symbol->entry, &request.offset))
			continue;
		request.kind = unwinder->kind;
		request.flags = unwinder->flags;
		add_request(&finder, request);
	}
	*requests = finder.requests;
	return finder.count;
}

/* Finding a file opens it. Other C libraries than glibc have names of their own. */
void open_runtimes(struct programs *programs)
{
	struct error ignored = {};
	struct binaries found;

	programs_executables(programs);
	for (const struct binary *binary = programs->opened; binary; binary = binary->next)
		for (size_t i = 0; i < binary->needed.count; i++)
			if (!strncmp(binary->needed.items[i], "libc.", 5))
				programs_find(programs, binary->needed.items[i], &found, &ignored);
	for (size_t i = 0; i < ARRAY_SIZE(libraries); i++)
		programs_find(programs, libraries[i], &found, &ignored);
}
