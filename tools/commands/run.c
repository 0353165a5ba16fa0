// SPDX-License-Identifier: GPL-2.0
/* kwitness run: puts a recipe's words in the place of its name. */
#include <string.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "commands/commands.h"
#include "recipes/recipes.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./%@"

void list_recipes(void)
{
	struct recipes recipes = recipes_read("text");

	for (size_t i = 0; i < recipes.count; i++)
		printf("%-16s%s\n", recipes.items[i].name, recipes.items[i].summary);
}

static bool is_own_word(const char *word)
{
	return word && strcmp(word, "--") != 0;
}

/* The words of a recipe depend on it, so it is needed before the options can be parsed. */
static const char *format_among(char **words)
{
	const char *format = "text";

	for (; is_own_word(*words); words++) {
		if (!strcmp(*words, "--json"))
			format = "json";
		else if (!strcmp(*words, "--format") && words[1])
			format = *++words;
		else if (!strncmp(*words, "--format=", strlen("--format=")))
			format = *words + strlen("--format=");
	}
	return format;
}

static const struct recipe *find_recipe(const char *name, const char *format, struct error *error)
{
	struct recipes recipes = recipes_read(format);
	struct nearest nearest = { .wanted = name };

	for (size_t i = 0; i < recipes.count; i++) {
		if (!strcmp(recipes.items[i].name, name))
			return &recipes.items[i];
		nearest_offer(&nearest, recipes.items[i].name);
	}
	error_set(error, NULL, "there is no recipe '%s'", name);
	nearest_suggest(&nearest, error);
	error_add_hint(error, "'kwitness run' lists them");
	return NULL;
}

static void show_word(const char *word)
{
	bool is_plain = *word && !word[strspn(word, PLAIN_CHARACTERS)];

	fputs(is_plain ? " " : " '", stdout);
	for (; *word; word++)
		if (*word == '\'')
			fputs("'\\''", stdout);
		else
			putchar(*word);
	fputs(is_plain ? "" : "'", stdout);
}

static void add_word(struct words *words, char *word)
{
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers. */
	*pool_append(words->items, words->count) = word;
}

static bool selects_tasks(const char *word)
{
	return !strncmp(word, "-p", 2) || !strncmp(word, "--pid", 5) ||
	       !strncmp(word, "--comm", 6) || !strncmp(word, "--cgroup", 8);
}

bool expand_recipe(int *argc, char ***argv, struct error *error)
{
	char **given = *argv + 2;
	const struct recipe *recipe;
	struct words words = {};
	bool only_shows = false;

	if (strcmp((*argv)[1], "run") != 0 || !*given || **given == '-')
		return true;
	recipe = find_recipe(*given, format_among(given + 1), error);
	if (!recipe)
		return false;
	add_word(&words, **argv);
	for (size_t i = 0; i < recipe->words.count; i++)
		add_word(&words, recipe->words.items[i]);
	for (given++; is_own_word(*given); given++) {
		if (recipe->is_for_all_tasks && selects_tasks(*given))
			return fail(error, "%s cannot select tasks: its events come in whichever is running",
				    recipe->name) ||
			       hint(error, "choose among them with --if; --show tells their values");
		if (!strcmp(*given, "--show"))
			only_shows = true;
		else
			add_word(&words, *given);
	}
	for (; *given; given++)
		add_word(&words, *given);
	*argc = (int)words.count;
	add_word(&words, NULL);
	*argv = words.items;
	if (!only_shows)
		return true;
	fputs("kwitness", stdout);
	for (int i = 1; i < *argc; i++)
		show_word(words.items[i]);
	putchar('\n');
	return false;
}
