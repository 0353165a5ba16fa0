// SPDX-License-Identifier: GPL-2.0
/* --kstack at every instruction of functions that the kernel's own compiler flags have shaped. */
#include "lib/stack.h"
#include "lib/test.h"

/* Each point must have the callers that the entry of its call had. */
TEST(every_instruction_of_real_functions)
{
	const char *words[8192] = { "trace", "--json", "--kstack", "--buffer=32M" };
	const char *functions[] = { "vfs_read", "ksys_read", "do_sys_openat2", "rw_verify_area",
				    "fd_install", "seq_printf" };
	const char *callers[ARRAY_SIZE(functions)] = {};
	json_object *hits;
	size_t count = 4;

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		words[count++] = text("%s+0 $pid", functions[i]);
		add_offsets(functions[i], 0, words, &count);
	}
	memcpy(words + count, WORDS(WORKLOAD("read", "/proc/version")), 4 * sizeof(*words));
	hits = lines_of(trace_of(finish_tool(start_tool(words, NULL))), "hit", NULL);

	EXPECT_GT(length_of(hits), 300);
	for (size_t i = 0, which; i < length_of(hits); i++) {
		const char *own = strchr(stack_addresses(item(hits, i), "/kstack") + 1, ' ');

		for (which = 0; strcmp(functions[which], string_at(item(hits, i), "/probe")) != 0;)
			which++;
		if (!number_at(item(hits, i), "/kstack/0/offset"))
			callers[which] = own;
		/* Some instructions come before the hook of the entry. */
		if (number_at(item(hits, i), "/kstack/0/offset") < 16)
			continue;
		EXPECT_STREQ(callers[which] ?: "", own)
			TH_LOG("in %s", string_at(item(hits, i), "/kstack/0"));
	}
}

TEST_HARNESS_MAIN
