// SPDX-License-Identifier: GPL-2.0
/* Folded stacks: "task;outer;inner COUNT", one line for each. */
#include <stdlib.h>

#include "base/escape.h"
#include "base/pool.h"
#include "output/documents.h"
#include "output/number.h"
#include "output/profile.h"

static void write_name(FILE *out, const struct branch *branch)
{
	const char *rest = *branch->name ? branch->name : "[unnamed]";

	if (branch->kind == BRANCH_UNKNOWN)
		put_char(out, '[');
	while (*rest) {
		size_t length = strcspn(rest, ";");

		escape_plain(out, rest, length);
		if (rest[length])
			put_text(out, "\\x3b");
		rest += length + !!rest[length];
	}
	if (branch->kind == BRANCH_UNKNOWN)
		put_char(out, ']');
}

void finish_folded(struct output *output)
{
	const struct branch *branch = profile_finish(), **path = NULL;
	FILE *out = output->renderer.out;
	size_t capacity = 0;

	for (; branch && !ferror(out); branch = branch_after(branch)) {
		if (branch->depth >= capacity) {
			capacity = 2 * branch->depth + 1;
			path = must_realloc(path, capacity * sizeof(struct branch *));
		}
		path[branch->depth] = branch;
		if (!branch->own)
			continue;
		for (size_t depth = 1; depth <= branch->depth; depth++) {
			write_name(out, path[depth]);
			put_char(out, depth < branch->depth ? ';' : ' ');
		}
		write_unsigned(out, branch->own);
		put_char(out, '\n');
	}
	free(path);
}
