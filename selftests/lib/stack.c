// SPDX-License-Identifier: GPL-2.0
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/machine.h"
#include "lib/stack.h"

static const char *join(json_object *stack, const char *key)
{
	char *line = NULL;
	size_t size;
	FILE *out = open_memstream(&line, &size);

	for (size_t i = 0; i < length_of(stack); i++) {
		json_object *frame = item(stack, i);

		if (json_object_object_get(frame, "$error"))
			fprintf(out, " <%s>", string_at(frame, "/$error"));
		else if (!json_object_object_get(frame, "inlined"))
			fprintf(out, " %s",
				json_object_get_string(json_object_object_get(frame, key)) ?: "?");
	}
	fclose(out);
	return line;
}

const char *stack_names(json_object *record, const char *path)
{
	return join(field(record, path), "func");
}

const char *stack_addresses(json_object *record, const char *path)
{
	return join(field(record, path), "addr");
}

bool matches(const char *actual, const char *pattern)
{
	regex_t compiled;
	bool is_match;

	if (regcomp(&compiled, text("^(%s)$", pattern), REG_EXTENDED | REG_NOSUB))
		give_up("the test's own pattern is wrong: %s", pattern);
	is_match = !regexec(&compiled, actual, 0, NULL, 0);
	if (!is_match)
		fprintf(stderr, "# expected %s\n#      got %s\n", pattern, actual);
	regfree(&compiled);
	return is_match;
}
