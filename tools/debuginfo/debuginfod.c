// SPDX-License-Identifier: GPL-2.0
/*
 * elfutils' client runs as a program of its own. A static tool cannot load it as a library, and
 * this keeps HTTP and TLS out of the process that holds the device.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/pool.h"
#include "base/progress.h"
#include "debuginfo/debuginfod.h"

#define CLIENT		"debuginfod-find"
#define PROGRESS	"Progress "
#define FAILURE		"Server query failed: "

/* NULL until fetching is allowed. */
static const char *client;

static bool has_servers(void)
{
	const char *urls = getenv("DEBUGINFOD_URLS") ?: "";

	return urls[strspn(urls, " ")];
}

bool debuginfod_allow(struct error *error)
{
	if (!has_servers())
		return fail(error, "--debuginfod has no server to ask: DEBUGINFOD_URLS is not set") ||
		       hint(error, "sudo drops it, unless given --preserve-env=DEBUGINFOD_URLS");
	client = find_program(CLIENT);
	return client || fail(error, "--debuginfod needs " CLIENT ", which is not in PATH") ||
	       hint(error, "install debuginfod (Debian) or elfutils-debuginfod-client (Fedora)");
}

const char *debuginfod_hint(void)
{
	return !client && has_servers() ? ";\n--debuginfod asks the servers in DEBUGINFOD_URLS" : "";
}

/* Returns 0 or an errno. */
static int start_client(const char *build_id, int output, int log, pid_t *pid)
{
	const char *words[] = { CLIENT, "-v", "debuginfo", build_id, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;
	int err;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	err = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ?:
	      posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO) ?:
	      posix_spawn(pid, client, &actions, &attributes, (char **)words, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return err;
}

/* Shows the progress until the client ends. Returns the cause of a failure, if it told one. */
static const char *follow_log(FILE *log, const char *title)
{
	const char *work = pool_printf("fetching the debug file of %s", title), *cause = NULL;
	bool has_begun = false;
	char line[256];

	while (fgets(line, sizeof(line), log)) {
		u64 done, total;
		char *rest;

		if (!strncmp(line, FAILURE, strlen(FAILURE)))
			cause = pool_strndup(line + strlen(FAILURE),
					     strcspn(line, "\n") - strlen(FAILURE));
		if (strncmp(line, PROGRESS, strlen(PROGRESS)) != 0)
			continue;
		if (!has_begun)
			notice("%s", work);
		has_begun = true;
		done = strtoull(line + strlen(PROGRESS), &rest, 10);
		total = strtoull(rest + strspn(rest, " /"), NULL, 10);
		if (total && done <= total)
			progress_show("received", done, total);
	}
	progress_wipe();
	return cause;
}

static const char *run_client(const char *build_id, const char *title, const char **cause)
{
	int output[2] = { -1, -1 }, log[2] = { -1, -1 }, err;
	char path[PATH_MAX + 1] = "", *end = NULL;
	FILE *lines = NULL;
	pid_t pid = 0;

	if (!pipe2(output, O_CLOEXEC) && !pipe2(log, O_CLOEXEC))
		lines = fdopen(log[0], "r");
	err = lines ? start_client(build_id, output[1], log[1], &pid) : errno;
	close(output[1]);
	close(log[1]);
	*cause = err || !lines ? strerror(err) : follow_log(lines, title);
	/* The client prints the path, and nothing if it fails. */
	if (!err && read(output[0], path, sizeof(path) - 1) > 0)
		end = strchr(path, '\n');
	close(output[0]);
	if (lines)
		fclose(lines);
	else
		close(log[0]);
	if (pid > 0)
		waitpid(pid, NULL, 0);
	return end ? pool_strndup(path, (size_t)(end - path)) : NULL;
}

/* A file that many containers have would be asked for, and missed, again and again. */
static u64 key_of(const char *build_id)
{
	u64 key = 0;

	while (*build_id)
		key = (key ^ (u8)*build_id++) * HASH_FACTOR;
	return key;
}

const char *debuginfod_fetch(const char *build_id, const char *title)
{
	static struct map missed;
	const char *path, *cause;
	u64 *key;

	if (!client || !build_id || map_find(&missed, key_of(build_id)))
		return NULL;
	path = run_client(build_id, title, &cause);
	if (path)
		return path;
	if (cause && !strcmp(cause, strerror(ENOENT)))
		notice("no debuginfod server has the debug file of %s", title);
	else
		notice("cannot fetch the debug file of %s: %s", title, cause ?: CLIENT " failed");
	key = must_realloc(NULL, sizeof(*key));
	*key = key_of(build_id);
	map_put(&missed, key);
	return NULL;
}
