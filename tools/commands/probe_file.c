// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "commands/probe_file.h"

#define MAX_FILE_SIZE (16 << 20)
#define BOM "\xef\xbb\xbf"

/* Reads no more than the limit, since the file may be a device that never ends. */
static char *read_text(const char *path, struct error *error)
{
	FILE *file = strcmp(path, "-") != 0 ? fopen(path, "re") : stdin;
	char *room = must_realloc(NULL, MAX_FILE_SIZE + 1);
	size_t size = file ? fread(room, 1, MAX_FILE_SIZE + 1, file) : 0;
	int err = !file || ferror(file) ? errno : 0;
	char *text = pool_strndup(room, size);

	free(room);
	if (file && file != stdin)
		fclose(file);
	if (err)
		error_set(error, NULL, "cannot read %s: %s", path, strerror(err));
	else if (strlen(text) < size)
		error_set(error, NULL, "%s is not text in UTF-8: it has zero bytes, as UTF-16 does",
			  path);
	else if (size > MAX_FILE_SIZE)
		error_set(error, NULL, "%s is larger than 16M, the most for probes", path);
	else
		return text;
	return NULL;
}

/* As in a shell, a comment begins with a word and outside quotes. */
static void cut_comment(char *line)
{
	char quote = 0;

	for (char *at = line; *at; at++) {
		if (quote && *at == '\\' && at[1]) {
			at++;
		} else if (*at == quote) {
			quote = 0;
		} else if (!quote && (*at == '"' || *at == '\'')) {
			quote = *at;
		} else if (!quote && *at == '#' && (at == line || isspace((u8)at[-1]))) {
			*at = '\0';
			return;
		}
	}
}

/* It may have been copied from a command line, with its quotes. */
static char *trim(char *line)
{
	char *end = line + strlen(line);

	while (end > line && isspace((u8)end[-1]))
		end--;
	while (line < end && isspace((u8)*line))
		line++;
	if (end - line > 1 && *line == '\'' && end[-1] == '\'') {
		line++;
		end--;
	}
	*end = '\0';
	return line;
}

bool take_probe_file(struct options *options, const char *path, struct error *error)
{
	char *rest = read_text(path, error);
	size_t before = options->nr_probes;

	if (!rest)
		return false;
	*pool_append(options->probe_files.items, options->probe_files.count) = path;
	for (size_t number = 1; rest; number++) {
		bool has_both = !strncmp(rest + strcspn(rest, "\r\n"), "\r\n", 2);
		char *line = strsep(&rest, "\r\n");

		if (has_both)
			rest++;
		/* Any line may start with a byte order mark, if files were concatenated. */
		line += strncmp(line, BOM, strlen(BOM)) != 0 ? 0 : strlen(BOM);
		cut_comment(line);
		line = trim(line);
		if (!*line)
			continue;
		*pool_append(options->probes, options->nr_probes) = line;
		error_name_source(line, pool_printf("%s:%zu", path, number));
	}
	return options->nr_probes > before || fail(error, "there are no probes in %s", path);
}
