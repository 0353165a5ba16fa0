// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/embed.h"
#include "base/pool.h"
#include "base/word_list.h"
#include "recipes/recipes.h"

EMBED(recipes_text, "tools/recipes/recipes.txt");

#define SPACES " \t\n"

static void split_words(char *text, struct words *words)
{
	while (text && *(text += strspn(text, SPACES))) {
		bool is_quoted = *text == '\'';
		char *word;

		text += is_quoted;
		word = strsep(&text, is_quoted ? "'" : SPACES);
		/* NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers. */
		*pool_append(words->items, words->count) = word;
	}
}

/* A line that begins with two tabs goes on from the one before it. */
static char *joined_text(void)
{
	char *text = pool_strdup(recipes_text), *to = text;

	for (const char *from = text; *from; from++) {
		bool goes_on = !strncmp(from, "\n\t\t", 3);

		*to++ = (char)(goes_on ? ' ' : *from);
		from += goes_on ? 2 : 0;
	}
	*to = '\0';
	return text;
}

static void take_line(struct recipe *recipe, char *line, const char *format)
{
	if (*line != '|' || is_listed(format, strsep(&line, " ")))
		split_words(line, &recipe->words);
	for (size_t i = 0; i < recipe->words.count; i++)
		recipe->is_for_all_tasks |= !strcmp(recipe->words.items[i], "--all");
}

struct recipes recipes_read(const char *format)
{
	struct recipes recipes = {};

	for (char *text = joined_text(), *line; (line = strsep(&text, "\n"));) {
		struct recipe *recipe;

		if (*line == '\t' && recipes.count) {
			take_line(&recipes.items[recipes.count - 1], line + 1, format);
		} else if (*line && *line != '#') {
			recipe = pool_append(recipes.items, recipes.count);
			recipe->name = strsep(&line, " ");
			recipe->summary = line;
		}
	}
	return recipes;
}
