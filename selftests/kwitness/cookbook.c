// SPDX-License-Identifier: GPL-2.0
/* Runs each command of docs/cookbook.md and docs/guide.md, and looks for the lines shown. */
#include <ctype.h>
#include <regex.h>

#include "lib/test.h"

#define SPECIAL "$()*+.?[\\^{|"
#define EXAMPLE "    "
#define PROMPT EXAMPLE "$ "

/* Numbers and bars differ from run to run, but for those in strings, and errors. */
static const char *pattern_of(const char *line)
{
	const char *pattern = "^";

	for (const char *at = line; *at;) {
		if (isdigit(*at) && (at == line || !strchr("\"-", at[-1]) ||
				     (at - line > 1 && at[-1] == '-' && isalpha(at[-2])))) {
			at += strspn(at, at[1] == 'x' ? "0123456789xabcdef" : "0123456789.");
			at += strspn(at, "numsKM");
			pattern = text("%s[0-9][0-9a-fx.]*[numsKM]*", pattern);
		} else if (strchr(" #", *at) && strchr(line, '|')) {
			at += strspn(at, " #");
			pattern = text("%s[ #]+", pattern);
		} else {
			size_t length = isalnum(*at) ? strspn(at, "0123456789abcdef") ?: 1 : 1;

			pattern = text("%s%s%.*s", pattern, strchr(SPECIAL, *at) ? "\\" : "",
				       (int)length, at);
			at += length;
		}
	}
	return text("%s$", pattern);
}

/* What comes after that line, or NULL. */
static const char *find_line(const char *output, const char *line)
{
	regmatch_t found;
	regex_t regex;

	if (regcomp(&regex, pattern_of(line), REG_EXTENDED | REG_NEWLINE))
		give_up("no pattern can be made of: %s", line);
	return regexec(&regex, output, 1, &found, 0) ? NULL : output + found.rm_eo;
}

/* Through a pipe: in a shared file, cat's sendfile() can write over what came meanwhile. */
static const char *output_of(const char *recipe)
{
	return shell("set -o pipefail; { %s || test $? = 1; } 2>&1 | cat", recipe);
}

/* The lines below a command must come in that order. Returns the number of commands. */
static int run_page(struct __test_metadata *_metadata, const char *name)
{
	char *page = slurp(test_file(name));
	const char *output = NULL, *rest = NULL;
	int nr_commands = 0;

	enter_own_network();
	setenv("PATH", text("%s:%s", test_folder(), getenv("PATH")), 1);
	for (const char *line = strsep(&page, "\n"); line; line = strsep(&page, "\n")) {
		if (!strncmp(line, PROMPT, strlen(PROMPT))) {
			rest = output = output_of(line + strlen(PROMPT));
			nr_commands++;
		} else if (rest && !strncmp(line, EXAMPLE, strlen(EXAMPLE)) &&
			   strcmp(line + strspn(line, " "), "...") != 0) {
			rest = find_line(rest, line + strlen(EXAMPLE));
			EXPECT_NE(NULL, rest)
				TH_LOG("expected\n%s\nin\n%.3000s", line, output);
		}
	}
	return nr_commands;
}

TEST(every_recipe)
{
	NEEDS_KERNEL_TYPES();
	SKIP_UNLESS(is_disposable(), "the recipes' output is that of a guest's busybox");
	ASSERT_EQ(0, symlink(test_file("kwlate.ko"), "kwlate.ko"));
	EXPECT_GE(run_page(_metadata, "cookbook.md"), 15);
}

TEST(the_guide)
{
	NEEDS_KERNEL_TYPES();
	SKIP_UNLESS(is_disposable(), "the recipes' output is that of a guest's busybox");
	EXPECT_GE(run_page(_metadata, "guide.md"), 5);
}

TEST_HARNESS_MAIN
